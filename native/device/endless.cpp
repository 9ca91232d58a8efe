#include "device/endless.h"

#include <link.h>
#include <sys/stat.h>
#include <ucontext.h>
#include <unwind.h>

#include <unordered_map>
#include <unordered_set>

#include "device/digest.h"
#include "device/progress.h"
#include "device/scalar_access.h"
#include "device/scheduler.h"

namespace ascsim::device {

namespace {

// A function that calls none may keep its variables this far below the stack pointer.
constexpr uintptr_t redZoneBytes = 128;

struct Span {
    uintptr_t start = 0, bytes = 0;

    bool holds(uintptr_t address) const { return address - start < bytes; }
};

struct Module {
    uintptr_t inside = 0;
    Span code;
    std::vector<Span> variables;
};

struct States {
    Module kernel;
    Progress progress;
    std::unordered_map<uint64_t, uint64_t> readsByState;  // How often the core had read global memory by then.
    std::unordered_set<uint32_t> stuckCores;
};

States& states = *new States;

int describeModule(dl_phdr_info* found, size_t, void* into) {
    Module& module = *static_cast<Module*>(into);
    module.variables.clear();
    for (int i = 0; i < found->dlpi_phnum; ++i) {
        const auto& header = found->dlpi_phdr[i];
        const Span span{found->dlpi_addr + header.p_vaddr, header.p_memsz};
        if (header.p_type == PT_LOAD && span.holds(module.inside)) module.code = span;
        if (header.p_type == PT_LOAD && (header.p_flags & PF_W) != 0) module.variables.push_back(span);
    }
    return module.code.holds(module.inside);
}

Module moduleAround(const void* code) {
    Module module{reinterpret_cast<uintptr_t>(code), {}, {}};
    dl_iterate_phdr(describeModule, &module);
    return module;
}

struct Caller {
    Digest registers;
    uintptr_t stackPointer = 0;
};

// Across a call, only the registers that a callee must preserve hold anything.
_Unwind_Reason_Code findCaller(_Unwind_Context* frame, void* into) {
#if defined(__x86_64__)
    constexpr int preserved[] = {3, 6, 12, 13, 14, 15};
#else
    constexpr int preserved[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 72, 73, 74, 75, 76, 77, 78, 79};
#endif
    static const Span library = moduleAround(reinterpret_cast<const void*>(findCaller)).code;
    if (library.holds(_Unwind_GetIP(frame))) return _URC_NO_REASON;
    Caller& caller = *static_cast<Caller*>(into);
    caller.registers.add(_Unwind_GetIP(frame));
    for (const int number : preserved) caller.registers.add(_Unwind_GetGR(frame, number));
    caller.stackPointer = _Unwind_GetCFA(frame);
    return _URC_END_OF_STACK;
}

bool mayChangeFromOutside(const Core& core) {
    struct stat threads;
    // The folder has a link for each thread, besides its own two.
    return arena.isShared ||
           (core.polling.readsHostMemory && (stat("/proc/self/task", &threads) != 0 || threads.st_nlink > 3));
}

Loop sample(Digest state, uintptr_t stackPointer) {
    const Core& current = core();
    if (progress.globalWrites != states.progress.globalWrites || progress.events != states.progress.events) {
        states.progress = progress;
        states.readsByState = {};
        states.stuckCores.clear();
    }
    const uintptr_t stackTop = reinterpret_cast<uintptr_t>(current.stackLow) + current.stackBytes - stackGuardBytes;
    if (stackTop - stackPointer > current.stackBytes - 2 * stackGuardBytes) return Loop::MayEnd;
    state.add(current.index);
    state.add(reinterpret_cast<const void*>(stackPointer), stackTop - stackPointer);
    for (const Span& span : states.kernel.variables) state.add(reinterpret_cast<const void*>(span.start), span.bytes);
    for (const Region& memory : current.memories) state.add(memory.start, memory.paddedBytes);
    // What open windows have done is not yet counted anywhere else.
    uint64_t reads = current.polling.reads;
    forEachOpenWindow([&](const Window& window) {
        if (window.tensor.memory != Memory::GM) return;
        if (window.stores) state.add(reinterpret_cast<const void*>(window.first), window.starts + window.width - 1);
        if (!window.stores) reads += window.accesses;
    });

    const auto [earlier, isNew] = states.readsByState.try_emplace(state.value(), reads);
    if (!isNew && earlier->second == reads) return Loop::Endless;
    if (!isNew && !mayChangeFromOutside(current)) states.stuckCores.insert(current.index);
    const auto isStuck = [](const Core& other) { return states.stuckCores.count(other.index) != 0; };
    if (!isStuck(current) || anotherCoreMayGoOn(isStuck)) return Loop::MayEnd;
    return current.polling.isSpinning() ? Loop::Polling : Loop::Endless;
}

}  // namespace

void forgetStates(const void* code) {
    if (!isKernelCode(reinterpret_cast<uintptr_t>(code))) states.kernel = moduleAround(code);
    ++progress.events;
}

bool isKernelCode(uintptr_t address) { return states.kernel.code.holds(address); }

Loop sampleAtSignal(const void* context) {
    const mcontext_t& machine = static_cast<const ucontext_t*>(context)->uc_mcontext;
    Digest registers;
#if defined(__x86_64__)
    // Wider vector registers lie elsewhere, and a program has them only if it asks its compiler to.
    registers.add(machine.gregs, (REG_EFL + 1) * sizeof(greg_t));
    registers.add(machine.fpregs->_xmm, sizeof machine.fpregs->_xmm);
    return sample(registers, machine.gregs[REG_RSP] - redZoneBytes);
#else
    registers.add(machine.regs, sizeof machine.regs);
    registers.add(machine.pc);
    registers.add(machine.pstate);
    registers.add(machine.__reserved, sizeof(fpsimd_context));
    return sample(registers, machine.sp - redZoneBytes);
#endif
}

Loop sampleAtCall() {
    Caller caller;
    _Unwind_Backtrace(findCaller, &caller);
    // One call may issue several instructions, each of which finds the caller as it was.
    for (const Operand& operand : *core().issuing) caller.registers.add(reinterpret_cast<uintptr_t>(operand.start));
    return sample(caller.registers, caller.stackPointer);
}

}  // namespace ascsim::device
