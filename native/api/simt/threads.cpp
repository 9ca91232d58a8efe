#include "api/simt/threads.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "machine/finding.h"
#include "machine/scheduler/doubt.h"
#include "machine/worker.h"

ASCSIM_QUICK_TLS ascsim::ThreadPlace ascsim_thread;

namespace ascsim::simt {

using State = Thread::State;

namespace {

constexpr uint32_t listensPerTurn = 64, rereadsPerTurn = 1024;
// So many turns in which no thread of the launch does anything but listen prove that none will.
constexpr uint64_t mostIdleTurns = 1 << 18;

// What the blocks of a launch tell one another by fences and atomics.
struct BetweenBlocks {
    Knowledge published;
    uint64_t publications = 0, idleTurns = 0;
    Progress progress;
};

}  // namespace

Dim3 Threads::indexOf(uint32_t thread) const {
    const Dim3& size = place.threads;
    return {thread % size.x, thread / size.x % size.y, thread / size.x / size.y};
}

std::string Threads::nameOf(uint32_t thread) const {
    if (count == place.threads.x) return std::to_string(thread);
    const Dim3 index = indexOf(thread);
    return "(" + std::to_string(index.x) + ", " + std::to_string(index.y) + ", " + std::to_string(index.z) + ")";
}

std::string Threads::runningThread() const { return current < count ? nameOf(current) : ""; }

Thread& Threads::running() {
    if (threads.empty()) {
        threads.resize(count);
        for (uint32_t each = 0; each < count; ++each)
            threads[each].state = each < current ? State::Ended : State::Ready;
    }
    return threads[current];
}

inline void Threads::endTurn() {
    accesses.stop();
    if (owner.countsOwnWork) operationsOf[current] += std::exchange(owner.ownWork.operations, 0);
}

// A warp goes on until the busiest of its threads has done.
uint64_t Threads::takeWarpOperations() {
    uint64_t all = 0;
    for (auto warp = operationsOf.begin(); warp != operationsOf.end(); warp += warpLanes)
        all += *std::max_element(warp, warp + warpLanes);
    std::fill(operationsOf.begin(), operationsOf.end(), 0);
    return all;
}

void Threads::runUnstarted(void* self) {
    Threads& all = *static_cast<Threads*>(self);
    const bool isRow = all.count == all.place.threads.x;
    ascsim_thread = all.place;
    while (all.nextToStart < all.count) {
        all.current = all.nextToStart++;
        ascsim_thread.thread = isRow ? Dim3(all.current, 0, 0) : all.indexOf(all.current);
        all.accesses.start(all.current, {});
        all.listens = all.rereads = all.volatileLoads = 0;
        all.body(all.arguments);
        all.endTurn();
        if (!all.threads.empty()) all.threads[all.current].state = State::Ended;
        if (all.accesses.isCrowded()) {
            Finding(all.started, "unchecked/threads", Outcome::Harmless).warning().report();
            all.settle();
            ascsim_thread = all.place;
        }
    }
    all.parking.leave();
}

void Threads::run(Call call, const Dim3* given, void (*function)(const void*), const void* values) {
    if (enter(call).task != nullptr) Finding(call, "not-on-device/nested-function", Outcome::Exception).stop();
    if (owner.isCube) return;
    const Kernel& kernel = owner.worker->launch->plan.kernel;
    const Dim3 grid = given == nullptr ? kernel.grid : Dim3(currentTask().shape.blocks * owner.subBlocks);
    const uint32_t block = owner.blockIndex;
    place = {{},
             given == nullptr ? kernel.threads : *given,
             {block % grid.x, block / grid.x % grid.y, block / grid.x / grid.y},
             grid};
    if (place.threads.size() == 0 && given != nullptr) return;
    requireRange(call, "threads", std::min<uint64_t>(place.threads.size(), INT32_MAX), 1, mostThreads,
                 Outcome::Exception);
    count = place.threads.size(), nextToStart = fences = 0;
    started = call, body = function, arguments = values;
    threads.clear();
    accesses.staysInBuffers = given == nullptr, accesses.threadCount = count;
    listensInUb = false;
    operationsOf.assign(owner.countsOwnWork ? roundUp(count, warpLanes) : 0, 0);
    owner.task = this, runningLocksteps = locksteps();
    const uint64_t operationsBefore = std::exchange(owner.ownWork.operations, 0);
    while (nextToStart < count) parking.start(runUnstarted, this);
    for (bool hasAny = !threads.empty(); hasAny;) {
        current = UINT32_MAX;
        accesses.endLocksteps();
        bool hasWarpCall = false;
        for (uint32_t first = 0; first < count; first += warpLanes) {
            const auto nameOfLane = [&](uint32_t lane) { return nameOf(first + lane); };
            hasWarpCall |= completeWarpCall(&threads[first], std::min(warpLanes, count - first), nameOfLane);
        }
        if (!hasWarpCall && !wakeListeners()) passBarrier();
        hasAny = false;
        for (uint32_t each = 0; each < count; ++each) {
            if (threads[each].state == State::Ready) current = each, parking.resume(threads[each].parked);
            hasAny |= threads[each].state != State::Ended;
        }
    }
    current = UINT32_MAX;
    settle();
    accesses.forgetSites();
    owner.task = nullptr, runningLocksteps = nullptr;
    owner.ownWork.operations = operationsBefore;
    const uint64_t room = chip().memoryBytes[machine::indexOf(Memory::UB)] - threadCacheBytes;
    if (const uint64_t used = owner.buffers.used[machine::indexOf(Memory::UB)]; used > room) {
        Finding finding(call, "out-of-memory/thread-cache", Outcome::WrongData);
        finding.fact("used", used).fact("room", room).warning(given != nullptr).report();
    }
}

void Threads::settle() {
    const auto precedes = [&](uint32_t first, const Phase& then, uint32_t second, const Phase& now) {
        if (first / warpLanes == second / warpLanes && then.warpCalls < now.warpCalls) return true;
        return !threads.empty() && then.fences < threads[first].fences.size() &&
               threads[first].fences[then.fences] <= now.heard;
    };
    accesses.endLocksteps();
    // A warp makes one access, or does one operation, for all its threads. Each scheduler issues for its own warps.
    constexpr uint64_t warpSchedulers = 4;
    const uint64_t cycles =
        std::max(std::exchange(accesses.count, 0) / warpLanes, takeWarpOperations() / warpSchedulers);
    announceWork(started, Op::ThreadFunction, cycles + count / warpLanes);
    accesses.settle(precedes, [&](uint32_t thread) { return nameOf(thread); });
    owner.worker->state.get<BetweenBlocks>().idleTurns = 0;
}

void Threads::passBarrier() {
    const auto isIn = [](State state) { return [=](const Thread& each) { return each.state == state; }; };
    const auto waiter = std::find_if(threads.begin(), threads.end(), isIn(State::AtBarrier));
    if (const auto absent = std::find_if(threads.begin(), threads.end(), isIn(State::Ended)); absent != threads.end()) {
        if (waiter == threads.end()) return;
        Finding(waiter->waitsAt, "deadlock/threads", Outcome::Hang)
            .fact("absent", nameOf(absent - threads.begin()))
            .fact("ended", std::count_if(threads.begin(), threads.end(), isIn(State::Ended)))
            .fact("count", count)
            .inThread(nameOf(waiter - threads.begin()))
            .stop();
    }
    settle();
    for (Thread& each : threads) each.state = State::Ready;
}

bool Threads::wakeListeners() {
    BetweenBlocks& between = owner.worker->state.get<BetweenBlocks>();
    const Thread* listener = nullptr;
    for (Thread& each : threads) {
        // It may also compute with the value, so only the watchdog can tell that it never ends.
        if (each.state == State::Rereading) each.state = State::Ready, listener = &each;
        if (each.state == State::Listening) each.state = State::Ready, listener = &each, ++between.idleTurns;
    }
    if (listener == nullptr) return false;
    if (between.idleTurns > mostIdleTurns && mayAwaitScalarUnit()) refuseWaitForScalarUnit(listener->waitsAt);
    if (between.idleTurns > mostIdleTurns)
        Finding(listener->waitsAt, "deadlock/listening-thread", Outcome::Hang)
            .inThread(nameOf(listener - threads.data()))
            .stop();
    meetOtherBlocks();
    yield();
    if (std::exchange(between.progress, owner.worker->progress) != owner.worker->progress) between.idleTurns = 0;
    return true;
}

void Threads::wait(Call call, State state) {
    Thread& self = running();
    endTurn();
    self.state = state, self.waitsAt = call;
    parking.park(self.parked);
    ascsim_thread = place;
    ascsim_thread.thread = indexOf(current);
    accesses.start(current, self.phase);
    listens = rereads = 0;
}

void Threads::changePhase(const Phase& phase) {
    accesses.stop();
    accesses.endLocksteps();
    accesses.start(current, running().phase = phase);
}

void Threads::requireAtMost(Call call, uint32_t limit) const {
    if (count > limit)
        Finding(call, "invalid-argument/launch-bound", Outcome::Exception)
            .fact("count", count)
            .fact("limit", limit)
            .stop();
}

void Threads::synchronise(Call call) { wait(call, State::AtBarrier); }

void Threads::fence() {
    Thread& self = running();
    self.fences.push_back(++fences);
    changePhase({self.phase.warpCalls, self.phase.fences + 1, self.phase.heard});
    hasUnpublishedFence = true;
}

uint64_t Threads::callWarp(Call call, WarpCall kind, Type type, uint64_t bits, uint32_t operand, int32_t width) {
    Thread& self = running();
    self.path.swap(self.lastPath);
    listCallers(owner, call.site, self.path);
    std::reverse(self.path.begin(), self.path.end());
    self.kind = kind, self.type = type, self.bits = bits, self.operand = operand, self.width = width;
    self.isResultDoubted = false;
    wait(call, State::InWarpCall);
    if (!self.isResultDoubted) return self.result;
    // The last steps of a reduction take such values, and drop them.
    const Doubt found = doubt(call);
    Finding finding(call, "uninitialized-read/inactive-lane", Outcome::WrongData);
    finding.fact("other", nameOf(current / warpLanes * warpLanes + self.operand));
    if (found.use != Use::Unused) found.grade(finding).report();
    constexpr uint8_t fillers[] = {unwrittenByte, 0x47, 0xC7};
    return fillers[found.substitute] * 0x0101010101010101u;
}

// A fence and then an atomic publish what the block has done, and any later atomic or volatile load learns of it.
void Threads::exchangeWithOtherBlocks(Call call, const uint8_t* address) {
    if (fences != 0 && running().phase.heard != fences)
        changePhase({running().phase.warpCalls, running().phase.fences, fences});
    if (!owner.globalMemory->holds(address)) return;
    needsOneThread();
    BetweenBlocks& between = owner.worker->state.get<BetweenBlocks>();
    if (std::exchange(hasUnpublishedFence, false)) {
        const ThreadPlace own = ascsim_thread;
        accesses.stop();
        accesses.announce();
        ascsim_thread = own;
        publish(owner, call, Pipe::V, between.published);
        ++between.publications;
    }
    if (std::exchange(newsHeard, between.publications) != between.publications) learn(owner, call, between.published);
}

void Threads::beginAtomic(const TaskAccess& access) {
    exchangeWithOtherBlocks(access.call, access.address);
    accesses.add(access, Access::Atomic);
}

void Threads::beginUpdate(TaskAccess access) {
    access.stores = !accesses.isFollowed;
    beginAtomic(access);
}

void Threads::endUpdate(const TaskAccess& access) {
    if (accesses.isFollowed) accesses.add(access, Access::Atomic);
}

void Threads::listen(Call call, const uint8_t* address, bool isNews) {
    if (isNews) owner.worker->state.get<BetweenBlocks>().idleTurns = 0;
    listens = !isNews && std::exchange(listensTo, address) == address ? listens + 1 : 0;
    if (listens == listensPerTurn) wait(call, State::Listening);
}

bool Threads::access(const TaskAccess& access) {
    if (access.isVolatile) return accessVolatile(access);
    rereads = std::exchange(lastPlainAccess, access.address) == access.address && !access.stores ? rereads + 1 : 0;
    if (rereads == rereadsPerTurn) giveWay(access);
    return accesses.add(access, access.stores ? Access::Write : Access::Read), true;
}

// The thread may be waiting for another by plain loads.
__attribute__((noinline)) void Threads::giveWay(const TaskAccess& reread) {
    wait(reread.call, State::Rereading);
    exchangeWithOtherBlocks(reread.call, reread.address);
}

__attribute__((noinline)) bool Threads::accessVolatile(const TaskAccess& access) {
    if (access.stores) {
        // Kernels declare ordinary outputs volatile too. One is a signal only after a fence.
        if (fences == 0) return accesses.add(access, Access::Write), true;
        listen(access.call, access.address, true);
        return beginAtomic(access), true;
    }
    listensInUb = !owner.globalMemory->holds(access.address);
    listen(access.call, access.address, false);
    // It may listen to several addresses in turn.
    if (++volatileLoads % rereadsPerTurn == 0 && (fences != 0 || listensInUb)) wait(access.call, State::Rereading);
    exchangeWithOtherBlocks(access.call, access.address);
    accesses.checkOnly(access);
    return true;
}

}  // namespace ascsim::simt

