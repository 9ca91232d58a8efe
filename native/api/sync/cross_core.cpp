// Ordering between cores. Every form is a signal that carries what its senders know to the cores that wait for it.
#include <algorithm>
#include <cstring>
#include <optional>

#include "api/sync/flag_owners.h"
#include "api/sync/pipes.h"
#include "ascsim/core/sync.h"
#include "machine/constraint.h"
#include "machine/core/parcels.h"
#include "machine/memory/definedness.h"
#include "machine/memory/placement.h"
#include "machine/observer.h"
#include "machine/order/signals.h"
#include "machine/scheduler/scheduler.h"
#include "machine/worker.h"
#include "os/bitmap.h"

namespace ascsim::machine {

namespace {

constexpr size_t counterLimit = 15;
constexpr uint32_t firstFlagOfSyncAll = 11, lastFlagOfSyncAll = 14;

auto& inboxes() { return core().worker->state.get<Signals>().inboxes; }
auto& meetings() { return core().worker->state.get<Signals>().meetings; }

Signal signalFrom(Core& core, Call call, Pipe pipe, int64_t id) {
    auto message = std::make_shared<Message>(Message{{}, call});
    publish(core, call, pipe, message->knowledge);
    noteEvent(core);
    tell(core, {call, SyncEvent::Action::Signal, {pipe, pipe}, id});
    return message;
}

void requireRoom(Call call, const std::deque<Signal>& pending, const Channel& channel) {
    if (!isFlag(channel) || pending.size() <= counterLimit) return;
    Finding(call, "flag-misuse/counter", Outcome::Exception).fact("id", std::get<1>(channel)).stop();
}

// The receiver has kept up in this run. It must in every other, so the senders must know of enough of its waits.
void checkLead(Call call, const Inbox& inbox, const Channel& channel, const Message& message) {
    const size_t unknownAllowed = counterLimit - inbox.pending.size();
    if (inbox.waits.size() <= unknownAllowed) return;
    const uint32_t receiver = std::get<2>(channel);
    if (message.knowledge.covers(receiver, scalarLoads, inbox.waits.rbegin()[unknownAllowed])) return;
    Finding(call, "flag-misuse/runs-ahead", Outcome::Exception)
        .warning()
        .fact("id", std::get<1>(channel))
        .fact("receiver", currentTask().shape.identity(receiver).name())
        .report();
}

void post(Call call, const Channel& channel, const Signal& signal) {
    Inbox& inbox = inboxes()[channel];
    inbox.pending.push_back(signal);
    requireRoom(call, inbox.pending, channel);
    if (isFlag(channel) && core().worker->checks) checkLead(call, inbox, channel, *signal);
}

// Returns what all the senders know once each has arrived; until then, null.
Signal arrive(Call call, const Channel& channel, uint32_t sender, uint64_t senders, const Signal& signal) {
    auto& bySender = meetings()[channel];
    bySender[sender].push_back(signal);
    requireRoom(call, bySender[sender], channel);
    if (bySender.size() < senders) return nullptr;
    auto joined = std::make_shared<Message>(Message{{}, call});
    for (auto entry = bySender.begin(); entry != bySender.end();) {
        joined->knowledge.join(entry->second.front()->knowledge);
        entry->second.pop_front();
        entry = entry->second.empty() ? bySender.erase(entry) : std::next(entry);
    }
    return joined;
}

void await(Core& core, Call call, const Channel& channel, int64_t id) {
    auto& all = inboxes();
    Inbox& inbox = all[channel];
    // A core that has been sent another flag probably waits for the wrong one.
    const auto holdsAnother = [&] {
        return std::any_of(all.begin(), all.end(), [&](const auto& entry) {
            return std::get<Means>(entry.first) == Means::Flag && std::get<2>(entry.first) == core.index &&
                   !entry.second.pending.empty();
        });
    };
    const FunctionRef<bool()> isSuspect = holdsAnother;
    waitFor(call, [&] { return !inbox.pending.empty(); }, &isSuspect);
    learn(core, call, inbox.pending.front()->knowledge);
    inbox.pending.pop_front();
    inbox.waits.push_back(core.order.now(scalarLoads));
    if (inbox.waits.size() > counterLimit) inbox.waits.pop_front();
    noteEvent(core);
    tell(core, {call, SyncEvent::Action::Await, {Pipe::S, Pipe::S}, id});
    receiveParcels(core);
}

// Stalls the core until `members` cores have come to the same channel. True for the last, which runs on first.
bool meet(Core& core, Call call, Means means, uint64_t key, uint64_t members) {
    awaitAllBlocks(call);
    pipeBarrier(call, Pipe::All);
    const Channel channel{means, key, 0};
    std::vector<uint32_t> present{core.index};
    for (const auto& [sender, signals] : meetings()[channel]) present.push_back(sender);
    const Signal all = arrive(call, channel, core.index, members, signalFrom(core, call, Pipe::S, -1));
    for (size_t i = 0; all != nullptr && i < present.size(); ++i) post(call, {means, key, present[i]}, all);
    await(core, call, {means, key, core.index}, -1);
    return all != nullptr;
}

template <typename Predicate>
void postToCores(Call call, int64_t id, const Signal& signal, uint32_t begin, uint32_t end, Predicate&& receives) {
    if (signal == nullptr) return;
    const LaunchShape& shape = currentTask().shape;
    for (uint32_t index = begin; index < end && index < shape.cores(); ++index) {
        const CoreIdentity other = shape.identity(index);
        if (receives(other) && currentLaunch().runsBlock(other.block)) post(call, {Means::Flag, id, index}, signal);
    }
}

uint32_t coresLike(const Core& core) {
    const LaunchShape& shape = currentTask().shape;
    return shape.blocks * (core.isCube ? shape.cubesPerBlock : shape.vectorsPerBlock);
}

// Blocks that were left out count as having come to every meeting of all.
uint64_t withoutLeftOut(uint64_t cores) { return cores / currentTask().shape.blocks * currentLaunch().runningBlocks(); }

// The library's own words in a workspace. They are not the kernel's data, so no observer hears of them.
int32_t* workspaceWords(Call call, const Tensor& global, uint64_t offset, uint64_t bytes) {
    meetOtherBlocks();
    Tensor part = global;
    advance(part, static_cast<int64_t>(offset));
    const uint8_t* start = peek(call, "gmWorkspace", part, bytes);
    if (!isDeviceAddress(start)) {
        Finding(call, "invalid-argument/sync-workspace", Outcome::Exception).stop();
    }
    Allocation& allocation = *allocationNear(start);
    allocation.noteUnseenWriter();
    if (!allocation.holds(start, bytes)) {
        Finding(call, "out-of-bounds/sync-workspace", Outcome::Exception)
            .fact("needed", allocation.offsetOf(start) + bytes)
            .fact("size", allocation.bytes)
            .related("allocated", allocation.allocated)
            .stop();
    }
    checkConstraints(call, constraints::SyncWorkspace{.end = static_cast<int64_t>(allocation.offsetOf(start) + bytes),
                                                      .size = static_cast<int64_t>(allocation.bytes)});
    return reinterpret_cast<int32_t*>(const_cast<uint8_t*>(start));
}

void requireZeroed(Call call, const int32_t* words, uint64_t bytes) {
    const Allocation& allocation = *allocationNear(words);
    const uint64_t offset = allocation.offsetOf(words);
    if (allocation.written.all(offset, offset + bytes)) return;
    Finding(call, "uninitialized-read/sync-workspace", Outcome::WrongData)
        .related("allocated", allocation.allocated)
        .report();
}

// Each core counts in the first word of its block, and waits until no other's count is lower.
void checkCounters(Call call, const int32_t* words, uint64_t members) {
    const Allocation& allocation = *allocationNear(words);
    const uint64_t offset = allocation.offsetOf(words), count = members * blockBytes / sizeof *words;
    const int32_t* set = std::find_if(words, words + count, [](int32_t word) { return word != 0; });
    if (set == words + count || !allocation.written.all(offset, offset + members * blockBytes)) return;
    bool areLevel = true;
    for (uint64_t member = 1; member < members; ++member) areLevel &= words[member * count / members] == words[0];
    Finding(call, "invalid-argument/sync-counters", Outcome::WrongData)
        .warning(areLevel)
        .fact("index", set - words)
        .fact("value", *set)
        .related("allocated", allocation.allocated)
        .report();
}

// Of one core.
struct Signalling {
    // The mode of each flag that it has set and is itself to get back.
    std::optional<int64_t> unawaitedModes[16];
    bool takesTurns = false;
};

void checkMode(Core& core, Call call, int64_t mode, int64_t id) {
    const KernelKind kind = currentLaunch().plan.kernel.kind;
    std::optional<int64_t>& unawaited = core.parts.get<Signalling>().unawaitedModes[id];
    checkConstraints(
        call, constraints::CrossCoreFlag{.modeId = mode,
                                         .unawaitedModeId = unawaited.value_or(mode),
                                         .isMixKernel = kind != KernelKind::Vector && kind != KernelKind::Cube,
                                         .hasBothKinds = kind == KernelKind::Mix1To1 || kind == KernelKind::Mix1To2});
    if (mode != 2) unawaited = mode;
}

void checkTurn(Core& core, Call call, const Tensor& local) {
    checkConstraints(call, constraints::Turn{.ubWorkspaceBytes = static_cast<int64_t>(local.bytes),
                                             .blocks = currentTask().shape.blocks,
                                             .isInitialised = core.parts.get<Signalling>().takesTurns});
}

// Mode 4 pairs the cube with one vector core. The cube names the second one's flags from 16.
constexpr int64_t partnerMode = 4, flagsPerCore = 16;

void requirePartner(Core& core, Call call, int64_t id) {
    const LaunchShape& shape = currentTask().shape;
    requireRange(call, "flagId", id, 0, (core.isCube ? 2 : 1) * flagsPerCore - 1, Outcome::Hang);
    if (shape.cubesPerBlock == 0 || shape.vectorsPerBlock == 0)
        checkConstraints(call, constraints::CrossCoreFlag{
                                   .modeId = 2, .unawaitedModeId = 2, .isMixKernel = false, .hasBothKinds = false});
}

void signalPartner(Core& core, Call call, Pipe pipe, int64_t id) {
    requirePartner(core, call, id);
    if (pipe == Pipe::All) {
        Finding(call, "invalid-argument/cross-core-pipe", Outcome::WrongData).fact("pipe", pipe).report();
        pipeBarrier(call, Pipe::All);
        pipe = Pipe::S;
    }
    const LaunchShape& shape = currentTask().shape;
    const uint32_t cube = core.index / shape.coresPerBlock() * shape.coresPerBlock();
    const Signal signal = signalFrom(core, call, pipe, id);
    if (!core.isCube) {
        if (shape.cubesPerBlock != 0) post(call, {Means::Partner, core.subBlock * flagsPerCore + id, cube}, signal);
    } else if (id / flagsPerCore < shape.vectorsPerBlock) {
        post(call, {Means::Partner, id % flagsPerCore, cube + 1 + id / flagsPerCore}, signal);
    }
    core.worker->scheduler.anotherInBlockMayRun() ? yieldInBlock() : yield();
}

// The library stages its words in the local workspace, between barriers.
void clobber(Call call, const Tensor& local, uint64_t bytes) {
    pipeBarrier(call, Pipe::All);
    Instruction staging(call, Op::Copy, Pipe::MTE2, Type::None);
    staging.write("ubWorkspace", local, bytes).holds(Content::Junk);
    staging.issue([] {});
    pipeBarrier(call, Pipe::All);
}

}  // namespace

}  // namespace ascsim::machine

