#include "device/core.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "device/device.h"
#include "device/sites.h"

extern "C" __attribute__((weak, visibility("default"))) const char ascsim_built_for[];

namespace ascsim::device {

__thread Core* runningCore = nullptr;

namespace {

constexpr uint64_t boundary = uint64_t{1} << 32;
constexpr int mapping = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

// Returns a multiple of 4 GiB with onChipReach reserved on each side, so the low half of an address is its offset.
uint8_t* reserveAtBoundary() {
    // Asking for a place needs no spare address space, which `ulimit -v` may deny.
    static uintptr_t next = sizeof(void*) == 8 ? uintptr_t{1} << 45 : 0;
    next += boundary;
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

const spec::Chip* chosenChip = nullptr;

const spec::Chip& chooseChip() {
    const char* name = std::getenv("ASCSIM_CHIP");
    if (name == nullptr || *name == '\0') name = ascsim_built_for;
    if (name == nullptr) return spec::defaultChip();
    const spec::Chip* found = spec::findChip(name);
    if (found == nullptr) {
        std::fprintf(stderr, "ascsim: error: ASCSIM_CHIP names no chip: %s\n", name);
        std::exit(2);
    }
    return *found;
}

}  // namespace

void Core::map(Memory which) {
    Region& region = memories[indexOf(which)];
    region.start = reserveAtBoundary();
    region.paddedBytes = which == Memory::GM ? 0 : chip().memoryBytes[indexOf(which)];
    if (mprotect(region.start, roundUp(region.paddedBytes, getpagesize()), PROT_READ | PROT_WRITE) != 0 ||
        !region.written.reserve(region.paddedBytes)) {
        fail("there is no memory left for a core");
    }
}

void Core::restart(const CoreIdentity& identity) {
    static_cast<CoreIdentity&>(*this) = identity;
    hasOpenWindows = holdsTurn = false;
    instructions = 0;
    issuing = nullptr;
    lastCall = {};
    order = {};
    vector = {};
    copy = {};
    cube = {};
    for (Region& region : memories) {
        if (region.start != nullptr) region.written.clear();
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

const spec::Chip& chip() { return *(chosenChip != nullptr ? chosenChip : chosenChip = &chooseChip()); }

void useChip(const spec::Chip& wanted) { chosenChip = &wanted; }

void fail(const char* reason) {
    std::fflush(stdout);
    std::fprintf(stderr, "ascsim: error: %s\n", reason);
    _exit(4);
}

}  // namespace ascsim::device
