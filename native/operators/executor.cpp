#include "operators/executor.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "operators/dump.h"
#include "runtime/memory/memory.h"

namespace ascsim::operators {

using machine::Finding;
using machine::Outcome;

namespace {

constexpr size_t spentRemembered = 1024;

struct Spent {
    void* handle;
    Call by;
    bool mayBeDestroyed;
};

std::deque<Spent>& spent = *new std::deque<Spent>;

void spend(Call call, const Executor& executor) {
    spent.push_back({executor.handle, call, executor.mayBeDestroyedWhenSpent && !executor.isRepeatable});
    if (spent.size() > spentRemembered) spent.pop_front();
    runtime::destroy(executor);
}

std::shared_ptr<Executor> executorOf(Call call, aclOpExecutor* handle, aclnnStatus ifNull) {
    if (runtime::lookUp<Executor>(handle) == nullptr) {
        for (const Spent& each : spent) {
            if (each.handle != handle) continue;
            Finding finding(call, "use-after-free/executor", Outcome::Harmless);
            refuse(finding.warning().related("spent", each.by), ACLNN_ERR_PARAM_INVALID,
                   format("`executor` is spent: %s has released it", each.by.api));
        }
    }
    return argumentOf<Executor>(call, handle, "executor", ifNull);
}

void requireOnDevice(Call call, const std::string& name, const void* storage, const void* first, uint64_t bytes) {
    if (bytes == 0) return;
    if (storage == nullptr) refuse(call, ACLNN_ERR_PARAM_NULLPTR, format("the address of `%s` is null", name.c_str()));
    if (!machine::isDeviceAddress(storage) || !machine::isDeviceAddress(first)) {
        Finding finding(call, "invalid-argument/operator-address", Outcome::Harmless);
        refuse(finding.fact("operand", name), ACLNN_ERR_PARAM_INVALID,
               format("`%s` is not device memory", name.c_str()));
    }
    runtime::requireOwned(call, name.c_str(), first, bytes, ACLNN_ERR_PARAM_INVALID);
}

uint8_t* firstElement(const BoundTensor& tensor) {
    const uint64_t skipped = countOf({tensor.offset}) * aclDataTypeSize(tensor.view.type);
    return reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(tensor.source->address) + skipped);
}

void requireMemory(Call call, const Work& work) {
    for (const BoundTensor& tensor : work.tensors) {
        if (tensor.source == nullptr) continue;
        const uint64_t width = aclDataTypeSize(tensor.view.type);
        const auto storage = reinterpret_cast<uintptr_t>(tensor.view.data) - countOf({tensor.offset}) * width;
        // Elements narrower than a byte are packed.
        const uint64_t bytes = tensor.view.type == ACL_INT4 || tensor.view.type == ACL_UINT1
                                   ? tensor.view.extent() / (tensor.view.type == ACL_INT4 ? 2 : 8)
                                   : tensor.view.extent() * width;
        requireOnDevice(call, tensor.name, reinterpret_cast<void*>(storage), tensor.view.data, bytes);
    }
    requireOnDevice(call, "workspace", work.workspace, work.workspace, work.workspaceBytes);
}

enum class Among { Inputs, Outputs, All };

// The tensors that an index of a setter counts.
std::vector<BoundTensor*> tensorsAmong(Executor& executor, Among among) {
    std::vector<BoundTensor*> chosen;
    for (BoundTensor& tensor : executor.work.tensors) {
        if (among == Among::All || tensor.isOutput == (among == Among::Outputs)) chosen.push_back(&tensor);
    }
    return chosen;
}

void rebind(Call call, Executor& executor, const std::vector<BoundTensor*>& chosen, size_t index, const char* indexName,
            const std::shared_ptr<TensorObject>& tensor, void* address) {
    if (index >= chosen.size()) {
        refuse(call, ACLNN_ERR_PARAM_INVALID,
               format("`%s` is %zu, and there are %zu such tensors", indexName, index, chosen.size()));
    }
    BoundTensor& bound = *chosen[index];
    if (bound.source == nullptr) {
        refuse(call, ACLNN_ERR_PARAM_INVALID, format("`%s` was null in the first phase", bound.name.c_str()));
    }
    tensor->address = address;
    for (BoundTensor& each : executor.work.tensors) {
        if (&each == &bound || (executor.isInPlace && each.name == bound.name)) each.source = tensor;
    }
}

aclnnStatus setAddress(Call call, Among among, aclOpExecutor* handle, size_t index, aclTensor* tensor, void* address) {
    return runtime::hostCall(call, [&](Call) {
        const auto executor = executorOf(call, handle, ACLNN_ERR_INNER_NULLPTR);
        const auto object = argumentOf<TensorObject>(call, tensor, "tensor", ACLNN_ERR_INNER_NULLPTR);
        rebind(call, *executor, tensorsAmong(*executor, among), index, "index", object, address);
    });
}

aclnnStatus setMemberAddress(Call call, Among among, aclOpExecutor* handle, size_t parameter, size_t member,
                             aclTensorList* tensors, void* address) {
    return runtime::hostCall(call, [&](Call) {
        const auto executor = executorOf(call, handle, ACLNN_ERR_INNER_NULLPTR);
        const auto list = argumentOf<TensorList>(call, tensors, "tensors", ACLNN_ERR_INNER_NULLPTR);
        const std::vector<BoundTensor*> all = tensorsAmong(*executor, among);
        std::vector<BoundTensor*> members;
        std::copy_if(all.begin(), all.end(), std::back_inserter(members),
                     [&](const BoundTensor* each) { return each->parameter - all.front()->parameter == parameter; });
        if (members.empty())
            refuse(call, ACLNN_ERR_PARAM_INVALID, format("`irIndex` is %zu, which names no list", parameter));
        if (member >= list->items.size()) {
            refuse(call, ACLNN_ERR_PARAM_INVALID,
                   format("`relativeIndex` is %zu, and the list has %zu tensors", member, list->items.size()));
        }
        const auto object = argumentOf<TensorObject>(call, list->items[member], "tensors", ACLNN_ERR_INNER_NULLPTR);
        rebind(call, *executor, members, member, "relativeIndex", object, address);
    });
}

}  // namespace

