#include "api/cube/fractals.h"

#include <algorithm>
#include <cstring>

#include "api/sync/pipes.h"
#include "machine/constraint.h"

namespace ascsim::cube {

namespace {

using Halves = uint16_t __attribute__((vector_size(16), aligned(1), may_alias));

// Three rounds of interleaving transpose 8 by 8.
inline void transposeQuarter(uint8_t* to, const uint8_t* from) {
    Halves rows[8], mixed[8];
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) rows[i] = *reinterpret_cast<const Halves*>(from + i * rowBytes);
#pragma GCC unroll 3
    for (int round = 0; round < 3; ++round) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) {
            mixed[2 * i] = __builtin_shufflevector(rows[i], rows[i + 4], 0, 8, 1, 9, 2, 10, 3, 11);
            mixed[2 * i + 1] = __builtin_shufflevector(rows[i], rows[i + 4], 4, 12, 5, 13, 6, 14, 7, 15);
        }
#pragma GCC unroll 8
        for (int i = 0; i < 8; ++i) rows[i] = mixed[i];
    }
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) *reinterpret_cast<Halves*>(to + i * rowBytes) = rows[i];
}

template <int64_t width>
void transposeEach(uint8_t* __restrict to, const uint8_t* __restrict from) {
    for (int64_t row = 0; row < rowBytes / width; ++row) {
        for (int64_t column = 0; column < rowBytes / width; ++column) {
            std::memcpy(to + row * rowBytes + column * width, from + column * rowBytes + row * width, width);
        }
    }
}

}  // namespace

bool hasCube(Call call) {
    const Core& current = enterIfSupported(call);
    if (!chip().runsCube) unsupported(call, std::string(call.api) + " on the cube of " + chip().name);
    return current.isCube || chip().unifiedCore;
}

uint8_t* scalesOf(Call call, const Tensor& factor, int64_t bytes) {
    constexpr int64_t bytesPerScaleByte = 16;
    const Region& memory = core().memory(factor.memory);
    std::vector<uint8_t>& scales = core().cube.scales[factor.memory == Memory::L0B];
    scales.resize(memory.paddedBytes / bytesPerScaleByte, unwrittenByte);
    const int64_t offset = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(factor.address)) / bytesPerScaleByte;
    if (offset + bytes > static_cast<int64_t>(scales.size())) {
        Finding finding(call, "out-of-bounds/scales", Outcome::Exception);
        finding.fact("end", offset + bytes).fact("size", scales.size()).fact("memory", factor.memory).stop();
    }
    return scales.data() + offset;
}

void requireMultiple(Call call, const char* name, int64_t value, int64_t unit, const char* when) {
    if (value % unit == 0) return;
    Finding finding(call, "invalid-argument/cube-multiple", Outcome::Exception);
    finding.fact("name", name).fact("value", value).fact("unit", unit).fact("when", when).stop();
}

void requireIn(Call call, const char* operand, const Tensor& tensor, std::initializer_list<Memory> memories) {
    if (std::count(memories.begin(), memories.end(), tensor.memory) != 0) return;
    if (tensor.address == nullptr && !tensor.raw && tensor.buffer == 0) {
        Finding(call, "uninitialized-buffer/empty-tensor", Outcome::Exception).fact("operand", operand).stop();
    }
    std::string allowed;
    for (const Memory memory : memories) allowed += (allowed.empty() ? "" : " or ") + std::string(nameOf(memory));
    Finding finding(call, "invalid-argument/cube-memory", Outcome::Exception);
    finding.fact("operand", operand).fact("memory", tensor.memory).fact("allowed", allowed).stop();
}

Tensor placedIn(Call call, const char* operand, const Tensor& tensor, Memory memory) {
    const uintptr_t offset = reinterpret_cast<uintptr_t>(tensor.address);
    if (tensor.memory != Memory::UB || tensor.raw || tensor.buffer != 0 || tensor.position != 0 || offset >> 32 != 0) {
        requireIn(call, operand, tensor, {memory});
        return tensor;
    }
    Finding finding(call, "uninitialized-buffer/default-address", Outcome::Harmless);
    finding.warning().fact("operand", operand).fact("memory", memory).report();
    return rawTensor(core().memory(memory).start + offset, memory);
}

void refuseTypes(Call call, Type type, Type sourceType, const char* allowed) {
    const std::string given = (sourceType == Type::None ? "" : nameOf(sourceType) + std::string(" to ")) + nameOf(type);
    Finding(call, "not-on-device/cube-types", Outcome::Exception).fact("given", given).fact("allowed", allowed).stop();
}

