// The Matmul class's calls. Each becomes work for the engine, done at once on a cube core or asked of it by a vector
// core.
#include <algorithm>

#include "api/sync/flag_owners.h"
#include "api/sync/pipes.h"
#include "library/matmul/checks.h"
#include "library/matmul/constraints.h"
#include "library/matmul/engine.h"
#include "library/matmul/mailbox.h"
#include "machine/constraint.h"
#include "machine/observer.h"
#include "machine/order/tasks.h"
#include "machine/scheduler/scheduler.h"

using namespace ascsim;
using namespace ascsim::matmul;

namespace {

// Each object has a part of the staging area for each input, and one for C. A part holds any on-chip tensor.
constexpr int64_t partBytes = 512 << 10, mostObjects = 8;

using Job = std::function<void(Engine&, const MatmulState&)>;

// A unified core does its own products.
bool isClient(const MatmulState& state) {
    return state.mode != MatmulMode::Direct && !core().isCube && !chip().unifiedCore;
}

// An object that nothing serves does nothing on a vector core, as the cube's own API does nothing there.
bool isIdle(Call call, const MatmulState& state) { return !hasCube(call) && state.mode == MatmulMode::Direct; }

Tensor stagingPart(Call call, const MatmulState& state, MatmulInput part) {
    const int64_t partsPerObject = indexOf(chip().cubeHasSmallReals ? MatmulInput::ScaleB : MatmulInput::Output) + 1;
    // Two cores that share a result each take their half from one place.
    const uint32_t owner = part == MatmulInput::Output && state.halving != Halving::None ? 0 : core().subBlock;
    return advanced(stagingArea(call, mostObjects * partsPerObject * partBytes, owner),
                    (state.index * partsPerObject + indexOf(part)) * partBytes);
}

void renew(MatmulState& state) {
    struct Versions {
        uint64_t count = 0;
    };
    requireOwnObject(&state);
    state.version = ++core().ownBlock->parts.get<Versions>().count;
}

void perform(Call call, MatmulState& state, bool waits, Job job) {
    if (!isClient(state)) {
        const Work work = [&] { job(Engine::current(), state); };
        return state.mode == MatmulMode::DualMaster && core().isCube ? answerWith(call, work) : work();
    }
    const Work work = [copy = state, job = std::move(job)]() mutable {
        if (const MatmulState* own = servedObject(copy.index)) copy.callbacks = own->callbacks;
        job(Engine::current(), copy);
    };
    state.lastTicket = request(call, work, state.isShared || state.mode == MatmulMode::DualMaster);
    if (waits) awaitReply(call, state.lastTicket);
}

Block atOrigin(const Block& block) { return {0, 0, block.rows, block.columns, 0, 0}; }

// The library's copies on a vector core wait for the other pipes, and they for it unless it is asynchronous.
void copyOnClient(Call call, const MatmulState& state, const Target& to, const Block& toPlace, const Target& from,
                  const Block& fromPlace, bool waits = true) {
    pipeBarrier(call, Pipe::All);
    copyRuns(
        call, to.tensor.memory == Memory::GM ? Pipe::MTE3 : Pipe::MTE2, state.c.type, "c", to.tensor,
        [&](FunctionRef<void(int64_t, int64_t)> visit) { forEachRun(state, to, toPlace, visit); }, "workspace",
        from.tensor, [&](FunctionRef<void(int64_t, int64_t)> visit) { forEachRun(state, from, fromPlace, visit); },
        to.tensor.memory == Memory::GM ? to.atomic : 0);
    if (waits) pipeBarrier(call, Pipe::All);
}

// Where the cube is to write a target: UB is reached through the staging area.
Target reachable(Call call, const MatmulState& state, const Target& target) {
    if (target.tensor.memory == Memory::GM || core().isCube || state.mode == MatmulMode::DualMaster) return target;
    return {stagingPart(call, state, MatmulInput::Output), target.rows, target.pitch, 0};
}

void deliver(Call call, const MatmulState& state, const Target& target, const Target& written, const Block& place) {
    if (written.tensor.address == target.tensor.address) return;
    if (state.halving == Halving::None) return copyOnClient(call, state, target, place, written, place);
    const bool isByRows = state.halving == Halving::ByRows;
    Block half = place;
    int64_t &start = isByRows ? half.row : half.column, &length = isByRows ? half.rows : half.columns;
    const int64_t first = divideUp(length, 2);
    start += core().subBlock * first;
    length = core().subBlock == 0 ? first : length - first;
    copyOnClient(call, state, denseTarget(state, target.tensor, half.rows, half.columns), atOrigin(half), written,
                 half);
}

void requireWritable(Call call, const Tensor& tensor) {
    if (tensor.memory == Memory::UB && core().isCube && !chip().coresShareMemories)
        refuseUse(call, "a cube core cannot write UB; give it global memory, or leave ASCENDC_CUBE_ONLY out");
}

Target cachedBlock(const MatmulState& state, const Tensor& space, int64_t index) {
    const Block block = blockAt(state, index);
    const int64_t offset = bytesOf(state.c.type, index * state.tiling.baseM * state.tiling.baseN);
    return denseTarget(state, advanced(space, offset), block.rows, block.columns);
}

void startAllBlocks(Call call, MatmulState& state, bool accumulates) {
    if (state.workspace.address == nullptr) refuseUse(call, "an asynchronous Iterate needs SetWorkspace first");
    state.started = blockCount(state);
    state.taken = 0;
    for (int64_t index = 0; index < state.started; ++index) {
        perform(call, state, false, [=, owner = &state](Engine& engine, const MatmulState& s) {
            const Block block = blockAt(s, index);
            engine.multiply(call, s, owner, inputsOf(s), block, accumulates);
            engine.store(call, s, owner, cachedBlock(s, s.workspace, index), block, atOrigin(block));
            engine.release(owner);
        });
        if (index == 0) state.firstTicket = state.lastTicket;
    }
}

// Waits for the next result of an asynchronous call, and returns its number.
int64_t takeNext(Call call, MatmulState& state) {
    if (state.taken >= state.started)
        Finding(call, "deadlock/matmul-result", Outcome::Hang).fact("started", state.started).stop();
    awaitReply(call, state.firstTicket + state.taken);
    return state.taken++;
}

Block wholeShare(const MatmulState& state) { return {0, 0, state.tiling.singleCoreM, state.tiling.singleCoreN, 0, 0}; }

}  // namespace