using namespace ascsim;
using namespace ascsim::simt;

namespace {

Threads& threadsAround(Call call) {
    Threads* threads = core(call).parts.find<Threads>();
    if (threads == nullptr || core().task != threads)
        Finding(call, "not-on-device/outside-threads", Outcome::Exception).stop();
    return *threads;
}

uint8_t* realAddress(const volatile void* pointer) {
    const Tensor tensor = rawTensor(pointer, Memory::UB);
    return reinterpret_cast<uintptr_t>(pointer) >> 32 == 0 ? addressOfOffset(tensor) : tensor.address;
}

}  // namespace

void ascsim_run_threads(Call call, const Dim3* threads, void (*body)(const void*), const void* arguments) {
    core(call).parts.get<Threads>().run(threads == nullptr ? currentLaunch().plan.call : call, threads, body,
                                        arguments);
}

void ascsim_limit_threads(Call call, uint32_t limit) { threadsAround(call).requireAtMost(call, limit); }

void ascsim_sync_threads(Call call) { threadsAround(call).synchronise(call); }

// The scalar unit has no accesses in flight that a fence would order.
void ascsim_fence_threads(Call call) {
    if (core(call).task != nullptr) threadsAround(call).fence();
}

uint64_t ascsim_warp_call(Call call, WarpCall kind, Type type, uint64_t bits, uint32_t operand, int32_t width) {
    return threadsAround(call).callWarp(call, kind, type, bits, operand, width);
}

