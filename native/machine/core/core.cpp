#include "machine/core/core.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "machine/core/lockstep.h"
#include "machine/machine.h"
#include "machine/worker.h"

namespace ascsim::machine {

ASCSIM_QUICK_TLS Core* runningCore = nullptr;
ASCSIM_QUICK_TLS Locksteps* runningLocksteps = nullptr;

namespace {

constexpr uint64_t boundary = uint64_t{1} << 32;
constexpr int mapping = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

// Returns a multiple of 4 GiB with onChipReach reserved on each side, so the low half of an address is its offset.
uint8_t* reserveAtBoundary() {
    // Asking for a place needs no spare address space, which `ulimit -v` may deny.
    static std::atomic<uintptr_t> lastTried = uintptr_t{1} << 45;
    const uintptr_t next = lastTried += boundary;
    void* wanted = reinterpret_cast<void*>(next - onChipReach);
    void* got = mmap(wanted, 2 * onChipReach, PROT_NONE, mapping, -1, 0);
    if (got == wanted) return reinterpret_cast<uint8_t*>(next);
    if (got != MAP_FAILED) munmap(got, 2 * onChipReach);

    const uint64_t spanBytes = boundary + 2 * onChipReach;
    auto* span = static_cast<uint8_t*>(mmap(nullptr, spanBytes, PROT_NONE, mapping, -1, 0));
    if (span == MAP_FAILED) fail("there is no address space left for a core's memory");
    auto* start = reinterpret_cast<uint8_t*>(roundUp(reinterpret_cast<uintptr_t>(span) + onChipReach, boundary));
    munmap(span, start - onChipReach - span);
    munmap(start + onChipReach, span + spanBytes - (start + onChipReach));
    return start;
}

}  // namespace

void Core::map(Memory which) {
    Region& region = memories[indexOf(which)];
    region.start = reserveAtBoundary();
    region.paddedBytes = which == Memory::GM ? 0 : chip->memoryBytes[indexOf(which)];
    if (which == Memory::UB) region.paddedBytes += chip->keptUbBytes;
    if (mprotect(region.start, roundUp(region.paddedBytes, getpagesize()), PROT_READ | PROT_WRITE) != 0 ||
        !region.written.reserve(region.paddedBytes)) {
        fail("there is no memory left for a core");
    }
    std::memset(region.start, unwrittenByte, region.paddedBytes);
}

Core::~Core() {
    for (const Region& region : memories) {
        if (region.start != nullptr) munmap(region.start - onChipReach, 2 * onChipReach);
    }
}

void Core::restart(const CoreIdentity& identity, Worker& by, ResidentBlock& of, const uint8_t* stack) {
    static_cast<CoreIdentity&>(*this) = identity;
    worker = &by;
    ownBlock = &of;
    chip = &by.launch->chip;
    observers = &by.machine.observers;
    globalMemory = &by.machine.memory;
    stackLow = stack;
    actor = by.launch->task.firstActor + index;
    region = outerRegion = by.machine.regions.ofHost;
    autoSync = by.launch->plan.kernel.autoSync && !isCube;
    hasEnded = hasOpenWindows = holdsTurn = countsOwnWork = false;
    parts.clear();
    instructions = 0;
    issuing = nullptr;
    task = nullptr;
    lastCall = {};
    order = {};
    vector = {};
    copy = {};
    cube = {};
    // What a core finds must not depend on which block its thread ran before.
    for (Region& own : memories) {
        if (own.usedBytes == 0) continue;
        std::memset(own.start, unwrittenByte, own.usedBytes);
        own.written.reset(0, std::exchange(own.usedBytes, 0));
        own.shadows[indexOf(ShadowSlot::Origins)] = nullptr;
        // A launch that starts again has the same actors.
        if (OnChipHistory* history = own.findShadow<OnChipHistory>()) history->accesses.clear();
        own.shadows[indexOf(ShadowSlot::Owners)] = nullptr;
    }
    buffers.restart();
    polling = {};
    shapes.clear();
    systemWorkspace = nullptr;
    cycleReads = 0;
    lastPointerStore = {};
    flags.forEachPair([](PipePair, FlagPair& pair) { pair = {}; });
    flags.secondSets.clear();
}

void refuseOnHost(Call call) {
    {
        const std::lock_guard<std::recursive_mutex> guard(lock());
        if (call.site == nullptr) call = {__builtin_return_address(0), "a kernel function"};
        Finding(call, "not-on-device/kernel-api-on-host", Outcome::Harmless).report();
    }
    std::exit(1);
}

Core& enterIfSupported(Call call) {
    Core& current = enter(call);
    siteOf(call);
    return current;
}

}  // namespace ascsim::machine

__thread ascsim::OwnWork* ascsim_own_work = nullptr;

void ascsim_note_work(uint32_t block, uint32_t operations, uint32_t instructions, bool isLoop) {
    if (ascsim_own_work == nullptr) return;
    ascsim::OwnWork& work = *ascsim_own_work;
    work.operations += operations;
    if (!std::exchange(work.hasRun[block], true)) work.newInstructions += instructions;
    if (isLoop) work.loop = __builtin_return_address(0);
}
