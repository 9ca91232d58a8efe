#include "library/matmul/moves.h"

#include <algorithm>
#include <cstring>

#include "api/copy/mover.h"
#include "api/copy/to_nz.h"
#include "machine/observer.h"
#include "machine/order/tasks.h"
#include "machine/worker.h"

namespace ascsim::matmul {

void Handover::set(Call call, Pipe from, Pipe to) {
    Core& current = enter(call);
    pipes = {from, to};
    isSet = true;
    current.order.release(from, ended);
    tell(current, {call, SyncEvent::Action::Set, pipes, -1, this});
}

void Handover::wait(Call call, bool isUnitFlag) {
    if (!std::exchange(isSet, false)) return;
    Core& current = enter(call);
    current.order.acquire(pipes.to, ended);
    tell(current, {call, SyncEvent::Action::Wait, pipes, -1, this, isUnitFlag});
}

void loadScales(Call call, const MatmulState& state, int side, const Tensor& block, const Patch& patch) {
    const MatmulOperand& scales = state.factorScales[side];
    const auto& t = state.tiling;
    const bool isLocal = scales.isWhole || scales.localBytes != 0;
    const int64_t lines = side == 0 ? (isLocal ? t.singleCoreM : t.M) : (isLocal ? t.singleCoreN : t.N);
    const int64_t pairs = divideUp(isLocal ? t.singleCoreK : side == 0 ? t.Ka : t.Kb, stepsPerScalePair);
    const int64_t rowUnit = scales.localBytes != 0 ? blockBytes : 1;
    const auto offsetOf = [&](int64_t line, int64_t pair) {
        if (scales.format == CubeFormat::NZ)
            return (line / fractalRows * pairs + pair) * scaleFractalBytes + line % fractalRows * 2;
        return scales.isTransposed == (side == 1) ? line * up(pairs * 2, rowUnit) + pair * 2
                                                  : pair * up(lines * 2, rowUnit) + line * 2;
    };
    const int64_t firstPair = patch.firstStep / stepsPerScalePair, count = divideUp(patch.steps, stepsPerScalePair);
    const bool isByLines = scales.format != CubeFormat::NZ && scales.isTransposed == (side == 1);
    const auto forEachPair = [&](auto&& visit) {
        for (int64_t i = 0; i < patch.lines * count; ++i) {
            const int64_t line = isByLines ? i / count : i % patch.lines,
                          pair = isByLines ? i % count : i / patch.lines;
            visit((line / fractalRows * count + pair) * scaleFractalBytes + line % fractalRows * 2,
                  offsetOf(patch.firstLine + line, firstPair + pair));
        }
    };
    uint8_t* to = scalesOf(call, block, divideUp(patch.lines, fractalRows) * count * scaleFractalBytes);
    Instruction load(call, Op::LoadTable, scales.tensor.memory == Memory::GM ? Pipe::MTE2 : Pipe::MTE1, Type::None);
    load.work = 1;
    Operand& from = load.read(side == 0 ? "scaleA" : "scaleB", scales.tensor).holds(Content::Separate);
    forEachPair([&](int64_t, int64_t offset) { from.add(offset, 2); });
    load.issue(
        [&] { forEachPair([&](int64_t place, int64_t offset) { std::memcpy(to + place, from.start + offset, 2); }); });
    // The cube learns of the copy as it does of the factor's.
    core().order.link(load.pipe, Pipe::MTE1);
}

AtomicScope::AtomicScope(Call call, uint8_t atomic, Type type) : before(core().copy) {
    if (atomic == 0 || !requireRange(call, "enAtomic", atomic, 0, indexOf(AtomicMode::Min))) return;
    CopyRegisters& state = core().copy;
    state.atomicMode = static_cast<AtomicMode>(atomic);
    state.atomicType = type;
    state.atomicSetBy = call;
}

void copyRuns(Call call, Pipe pipe, Type type, const char* toName, const Tensor& to, RunList toRuns,
              const char* fromName, const Tensor& from, RunList fromRuns, uint8_t atomic) {
    // The kernel's own atomic mode is not for the library's copies.
    const AtomicScope scope(call, atomic, type);
    if (atomic == 0) core().copy.resetAtomics();
    const copy::Mover mover(call, type, to);
    std::vector<Run> targets, sources;
    toRuns([&](int64_t offset, int64_t bytes) { targets.push_back({offset, static_cast<uint64_t>(bytes)}); });
    fromRuns([&](int64_t offset, int64_t bytes) { sources.push_back({offset, static_cast<uint64_t>(bytes)}); });
    Instruction copy(call, Op::Copy, pipe, Type::None);
    copy.work = targets.size();
    Operand& out = copy.use(toName, to, mover.access());
    Operand& in = copy.read(fromName, from);
    for (const Run& run : targets) out.add(run.offset, run.bytes);
    for (const Run& run : sources) in.add(run.offset, run.bytes);
    copy.issue([&] {
        for (size_t i = 0; i < targets.size(); ++i)
            mover.move(out.start + targets[i].offset, in.start + sources[i].offset, targets[i].bytes);
    });
}

void copyBytes(Call call, Pipe pipe, const char* toName, const Tensor& to, const char* fromName, const Tensor& from,
               int64_t bytes) {
    const auto whole = [&](FunctionRef<void(int64_t, int64_t)> visit) { visit(0, bytes); };
    copyRuns(call, pipe, Type::UInt8, toName, to, whole, fromName, from, whole);
}

int64_t bandRowsOf(const Factor& factor, int64_t lines, int64_t steps) {
    return up(factor.hasLinesAsRows ? lines : steps, fractalRows);
}

int64_t patchBytes(Type type, const Factor& factor, int64_t lines, int64_t steps) {
    return bandRowsOf(factor, lines, steps) * divideUp(factor.hasLinesAsRows ? steps : lines, rowElements(type)) *
           rowBytes;
}

namespace {

// A patch by the rows and columns in which it is stored.
struct Stored {
    Stored(const Factor& factor, const Patch& patch)
        : row(factor.hasLinesAsRows ? patch.firstLine : patch.firstStep),
          rows(factor.hasLinesAsRows ? patch.lines : patch.steps),
          column(factor.hasLinesAsRows ? patch.firstStep : patch.firstLine),
          columns(factor.hasLinesAsRows ? patch.steps : patch.lines) {}

