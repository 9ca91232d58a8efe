// Models, the API's "model running instances": tasks that are captured or built once and run many times.
#pragma once

#include <pthread.h>

#include "runtime/streams/stream.h"

namespace ascsim::runtime {

struct Model : Handle {
    static constexpr HandleKind kind{"model", "aclmdlRIDestroy"};
    enum class State { Empty, Capturing, Building, Ready };

    struct Track {
        std::shared_ptr<Stream> stream;
        bool isHead;    // It starts when the model does. The others are activated.
        Clock planned;  // In a capture: for each track, how much of its script comes before this one's next task.
    };

    uint32_t id = 0;
    std::string name;
    std::shared_ptr<Context> context;
    State state = State::Empty;
    bool isBranch = false;
    bool hasEnd = false;
    bool running = false;
    std::vector<Track> tracks;

    // Of its capture.
    void* origin = nullptr;
    pthread_t thread{};
    aclmdlRICaptureMode mode = ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;

    // Each is given the stream that runs the model.
    std::vector<std::function<void(Stream&)>> whenQueued, atStart;
    std::vector<std::function<void(Call)>> atDestruction;
    std::vector<std::pair<aclrtCallback, void*>> destroyCallbacks;
};

// Tasks of a captured model that can be replaced.
struct TaskGroup : Handle {
    static constexpr HandleKind kind{"task group", "aclmdlRIDestroy"};

    std::shared_ptr<Stream> track;
    size_t begin = 0, end = 0;
    std::vector<Task> replacements;
};

std::shared_ptr<Model> createModel(Call call);
void destroyModel(Call call, Model& model);
// Sends the stream's later tasks to a new track of the model.
void addTrack(const std::shared_ptr<Model>& model, Stream& stream, bool isHead);
// Takes the task, if the stream's tasks go to a model.
bool keepForModel(Stream& stream, Task& task);

// Has `on`, which is running a task, start the model. Its next task should be `waitForModel`.
void startModel(const std::shared_ptr<Model>& model, Stream& on);
Task waitForModel(Call call);
// Ends a run, whether or not it has finished. `on` takes over what the tracks know, and their failure.
void stopModel(Model& model, Stream& on);

inline bool isCaptured(const Stream& stream) {
    return stream.model != nullptr && stream.model->state == Model::State::Capturing;
}

// What comes before an event that is recorded now on a captured stream, and how a stream comes to wait for that.
Clock plannedSoFar(Stream& stream);
void joinCapture(Call call, Stream& stream, const std::shared_ptr<Model>& model, const Clock& planned);
void abandonCapture(Stream& stream);

// For the calls that run at once, and that a capture would therefore miss.
void requireAllowedByCaptures(Call call);

}  // namespace ascsim::runtime
