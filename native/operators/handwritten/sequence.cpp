#include "operators/handwritten/sequence.h"

#include <algorithm>
#include <cstdarg>
#include <optional>
#include <utility>

#include "op_common/log/log.h"
#include "operators/scratch.h"
#include "runtime/memory/memory.h"

namespace ascsim::operators {

namespace {

constexpr uint64_t workspaceUnit = 512;

// Where a step's tensor is stored: an item of the executor's tensors, or of the workspace's.
struct Place {
    bool isInWorkspace;
    size_t index;
};

struct Step {
    Work work;
    std::vector<Place> places;
    Sequence::Run run;
};

struct Slot {
    std::shared_ptr<TensorObject> owner;
    Call created;  // Its first use.
    uint64_t bytes = 0;
    std::vector<uint8_t> hostBytes;  // What it starts with.
    std::optional<Place> movedTo;
    uint64_t movedOffset = 0;

    // As on a device, a kernel may overrun its tensor by a block.
    uint64_t paddedBytes() const { return machine::roundUp(bytes + machine::blockBytes, workspaceUnit); }
};

thread_local std::vector<LaunchArgument> notedParameters;

uint64_t bytesOf(int64_t count, aclDataType type) {
    return std::max<int64_t>(ge::GetSizeInBytes(count, static_cast<ge::DataType>(type)), 0);
}

// An unsigned type as wide, so that a copy keeps every bit.
aclDataType bitsType(aclDataType type) {
    switch (bitsOfElement(type)) {
        case 8:
            return ACL_UINT8;
        case 16:
            return ACL_UINT16;
        case 32:
            return ACL_UINT32;
        case 64:
            return ACL_UINT64;
        default:
            return ACL_DT_UNDEFINED;
    }
}

bool isOneRun(const View& to, const View& from) {
    return to.type == from.type && to.isContiguous() && from.isContiguous();
}

void copy(Call call, runtime::Stream& stream, const Work& work) {
    View from = work.tensors[0].view, to = work.tensors[1].view;
    if (from.data == to.data && from.type == to.type && from.strides == to.strides) return;
    if (isOneRun(to, from))
        return machine::transfer(call, stream.order, to.data, from.data, bytesOf(to.count(), to.type));
    const machine::Operation operation(call, stream.order);
    from.forEachRun([&](uint8_t* start, uint64_t bytes) { operation.reads(start, bytes); });
    to.forEachRun([&](uint8_t* start, uint64_t bytes) { operation.writes(start, bytes); });
    if (to.type == from.type) to.type = from.type = bitsType(to.type);
    copyElements(to, from);
}

void bindParameters(Call call, Executor& executor) {
    size_t parameter = 0;
    for (const LaunchArgument& each : std::exchange(notedParameters, {})) {
        std::vector<const aclTensor*> members{static_cast<const aclTensor*>(each.handle)};
        if (const auto list = runtime::lookUp<TensorList>(each.handle)) members = list->items;
        for (const aclTensor* member : members) {
            // It has no elements until a step uses it.
            executor.work.tensors.push_back({format("tensor %zu of %s", parameter, call.api),
                                             runtime::lookUp<TensorObject>(member),
                                             {ACL_UINT8, {0}, {1}},
                                             0,
                                             each.role == LaunchArgument::Output,
                                             parameter});
        }
        ++parameter;
    }
}

}  // namespace

// The workspace has room for what the steps use in turn for themselves, and for the slots. But each slot is an
// allocation of its own here, so that an overrun of it shows.
struct Sequence::Plan {
    std::vector<Step> steps;
    std::vector<Slot> slots;
    uint64_t scratchBytes = 0;

    void run(Call call, runtime::Stream& stream, const Work& whole) const {
        Scratch scratch(call, stream);
        std::vector<uint8_t*> starts;
        for (const Slot& slot : slots) {
            if (slot.movedTo) {
                starts.push_back(storageOf(whole.tensors[slot.movedTo->index]) + slot.movedOffset);
                continue;
            }
            if (slot.owner->details->facts.isMoved)
                machine::unsupported(call,
                                     "moving a tensor out of the workspace after its use, with no AddTensorRelation");
            starts.push_back(scratch.allocate(slot.created, slot.bytes).start);
            if (!slot.hostBytes.empty())
                machine::transfer(call, stream.order, starts.back(), slot.hostBytes.data(), slot.hostBytes.size());
        }
        if (!slots.empty()) machine::touch(call, stream.order, whole.workspace + scratchBytes, machine::blockBytes);
        for (const Step& step : steps) {
            Work work = step.work;
            work.workspace = whole.workspace;
            for (size_t i = 0; i < work.tensors.size(); ++i) {
                BoundTensor& tensor = work.tensors[i];
                if (tensor.source == nullptr) continue;
                const auto [isInWorkspace, index] = step.places[i];
                uint8_t* storage = isInWorkspace ? starts[index] : storageOf(whole.tensors[index]);
                tensor.view.data = storage + bytesOf(tensor.offset, tensor.view.type);
                if (tensor.view.count() == 0) continue;
                runtime::requireOwned(call, tensor.name.c_str(), tensor.view.data,
                                      bytesOf(tensor.view.extent(), tensor.view.type), ACLNN_ERR_PARAM_INVALID);
            }
            step.run(call, stream, work);
        }
    }

