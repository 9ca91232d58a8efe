// Capturing a stream's tasks into a model, and replacing some of them later.
#include <algorithm>
#include <utility>

#include "runtime/models/model.h"

namespace ascsim::runtime {
namespace {

thread_local aclmdlRICaptureMode threadMode = ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;
auto& captures = *new std::vector<std::shared_ptr<Model>>;

size_t trackIndex(const Stream& stream) {
    const auto& tracks = stream.model->tracks;
    return std::find_if(tracks.begin(), tracks.end(), [&](auto& track) { return track.stream == stream.track; }) -
           tracks.begin();
}

void requireMode(Call call, aclmdlRICaptureMode mode) {
    if (static_cast<uint32_t>(mode) > ACL_MODEL_RI_CAPTURE_MODE_RELAXED) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID, "mode is not an aclmdlRICaptureMode");
    }
}

Stream& capturableStreamOf(Call call, aclrtStream handle, aclmdlRICaptureMode mode) {
    Stream& stream = *streamOf(call, handle);
    requireMode(call, mode);
    if (stream.handle == stream.context->defaultStream) {
        refuse(call, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "the default stream cannot be captured");
    }
    if (stream.model != nullptr) refuse(call, ACL_ERROR_RT_STREAM_CAPTURED, "the stream is already captured or bound");
    return stream;
}

Stream& capturedStreamOf(Call call, aclrtStream handle) {
    Stream& stream = *streamOf(call, handle);
    if (!isCaptured(stream)) refuse(call, ACL_ERROR_RT_STREAM_NOT_CAPTURED, "the stream is not being captured");
    return stream;
}

void beginCapture(Stream& stream, const std::shared_ptr<Model>& model, aclmdlRICaptureMode mode) {
    model->state = Model::State::Capturing;
    model->origin = stream.handle;
    model->thread = pthread_self();
    model->mode = mode;
    addTrack(model, stream, true);
    captures.push_back(model);
}

void endCapture(const std::shared_ptr<Model> model, Model::State state) {
    for (const auto& stream : allStreams()) {
        if (stream->model != model) continue;
        stream->model = nullptr;
        stream->track = nullptr;
        stream->openGroup = nullptr;
    }
    model->state = state;
    captures.erase(std::find(captures.begin(), captures.end(), model));
}

bool everyTrackIsJoined(const Model& model) {
    const Clock& planned = model.tracks.front().planned;
    for (size_t i = 1; i < model.tracks.size(); ++i) {
        if (i >= planned.size() || planned[i] < model.tracks[i].stream->script.size()) return false;
    }
    return true;
}

}  // namespace

Clock plannedSoFar(Stream& stream) {
    const size_t index = trackIndex(stream);
    Clock planned = stream.model->tracks[index].planned;
    planned.resize(stream.model->tracks.size());
    planned[index] = stream.track->script.size();
    return planned;
}

void joinCapture(Call call, Stream& stream, const std::shared_ptr<Model>& model, const Clock& planned) {
    if (model == nullptr || model->state != Model::State::Capturing) {
        refuse(call, ACL_ERROR_RT_EVENT_CAPTURED, "the event was last recorded in a capture that has ended");
    }
    if (stream.handle == stream.context->defaultStream) {
        refuse(call, ACL_ERROR_RT_STREAM_CAPTURE_IMPLICIT, "the default stream cannot join a capture");
    }
    if (stream.model == nullptr) addTrack(model, stream, true);
    if (stream.model != model) refuse(call, ACL_ERROR_STREAM_CAPTURE_CONFLICT, "the stream is in another capture");
    merge(model->tracks[trackIndex(stream)].planned, planned);
}

void abandonCapture(Stream& stream) { endCapture(stream.model, Model::State::Empty); }

void requireAllowedByCaptures(Call call) {
    if (threadMode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED) return;
    for (const auto& model : captures) {
        const bool isOwn = pthread_equal(model->thread, pthread_self()) != 0;
        const bool bothGlobal = model->mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL && model->mode == threadMode;
        if (model->mode != ACL_MODEL_RI_CAPTURE_MODE_RELAXED && (isOwn || bothGlobal)) {
            refuse(call, ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT,
                   "a capture is under way, and only ACL_MODEL_RI_CAPTURE_MODE_RELAXED allows this call");
        }
    }
}

}  // namespace ascsim::runtime

using namespace ascsim;
using namespace ascsim::runtime;

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode) {
    return ACL_CALL([&](Call call) {
        Stream& captured = capturableStreamOf(call, stream, mode);
        beginCapture(captured, createModel(call), mode);
    });
}

