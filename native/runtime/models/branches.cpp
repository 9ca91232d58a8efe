// Control flow inside a model: conditions in a captured one, and labels and switches in one that is built by hand.
#include "runtime/memory/memory.h"
#include "runtime/models/model.h"

using namespace ascsim;
using namespace ascsim::runtime;

namespace {

struct Condition : Handle {
    static constexpr HandleKind kind{"condition", "aclmdlRIDestroy"};

    uint64_t* word = nullptr;
};

struct Label : Handle {
    static constexpr HandleKind kind{"label", "aclrtDestroyLabel"};

    std::weak_ptr<Stream> track;
    size_t position = 0;
};

struct LabelList : Handle {
    static constexpr HandleKind kind{"label list", "aclrtDestroyLabelList"};

    std::vector<std::shared_ptr<Label>> labels;
};

template <typename T>
T read(Call call, Stream& on, const void* address) {
    T value;
    requireOnDevice(call, "the compared value", address, sizeof value);
    machine::transfer(call, on.order, &value, address, sizeof value);
    return value;
}

Stream& boundStreamOf(Call call, aclrtStream handle) {
    Stream& stream = *objectOf<Stream>(call, handle);
    if (stream.model == nullptr || isCaptured(stream)) {
        refuse(call, ACL_ERROR_RT_STREAM_MODEL, "the stream is not bound to a model");
    }
    return stream;
}

// The track of another stream of the same model.
std::shared_ptr<Stream> targetOf(Call call, const Stream& from, aclrtStream handle) {
    const Stream& target = boundStreamOf(call, handle);
    if (target.model != from.model)
        refuse(call, ACL_ERROR_RT_STREAM_MODEL, "the streams are bound to different models");
    return target.track;
}

void handOver(Stream& from, Stream& to, size_t position) {
    merge(to.order.known, from.order.known);
    activate(to, position);
}

void jump(Stream& from, Stream& to, size_t position) {
    from.next = from.script.size();
    handOver(from, to, position);
}

// The branch that a value chooses. Past the last one, none runs.
uint64_t branchFor(aclmdlRICondTaskType type, uint64_t value) {
    return type == ACL_MODEL_RI_COND_TYPE_SWITCH ? value : value == 0;
}

}  // namespace

aclError aclmdlRICondHandleCreate(aclmdlRI modelRI, uint32_t defaultLaunchValue, aclmdlRICondHandleFlag flag,
                                  aclmdlRICondHandle* handle) {
    return ACL_CALL([&](Call call) {
        const auto model = objectOf<Model>(call, modelRI);
        aclmdlRICondHandle& result = output(call, handle, "handle");
        const machine::Allocation& memory = allocate(call, sizeof(uint64_t), Use::Internal, model->context->device);
        const auto condition = create<Condition>();
        condition->word = reinterpret_cast<uint64_t*>(memory.start);
        model->atDestruction.push_back([condition, &memory](Call destroying) {
            giveBack(destroying, nextHostTask(), memory);
            destroy(*condition);
        });
        if (flag == ACL_MODEL_RI_COND_HANDLE_ASSIGN_DEFAULT) {
            model->atStart.push_back([call, word = condition->word, value = uint64_t{defaultLaunchValue}](Stream& on) {
                machine::transfer(call, on.order, word, &value, sizeof value);
            });
        }
        result = condition->handle;
    });
}

aclError aclmdlRICondHandleGetCondPtr(aclmdlRICondHandle handle, uint64_t** ptr) {
    return ACL_CALL([&](Call call) { output(call, ptr, "ptr") = objectOf<Condition>(call, handle)->word; });
}

aclError aclmdlRIAddCondTask(aclmdlRICondTaskParams params, aclrtStream stream, uint32_t) {
    return ACL_CALL([&](Call call) {
        Stream& captured = *streamOf(call, stream);
        if (!isCaptured(captured)) refuse(call, ACL_ERROR_RT_STREAM_NOT_CAPTURED, "the stream is not being captured");
        const uint64_t* word = objectOf<Condition>(call, params.handle)->word;
        output(call, params.modelRIArray, "modelRIArray");
        constexpr uint32_t mostBranches[] = {2, 1, 1024};
        const aclmdlRICondTaskType type = params.type;
        if (static_cast<size_t>(type) >= std::size(mostBranches) || params.size - 1 >= mostBranches[type]) {
            refuse(call, ACL_ERROR_RT_PARAM_INVALID,
                   format("this type of condition cannot have %u branches", params.size));
        }
        std::vector<std::shared_ptr<Model>> branches;
        for (uint32_t i = 0; i < params.size; ++i) {
            const auto branch = branches.emplace_back(createModel(call));
            branch->isBranch = true;
            owedHandles.erase(params.modelRIArray[i] = branch->handle);
            captured.model->atDestruction.push_back([branch](Call destroying) { destroyModel(destroying, *branch); });
        }
        submit(captured, controlTask(call, [=](Stream& on) {
                   const uint64_t chosen = branchFor(type, read<uint64_t>(call, on, word));
                   if (chosen < branches.size()) startModel(branches[chosen], on);
               }));
        Task join = waitForModel(call);
        if (type == ACL_MODEL_RI_COND_TYPE_WHILE) {
            join.run = [finish = join.run](Stream& on) {
                const bool bodyRan = on.child != nullptr;
                finish(on);
                if (bodyRan && on.held.code == ACL_SUCCESS) on.next -= 2;
            };
        }
        submit(captured, std::move(join));
    });
}