    int64_t row, rows, column, columns;
};

Tensor firstBandOf(Call call, Type type, const Factor& factor, const Stored& stored) {
    if (stored.column % rowElements(type) != 0) {
        Finding(call, "invalid-argument/matmul-tiling", Outcome::Exception)
            .fact("reason", "a block of a matrix in the NZ format does not start at a whole fractal")
            .stop();
    }
    return advanced(factor.tensor, (stored.column / rowElements(type) * factor.pitch + stored.row) * rowBytes);
}

}  // namespace

Factor fetchPatch(Call call, Type type, const char* name, const Tensor& to, const Factor& from, const Patch& patch) {
    const Stored stored(from, patch);
    const int64_t bandRows = bandRowsOf(from, patch.lines, patch.steps);
    if (from.isBanded) {
        const auto bandsOf = [&](int64_t pitch) {
            return [&, pitch](FunctionRef<void(int64_t, int64_t)> visit) {
                for (int64_t band = 0; band * rowElements(type) < stored.columns; ++band)
                    visit(band * pitch * rowBytes, stored.rows * rowBytes);
            };
        };
        copyRuns(call, Pipe::MTE2, type, "L1", to, bandsOf(bandRows), name, firstBandOf(call, type, from, stored),
                 bandsOf(from.pitch));
    } else {
        const Tensor first = advanced(from.tensor, bytesOf(type, stored.row * from.pitch + stored.column));
        copy::copyToBands(call, Type::None, to, first,
                          {1, stored.rows, bytesOf(type, stored.columns), 0, bytesOf(type, from.pitch), 0,
                           bandRows * rowBytes, rowBytes},
                          name);
    }
    return {to, true, from.hasLinesAsRows, bandRows};
}

void loadPatch(Call call, Type type, const Tensor& to, const char* name, const Factor& from, const Patch& patch) {
    const Stored stored(from, patch);
    const int64_t c0 = rowElements(type), lineBlocks = divideUp(patch.lines, fractalRows),
                  bands = divideUp(patch.steps, c0);
    const Tensor first = firstBandOf(call, type, from, stored);
    Instruction load(call, Op::LoadMatrix, Pipe::MTE1, type);
    load.work = lineBlocks * bands;
    Operand& out = load.write("L0", to, lineBlocks * bands * fractalBytes);
    Operand& in =
        load.read(name, first, stored.rows * rowBytes).strided(divideUp(stored.columns, c0), from.pitch * rowBytes);
    const bool isByRows = to.memory == Memory::L0A && !chip().cubeHasSmallReals;
    const auto placeOf = [&](int64_t line, int64_t band) {
        const int64_t block = line / fractalRows;
        return out.start + (isByRows ? block * bands + band : band * lineBlocks + block) * fractalBytes +
               line % fractalRows * rowBytes;
    };
    // Calls visit(source, its rows, first line, band) for each fractal, or each square that is transposed.
    const int64_t height = from.hasLinesAsRows ? fractalRows : c0;
    const auto forEachPiece = [&](auto&& visit) {
        for (uint64_t band = 0; band < in.count; ++band) {
            for (int64_t row = 0; row < stored.rows; row += height) {
                const uint8_t* source = in.start + band * in.stride + row * rowBytes;
                const int64_t rows = std::min(stored.rows - row, height);
                from.hasLinesAsRows ? visit(source, rows, row, band) : visit(source, rows, band * c0, row / c0);
            }
        }
    };
    const auto linesFrom = [&](int64_t line) { return std::min(c0, lineBlocks * fractalRows - line); };
    load.issue(
        [&] {
            if (patch.lines % fractalRows != 0) std::memset(out.start, 0, out.bytes);
            forEachPiece([&](const uint8_t* source, int64_t rows, int64_t line, int64_t band) {
                if (from.hasLinesAsRows)
                    return static_cast<void>(std::memcpy(placeOf(line, band), source, rows * rowBytes));
                uint8_t whole[2 * rowBytes * rowBytes], turned[2 * rowBytes * rowBytes];
                if (rows < c0) {
                    std::memset(whole, 0, sizeof whole);
                    source = static_cast<uint8_t*>(std::memcpy(whole, source, rows * rowBytes));
                }
                if (c0 <= fractalRows) return transposeSquare(placeOf(line, band), source, widthInBits(type));
                transposeSquare(turned, source, widthInBits(type));
                for (int64_t i = 0; i < linesFrom(line); i += fractalRows)
                    std::memcpy(placeOf(line + i, band), turned + i * rowBytes, fractalBytes);
            });
        },
        [&](Link link) {
            forEachPiece([&](const uint8_t* source, int64_t rows, int64_t line, int64_t band) {
                if (from.hasLinesAsRows) return link(placeOf(line, band), rows * rowBytes, source, rows * rowBytes);
                linkSquare(
                    link, in, widthInBits(type),
                    [&](int64_t row) { return row < rows ? source + row * rowBytes : nullptr; },
                    [&](int64_t i) -> const uint8_t* {
                        return i < linesFrom(line) ? placeOf(line + i, band) : nullptr;
                    });
            });
        });
}

Tensor privateMemory(Call call, uint64_t bytes) {
    Tensor tensor{};
    ascsim_global_tensor(&tensor, core(call).worker->allocatePrivately(call, bytes).start, bytes);
    return tensor;
}

}  // namespace ascsim::matmul
