// Device memory that an operator has for one run.
#pragma once

#include "aclnn/opdev/op_errno.h"
#include "operators/executor.h"
#include "runtime/memory/memory.h"

namespace ascsim::operators {

class Scratch {
public:
    Scratch(Call by, runtime::Stream& on) : call(by), stream(on) {}
    Scratch(const Scratch&) = delete;
    ~Scratch() {
        for (const machine::Allocation* each : held) machine::release(call, stream.order, *each);
    }

    // Findings name `by` as its origin. As on a device, a kernel may overrun a tensor by a block.
    machine::Allocation& allocate(Call by, uint64_t bytes, uint64_t padding = machine::blockBytes) {
        const auto* made = machine::allocate(by, bytes, machine::roundUp(bytes, machine::blockBytes) + padding);
        if (made == nullptr)
            throw runtime::Failure{ACLNN_ERR_INNER, runtime::format("%s has no memory left", call.api)};
        held.push_back(made);
        return *machine::allocationWithId(made->id);
    }

private:
    Call call;
    runtime::Stream& stream;
    std::vector<const machine::Allocation*> held;
};

}  // namespace ascsim::operators