aclError aclrtCreateLabel(aclrtLabel* label) {
    return ACL_CALL([&](Call call) {
        aclrtLabel& result = output(call, label, "label");
        currentContext(call);
        result = create<Label>(call)->handle;
    });
}

aclError aclrtDestroyLabel(aclrtLabel label) {
    return ACL_CALL([&](Call call) { destroy(*objectOf<Label>(call, label)); });
}

aclError aclrtSetLabel(aclrtLabel label, aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        const auto placed = objectOf<Label>(call, label);
        const auto track = boundStreamOf(call, stream).track;
        if (!placed->track.expired()) refuse(call, ACL_ERROR_RT_PARAM_INVALID, "the label is already set");
        placed->track = track;
        placed->position = track->script.size();
    });
}

aclError aclrtCreateLabelList(aclrtLabel* labels, size_t num, aclrtLabelList* labelList) {
    return ACL_CALL([&](Call call) {
        aclrtLabelList& result = output(call, labelList, "labelList");
        if (labels == nullptr || num == 0) refuse(call, ACL_ERROR_INVALID_PARAM, "the list is empty");
        std::vector<std::shared_ptr<Label>> listed;
        for (size_t i = 0; i < num; ++i) listed.push_back(objectOf<Label>(call, labels[i]));
        const auto list = create<LabelList>(call);
        list->labels = std::move(listed);
        result = list->handle;
    });
}

aclError aclrtDestroyLabelList(aclrtLabelList labelList) {
    return ACL_CALL([&](Call call) { destroy(*objectOf<LabelList>(call, labelList)); });
}

aclError aclrtSwitchLabelByIndex(void* ptr, uint32_t maxValue, aclrtLabelList labelList, aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        const auto list = objectOf<LabelList>(call, labelList);
        requireOnDevice(call, "ptr", ptr, sizeof(uint32_t));
        if (maxValue - 1 >= list->labels.size()) {
            refuse(call, ACL_ERROR_RT_PARAM_INVALID,
                   format("the list has %zu labels, not %u", list->labels.size(), maxValue));
        }
        submit(boundStreamOf(call, stream), controlTask(call, [=](Stream& on) {
                   const Label& label = *list->labels[std::min(read<uint32_t>(call, on, ptr), maxValue - 1)];
                   const auto track = label.track.lock();
                   if (track == nullptr) refuse(call, ACL_ERROR_RT_MODEL_EXECUTE, "the chosen label was never set");
                   jump(on, *track, label.position);
               }));
    });
}

aclError aclrtActiveStream(aclrtStream activeStream, aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        Stream& from = boundStreamOf(call, stream);
        submit(from,
               controlTask(call, [to = targetOf(call, from, activeStream)](Stream& on) { handOver(on, *to, 0); }));
    });
}

aclError aclrtSwitchStream(void* leftValue, aclrtCondition cond, void* rightValue, aclrtCompareDataType dataType,
                           aclrtStream trueStream, aclrtStream falseStream, aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        Stream& from = boundStreamOf(call, stream);
        const auto to = targetOf(call, from, trueStream);
        if (falseStream != nullptr || static_cast<uint32_t>(cond) > ACL_RT_LESS_OR_EQUAL ||
            static_cast<uint32_t>(dataType) > ACL_RT_SWITCH_INT64) {
            refuse(call, ACL_ERROR_RT_PARAM_INVALID, "falseStream must be null, and cond and dataType in their ranges");
        }
        submit(from, controlTask(call, [=](Stream& on) {
                   const auto valueAt = [&](const void* address) {
                       return dataType == ACL_RT_SWITCH_INT32 ? read<int32_t>(call, on, address)
                                                              : read<int64_t>(call, on, address);
                   };
                   const int64_t left = valueAt(leftValue), right = valueAt(rightValue);
                   const bool outcomes[] = {left == right, left != right, left > right,
                                            left >= right, left < right,  left <= right};
                   if (outcomes[cond]) jump(on, *to, 0);
               }));
    });
}