void ascsim_matmul_init(Call call, MatmulState* state, const AscendC::tiling::TCubeTiling* tiling,
                        const MatmulApiStaticTiling* fixed) {
    requireOwnObject(state);
    if (isIdle(call, *state)) return;
    if (tiling == nullptr && fixed->singleCoreM < 0) return;
    tell(enter(call), call,
         tiling == nullptr || fixed->baseM != -1 ? ScalarWork::MatmulFixedSetUp : ScalarWork::MatmulSetUp);
    auto& t = state->tiling = tiling != nullptr ? *tiling : AscendC::tiling::TCubeTiling{};
#define TAKE_FIXED(name) \
    if (fixed->name != -1) t.name = fixed->name;
    ASCSIM_CUBE_TILING_FIELDS(TAKE_FIXED)
#undef TAKE_FIXED
    if (tiling != nullptr && tiling->M > 0) t.M = tiling->M, t.N = tiling->N, t.Ka = tiling->Ka, t.Kb = tiling->Kb;
    if (fixed->cfg.iterateOrder != IterateOrder::UNDEF)
        t.iterateOrder = fixed->cfg.iterateOrder == IterateOrder::ORDER_N;
    // Depths that were chosen for other blocks are only a hint.
    if (fixed->baseK != -1 && fixed->depthA1 == -1 && tiling->baseK != t.baseK)
        t.depthA1 = t.depthB1 = 2, t.stepKa = t.stepKb = 1;
    if (fixed->baseM != -1 && fixed->dbL0C == -1) t.dbL0C = 1;
    if (state->factors[0].format == CubeFormat::VECTOR) t.baseM = up(t.baseM, fractalRows);
    state->batches[0] = t.ALayoutInfoB, state->batches[1] = t.BLayoutInfoB;
    state->isInitialised = true;
    state->nextBlock = 0;
    requireValid(call, *state);
    checkTiling(call, *state);
}