aclError aclmdlRICaptureToModelRIBegin(aclrtStream stream, aclmdlRI modelRI, aclmdlRICaptureMode mode) {
    return ACL_CALL([&](Call call) {
        const auto branch = objectOf<Model>(call, modelRI);
        if (!branch->isBranch || !branch->tracks.empty()) {
            refuse(call, ACL_ERROR_RT_PARAM_INVALID, "the model is not an empty branch from aclmdlRIAddCondTask");
        }
        beginCapture(capturableStreamOf(call, stream, mode), branch, mode);
    });
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* modelRI) {
    return ACL_CALL([&](Call call) {
        aclmdlRI& result = output(call, modelRI, "modelRI");
        const Stream& captured = capturedStreamOf(call, stream);
        const auto model = captured.model;
        if (model->origin != captured.handle) {
            refuse(call, ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED, "the capture began on another stream");
        }
        if (model->mode != ACL_MODEL_RI_CAPTURE_MODE_RELAXED && pthread_equal(model->thread, pthread_self()) == 0) {
            refuse(call, ACL_ERROR_RT_STREAM_CAPTURE_WRONG_THREAD, "the capture began on another thread");
        }
        if (captured.openGroup != nullptr)
            refuse(call, ACL_ERROR_STREAM_TASK_GROUP_STATUS, "a task group is still open");
        endCapture(model, Model::State::Ready);
        result = model->handle;
        if (everyTrackIsJoined(*model)) return;
        result = nullptr;
        destroyModel(call, *model);
        refuse(call, ACL_ERROR_RT_STREAM_UNJOINED,
               "this stream does not wait for every stream that joined its capture");
    });
}

aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus* status, aclmdlRI* modelRI) {
    return ACL_CALL([&](Call call) {
        const Stream& queried = *streamOf(call, stream);
        const bool active = isCaptured(queried);
        if (status == nullptr && modelRI == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "both results are null");
        if (status != nullptr) *status = active ? ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE : ACL_MODEL_RI_CAPTURE_STATUS_NONE;
        if (modelRI != nullptr) *modelRI = active ? queried.model->handle : nullptr;
    });
}

aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode* mode) {
    return ACL_CALL([&](Call call) {
        requireMode(call, output(call, mode, "mode"));
        std::swap(*mode, threadMode);
    });
}

aclError aclmdlRICaptureTaskGrpBegin(aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        Stream& captured = capturedStreamOf(call, stream);
        if (captured.openGroup != nullptr)
            refuse(call, ACL_ERROR_STREAM_TASK_GROUP_STATUS, "a task group is already open");
        const auto group = captured.openGroup = create<TaskGroup>();
        group->track = captured.track;
        group->begin = captured.track->script.size();
        captured.model->atDestruction.push_back([group](Call) { destroy(*group); });
    });
}

aclError aclmdlRICaptureTaskGrpEnd(aclrtStream stream, aclrtTaskGrp* handle) {
    return ACL_CALL([&](Call call) {
        Stream& captured = capturedStreamOf(call, stream);
        if (captured.openGroup == nullptr) refuse(call, ACL_ERROR_STREAM_TASK_GROUP_STATUS, "no task group is open");
        output(call, handle, "handle") = captured.openGroup->handle;
        std::exchange(captured.openGroup, nullptr)->end = captured.track->script.size();
    });
}

aclError aclmdlRICaptureTaskUpdateBegin(aclrtStream stream, aclrtTaskGrp handle) {
    return ACL_CALL([&](Call call) {
        Stream& updating = *streamOf(call, stream);
        if (updating.model != nullptr) refuse(call, ACL_ERROR_RT_STREAM_CAPTURED, "the stream is captured or bound");
        if (updating.updatedGroup != nullptr)
            refuse(call, ACL_ERROR_STREAM_TASK_GROUP_STATUS, "an update is already open");
        updating.updatedGroup = objectOf<TaskGroup>(call, handle);
    });
}

aclError aclmdlRICaptureTaskUpdateEnd(aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        const auto group = std::exchange(streamOf(call, stream)->updatedGroup, nullptr);
        if (group == nullptr) refuse(call, ACL_ERROR_STREAM_TASK_GROUP_STATUS, "no update is open");
        std::vector<Task> tasks = std::exchange(group->replacements, {});
        objectOf<TaskGroup>(call, group->handle);
        if (tasks.size() != group->end - group->begin) {
            refuse(call, ACL_ERROR_RT_MODEL_UPDATE_FAILED,
                   format("the group has %zu tasks, and the update %zu", group->end - group->begin, tasks.size()));
        }
        std::move(tasks.begin(), tasks.end(), group->track->script.begin() + group->begin);
    });
}
