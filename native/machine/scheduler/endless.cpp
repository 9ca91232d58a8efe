#include "machine/scheduler/endless.h"

#include <sys/stat.h>
#include <ucontext.h>
#include <unwind.h>

#include <unordered_map>
#include <unordered_set>

#include "machine/machine.h"
#include "machine/worker.h"
#include "os/digest.h"

namespace ascsim::machine {

namespace {

// A function that calls none may keep its variables this far below the stack pointer.
constexpr uintptr_t redZoneBytes = 128;

struct States {
    Progress progress;
    std::unordered_map<uint64_t, uint64_t> readsByState;  // How often the core had read global memory by then.
    std::unordered_set<uint32_t> stuckCores;
};

struct Caller {
    Segment library;
    Digest registers = {};
    uintptr_t stackPointer = 0;
};

// Across a call, only the registers that a callee must preserve hold anything.
_Unwind_Reason_Code findCaller(_Unwind_Context* frame, void* into) {
#if defined(__x86_64__)
    constexpr int preserved[] = {3, 6, 12, 13, 14, 15};
#else
    constexpr int preserved[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 72, 73, 74, 75, 76, 77, 78, 79};
#endif
    Caller& caller = *static_cast<Caller*>(into);
    if (caller.library.holds(_Unwind_GetIP(frame))) return _URC_NO_REASON;
    caller.registers.add(_Unwind_GetIP(frame));
    for (const int number : preserved) caller.registers.add(_Unwind_GetGR(frame, number));
    caller.stackPointer = _Unwind_GetCFA(frame);
    return _URC_END_OF_STACK;
}

bool mayChangeFromOutside(const Core& core) {
    struct stat threads;
    // The folder has a link for each thread, besides its own two.
    return core.globalMemory->isShared ||
           (core.polling.readsHostMemory &&
            (stat("/proc/self/task", &threads) != 0 || threads.st_nlink > 3 + thisMachine().threads.size()));
}

Loop sample(Digest state, uintptr_t stackPointer) {
    const Core& current = core();
    Worker& worker = *current.worker;
    States& states = worker.state.get<States>();
    if (worker.progress != states.progress) {
        states.progress = worker.progress;
        states.readsByState = {};
        states.stuckCores.clear();
    }
    const uintptr_t stackTop = reinterpret_cast<uintptr_t>(current.stackLow) + Fiber::guardBytes + Fiber::stackBytes;
    if (stackTop - stackPointer > Fiber::stackBytes) return Loop::MayEnd;
    state.add(current.index);
    state.add(reinterpret_cast<const void*>(stackPointer), stackTop - stackPointer);
    for (const Segment& span : worker.launch->habits->module.variables)
        state.add(reinterpret_cast<const void*>(span.start), span.bytes);
    for (const Region& memory : current.memories) state.add(memory.start, memory.paddedBytes);
    // What open windows have done is not yet counted anywhere else.
    uint64_t reads = current.polling.reads - worker.windows.freeLoadsLeft();
    for (const Window* window : worker.windows.opened()) {
        const WindowDetails& details = *window->details;
        if (details.tensor.memory != Memory::GM) continue;
        if (!details.stores) reads += Windows::accessesOf(*window);
        for (size_t i = 0; i < details.marks.size() && details.stores; ++i)
            state.add(reinterpret_cast<const void*>(details.marks[i].start), markedPageBytes);
    }

    const auto [earlier, isNew] = states.readsByState.try_emplace(state.value(), reads);
    if (!isNew && earlier->second == reads) return Loop::Endless;
    if (!isNew && !mayChangeFromOutside(current)) states.stuckCores.insert(current.index);
    // Whether another block can end the loop is for one thread to find.
    if (!isNew) needsOneThread();
    const auto isStuck = [&](const Core& other) { return states.stuckCores.count(other.index) != 0; };
    if (!isStuck(current) || worker.scheduler.anotherMayGoOn(isStuck)) return Loop::MayEnd;
    return current.polling.isSpinning() ? Loop::Polling : Loop::Endless;
}

}  // namespace

Loop sampleAtSignal(const void* context) {
    const mcontext_t& saved = static_cast<const ucontext_t*>(context)->uc_mcontext;
    Digest registers;
#if defined(__x86_64__)
    // Wider vector registers lie elsewhere, and a program has them only if it asks its compiler to.
    registers.add(saved.gregs, (REG_EFL + 1) * sizeof(greg_t));
    registers.add(saved.fpregs->_xmm, sizeof saved.fpregs->_xmm);
    return sample(registers, saved.gregs[REG_RSP] - redZoneBytes);
#else
    registers.add(saved.regs, sizeof saved.regs);
    registers.add(saved.pc);
    registers.add(saved.pstate);
    registers.add(saved.__reserved, sizeof(fpsimd_context));
    return sample(registers, saved.sp - redZoneBytes);
#endif
}

Loop sampleAtCall() {
    Caller caller{moduleAround(reinterpret_cast<const void*>(findCaller)).code};
    _Unwind_Backtrace(findCaller, &caller);
    // One call may issue several instructions, each of which finds the caller as it was.
    for (const Operand& operand : *core().issuing) caller.registers.add(reinterpret_cast<uintptr_t>(operand.start));
    return sample(caller.registers, caller.stackPointer);
}

}  // namespace ascsim::machine