void ascsim_matmul_input(Call call, MatmulState* state, MatmulInput which, const Tensor* given, bool isTransposed) {
    if (isIdle(call, *state)) return;
    Tensor tensor = *given;
    if (isClient(*state) ? tensor.memory != Memory::GM : tensor.memory == Memory::UB && chip().unifiedCore) {
        const Tensor part = stagingPart(call, *state, which);
        awaitReply(call, everyTicket);
        pipeBarrier(call, Pipe::All);
        copyBytes(call, Pipe::MTE3, "workspace", part, "the matrix", tensor,
                  std::clamp<int64_t>(tensor.bytes, 1, partBytes));
        pipeBarrier(call, Pipe::All);
        tensor = part;
    } else {
        requireIn(call, "the matrix", tensor, {Memory::GM, Memory::L1});
    }
    if (which == MatmulInput::Scales) {
        state->scales = tensor;
        state->hasScales = true;
        return;
    }
    MatmulOperand& operand = which == MatmulInput::Bias     ? state->bias
                             : which >= MatmulInput::ScaleA ? state->factorScales[which == MatmulInput::ScaleB]
                                                            : state->factors[indexOf(which)];
    if (isTransposed && !operand.mayTranspose && widthInBits(operand.type) != 16) {
        Finding(call, "invalid-argument/matmul-transpose", Outcome::WrongData).warning().report();
    }
    if (which == MatmulInput::Bias && state->isInitialised && state->tiling.isBias == 0)
        Finding(call, "invalid-argument/matmul-bias", Outcome::WrongData).warning().report();
    operand.tensor = tensor;
    operand.localBytes = given->memory == Memory::UB ? given->bytes : 0;
    operand.isSet = true;
    operand.isTransposed = isTransposed;
    operand.isWhole = given->memory == Memory::L1;
    if (tensor.memory == Memory::L1 && which != MatmulInput::Bias && operand.format != CubeFormat::NZ)
        unsupported(call, "Matmul of a matrix in L1 that is not in the NZ format");
    state->nextBlock = 0;
    renew(*state);
}

bool ascsim_matmul_iterate(Call call, MatmulState* state, bool waits, bool accumulates, const Tensor* sums) {
    if (isIdle(call, *state)) return false;
    requireReady(call, *state);
    checkCall(call, *state, ITERATE_MODE_NORMAL, 0, accumulates);
    const int64_t count = blockCount(*state);
    while (state->nextBlock < count && !isWanted(*state, blockAt(*state, state->nextBlock))) ++state->nextBlock;
    if (state->nextBlock >= count) return state->nextBlock = 0, false;
    if (state->nextBlock == 0) renew(*state);
    if (!waits && isClient(*state) &&
        (state->workspace.address != nullptr || state->c.position != AscendC::TPosition::GM)) {
        if (state->nextBlock++ == 0) startAllBlocks(call, *state, accumulates);
        return true;
    }
    state->started = 0;
    const int64_t index = state->lastBlock = state->nextBlock++;
    perform(call, *state, waits, [=](Engine& engine, const MatmulState& s) {
        engine.multiply(call, s, state, inputsOf(s), blockAt(s, index), accumulates, sums);
    });
    return true;
}

