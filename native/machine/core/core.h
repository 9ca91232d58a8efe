// One core, while it runs its share of a launch.
#pragma once

#include <string>

#include "ascsim/core/work.h"
#include "machine/chip.h"
#include "machine/core/buffers.h"
#include "machine/core/copy_registers.h"
#include "machine/core/cube_state.h"
#include "machine/core/read_ahead.h"
#include "machine/core/vector_registers.h"
#include "machine/instruction.h"
#include "machine/memory/region.h"
#include "machine/order/polling.h"
#include "os/fiber.h"
#include "os/parts.h"
#include "os/process.h"

namespace ascsim::machine {

class GlobalMemory;
struct ResidentBlock;
struct Observers;
struct Worker;
class VectorTask;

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
    Core() = default;
    Core(const Core&) = delete;
    ~Core();

    Worker* worker = nullptr;
    ResidentBlock* ownBlock = nullptr;
    const spec::Chip* chip = nullptr;
    const Observers* observers = nullptr;
    GlobalMemory* globalMemory = nullptr;
    uint32_t actor = 0;        // Numbers this run of this core among all there have been.
    uint32_t region = 0;       // The innermost that ASC_PROF_START has opened.
    uint32_t outerRegion = 0;  // The host's, in which it began.
    bool hasEnded = false;
    bool autoSync = true;
    bool hasOpenWindows = false;  // Scalar accesses have yet to be announced.
    bool holdsTurn = false;       // The same, in mid-instruction: no other core may run.
    uint64_t instructions = 0;
    uint64_t lastBareWrite = 0;  // That count at the last write to UB that named no buffer, as through a pointer.
    const Instruction* issuing = nullptr;
    VectorTask* task = nullptr;  // While the kernel's own code runs on the vector pipe.
    Call lastCall{};
    ReadAhead readAhead;
    const uint8_t* stackLow = nullptr;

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
    Marks batchMarks;
    uint32_t recentAllocations[8] = {}, allocationsFound = 0;
    Parts parts;
    OwnWork ownWork;
    bool countsOwnWork = false;

    Region& memory(Memory which) {
        Region& region = memories[indexOf(which)];
        if (region.start == nullptr) map(which);
        return region;
    }

    // As `address + 8` and `size - address` are. The low 32 bits of such a number are what the device would have.
    bool isMadeOfOnChipAddress(uint64_t number) const {
        for (const Region& region : memories) {
            const auto start = reinterpret_cast<uint64_t>(region.start);
            const auto isNear = [&](uint64_t address) { return address - start + onChipReach < 2 * onChipReach; };
            if (start != 0 && (isNear(number) || isNear(-number))) return true;
        }
        return false;
    }

    // With the guards: an access there is a crash, not a stray pointer.
    bool isOnStack(const void* address) const {
        return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(stackLow) < Fiber::mappedBytes;
    }

    void restart(const CoreIdentity& identity, Worker& by, ResidentBlock& of, const uint8_t* stack);

private:
    void map(Memory which);
};

extern ASCSIM_QUICK_TLS Core* runningCore;

// A launch that was suspended may go on in another thread, and on Arm a compiler keeps the first one's address.
#ifdef __aarch64__
__attribute__((noipa))
#endif
inline Core* coreIfAny() {
    return runningCore;
}

// Reports that host code called the kernel API, and ends the program.
[[noreturn]] void refuseOnHost(Call call);

inline bool onCore() { return coreIfAny() != nullptr; }

inline Core& core(Call call = {}) {
    Core* running = coreIfAny();
    if (running == nullptr) refuseOnHost(call);
    return *running;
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

// Comes before whatever cannot be undone, or depends on other blocks. If the launch is running on many threads, this
// does not return, and the launch starts again on one.
void needsOneThread();
// For an object of the kernel's that the library is about to change. Blocks would share one that is on no stack.
inline void requireOwnObject(const void* object) {
    if (onCore() && !core().isOnStack(object)) needsOneThread();
}

// The running worker's, for use within one instruction.
Parts& workersScratch();

}  // namespace ascsim::machine
