#include "library/routine.h"

#include <cmath>

#include "api/sync/pipes.h"
#include "api/vector/lanes.h"
#include "api/vector/moves.h"
#include "api/vector/scratch.h"
#include "library/space.h"
#include "machine/chip.h"
#include "machine/memory/placement.h"

namespace ascsim::library {

namespace {

// The end of an operand, before the instruction has measured it.
const uint8_t* endOf(const Operand& operand) {
    return operand.start + (operand.count == 0 ? 0 : (operand.count - 1) * operand.stride + operand.bytes);
}

bool meet(const Operand& a, const Operand& b) {
    if (a.bytes == 0 || b.bytes == 0 || a.start >= endOf(b) || b.start >= endOf(a)) return false;
    bool shared = false;
    a.forEachRun([&](const uint8_t* first, uint64_t bytes) {
        b.forEachRun([&](const uint8_t* second, uint64_t length) {
            shared = shared || (first < second + length && second < first + bytes);
        });
    });
    return shared;
}

// Such an operand is reported as that, and not for what it runs into.
bool leavesItsBuffer(const Operand& operand) {
    const Buffer* buffer = core().buffers.buffers.find(operand.tensor->buffer);
    const uint64_t room = chip().memoryBytes[indexOf(Memory::UB)];
    return endOf(operand) > (buffer != nullptr ? buffer->start + buffer->bytes : operand.start + room);
}

}  // namespace

bool runsHere(const Request& request) {
    if (core(request.call).isCube) return false;
    if (widthInBits(request.type) < 8 || request.type == Type::Double)
        vector::unsupportedTypes(request.call, request.type);
    return true;
}

bool requireMultiple(Call call, const char* parameter, uint64_t value, uint64_t unit) {
    if (unit == 0 || value % unit == 0) return true;
    Finding(call, "invalid-argument/multiple", Outcome::WrongData)
        .fact("parameter", parameter)
        .fact("value", value)
        .fact("unit", unit)
        .fact("rounded", roundUp(value, unit))
        .report();
    return false;
}

bool requireThat(bool holds, Call call, const char* parameter, const char* requirement, bool isOnlySuspected) {
    if (holds) return true;
    Finding(call, "invalid-argument/requirement", Outcome::WrongData)
        .warning(isOnlySuspected)
        .fact("parameter", parameter)
        .fact("requirement", requirement)
        .report();
    return false;
}

void checkBasicBlock(const Request& request, uint64_t rows, uint64_t columns) {
    requireThat(!request.isBasicBlock || (rows % 8 == 0 && columns % 64 == 0 && columns < 2048), request.call,
                "isBasicBlock", "be false unless the rows are a multiple of 8, and the columns one of 64 below 2048",
                true);
}

void refuseType(Call call, Type type, const char* supported) {
    if (!chip().highLevelTypesAreKnown) return;
    Finding(call, "not-on-device/type", Outcome::Harmless)
        .fact("chip", chip().name)
        .fact("type", type)
        .fact("supported", supported)
        .report();
}

void checkDomain(const Request& request, const Matrix& source, const Values& values) {
    using F = Function;
    const auto leaves = [&](std::initializer_list<Function> functions, auto isOutside) {
        return std::find(functions.begin(), functions.end(), request.function) != functions.end() &&
               source.holdsAny(values, isOutside);
    };
    const auto above = [](float limit) { return [=](float x) { return std::fabs(x) > limit; }; };
    checkConstraints(
        request.call,
        constraints::Domain{
            .leavesUnitRange = leaves({F::Asin, F::Acos}, above(1)),
            .leavesAcosh = leaves({F::Acosh}, [](float x) { return x < 1 || x > 65504; }),
            .leavesAtanh =
                leaves({F::Atanh}, [](float x) { return std::fabs(x) > 0.99f || (x != 0 && std::fabs(x) < 0.001f); }),
            .exceedsHalf = request.type == Type::Float && leaves({F::Sin, F::Cos, F::Tan, F::Asinh}, above(65504)),
            .exceedsInt32 = leaves({F::LogSoftMax}, above(0x1p31f)),
            .isNoTruthValue = leaves({F::ReduceAny, F::ReduceAll}, [](float x) { return x != 0 && x != 1; })});
}

Routine::Routine(const Request& of, Op operation, Sharing allowed, Type sourceType)
    : request(of), instruction(of.call, operation, Pipe::V, of.type, sourceType), sharing(allowed) {
    instruction.variant = indexOf(of.function);
}

Matrix Routine::use(const char* name, const Tensor* tensor, Access access, const Grid& grid, Type type) {
    if (tensor == nullptr) return {};
    if (type == Type::None) type = request.type;
    const uint32_t bits = widthInBits(type);
    if (bits == 0 || type == Type::Double) vector::unsupportedTypes(request.call, type);
    // More than any memory holds, and small enough that no product overflows.
    constexpr uint64_t tooMany = uint64_t{1} << 28;
    const uint64_t rows = std::min(grid.rows, tooMany), covered = std::min(grid.covered, tooMany);
    const bool isDense = grid.covered == grid.pitch;
    Operand& operand = instruction.use(name, *tensor, access, ((isDense ? rows : 1) * covered * bits + 7) / 8);
    if (!isDense) operand.strided(rows, std::min(grid.pitch, tooMany) * bits / 8);
    operand.grain(bits);
    constexpr uint64_t lanes = 64;
    repeats = std::max(repeats, covered < lanes / 4 && isDense ? (rows * covered + lanes - 1) / lanes
                                                               : rows * ((covered + lanes - 1) / lanes));
    return {grid, &operand, type};
}

void Routine::useSpace(uint64_t rows, uint64_t columns, uint8_t form) {
    const Space space = spaceUsed({request.function, bytesOf(request.type), rows, columns, request.reusesSource, form});
    if (space.most == 0) return;
    const uint64_t needed = std::min(space.least, space.most);
    const bool isGiven = request.temporary != nullptr;
    if (!isGiven) {
        Core& current = core();
        if (current.buffers.pipe == nullptr) {
            return Finding(request.call, "uninitialized-buffer/no-stack", Outcome::WrongData).warning().report();
        }
        const uint64_t size = chip().memoryBytes[indexOf(Memory::UB)];
        const uint64_t used = std::min(size, current.buffers.used[indexOf(Memory::UB)]);
        stack = {current.memory(Memory::UB).start + used, size - used, 0, 0, Memory::UB, 0, false, false};
    }
    const Tensor& tensor = isGiven ? *request.temporary : stack;
    // A tensor that states no length is checked against its buffer, like any operand. Sort never asks for the length.
    const bool hasLength = !isGiven || (tensor.bytes != 0 && request.function != Function::Sort);
    const uint64_t available = hasLength ? tensor.bytes : needed;
    if (available < needed) {
        Finding finding(request.call, isGiven ? "out-of-bounds/temporary" : "out-of-memory/temporary",
                        Outcome::WrongData);
        if (const Buffer* buffer = core().buffers.buffers.find(tensor.buffer)) relateBuffer(finding, *buffer);
        finding.fact("needed", needed).fact("size", available).report();
    }
    Operand& temporary = instruction.write(isGiven ? "sharedTmpBuffer" : "temporary space", tensor,
                                           std::min<uint64_t>(available, space.most));
    temporary.holds(Content::Junk);
    // Sort has read its sources by the time that it needs the space.
    for (const Operand& operand : instruction) {
        if (operand.content == Content::Junk || (request.function == Function::Sort && !operand.writes())) continue;
        if (leavesItsBuffer(operand) || !meet(temporary, operand)) continue;
        Finding(request.call, isGiven ? "operand-overlap/temporary" : "operand-overlap/stack", Outcome::WrongData)
            .fact("operand", operand.name)
            .fact("bytes", temporary.bytes)
            .report();
        temporary.bytes = 0;
    }
}

void Routine::mayReuse(const Matrix& source) {
    if (!request.reusesSource) return;
    const Operand& given = *source.operand;
    instruction.write(given.name, *given.tensor, given.bytes).strided(given.count, given.stride).holds(Content::Junk);
}

void Routine::checkSharing() const {
    if (sharing == Sharing::Any) return;
    for (const Operand& result : instruction) {
        if (!result.writes() || result.content == Content::Junk) continue;
        for (const Operand& source : instruction) {
            if (source.writes() || !meet(result, source) || leavesItsBuffer(result) || leavesItsBuffer(source))
                continue;
            const bool isInPlace = result.start == source.start && sharing != Sharing::None;
            if (isInPlace && sharing == Sharing::InPlace) continue;
            Finding(request.call, isInPlace ? "operand-overlap/in-place" : "operand-overlap/result", Outcome::WrongData)
                .warning(isInPlace)
                .fact("operand", source.name)
                .fact("result", result.name)
                .report();
        }
    }
}

// What no result covers is left as NaN, so that data which was live there is wrong in the output too.
void Routine::spoil() const {
    for (const Operand& junk : instruction) {
        if (junk.content != Content::Junk || junk.empty()) continue;
        const bool holdsResult = std::any_of(instruction.begin(), instruction.end(), [&](const Operand& other) {
            return other.writes() && other.content != Content::Junk && meet(junk, other);
        });
        if (!holdsResult) junk.forEachRun([](uint8_t* start, uint64_t bytes) { std::memset(start, 0xFF, bytes); });
    }
}

void Routine::prepare(uint32_t passes) {
    instruction.work = repeats * passes;
    instruction.passes = static_cast<uint8_t>(std::clamp<uint32_t>(passes, 1, UINT8_MAX));
    releaseRoom();
}

void Routine::finish() const {
    core().vector.resetMask();
    pipeBarrier(request.call, Pipe::V);
    if (usesReserved) vector::useLibraryScratch(request.call, blockBytes);
}

void Routine::run(uint32_t passes, FunctionRef<void()> body, FunctionRef<void(const Links&)> links) {
    prepare(passes);
    instruction.issue(
        [&] {
            checkSharing();
            body();
            spoil();
        },
        [&](Link link) { links(Links(link)); });
    finish();
}

void Routine::run(uint32_t passes, FunctionRef<void()> body) {
    prepare(passes);
    instruction.issue([&] {
        checkSharing();
        body();
        spoil();
    });
    finish();
}

void Routine::rearrange(const Matrix& dst, const Matrix& src, uint32_t passes, FunctionRef<void(Move)> forEachMove,
                        uint64_t filler) {
    const uint32_t size = bytesOf(dst.type);
    const auto body = [&] {
        if (dst.operand->empty()) return;
        const uint64_t extent = src.operand->high;
        uint8_t* source = reinterpret_cast<uint8_t*>(room(1, extent / sizeof(float) + 1).data);
        std::memcpy(source, src.at(0), extent);
        uint8_t* result = dst.at(0);
        dst.operand->forEachRun([&](uint8_t* start, uint64_t bytes) {
            if (filler == 0) std::memset(start, 0, bytes);
            for (uint64_t i = 0; i < bytes && filler != 0; i += size) vector::copyWord(start + i, &filler, size);
        });
        forEachMove([&](uint64_t to, uint64_t from, uint64_t count) {
            vector::copyWord(result + to * size, source + from * size, count * size);
        });
    };
    run(passes, body, [&](const Links& links) {
        forEachMove([&](uint64_t to, uint64_t from, uint64_t count) {
            links.move(dst.at(0) + to * size, src.at(0) + from * size, count * size);
        });
    });
}

}  // namespace ascsim::library