using namespace ascsim;
using namespace ascsim::machine;

void ascsim_sync_all(Call call, bool vectorCoresOnly) {
    Core& current = enterIfSupported(call);
    const LaunchShape& shape = currentTask().shape;
    if (vectorCoresOnly && current.isCube) return;
    if (!vectorCoresOnly && shape.cubesPerBlock == 0 && !chip().unifiedCore) {
        Finding(call, "deadlock/no-cube-cores", Outcome::Hang).stop();
    }
    reserveFlags(current, call, firstFlagOfSyncAll, lastFlagOfSyncAll);
    meet(current, call, Means::SyncAll, vectorCoresOnly,
         withoutLeftOut(vectorCoresOnly ? coresLike(current) : shape.cores()));
}

void ascsim_sync_all_in_memory(Call call, const Tensor* global, const Tensor* local, int64_t cores) {
    Core& current = enterIfSupported(call);
    if (current.isCube) return;
    requireRange(call, "usedCores", cores, 0, coresLike(current), Outcome::Hang);
    const uint64_t members = cores == 0 ? coresLike(current) : cores;
    const int32_t* words = workspaceWords(call, *global, 0, members * blockBytes);
    clobber(call, *local, members * blockBytes);
    const uint64_t running = members == coresLike(current) ? withoutLeftOut(members) : members;
    if (meet(current, call, Means::Workspace, reinterpret_cast<uintptr_t>(words), running))
        checkCounters(call, words, members);
    requireZeroed(call, words, members * blockBytes);
}

