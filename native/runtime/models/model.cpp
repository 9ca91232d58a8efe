#include "runtime/models/model.h"

#include <algorithm>
#include <cstdio>
#include <utility>

namespace ascsim::runtime {
namespace {

std::shared_ptr<Model> buildingModelOf(Call call, aclmdlRI handle) {
    const auto model = objectOf<Model>(call, handle);
    if (model->state != Model::State::Building)
        refuse(call, ACL_ERROR_RT_PARAM_INVALID, "the model is not being built");
    return model;
}

std::shared_ptr<Stream> boundStreamOf(Call call, aclmdlRI model, aclrtStream handle) {
    const auto stream = objectOf<Stream>(call, handle);
    if (stream->model != objectOf<Model>(call, model)) {
        refuse(call, ACL_ERROR_RT_STREAM_MODEL, "the stream is not bound to the model");
    }
    return stream;
}

void execute(Call call, aclmdlRI handle, Stream& stream) {
    const auto model = objectOf<Model>(call, handle);
    if (model->state == Model::State::Capturing) refuse(call, ACL_ERROR_RT_MODEL_CAPTURED, "its capture has not ended");
    if (model->state != Model::State::Ready || model->isBranch) {
        refuse(call, ACL_ERROR_RT_MODEL_EXECUTE, "the model is unfinished, or is a branch of another");
    }
    if (model->context != stream.context)
        refuse(call, ACL_ERROR_RT_MODEL_CONTEXT, "the model belongs to another context");
    if (stream.model != nullptr) {
        refuse(call, isCaptured(stream) ? ACL_ERROR_RT_STREAM_CAPTURED : ACL_ERROR_RT_STREAM_MODEL,
               "a model cannot run inside another");
    }
    for (const auto& hook : model->whenQueued) hook(stream);
    submit(stream,
           controlTask(
               call, [model](Stream& on) { startModel(model, on); }, [model](Stream&) { return !model->running; }));
    submit(stream, waitForModel(call));
}

std::string traceOf(const Model& model) {
    std::vector<std::string> events;
    for (const Model::Track& track : model.tracks) {
        const std::vector<Task>& script = track.stream->script;
        for (size_t i = 0; i < script.size(); ++i) {
            JsonObject details, event;
            details.number("Model Id", model.id).number("Stream Id", track.stream->order.timeline);
            details.number("Task Id", script[i].id).text("Task Type", script[i].call.api);
            event.text("name", script[i].call.api).text("ph", "X").number("ts", 10 * i).number("dur", 9);
            event.number("pid", model.id).number("tid", track.stream->order.timeline).raw("args", details.str());
            events.push_back(event.str());
        }
    }
    return jsonList(events) + "\n";
}

}  // namespace

std::shared_ptr<Model> createModel(Call call) {
    static uint32_t made = 0;
    const auto context = currentContext(call);
    const auto model = create<Model>(call);
    model->id = made++;
    model->context = context;
    return model;
}

void destroyModel(Call call, Model& model) {
    for (const auto& [callback, data] : std::exchange(model.destroyCallbacks, {})) callback(data);
    for (const auto& stream : allStreams()) {
        if (stream->model.get() == &model) stream->model = nullptr, stream->track = nullptr;
    }
    for (const Model::Track& track : std::exchange(model.tracks, {})) {
        destroyStream(*track.stream);
        track.stream->script.clear();
    }
    for (const auto& hook : std::exchange(model.atDestruction, {})) hook(call);
    model.whenQueued.clear();
    model.atStart.clear();
    destroy(model);
}

void addTrack(const std::shared_ptr<Model>& model, Stream& stream, bool isHead) {
    stream.model = model;
    stream.track = createStream(model->context, true);
    model->tracks.push_back({stream.track, isHead, {}});
}

bool keepForModel(Stream& stream, Task& task) {
    if (stream.updatedGroup != nullptr) {
        stream.updatedGroup->replacements.push_back(std::move(task));
        return true;
    }
    if (stream.model == nullptr) {
        if ((stream.flags & ACL_STREAM_PERSISTENT) == 0) return false;
        refuse(task.call, ACL_ERROR_RT_STREAM_MODEL,
               "a persistent stream takes tasks only while it is bound to a model");
    }
    if (stream.model->state == Model::State::Ready) {
        refuse(task.call, ACL_ERROR_RT_STREAM_MODEL, "the stream is bound to a model that is already built");
    }
    stream.track->script.push_back(std::move(task));
    stream.track->next = stream.track->script.size();
    return true;
}

void startModel(const std::shared_ptr<Model>& model, Stream& on) {
    model->running = true;
    on.child = model;
    for (const auto& hook : model->atStart) hook(on);
    for (const Model::Track& track : model->tracks) {
        merge(track.stream->order.known, on.order.known);
        if (track.isHead) activate(*track.stream, 0);
    }
}

Task waitForModel(Call call) {
    const auto finish = [](Stream& on) {
        if (const auto child = std::exchange(on.child, nullptr)) stopModel(*child, on);
    };
    return controlTask(call, finish, [](Stream& on) {
        const auto isIdle = [](const Model::Track& track) { return track.stream->idle(); };
        return on.child == nullptr || std::all_of(on.child->tracks.begin(), on.child->tracks.end(), isIdle);
    });
}

void stopModel(Model& model, Stream& on) {
    model.running = false;
    for (const Model::Track& track : model.tracks) {
        discardTasks(*track.stream);
        merge(on.order.known, track.stream->order.known);
        if (track.stream->held.code != ACL_SUCCESS) on.fail(std::exchange(track.stream->held, {}));
    }
}

}  // namespace ascsim::runtime

using namespace ascsim;
using namespace ascsim::runtime;

