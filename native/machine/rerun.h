// A launch that is run again, in a copy of the process, to explain one of its values. Each of its scalar accesses is an
// instruction of its own. Unlike an observer, this may change what the kernel sees.
#pragma once

#include "machine/core/core.h"

namespace ascsim::machine {

class Rerun {
public:
    // In a dry run only the kernel's own code counts. Nothing is checked, and only scalar accesses are carried out.
    virtual bool isDry() const = 0;
    // In place of any other instruction of a dry run. Its operands have been neither measured nor placed.
    virtual void skip(Core& core, const Instruction& instruction) = 0;
    virtual uint64_t readRegister(Core& core, Call call, const uint64_t& held) = 0;

    // Whether it wants each call inside this core's vector functions as a step of its own.
    virtual bool follows(const Core& core) const = 0;
    // Such a step, which no observer sees. `body` makes its result.
    virtual void tell(Core& core, const Instruction& instruction, FunctionRef<void()> body) = 0;
    // Room for a register's value, until the core ends.
    virtual uint8_t* keep(Core& core, Call call, uint32_t bytes) = 0;

protected:
    ~Rerun() = default;
};

// Null unless the launch is being run again, and this core is followed.
Rerun* followerOf(const Core& core);

// For the kernel's own code, from one of the running core's registers.
uint64_t readRegister(Call call, const uint64_t& held);

}  // namespace ascsim::machine