    static uint8_t* storageOf(const BoundTensor& tensor) {
        return tensor.view.data - tensor.offset * aclDataTypeSize(tensor.view.type);
    }

    Place placeInWorkspace(Call call, const std::shared_ptr<TensorObject>& owner, const BoundTensor& use) {
        auto slot = std::find_if(slots.begin(), slots.end(), [&](const Slot& each) { return each.owner == owner; });
        if (slot == slots.end())
            slot = slots.insert(slot, {owner, call, 0, owner->details->hostBytes, std::nullopt, 0});
        owner->details->isPlaced = true;
        slot->bytes = std::max({slot->bytes, bytesOf(countOf(owner->storage), owner->view.type),
                                bytesOf(use.offset + use.view.extent(), use.view.type), slot->hostBytes.size()});
        return {true, static_cast<size_t>(slot - slots.begin())};
    }

    static Place placeAmong(std::vector<BoundTensor>& all, const std::shared_ptr<TensorObject>& owner,
                            const BoundTensor& use) {
        auto own = std::find_if(all.begin(), all.end(), [&](const BoundTensor& each) { return each.source == owner; });
        if (own == all.end()) own = all.insert(own, {use.name, owner, use.view, use.offset, use.isOutput, all.size()});
        if (own->view.count() == 0) own->view = use.view, own->offset = use.offset;
        return {false, static_cast<size_t>(own - all.begin())};
    }
};

Sequence::~Sequence() {
    for (const auto& release : releases) release();
}

void Sequence::add(Call call, Work work, Run run) {
    if (plan == nullptr) {
        plan = std::make_shared<Plan>();
        executor.run = [all = plan](Call at, runtime::Stream& stream, const Work& whole) {
            all->run(at, stream, whole);
        };
    }
    std::vector<Place> places(work.tensors.size());
    for (size_t i = 0; i < places.size(); ++i) {
        const BoundTensor& use = work.tensors[i];
        if (use.source == nullptr) continue;
        const auto owner = ownerOf(use.source);
        const TensorFacts& facts = detailsOf(*owner).facts;
        places[i] = facts.isInWorkspace || facts.isOnHost ? plan->placeInWorkspace(call, owner, use)
                                                          : Plan::placeAmong(executor.work.tensors, owner, use);
    }
    plan->scratchBytes = std::max(plan->scratchBytes, machine::roundUp(work.workspaceBytes, workspaceUnit));
    plan->steps.push_back({std::move(work), std::move(places), std::move(run)});
    executor.work.workspaceBytes = plan->scratchBytes;
    for (const Slot& slot : plan->slots) executor.work.workspaceBytes += slot.paddedBytes();
}

void Sequence::add(Call call, const Executor& single) {
    add(call, single.work, single.run);
    runtime::destroy(single);
}

void Sequence::addCopy(Call call, const void* toHandle, const void* fromHandle) {
    BoundTensor from = bindTensor(call, fromHandle, "the source"), to = bindTensor(call, toHandle, "the destination");
    to.isOutput = true;
    if (from.view.count() != to.view.count() || (from.view.shape != to.view.shape && !from.view.isContiguous())) {
        refuse(call, ACLNN_ERR_PARAM_INVALID,
               format("a tensor of shape %s cannot be copied to one of %s", describe(from.view.shape).c_str(),
                      describe(to.view.shape).c_str()));
    }
    if (to.view.count() == 0) return;
    if (from.view.shape != to.view.shape) from.view.strides = contiguousStrides(from.view.shape = to.view.shape);
    if (!isPlain(from.source->format) || !isPlain(to.source->format)) {
        if (from.source->format != to.source->format || from.source->storage != to.source->storage)
            machine::unsupported(call, "a copy between tensors of different formats");
        from.view.strides = to.view.strides = contiguousStrides(from.view.shape = to.view.shape = to.source->storage);
    }
    const bool isKnown = from.view.type == to.view.type
                             ? isOneRun(to.view, from.view) || bitsType(to.view.type) != ACL_DT_UNDEFINED
                             : contains(computedTypes, from.view.type) && contains(computedTypes, to.view.type);
    if (!isKnown) {
        machine::unsupported(call, format("%s from %s to %s", call.api, typeName(from.view.type).c_str(),
                                          typeName(to.view.type).c_str()));
    }
    add(call, {{from, to}}, copy);
}

void Sequence::relate(Call call, const void* output, const void* moved) {
    BoundTensor to = bindTensor(call, output, "the output");
    to.isOutput = true;
    const auto owner = ownerOf(argumentOf<TensorObject>(call, moved, "the moved tensor"));
    if (!detailsOf(*owner).facts.isMoved) return;
    if (detailsOf(*ownerOf(to.source)).facts.isInWorkspace)
        machine::unsupported(call, "AddTensorRelation within the workspace");
    for (Slot& slot : plan->slots) {
        if (slot.owner != owner) continue;
        slot.movedTo = Plan::placeAmong(executor.work.tensors, ownerOf(to.source), to);
        slot.movedOffset = bytesOf(to.offset, to.view.type);
    }
}

Sequence& sequenceOf(Call call, const aclOpExecutor* handle) {
    const auto executor = argumentOf<Executor>(call, handle, "executor", ACLNN_ERR_INNER_NULLPTR);
    if (executor->sequence == nullptr)
        machine::unsupported(call, "adding to the executor of a generated aclnn function");
    return *executor->sequence;
}

}  // namespace ascsim::operators