aclError aclmdlRIBuildBegin(aclmdlRI* modelRI, uint32_t) {
    return ACL_CALL([&](Call call) {
        aclmdlRI& result = output(call, modelRI, "modelRI");
        const auto model = createModel(call);
        model->state = Model::State::Building;
        result = model->handle;
    });
}

aclError aclmdlRIBindStream(aclmdlRI modelRI, aclrtStream stream, uint32_t flag) {
    return ACL_CALL([&](Call call) {
        const auto model = buildingModelOf(call, modelRI);
        const auto bound = objectOf<Stream>(call, stream);
        if ((bound->flags & ACL_STREAM_PERSISTENT) == 0 || bound->model != nullptr) {
            refuse(call, ACL_ERROR_RT_STREAM_MODEL, "the stream must be ACL_STREAM_PERSISTENT, and bound to no model");
        }
        if (flag != ACL_MODEL_STREAM_FLAG_HEAD && flag != ACL_MODEL_STREAM_FLAG_DEFAULT) {
            refuse(call, ACL_ERROR_RT_PARAM_INVALID, "flag is not an ACL_MODEL_STREAM_FLAG");
        }
        addTrack(model, *bound, flag == ACL_MODEL_STREAM_FLAG_HEAD);
    });
}

aclError aclmdlRIUnbindStream(aclmdlRI modelRI, aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        const auto bound = boundStreamOf(call, modelRI, stream);
        if (isCaptured(*bound)) refuse(call, ACL_ERROR_RT_STREAM_CAPTURED, "the stream is being captured");
        if (bound->model->running) refuse(call, ACL_ERROR_RT_MODEL_RUNNING, "the model is still running");
        bound->model->state = Model::State::Building;
        bound->model = nullptr;
        std::exchange(bound->track, nullptr)->script.clear();
    });
}

aclError aclmdlRIEndTask(aclmdlRI modelRI, aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        const auto model = buildingModelOf(call, modelRI);
        submit(*boundStreamOf(call, modelRI, stream),
               controlTask(call, [](Stream& on) { on.next = on.script.size(); }));
        model->hasEnd = true;
    });
}

aclError aclmdlRIBuildEnd(aclmdlRI modelRI, void*) {
    return ACL_CALL([&](Call call) {
        const auto model = buildingModelOf(call, modelRI);
        if (!model->hasEnd)
            refuse(call, ACL_ERROR_RT_PARAM_INVALID, "the model has no end; call aclmdlRIEndTask first");
        model->state = Model::State::Ready;
    });
}

aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream stream) {
    return ACL_CALL([&](Call call) { execute(call, modelRI, *streamOf(call, stream)); });
}

aclError aclmdlRIExecute(aclmdlRI modelRI, int32_t timeout) {
    return ACL_CALL([&](Call call) {
        struct Temporary {
            std::shared_ptr<Stream> stream;
            ~Temporary() { destroyStream(*stream); }
        } own{createStream(currentContext(call))};
        execute(call, modelRI, *own.stream);
        finishStream(call, *own.stream, timeout);
        deliver(own.stream->held, timeout, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
    });
}

aclError aclmdlRIDestroy(aclmdlRI modelRI) {
    return ACL_CALL([&](Call call) {
        const auto model = objectOf<Model>(call, modelRI);
        if (model->isBranch) refuse(call, ACL_ERROR_RT_PARAM_INVALID, "a branch is destroyed with its model");
        if (model->state == Model::State::Capturing)
            refuse(call, ACL_ERROR_RT_MODEL_CAPTURED, "its capture has not ended");
        if (model->running) refuse(call, ACL_ERROR_RT_MODEL_RUNNING, "the model is still running");
        destroyModel(call, *model);
    });
}

aclError aclmdlRIDestroyRegisterCallback(aclmdlRI modelRI, aclrtCallback func, void* userData) {
    return ACL_CALL([&](Call call) {
        if (func == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "func is null");
        objectOf<Model>(call, modelRI)->destroyCallbacks.emplace_back(func, userData);
    });
}

aclError aclmdlRIDestroyUnregisterCallback(aclmdlRI modelRI, aclrtCallback func) {
    return ACL_CALL([&](Call call) {
        auto& callbacks = objectOf<Model>(call, modelRI)->destroyCallbacks;
        const auto found =
            std::find_if(callbacks.begin(), callbacks.end(), [&](auto& callback) { return callback.first == func; });
        if (found == callbacks.end()) refuse(call, ACL_ERROR_RT_PARAM_INVALID, "func is not registered");
        callbacks.erase(found);
    });
}

aclError aclmdlRIGetId(aclmdlRI modelRI, uint32_t* modelRIId) {
    return ACL_CALL([&](Call call) { output(call, modelRIId, "modelRIId") = objectOf<Model>(call, modelRI)->id; });
}

aclError aclmdlRISetName(aclmdlRI modelRI, const char* name) {
    return ACL_CALL([&](Call call) { objectOf<Model>(call, modelRI)->name = &output(call, name, "name"); });
}

aclError aclmdlRIGetName(aclmdlRI modelRI, uint32_t maxLen, char* name) {
    return ACL_CALL([&](Call call) { outputText(call, name, maxLen, objectOf<Model>(call, modelRI)->name); });
}

aclError aclmdlRIDebugJsonPrint(aclmdlRI modelRI, const char* path, uint32_t flags) {
    return ACL_CALL([&](Call call) {
        const std::string trace = traceOf(*objectOf<Model>(call, modelRI));
        if (flags != ACL_MDLRI_DEBUG_JSON_PRINT_SUMMARY)
            machine::unsupported(call, "ACL_MDLRI_DEBUG_JSON_PRINT_VERBOSE");
        writeFile(call, &output(call, path, "path"), trace.data(), trace.size());
    });
}
