#include "library/matmul/engine.h"

#include <algorithm>
#include <cstring>

#include "api/sync/pipes.h"
#include "machine/observer.h"

namespace ascsim::matmul {

namespace {

const char* const factorNames[] = {"A", "B"};

int64_t capacityOf(Memory memory) { return chip().memoryBytes[indexOf(memory)]; }

Tensor onChip(Memory memory, int64_t offset, int64_t bytes) {
    Tensor tensor = rawTensor(core().memory(memory).start + offset, memory);
    tensor.bytes = bytes;
    return tensor;
}

// Hands out a memory from its top, down to the kernel's own buffers.
class Space {
public:
    Space(Call at, Memory of) : call(at), memory(of), top(capacityOf(of)) {}

    int64_t left() const { return top - static_cast<int64_t>(core().buffers.used[indexOf(memory)]); }

    Tensor take(int64_t bytes) {
        if (bytes > left()) {
            Finding finding(call, "out-of-memory/matmul", Outcome::Exception);
            finding.fact("memory", memory)
                .fact("needed", capacityOf(memory) - top + bytes)
                .fact("free", capacityOf(memory) - top + left())
                .stop();
        }
        return onChip(memory, top -= bytes, bytes);
    }

private:
    Call call;
    Memory memory;
    int64_t top;
};

QuantMode_t quantModeOf(const MatmulState& state) {
    const bool isInteger = sumTypeOf(state.factors[0].type) == Type::Int32, isVector = state.hasScales;
    if (state.c.type == Type::Float8E4M3) return isVector ? VQF322FP8_PRE : QF322FP8_PRE;
    if (state.c.type == Type::HiFloat8) return isVector ? VQF322HIF8_PRE : QF322HIF8_PRE;
    if (chip().cubeHasSmallReals && state.c.type == Type::BFloat16 && isInteger)
        return isVector ? VQS322BF16_PRE : QS322BF16_PRE;
    if (chip().cubeHasSmallReals && !isInteger && (isVector || state.hasScale)) {
        if (state.c.type == Type::Half) return isVector ? VQF322F16_PRE : QF322F16_PRE;
        if (state.c.type == Type::BFloat16) return isVector ? VQF322BF16_PRE : QF322BF16_PRE;
        if (state.c.type == Type::Float) return isVector ? VQF322F32_PRE : QF322F32_PRE;
    }
    if (widthInBits(state.c.type) == 8)
        return isInteger ? (isVector ? VREQ8 : REQ8) : isVector ? VQF322B8_PRE : QF322B8_PRE;
    if (state.c.type == Type::Half) return !isInteger ? F322F16 : isVector ? VDEQF16 : DEQF16;
    return state.c.type == Type::BFloat16 ? F322BF16 : NoQuant;
}

AscendC::LocalTensor<int8_t> asBytes(const Tensor& tensor, AscendC::TPosition position) {
    AscendC::LocalTensor<int8_t> local;
    local.view = tensor;
    local.view.position = static_cast<uint8_t>(position);
    return local;
}

}  // namespace

Engine& Engine::current() { return core().parts.get<Engine>(); }

void Engine::arrange(Call call, const MatmulState& state, const Inputs& inputs) {
    const auto& t = state.tiling;
    const Type type = state.factors[0].type;
    const Core& current = core();
    // The kernel's own instructions may have used L0 since the last call.
    if (current.instructions != instructionsSeen) orderPipes(call, Pipe::M, Pipe::MTE1);
    std::vector<int64_t> wanted{t.baseM,
                                t.baseN,
                                t.baseK,
                                t.stepKa,
                                t.stepKb,
                                t.depthA1,
                                t.depthB1,
                                t.dbL0A,
                                t.dbL0B,
                                widthInBits(type),
                                state.isSparse + 2 * state.isScaled,
                                state.bias.isSet,
                                state.hasScales,
                                state.hasPartialOutput};
    for (const int side : {0, 1})
        wanted.insert(wanted.end(), {inputs.factors[side].hasLinesAsRows, state.callbacks.copyIn[side] != nullptr,
                                     inputs.factors[side].tensor.memory == Memory::L1});
    wanted.push_back(state.loadsManyBlocks);
    wanted.push_back(current.buffers.used[indexOf(Memory::L1)]);
    if (wanted == arrangement) return;
    arrangement = wanted;
    orderPipes(call, Pipe::MTE1, Pipe::MTE2);
    if (scales.tensor.bytes != 0) orderPipes(call, Pipe::Fix, Pipe::MTE2);
    orderPipes(call, Pipe::M, Pipe::MTE1);

    // Where the kernel cannot tell, a product takes whole fractals along K.
    const bool isVisible =
        state.hasPartialOutput || state.callbacks.copyIn[0] != nullptr || state.callbacks.copyIn[1] != nullptr;
    const int64_t unit = state.isScaled ? stepsPerScalePair : rowElements(type) * (state.isSparse ? 2 : 1);
    stepsPerProduct = isVisible ? t.baseK : std::max<int64_t>(t.baseK / unit, 1) * unit;

    Space l1(call, Memory::L1);
    bias = {l1.take(state.bias.isSet ? up(t.baseN * 4, 64) : 0), {}, {}};
    scales = {l1.take(state.hasScales ? up(t.baseN * 8, 128) : 0), {}, {}};
    indices = {l1.take(state.isSparse ? up(t.baseN, fractalRows) * stepsPerProduct / 8 : 0), {}, {}};
    const auto bytesOfPanel = [&](int side, int64_t products) {
        const Factor& factor = inputs.factors[side];
        return factor.tensor.memory == Memory::L1
                   ? 0
                   : patchBytes(type, factor, side == 0 ? t.baseM : t.baseN, products * stepsPerProduct);
    };
    int64_t products[2], counts[2];
    for (const int side : {0, 1}) {
        const bool isByBlock = !state.loadsManyBlocks || state.callbacks.copyIn[side] != nullptr;
        products[side] = isByBlock ? 1 : std::max(side == 0 ? t.stepKa : t.stepKb, 1);
        counts[side] = std::max<int64_t>((side == 0 ? t.depthA1 : t.depthB1) / products[side], 1);
    }
    const auto total = [&](int side) { return counts[side] * bytesOfPanel(side, products[side]); };
    while (total(0) + total(1) > l1.left() && counts[0] * products[0] * counts[1] * products[1] > 1) {
        const int side = counts[1] * products[1] > counts[0] * products[0];
        --(products[side] > 1 ? products[side] : counts[side]);
    }
    for (const int side : {0, 1}) {
        Side& each = sides[side] = {};
        each.panelSteps = products[side] * stepsPerProduct;
        each.panels.resize(counts[side]);
        for (Panel& panel : each.panels) panel.tensor = l1.take(bytesOfPanel(side, products[side]));
        const Memory memory = side == 0 ? Memory::L0A : Memory::L0B;
        const int64_t bytes =
            up(side == 0 ? t.baseM : t.baseN, fractalRows) * up(bytesOf(type, stepsPerProduct), rowBytes);
        each.blockCount = (side == 0 ? t.dbL0A : t.dbL0B) != 1 && 2 * bytes <= capacityOf(memory) ? 2 : 1;
        for (size_t i = 0; i < each.blockCount; ++i)
            each.blocks[i].tensor = onChip(memory, i * capacityOf(memory) / 2, bytes);
    }
}

const Tensor& Engine::ownSums(Call call, const MatmulState& state, const void* owner, bool keeps) {
    const int64_t bytes = up(state.tiling.baseM, fractalRows) * up(state.tiling.baseN, fractalRows) * 4;
    if (keeps && holder == owner) return sums[heldSums].tensor;
    if (holder != nullptr && holder != owner) {
        Tensor& place = parked[holder];
        if (place.address == nullptr) place = privateMemory(call, capacityOf(Memory::L0C));
        pipeBarrier(call, Pipe::All);
        copyBytes(call, Pipe::Fix, "workspace", place, "L0C", sums[heldSums].tensor, heldBytes);
        pipeBarrier(call, Pipe::All);
    }
    Space l0c(call, Memory::L0C);
    const size_t count = 2 * bytes <= l0c.left() ? 2 : 1;
    if (count != sumCount || bytes != heldBytes) {
        orderPipes(call, Pipe::Fix, Pipe::M);
        for (sumCount = 0; sumCount < count; ++sumCount) sums[sumCount].tensor = l0c.take(bytes);
    }
    Slot& slot = sums[heldSums = nextSums++ % sumCount];
    slot.emptied.wait(call, state.usesUnitFlag);
    holder = owner;
    heldBytes = bytes;
    if (keeps && parked.count(owner) != 0) {
        pipeBarrier(call, Pipe::All);
        copyBytes(call, Pipe::M, "L0C", slot.tensor, "workspace", parked[owner], bytes);
    }
    return slot.tensor;
}

void Engine::loadTable(Call call, Slot& slot, Pipe user, const char* name, const Tensor& from, int64_t bytes) {
    slot.emptied.wait(call);
    slot.tensor.bytes = bytes;
    copyBytes(call, Pipe::MTE2, "L1", slot.tensor, name, from, bytes);
    slot.filled.set(call, Pipe::MTE2, user);
    slot.filled.wait(call);
}

// The indices are in the NZ format, in bands of 8 bytes.
void Engine::loadIndices(Call call, const MatmulState& state, const Tensor& block, const Patch& patch) {
    constexpr int64_t bandBytes = rowBytes / 4;
    const int64_t bands = divideUp(patch.steps, rowBytes), rows = up(patch.lines, fractalRows);
    const auto bandsOf = [&](int64_t pitch) {
        return [&, pitch](FunctionRef<void(int64_t, int64_t)> visit) {
            for (int64_t band = 0; band < bands; ++band) visit(band * pitch * bandBytes, rows * bandBytes);
        };
    };
    const int64_t pitch = up(state.tiling.N, fractalRows);
    const Tensor first =
        advanced(state.sparseIndices, (patch.firstStep / rowBytes * pitch + patch.firstLine) * bandBytes);
    indices.emptied.wait(call);
    copyRuns(call, Pipe::MTE2, Type::UInt8, "L1", indices.tensor, bandsOf(rows), "indexGlobal", first, bandsOf(pitch));
    orderPipes(call, Pipe::MTE2, Pipe::MTE1);
    Instruction load(call, Op::LoadTable, Pipe::MTE1, Type::None);
    const Operand& from = load.read("L1", indices.tensor, bands * rows * bandBytes);
    load.issue([&] {
        std::vector<uint8_t>& table = core().cube.sparseIndices;
        table.resize(capacityOf(Memory::L0B) / 4);
        std::memcpy(&table[core().memory(Memory::L0B).offsetOf(block.address) / 4], from.start, from.bytes);
    });
    indices.emptied.set(call, Pipe::MTE1, Pipe::MTE2);
}

Engine::Panel* Engine::fetch(Call call, const MatmulState& state, const Inputs& inputs, int side, const Patch& patch,
                             const Panel* inUse) {
    const Type type = state.factors[side].type;
    const Factor& factor = inputs.factors[side];
    const int64_t thinning = side == 1 && state.isSparse ? 2 : 1;
    Side& each = sides[side];
    const int64_t firstStep = patch.firstStep / each.panelSteps * each.panelSteps;
    const Patch held{patch.firstLine, patch.lines, firstStep,
                     std::min(each.panelSteps, divideUp(state.tiling.singleCoreK, thinning) - firstStep)};
    auto panel = std::find_if(each.panels.begin(), each.panels.end(), [&](const Panel& it) {
        return it.identity == inputs.identity && std::memcmp(&it.patch, &held, sizeof held) == 0;
    });
    if (panel == each.panels.end()) {
        panel = each.panels.begin() + each.nextPanel % each.panels.size();
        if (&*panel == inUse) return nullptr;
        ++each.nextPanel;
        panel->emptied.wait(call);
        panel->identity = inputs.identity;
        panel->patch = held;
        if (const auto copyIn = state.callbacks.copyIn[side]) {
            const int line = held.firstLine / (side == 0 ? state.tiling.baseM : state.tiling.baseN),
                      step = firstStep / stepsPerProduct;
            const auto local = asBytes(panel->tensor, side == 0 ? AscendC::TPosition::A1 : AscendC::TPosition::B1);
            side == 0 ? copyIn(local, factor.tensor.address, line, step, held.lines, held.steps, state.userInfo,
                               state.userData)
                      : copyIn(local, factor.tensor.address, step, line, held.steps, held.lines, state.userInfo,
                               state.userData);
            panel->factor = {panel->tensor, true, factor.hasLinesAsRows, bandRowsOf(factor, held.lines, held.steps)};
        } else {
            panel->factor = fetchPatch(call, type, factorNames[side], panel->tensor, factor, held);
        }
        panel->filled.set(call, Pipe::MTE2, Pipe::MTE1);
    }
    return &*panel;
}

Engine::Slot& Engine::load(Call call, const MatmulState& state, const Inputs& inputs, int side, const Patch& wanted) {
    const Type type = state.factors[side].type;
    const Factor& factor = inputs.factors[side];
    const int64_t thinning = side == 1 && state.isSparse ? 2 : 1;
    const Patch patch{wanted.firstLine, wanted.lines, wanted.firstStep / thinning, divideUp(wanted.steps, thinning)};
    Side& each = sides[side];
    Slot& block = each.blocks[each.nextBlock++ % each.blockCount];
    if (factor.tensor.memory == Memory::L1) {
        block.emptied.wait(call);
        loadPatch(call, type, block.tensor, factorNames[side], factor, patch);
        return block;
    }

    Panel* panel = fetch(call, state, inputs, side, patch, nullptr);
    const int64_t firstStep = panel->patch.firstStep;
    each.current = panel;
    panel->filled.wait(call);
    block.emptied.wait(call);
    loadPatch(call, type, block.tensor, factorNames[side], panel->factor,
              {0, patch.lines, patch.firstStep - firstStep, patch.steps});
    panel->emptied.set(call, Pipe::MTE1, Pipe::MTE2);
    if (thinning != 1) loadIndices(call, state, block.tensor, patch);
    return block;
}

void Engine::multiply(Call call, const MatmulState& state, const void* owner, const Inputs& inputs, const Block& block,
                      bool accumulates, const Tensor* given) {
    tell(enter(call), call, ScalarWork::MatmulCall);
    arrange(call, state, inputs);
    const Type type = state.factors[0].type;
    const Tensor result = given != nullptr ? *given : ownSums(call, state, owner, accumulates);
    isStored = given != nullptr;

    const bool addsBias = state.bias.isSet && !accumulates && block.firstStep == 0;
    if (addsBias) {
        const int64_t bytes = bytesOf(state.bias.type, block.columns);
        Tensor from = advanced(inputs.bias, bytesOf(state.bias.type, block.column));
        if (from.memory != Memory::L1) loadTable(call, bias, Pipe::MTE1, "bias", from, bytes), from = bias.tensor;
        from.bytes = bytes;
        biasTable.tensor = onChip(Memory::Bias, 0, block.columns * 4);
        const Bursts bursts{1, divideUp(bytes, tableUnit(Memory::Bias)), 0, 0};
        biasTable.emptied.wait(call);
        ascsim_load_table(call, sumTypeOf(type), &biasTable.tensor, state.bias.type, &from, &bursts);
        bias.emptied.set(call, Pipe::MTE1, Pipe::MTE2);
    }

    CubeRegisters& registers = core().cube.registers;
    const CubeRegisters before = registers;
    if (state.usesHf32) registers.usesHf32 = true, registers.hf32TiesToZero = state.hf32TiesToZero;
    for (int64_t done = 0; done < block.steps; done += stepsPerProduct) {
        const int64_t steps = std::min(stepsPerProduct, block.steps - done);
        tell(core(), call, ScalarWork::MatmulStep);
        Slot& left = load(call, state, inputs, 0, {block.row, block.rows, block.firstStep + done, steps});
        Slot& right = load(call, state, inputs, 1, {block.column, block.columns, block.firstStep + done, steps});
        if (state.isScaled) {
            loadScales(call, state, 0, left.tensor, {block.row, block.rows, block.firstStep + done, steps});
            loadScales(call, state, 1, right.tensor, {block.column, block.columns, block.firstStep + done, steps});
        }
        left.filled.set(call, Pipe::MTE1, Pipe::M);
        left.filled.wait(call);
        pipeBarrier(call, Pipe::M);
        // A single row would be taken as a plain array.
        const bool startsAtBias = addsBias && done == 0;
        const AscendC::MmadParams params(std::max<int64_t>(block.rows, 2), block.columns, steps, 0, false,
                                         done == 0 && !accumulates && !addsBias);
        ascsim_multiply(call, sumTypeOf(type), &result, type, &left.tensor, &right.tensor,
                        startsAtBias ? &biasTable.tensor : nullptr, &params,
                        {state.isSparse, state.isScaled, state.factors[1].type});
        left.emptied.set(call, Pipe::M, Pipe::MTE1);
        right.emptied.set(call, Pipe::M, Pipe::MTE1);
        if (startsAtBias) biasTable.emptied.set(call, Pipe::M, Pipe::MTE1);
        // As each large panel comes into use, the one after it is asked for.
        for (const int side : {1, 0}) {
            const Side& each = sides[side];
            const int64_t step = block.firstStep + done, next = step + each.panelSteps;
            if (!state.loadsManyBlocks || state.isSparse || each.current == nullptr || step % each.panelSteps != 0 ||
                state.callbacks.copyIn[side] != nullptr || next >= block.firstStep + block.steps) {
                continue;
            }
            fetch(call, state, inputs, side, {each.current->patch.firstLine, each.current->patch.lines, next, 0},
                  each.current);
        }
    }
    registers = before;
    instructionsSeen = core().instructions;
}

void Engine::store(Call call, const MatmulState& state, const void* owner, const Target& target, const Block& block,
                   const Block& place) {
    const Tensor from = ownSums(call, state, owner, true);
    const QuantMode_t mode = quantModeOf(state);
    const bool isScaled = mode != NoQuant && mode != F322F16 && mode != F322BF16,
               isBanded = state.c.format == CubeFormat::NZ, isByColumns = state.c.format == CubeFormat::COLUMN_MAJOR;
    if (isScaled && !state.hasScale && !state.hasScales)
        Finding(call, "invalid-argument/matmul-scale", Outcome::Exception).fact("type", state.c.type).stop();

    const int64_t width = widthInBits(state.c.type) / 8, band = bandColumnsOf(state);
    const Tensor to = advanced(target.tensor, (isBanded      ? place.column * target.rows + place.row * band
                                               : isByColumns ? place.column * target.rows + place.row
                                                             : place.row * target.pitch + place.column) *
                                                  width);
    const int64_t columns =
        isBanded ? block.columns
                 : std::min(denseTarget(state, {}, 1, block.columns).pitch, up(block.columns, fractalRows));
    AscendC::FixpipeParamsV220 params(columns, block.rows, up(block.rows, fractalRows),
                                      isBanded ? target.rows * band * width / blockBytes : target.pitch, state.hasRelu,
                                      mode);
    params.deqScalar = state.scale | uint64_t{state.c.type == Type::Int8} << 46;
    params.isChannelSplit = state.splitsChannels;
    Tensor table = advanced(state.scales, block.column * 8);
    if (isScaled && state.hasScales && table.memory != Memory::L1) {
        if (scales.tensor.bytes == 0) arrange(call, state, inputsOf(state));
        loadTable(call, scales, Pipe::Fix, "quantTensor", table, block.columns * 8);
        table = scales.tensor;
    }
    state.usesUnitFlag ? imply(enter(call), call, {Pipe::M, Pipe::Fix}, Implied::ByUnitFlag)
                       : orderPipes(call, Pipe::M, Pipe::Fix);
    pipeBarrier(call, Pipe::Fix);
    const AtomicScope scope(call, target.atomic, state.c.type);
    if (state.callbacks.copyOut != nullptr) {
        const AscendC::DataCopyOutParams out{
            static_cast<uint16_t>(divideUp(block.columns, fractalRows)),
            static_cast<uint16_t>(block.rows * sumRowBytes / blockBytes),
            static_cast<uint16_t>((params.srcStride - block.rows) * sumRowBytes / blockBytes),
            params.dstStride,
            params.nSize,
            false,
            params.deqScalar,
            reinterpret_cast<uint64_t>(table.address)};
        state.callbacks.copyOut(to.address, asBytes(from, AscendC::TPosition::CO1), &out, state.userInfo,
                                state.userData);
    } else if (chip().coresShareMemories) {
        using AscendC::CO2Layout;
        Unloading how{isBanded      ? CO2Layout::NZ
                      : isByColumns ? CO2Layout::COLUMN_MAJOR
                                    : CO2Layout::ROW_MAJOR,
                      columns,
                      block.rows,
                      params.srcStride,
                      isBanded      ? target.rows * band
                      : isByColumns ? target.rows
                                    : target.pitch,
                      mode,
                      params.deqScalar,
                      state.hasRelu,
                      0,
                      state.splitsChannels};
        how.halving = indexOf(state.halving), how.subBlock = state.subBlock;
        if (to.memory == Memory::UB && state.halving == Halving::ByRows) how.mSize = up(how.mSize, 2);
        ascsim_unload(call, state.c.type, &to, sumTypeOf(state.factors[0].type), &from, &table, how);
    } else {
        ascsim_fixpipe(call, state.c.type, &to, sumTypeOf(state.factors[0].type), &from, &table, &params,
                       isBanded ? AscendC::CO2Layout::NZ : AscendC::CO2Layout::ROW_MAJOR);
    }
    sums[heldSums].emptied.set(call, Pipe::Fix, Pipe::M);
    if (state.hasScales) scales.emptied.set(call, Pipe::Fix, Pipe::MTE2);
    isStored = true;
    instructionsSeen = core().instructions;
}

}  // namespace ascsim::matmul
