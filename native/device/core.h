// One core, while it runs its share of a launch.
#pragma once

#include <string>

#include "device/buffers.h"
#include "device/chip.h"
#include "device/copy_registers.h"
#include "device/cube_state.h"
#include "device/instruction.h"
#include "device/polling.h"
#include "device/read_ahead.h"
#include "device/region.h"
#include "device/vector_registers.h"

namespace ascsim::device {

// Past each end of an on-chip memory this much is unmapped, so a pointer there is known to have come from it.
constexpr uint64_t onChipReach = uint64_t{64} << 20;

struct CoreIdentity {
    uint32_t index = 0;       // Among all the cores of the launch.
    uint32_t block = 0;       // block_idx.
    uint32_t blockIndex = 0;  // GetBlockIdx().
    uint32_t subBlock = 0;
    uint32_t subBlocks = 1;
    bool isCube = false;

    std::string name() const { return (isCube ? "aic" : "aiv") + std::to_string(blockIndex); }
};

// A store to global memory that the kernel's own code makes, after its instruction.
struct PointerStore {
    Call call;
    const uint8_t* start;
    uint64_t bytes;
};

struct Core : CoreIdentity {
    uint32_t actor = 0;   // Numbers this run of this core among all there have been.
    uint32_t slot = 0;    // Numbers this object, which later cores use again.
    uint32_t region = 0;  // The innermost that ASC_PROF_START has opened.
    bool autoSync = true;
    bool hasOpenWindows = false;  // Scalar accesses have yet to be announced.
    bool holdsTurn = false;       // The same, in mid-instruction: no other core may run.
    uint64_t instructions = 0;
    const Instruction* issuing = nullptr;
    Call lastCall{};
    ReadAhead readAhead;
    const uint8_t* stackLow = nullptr;
    uint64_t stackBytes = 0;

    Order order;
    VectorRegisters vector;
    CopyRegisters copy;
    CubeState cube;
    Region memories[memoryCount];
    Buffers buffers;
    Polling polling;
    std::vector<Run> runLists[Instruction::maxOperands];
    std::vector<AscendC::ShapeInfo> shapes;
    uint8_t* systemWorkspace = nullptr;
    uint64_t cycleReads = 0;
    PointerStore lastPointerStore{};
    Flags flags;

    Region& memory(Memory which) {
        Region& region = memories[indexOf(which)];
        if (region.start == nullptr) map(which);
        return region;
    }

    void restart(const CoreIdentity& identity);

private:
    void map(Memory which);
};

extern __thread Core* runningCore __attribute__((tls_model("initial-exec")));

// Reports that host code called the kernel API, and ends the program.
[[noreturn]] void refuseOnHost(Call call);

inline bool onCore() { return runningCore != nullptr; }

inline Core& core(Call call = {}) {
    if (runningCore == nullptr) refuseOnHost(call);
    return *runningCore;
}

// Announces the scalar accesses that took the fast path.
void closeWindows(Core& core);

// The core, up to date, at the start of an API call.
inline Core& enter(Call call) {
    Core& current = core(call);
    if (current.hasOpenWindows) closeWindows(current);
    keep(current.lastCall, call);
    current.readAhead.step();
    return current;
}

// The same, for API that some chips lack.
Core& enterIfSupported(Call call);

// Ends the program when the machine fails us.
[[noreturn]] void fail(const char* reason);

}  // namespace ascsim::device