void ascsim_set_cross_core_flag(Call call, int64_t mode, Pipe pipe, int64_t id) {
    Core& current = enterIfSupported(call);
    if (mode == partnerMode && chip().coresShareMemories) return signalPartner(current, call, pipe, id);
    requireRange(call, "modeId", mode, 0, 2, Outcome::Exception);
    requireRange(call, "flagId", id, 0, 15);
    id &= 15;
    useFlag(current, call, id);
    checkMode(current, call, mode, id);
    if (pipe == Pipe::S || pipe == Pipe::All) {
        Finding(call, "invalid-argument/cross-core-pipe", Outcome::WrongData).fact("pipe", pipe).report();
        pipeBarrier(call, Pipe::All);
        pipe = Pipe::S;
    }
    const LaunchShape& shape = currentTask().shape;
    const Signal signal = signalFrom(current, call, pipe, id);
    // With no cube cores, two blocks in a row share a group.
    const uint32_t groupSize = shape.cubesPerBlock == 0 ? 2 : shape.coresPerBlock();
    const uint32_t group = current.index / groupSize * groupSize;
    const auto isVector = [](const CoreIdentity& other) { return !other.isCube; };
    const bool leavesBlock = mode == 0 || shape.cubesPerBlock == 0;
    if (leavesBlock) mode == 0 ? awaitAllBlocks(call) : meetOtherBlocks();
    if (mode == 0) {
        const Signal all = arrive(call, {Means::AllOfKind, id, current.isCube}, current.index,
                                  withoutLeftOut(coresLike(current)), signal);
        postToCores(call, id, all, 0, shape.cores(), [&](const auto& other) { return other.isCube == current.isCube; });
    } else if (mode == 1 && !current.isCube) {
        const Signal both = arrive(call, {Means::VectorPair, id, group}, current.index, 2, signal);
        postToCores(call, id, both, group, group + groupSize, isVector);
    } else if (mode == 2 && current.isCube) {
        postToCores(call, id, signal, group, group + groupSize, isVector);
    } else if (mode == 2 && shape.cubesPerBlock != 0) {
        const Signal all = arrive(call, {Means::ToCube, id, group}, current.index, shape.vectorsPerBlock, signal);
        postToCores(call, id, all, group, group + 1, [](const auto& other) { return other.isCube; });
    }
    // The receivers get to keep up, so that a counter overflows only if they cannot.
    leavesBlock || !current.worker->scheduler.anotherInBlockMayRun() ? yield() : yieldInBlock();
}