using namespace ascsim;
using namespace ascsim::operators;

void ascsim_note_parameters(const LaunchArgument* arguments, size_t count) {
    notedParameters.assign(arguments, arguments + count);
}

aclOpExecutor* ascsim_new_executor(const char* api) {
    return runtime::hostValue<aclOpExecutor*>(ASCSIM_CALL(api), [&](Call call) {
        const auto made = runtime::create<Executor>(call);
        made->created = call;
        made->sequence = std::make_shared<Sequence>(*made);
        made->run = [](Call, runtime::Stream&, const Work&) {};
        made->mayBeDestroyedWhenSpent = true;
        bindParameters(call, *made);
        return made->handle;
    });
}

// It is no call, so that the failure of the first phase stays the latest.
void ascsim_drop_executor(aclOpExecutor* handle) {
    const std::lock_guard guard(machine::lock());
    if (const auto executor = runtime::lookUp<Executor>(handle)) runtime::destroy(*executor);
}

aclnnStatus ascsim_add_copy(aclOpExecutor* executor, const aclTensor* to, const aclTensor* from) {
    return runtime::hostCall(ASCSIM_CALL("CopyNpuToNpu"),
                             [&](Call call) { sequenceOf(call, executor).addCopy(call, to, from); });
}

void ascsim_relate_tensors(aclOpExecutor* executor, const aclTensor* output, const aclTensor* moved) {
    runtime::hostCall(ASCSIM_CALL("AddTensorRelation"),
                      [&](Call call) { sequenceOf(call, executor).relate(call, output, moved); });
}

uint64_t ascsim_workspace_size(const aclOpExecutor* executor) {
    return runtime::hostValue<uint64_t>(ASCSIM_CALL("GetWorkspaceSize"), [&](Call call) {
        return argumentOf<Executor>(call, executor, "executor")->work.workspaceBytes;
    });
}

aclnnStatus ascsim_run_executor(const char* api, void* workspace, uint64_t workspaceSize, aclOpExecutor* handle,
                                aclrtStream stream) {
    {
        // One hand-written second phase may serve several first phases.
        const std::lock_guard guard(machine::lock());
        if (const auto executor = runtime::lookUp<Executor>(handle)) executor->name = api;
    }
    return execute(ASCSIM_CALL(api), workspace, workspaceSize, handle, stream);
}

void ascsim_api_log(const char* api, int level, aclnnStatus code, const char* pattern, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, pattern);
    std::vsnprintf(text, sizeof text, pattern, arguments);
    va_end(arguments);
    if (code == 0) return ascsim_operator_log(level, api, "%s", text);
    runtime::hostCall(ASCSIM_CALL(api), [&](Call call) { refuse(call, code, text); });
}

void ascsim_api_lacks(const char* name) { ascsim_unsupported(ASCSIM_CALL(name), name); }

// Hand-written code declares these for the vendor's profiler, which is not there to be told.
ASCSIM_EXPORT uint64_t NnopbaseMsprofSysTime() { return 0; }
ASCSIM_EXPORT void NnopbaseReportApiInfo(uint64_t, void*) {}
ASCSIM_EXPORT void NnopbaseReportLaunchInfo(uint64_t, const char*) {}
ASCSIM_EXPORT aclnnStatus NnopbaseReportAicpuAdditionInfo(uint64_t, const char*) { return ACLNN_SUCCESS; }

// These never return, so they need not know their parameters.
#define LACKED(name) \
    ASCSIM_EXPORT void name() { ascsim_unsupported(ASCSIM_CALL(#name), #name); }
LACKED(NnopbaseSetHcclServerType)
LACKED(NnopbaseDisableOptionalInput)
LACKED(NnopbaseGetUserHandle)
LACKED(NnopbaseSetUserHandle)
LACKED(NnopbaseSetInputTensorAddr)
LACKED(NnopbaseGetInputTensorAddr)
LACKED(NnopbaseGetOutputTensorAddr)
LACKED(NnopbaseGetTilingData)
LACKED(NnopbaseGetAttrAddr)