void transposeSquare(uint8_t* to, const uint8_t* from, uint32_t elementBits) {
    if (elementBits == 32) return transposeEach<4>(to, from);
    if (elementBits == 8) return transposeEach<1>(to, from);
    if (elementBits == 16) {
        for (int quarter = 0; quarter < 4; ++quarter) {
            const int row = quarter / 2 * 8, column = quarter % 2 * 8;
            transposeQuarter(to + column * rowBytes + row * 2, from + row * rowBytes + column * 2);
        }
        return;
    }
    for (int64_t row = 0; row < 2 * rowBytes; ++row) {
        const auto nibble = [&](int64_t column) { return from[column * rowBytes + row / 2] >> row % 2 * 4 & 15; };
        for (int64_t pair = 0; pair < rowBytes; ++pair)
            to[row * rowBytes + pair] = nibble(2 * pair) | nibble(2 * pair + 1) << 4;
    }
}

void linkSquare(Link link, const Operand& source, uint32_t elementBits, FunctionRef<const uint8_t*(int64_t)> rowOf,
                FunctionRef<const uint8_t*(int64_t)> placeOf) {
    const int64_t side = rowBytes * 8 / elementBits;
    if (link.all != nullptr) {
        const uint64_t bytes = divideUp(elementBits, 8);
        for (int64_t column = 0; column < side && placeOf(column) != nullptr; ++column) {
            for (int64_t row = 0; row < side; ++row) {
                if (const uint8_t* start = rowOf(row))
                    link(placeOf(column) + row * elementBits / 8, bytes, start + column * elementBits / 8, bytes);
            }
        }
        return;
    }
    uint32_t holes[2 * rowBytes] = {};  // A bit for each byte of a row.
    bool hasHoles = false;
    for (int64_t row = 0; row < side; ++row) {
        const uint8_t* start = rowOf(row);
        if (start == nullptr) continue;
        forEachUnwritten(source, start, rowBytes, [&](const uint8_t* hole, uint64_t bytes) {
            holes[row] |= static_cast<uint32_t>(((uint64_t{1} << bytes) - 1) << (hole - start));
            hasHoles = true;
        });
    }
    for (int64_t column = 0; hasHoles && column < side && placeOf(column) != nullptr; ++column) {
        const int64_t byte = column * elementBits / 8;
        for (int64_t first = 0, last = 0; first < side; first = ++last) {
            while (last < side && (holes[last] >> byte & 1) != 0) ++last;
            const int64_t begin = divideUp(first * elementBits, 8), end = last * elementBits / 8;
            if (begin < end) link(placeOf(column) + begin, end - begin, rowOf(first) + byte, 1);
        }
    }
}

void passUnitFlags(Call call, Pipe pipe, uint8_t unitFlag, const Tensor& sums, int64_t offset, int64_t count) {
    if (unitFlag == 0) return;
    requireRange(call, "unitFlag", unitFlag, 2, 3, Outcome::Exception);
    std::vector<Call>& filledBy = core().cube.filledBy;
    filledBy.resize(chip().memoryBytes[indexOf(Memory::L0C)] / sumFractalBytes);
    const bool fills = pipe == Pipe::M;
    // What lies outside L0C is the instruction's to report.
    const uint64_t first =
        (static_cast<uint32_t>(reinterpret_cast<uintptr_t>(sums.address)) + offset) / sumFractalBytes;
    for (uint64_t i = first; i < first + count && i < filledBy.size(); ++i) {
        if (fills && filledBy[i].site != nullptr) {
            Finding(call, "deadlock/unit-flag-full", Outcome::Hang).related("filled", filledBy[i]).stop();
        }
        if (!fills && filledBy[i].site == nullptr) Finding(call, "deadlock/unit-flag-empty", Outcome::Hang).stop();
        if (unitFlag == 3) filledBy[i] = fills ? call : Call{};
    }
}

}  // namespace ascsim::cube

using namespace ascsim;

CubeRegisters* ascsim_cube_registers(Call call) { return &machine::enterIfSupported(call).cube.registers; }

void ascsim_set_feature_map(Call call, bool isRight, const FeatureMap& map) {
    ascsim_cube_registers(call)->featureMaps[isRight] = map;
    machine::checkConstraints(call, constraints::FeatureMap{.l1H = map.height, .l1W = map.width, .isRight = isRight});
}

void ascsim_set_scales(Call call, const Tensor* scales, bool setRelu, bool isUnitFlag) {
    if (!setRelu) ascsim_cube_registers(call)->quantVector = *scales;
    // A call that is made to clear the unit flags may name any tensor.
    if (!cube::hasCube(call) || isUnitFlag) return;
    machine::checkConstraints(
        call, constraints::FixpipeConfig{.isInFixpipeBuffer = scales->memory == Memory::Fixpipe, .setRelu = setRelu});
}

void ascsim_clear_unit_flags(Call call) { machine::enter(call).cube.filledBy.clear(); }