void ascsim_wait_cross_core_flag(Call call, int64_t id, bool isForAllPipes, int64_t mode) {
    Core& current = enterIfSupported(call);
    checkConstraints(call, constraints::CrossCoreWait{.isForAllPipes = isForAllPipes});
    if (mode == partnerMode && chip().coresShareMemories) {
        requirePartner(current, call, id);
        return await(current, call, {Means::Partner, id, current.index}, id);
    }
    requireRange(call, "flagId", id, 0, 15);
    await(current, call, {Means::Flag, id & 15, current.index}, id & 15);
    current.parts.get<Signalling>().unawaitedModes[id & 15].reset();
}

void ascsim_mailbox(Call call, bool set, const Tensor* global, const Tensor* local, int64_t block, int64_t event,
                    bool) {
    Core& current = enterIfSupported(call);
    if (current.isCube) return;
    requireRange(call, "blockIdx", block, 0, coresLike(current) - 1, Outcome::Hang);
    requireRange(call, "eventID", event, 0, INT32_MAX, Outcome::Exception);
    int32_t* word = workspaceWords(call, *global, (event * coresLike(current) + block) * blockBytes, blockBytes);
    clobber(call, *local, blockBytes);
    if (set) requireZeroed(call, word, sizeof *word);
    // A word that was never written is taken for 0, so that the kernel goes on.
    if (*word == static_cast<int32_t>(unwrittenWord) &&
        !isDefined(*allocationNear(word), reinterpret_cast<uint8_t*>(word), sizeof *word))
        *word = 0;
    waitFor(call, [&] { return *word == (set ? 0 : 1); });
    // Each side learns of the other's last turn.
    const Channel mine{Means::Mailbox, reinterpret_cast<uintptr_t>(word), set};
    if (!inboxes()[mine].pending.empty()) await(current, call, mine, event);
    *word = set ? 1 : 0;
    post(call, {Means::Mailbox, reinterpret_cast<uintptr_t>(word), !set}, signalFrom(current, call, Pipe::S, event));
}