// It passes the core's data cache by.
static void updateFromScalarUnit(Call call, uint8_t* address, uint32_t bytes) {
    const Tensor word = rawTensor(address, Memory::GM);
    Instruction update(call, Op::ScalarStore, Pipe::S, Type::None);
    update.work = 1, update.caching = Caching::Bypassed, update.callerAccesses = true;
    update.use("address", word, Access::Atomic, bytes).aligned(bytes);
    update.issue([] {});
}

void* ascsim_begin_atomic(Call call, const volatile void* pointer, uint32_t bytes) {
    uint8_t* address = realAddress(pointer);
    if (core(call).isOnStack(address)) Finding(call, "not-on-device/local-atomic", Outcome::Exception).stop();
    if (core().task == nullptr) return updateFromScalarUnit(call, address, bytes), address;
    threadsAround(call).beginUpdate({call, address, bytes, true, false, static_cast<uint8_t>(bytes)});
    return address;
}

void ascsim_end_atomic(Call call, void* address, uint32_t bytes, uint64_t bits) {
    if (core().task != nullptr) threadsAround(call).endUpdate({call, static_cast<uint8_t*>(address), bytes, true});
    const bool isNews = std::memcmp(address, &bits, bytes) != 0;
    std::memcpy(address, &bits, bytes);
    if (core().task != nullptr) threadsAround(call).listen(call, static_cast<uint8_t*>(address), isNews);
}

void ascsim_thread_access(Call call, const volatile void* pointer, uint32_t bytes, bool stores, bool passesCache,
                          void* value) {
    uint8_t* address = realAddress(pointer);
    if (!core(call).isOnStack(address))
        threadsAround(call).access(
            {call, address, bytes, stores, passesCache, static_cast<uint8_t>(std::min(bytes, 8u))});
    stores ? std::memcpy(address, value, bytes) : std::memcpy(value, address, bytes);
}

bool ascsim_memory_of(const volatile void* pointer, Memory* memory) {
    const uint8_t* address = realAddress(pointer);
    *memory = core().memory(Memory::UB).holds(address, 0) ? Memory::UB : Memory::GM;
    return !core().isOnStack(address);
}