void ascsim_matmul_take(Call call, MatmulState* state, MatmulOutput output, Tensor* cached) {
    if (isIdle(call, *state)) return;
    checkCall(call, *state, 0, output.atomic);
    if (cached != nullptr && chip().unifiedCore)
        unsupported(call, std::string("GetTensorC that returns a tensor of the workspace on ") + chip().name);
    if (state->started != 0 || cached != nullptr) {
        const int64_t index = takeNext(call, *state);
        if (state->taken == state->started && state->nextBlock == 1) state->nextBlock = state->started == 1;
        const Target from = cachedBlock(*state, state->workspace, index);
        if (cached != nullptr) return static_cast<void>(*cached = from.tensor);
        const Block block = blockAt(*state, index);
        const bool isDense = output.isSequential || output.tensor->memory != Memory::GM;
        const Target to = isDense ? denseTarget(*state, *output.tensor, block.rows, block.columns, output.atomic)
                                  : wholeTarget(*state, *output.tensor, output.atomic);
        return copyOnClient(call, *state, to, isDense ? atOrigin(block) : block, from, atOrigin(block),
                            !output.isAnnounced);
    }
    if (state->lastBlock < 0 || state->lastBlock >= blockCount(*state))
        refuseUse(call, "no Iterate has computed a block");
    requireWritable(call, *output.tensor);
    const Block block = blockAt(*state, state->lastBlock), place = output.isSequential ? atOrigin(block) : block;
    const Target target = output.isSequential
                              ? denseTarget(*state, *output.tensor, block.rows, block.columns, output.atomic)
                              : wholeTarget(*state, *output.tensor, output.atomic);
    const Target written = reachable(call, *state, target);
    perform(call, *state, true,
            [=](Engine& engine, const MatmulState& s) { engine.store(call, s, state, written, block, place); });
    deliver(call, *state, target, written, place);
}

void ascsim_matmul_all(Call call, MatmulState* state, bool waits, MatmulOutput output, bool isFake) {
    if (isIdle(call, *state)) return;
    state->announced += output.isAnnounced;
    if ((state->isShared || state->config->doIBShareNorm) && isClient(*state)) notePairedCall(call);
    if (isFake) return perform(call, *state, waits, [](Engine&, const MatmulState&) {});
    requireReady(call, *state);
    checkCall(call, *state, ITERATE_MODE_ALL, output.atomic);
    requireWritable(call, *output.tensor);
    renew(*state);
    const Target target = wholeTarget(*state, *output.tensor, output.atomic), written = reachable(call, *state, target);
    perform(call, *state, waits, [=](Engine& engine, const MatmulState& s) {
        const Inputs inputs = inputsOf(s);
        for (int64_t index = 0; index < blockCount(s); ++index) {
            const Block block = blockAt(s, index);
            if (!isWanted(s, block)) continue;
            engine.multiply(call, s, state, inputs, block, false);
            Target next = cachedBlock(s, written.tensor, index);
            next.atomic = written.atomic;
            engine.store(call, s, state, output.isSequential ? next : written, block,
                         output.isSequential ? atOrigin(block) : block);
        }
        engine.release(state);
    });
    deliver(call, *state, target, written, wholeShare(*state));
    state->nextBlock = 0;
}