void ascsim_begin_turns(Call call, const Tensor* global, const Tensor* local) {
    Core& current = enterIfSupported(call);
    if (current.isCube) return;
    workspaceWords(call, *global, 0, uint64_t{coresLike(current)} * blockBytes);
    checkConstraints(call,
                     constraints::TurnLaunch{.cores = currentTask().shape.cores(), .coresOfChip = residentCores()});
    current.parts.get<Signalling>().takesTurns = true;
    checkTurn(current, call, *local);
    clobber(call, *local, blockBytes);
}

void ascsim_turn(Call call, bool pass, const Tensor* global, const Tensor* local) {
    Core& current = enterIfSupported(call);
    if (current.isCube) return;
    const uintptr_t workspace = reinterpret_cast<uintptr_t>(workspaceWords(call, *global, 0, blockBytes));
    checkTurn(current, call, *local);
    clobber(call, *local, blockBytes);
    if (pass) {
        if (current.blockIndex + 1 == coresLike(current)) return;
        post(call, {Means::Turn, workspace, current.blockIndex + 1}, signalFrom(current, call, Pipe::S, -1));
    } else if (current.blockIndex != 0) {
        await(current, call, {Means::Turn, workspace, current.blockIndex}, -1);
    }
}

void ascsim_group_barrier(Call call, bool arrives, const void* workspace, uint32_t arrivers, uint32_t waiters,
                          uint32_t index) {
    Core& current = enterIfSupported(call);
    if (current.isCube) return;
    requireRange(call, "index", index, 0, int64_t{arrives ? arrivers : waiters} - 1, Outcome::Hang);
    requireRange(call, "waitSize", waiters, 1, coresLike(current), Outcome::Hang);
    const uintptr_t key = reinterpret_cast<uintptr_t>(workspaceWords(call, rawTensor(workspace, Memory::GM), 0, 1));
    if (!arrives) return await(current, call, {Means::Group, key, index}, index);
    const Signal all =
        arrive(call, {Means::Group, key, 0}, index, arrivers, signalFrom(current, call, Pipe::MTE3, index));
    for (uint32_t waiter = 0; all != nullptr && waiter < waiters; ++waiter)
        post(call, {Means::Group, key, waiter}, all);
}
