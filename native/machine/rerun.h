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

protected:
    ~Rerun() = default;
};

// For the kernel's own code, from one of the running core's registers.
uint64_t readRegister(Call call, const uint64_t& held);

}  // namespace ascsim::machine
