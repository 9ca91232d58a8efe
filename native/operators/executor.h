// The two-phase call. The first phase leaves an executor, and the second puts its work on a stream.
#pragma once

#include <functional>

#include "operators/objects.h"
#include "runtime/streams/stream.h"

namespace ascsim::operators {

// A tensor as the first phase saw it. Only its address may change afterwards.
struct BoundTensor {
    std::string name;
    std::shared_ptr<TensorObject> source;  // Null if an optional tensor is left out.
    View view;                             // It has data from the second phase on.
    int64_t offset = 0;
    bool isOutput = false;
    size_t parameter = 0;  // Among the parameters that are tensors or lists, inputs first.
};

// Refuses a view that leaves its storage.
BoundTensor bindTensor(Call call, const void* handle, const std::string& name);

struct Work {
    std::vector<BoundTensor> tensors;  // Inputs first.
    uint8_t* workspace = nullptr;
    uint64_t workspaceBytes = 0;
};

class Sequence;

struct Executor : runtime::Handle {
    static constexpr runtime::HandleKind kind{"aclOpExecutor", "aclDestroyAclOpExecutor"};

    std::string name;  // Of the second phase.
    Call created{};
    Work work;
    std::function<void(Call, runtime::Stream&, const Work&)> run;
    std::shared_ptr<Sequence> sequence;  // If hand-written aclnn code has made it.
    bool isRepeatable = false;
    bool isInPlace = false;                // An input and the output of its name are one argument.
    bool mayBeDestroyedWhenSpent = false;  // As the guide to custom operators does.
};

// Puts the work on a stream. The executor is left as it is.
void submit(Call call, const Executor& executor, void* workspace, aclrtStream stream);

aclnnStatus execute(Call call, void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

}  // namespace ascsim::operators