void ascsim_matmul_batch(Call call, MatmulState* state, bool waits, MatmulOutput output, const MatmulBatch* given) {
    if (isIdle(call, *state)) return;
    requireReady(call, *state);
    const MatmulBatch batch = *given;
    checkBatches(call, *state, waits, output, batch);
    state->announced += output.isAnnounced;
    const int64_t count = std::max(batch.counts[0], batch.counts[1]),
                  fewer = std::min(batch.counts[0], batch.counts[1]);
    if (fewer == 0 || count % fewer != 0)
        refuseUse(call, "one of batchA and batchB must be a multiple of the other, and neither 0");
    if (output.tensor == nullptr && state->workspace.address == nullptr)
        refuseUse(call, "IterateNBatch needs SetWorkspace first");
    const Tensor& tensor = output.tensor != nullptr ? *output.tensor : state->workspace;
    requireWritable(call, tensor);
    renew(*state);
    const int64_t summed = std::min(batchReduction(*state), count), results = count / summed;
    const Target target =
        denseTarget(*state, tensor, state->tiling.singleCoreM, state->tiling.singleCoreN, output.atomic);
    const Target written = reachable(call, *state, target);
    for (int64_t loop = 0; loop < batch.loops; ++loop) {
        perform(call, *state, waits || tensor.memory != Memory::GM, [=](Engine& engine, const MatmulState& s) {
            for (int64_t result = loop * results; result < (loop + 1) * results; ++result) {
                for (int64_t index = 0; index < blockCount(s); ++index) {
                    const Block block = blockAt(s, index);
                    for (int64_t term = 0; term < summed; ++term) {
                        engine.multiply(call, s, state, batchInputs(s, batch, result * summed + term, result), block,
                                        term != 0 || batch.accumulates);
                    }
                    engine.store(call, s, state, batchTarget(s, written, result), block, block);
                }
            }
            if (blockCount(s) * results > 1) engine.release(state);
        });
        if (loop == 0) state->firstTicket = state->lastTicket;
    }
    state->started = output.tensor == nullptr ? batch.loops : 0;
    state->taken = 0;
    for (int64_t result = 0; result < results; ++result) {
        deliver(call, *state, batchTarget(*state, target, result), batchTarget(*state, written, result),
                wholeShare(*state));
    }
}

void ascsim_matmul_take_batch(Call call, MatmulState* state, bool waits, uint32_t count, const Tensor* to,
                              Tensor* cached) {
    if (isIdle(call, *state)) return;
    checkConstraints(call, constraints::MatmulTakeBatch{.isSync = waits});
    const auto& t = state->tiling;
    const int64_t first = takeNext(call, *state) * count;
    const Target all = denseTarget(*state, state->workspace, t.singleCoreM, t.singleCoreN);
    *cached = batchTarget(*state, all, first).tensor;
    for (int64_t index = 0; to != nullptr && index < count; ++index) {
        const Target place{advanced(*to, bytesOf(state->c.type, index * all.rows * all.pitch)), all.rows, all.pitch, 0};
        copyOnClient(call, *state, place, wholeShare(*state), batchTarget(*state, all, first + index),
                     wholeShare(*state));
    }
}

void ascsim_matmul_wait(Call call, MatmulState* state) {
    if (isIdle(call, *state)) return;
    if (state->mode == MatmulMode::Served && isClient(*state)) {
        checkConstraints(call, constraints::MatmulWait{.isAnnounced = state->announced > 0});
        state->announced -= state->announced > 0;
    }
    awaitReply(call, state->lastTicket);
}

void ascsim_matmul_wait_for_copy(Call call) { orderPipes(call, Pipe::MTE2, Pipe::S); }

bool ascsim_matmul_serve(Call call, const void* workspace, MatmulState* const* objects, uint32_t count) {
    const bool isCube = hasCube(call);
    const auto agreeOn = [&](bool MatmulConfig::* setting) {
        return std::all_of(objects, objects + count, [&](const MatmulState* object) {
            return object->config->*setting == objects[0]->config->*setting;
        });
    };
    checkConstraints(call, constraints::MatmulObjects{.agreeOnL0 = agreeOn(&MatmulConfig::isA2B2Shared),
                                                      .agreeOnMaster = agreeOn(&MatmulConfig::enableMixDualMaster)});
    if (objects[0]->mode != MatmulMode::Served || chip().unifiedCore) return false;
    if (workspace == nullptr && currentTask().shape.coresPerBlock() > 1)
        Finding(call, "invalid-argument/matmul-workspace", Outcome::Exception).stop();
    if (isCube) checkSystemWorkspace(call, workspace);
    reserveFlags(core(), call, 0, 2 * count - 1);
    if (isCube) serve(call, objects, count);
    return isCube;
}