BoundTensor bindTensor(Call call, const void* handle, const std::string& name) {
    const auto tensor = argumentOf<TensorObject>(call, handle, name.c_str());
    const View& view = tensor->view;
    const int64_t stored = countOf(tensor->storage);
    if (tensor->hasStorageShape && view.count() != 0 && Integer{tensor->offset} + view.extent() > stored) {
        refuse(
            call, ACLNN_ERR_PARAM_INVALID,
            format("the view of `%s` goes past its storage: shape %s with strides %s and offset %ld, in %ld elements",
                   name.c_str(), describe(view.shape).c_str(), describe(view.strides).c_str(), tensor->offset, stored));
    }
    return {name, tensor, view, tensor->offset};
}

void submit(Call call, const Executor& executor, void* workspace, aclrtStream stream) {
    Work work = executor.work;
    work.workspace = static_cast<uint8_t*>(workspace);
    for (BoundTensor& tensor : work.tensors) {
        if (tensor.source != nullptr) tensor.view.data = firstElement(tensor);
    }
    requireMemory(call, work);
    const auto queue = runtime::streamOf(call, stream);
    const bool waits = !queue->idle();  // Its memory may be freed in the meantime.
    runtime::submit(*queue, {call, [call, work, waits, name = executor.name, run = executor.run](runtime::Stream& on) {
                                 try {
                                     if (waits || on.isTrack) requireMemory(call, work);
                                     runDumped(call, name, work, [&] { run(call, on, work); });
                                 } catch (const runtime::Failure& failure) {
                                     on.fail({ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, failure.message});
                                 }
                             }});
}

aclnnStatus execute(Call call, void* workspace, uint64_t workspaceSize, aclOpExecutor* handle, aclrtStream stream) {
    return runtime::launchingCall(call, [&](Call) {
        const auto executor = executorOf(call, handle, ACLNN_ERR_PARAM_NULLPTR);
        // The executor decides what runs, on a device too.
        if (executor->name != call.api) {
            Finding finding(call, "invalid-argument/other-executor", Outcome::Harmless);
            finding.warning().fact("other", executor->name).related("made", executor->created).report();
        }
        if (workspaceSize < executor->work.workspaceBytes) {
            refuse(call, ACLNN_ERR_PARAM_INVALID,
                   format("`workspaceSize` is %lu, and the first phase asked for %lu", workspaceSize,
                          executor->work.workspaceBytes));
        }
        submit(call, *executor, workspace, stream);
        if (!executor->isRepeatable) spend(call, *executor);
    });
}

}  // namespace ascsim::operators

using namespace ascsim;
using namespace ascsim::operators;

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
    return ACL_CALL([&](Call call) { executorOf(call, executor, ACLNN_ERR_INNER_NULLPTR)->isRepeatable = true; });
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
    return ACL_CALL([&](Call call) {
        for (Spent& each : spent) {
            if (each.handle == executor && std::exchange(each.mayBeDestroyed, false)) return;
        }
        spend(call, *executorOf(call, executor, ACLNN_ERR_INNER_NULLPTR));
    });
}

#define ADDRESS_SETTERS(name, dynamicName, among)                                                                  \
    aclnnStatus name(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {                       \
        return setAddress(ASCSIM_CALL(__func__), among, executor, index, tensor, addr);                            \
    }                                                                                                              \
    aclnnStatus dynamicName(aclOpExecutor* executor, size_t irIndex, size_t relativeIndex, aclTensorList* tensors, \
                            void* addr) {                                                                          \
        return setMemberAddress(ASCSIM_CALL(__func__), among, executor, irIndex, relativeIndex, tensors, addr);    \
    }

ADDRESS_SETTERS(aclSetTensorAddr, aclSetDynamicTensorAddr, Among::All)
ADDRESS_SETTERS(aclSetInputTensorAddr, aclSetDynamicInputTensorAddr, Among::Inputs)
ADDRESS_SETTERS(aclSetOutputTensorAddr, aclSetDynamicOutputTensorAddr, Among::Outputs)
ADDRESS_SETTERS(AclSetTensorAddr, AclSetDynamicTensorAddr, Among::All)
ADDRESS_SETTERS(AclSetInputTensorAddr, AclSetDynamicInputTensorAddr, Among::Inputs)
ADDRESS_SETTERS(AclSetOutputTensorAddr, AclSetDynamicOutputTensorAddr, Among::Outputs)
