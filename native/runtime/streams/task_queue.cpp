#include "runtime/streams/task_queue.h"

#include <sys/mman.h>
#include <unwind.h>

#include <algorithm>
#include <atomic>
#include <csetjmp>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <utility>

#include "ascsim/embedding.h"
#include "runtime/memory/page_faults.h"
#include "runtime/streams/stream.h"

extern "C" {
[[gnu::weak]] int PyGILState_Check();
[[gnu::weak]] void* PyEval_SaveThread();
[[gnu::weak]] void PyEval_RestoreThread(void*);
}

namespace ascsim::runtime {
namespace {

constexpr size_t mostQueued = 64;
// Where a handler's pointers into frames that have returned are made to point.
constexpr size_t trapBytes = size_t{1} << 20, trapAlignment = 4096;

struct Frame {
    uintptr_t function, begin, end;

    bool isSameCall(const Frame& other) const { return function == other.function && end == other.end; }
};

// A word of a closure that points into the stack.
struct Capture {
    uintptr_t* word;
    Frame frame;
};

struct Queued {
    Call call;
    std::string name;
    Handler handler;
    int32_t device;
    void* stream;
    uint32_t thread;
    std::vector<Capture> captures;
};

auto& queue = *new std::deque<Queued>;  // Under the device's lock.
std::atomic<size_t> unfinished = 0;
auto& running = *new std::mutex;
thread_local uint32_t pauses = 0;

// Of the one handler that is running.
char* trap = nullptr;
Site strayAccess = nullptr;
sigjmp_buf abandon;

std::vector<Frame> framesOfThisThread() {
    std::vector<Frame> frames;
    _Unwind_Backtrace(
        [](_Unwind_Context* context, void* data) {
            auto& found = *static_cast<std::vector<Frame>*>(data);
            const uintptr_t stack = _Unwind_GetCFA(context);
            if (!found.empty()) found.back().end = stack;
            found.push_back({_Unwind_GetRegionStart(context), stack, stack});
            return _URC_NO_REASON;
        },
        &frames);
    return frames;
}

std::vector<Capture> capturesOf(const Handler& handler) {
    constexpr uintptr_t largestStack = uintptr_t{64} << 20;
    const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
    std::vector<Capture> captures;
    std::vector<Frame> frames;
    auto* const words = static_cast<uintptr_t*>(handler.closure);
    for (uintptr_t* word = words; word < words + handler.bytes / sizeof(uintptr_t); ++word) {
        if (*word - here > largestStack) continue;
        if (frames.empty()) frames = framesOfThisThread();
        for (const Frame& frame : frames) {
            if (frame.begin <= *word && *word < frame.end) captures.push_back({word, frame});
        }
    }
    return captures;
}

bool onStrayAccess(const char* address, Site site) {
    if (address < trap || address >= trap + trapBytes) return false;
    strayAccess = site;
    if (!isInHostCall()) siglongjmp(abandon, 1);
    // The runtime holds its lock, so that call must run to its end.
    return mprotect(trap, trapBytes, PROT_READ | PROT_WRITE) == 0;
}

// A closure may well hold such a pointer and never follow it, so only an access counts.
void trapDeadCaptures(const Queued& task) {
    if (task.captures.empty() || task.thread != threadId()) return;
    if (trap == nullptr) {
        trap = static_cast<char*>(mmap(nullptr, trapBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        watchFaults(onStrayAccess);
    }
    const std::vector<Frame> live = framesOfThisThread();
    for (const Capture& capture : task.captures) {
        const auto isItsFrame = [&](const Frame& frame) { return frame.isSameCall(capture.frame); };
        if (std::any_of(live.begin(), live.end(), isItsFrame)) continue;
        *capture.word = reinterpret_cast<uintptr_t>(trap) + *capture.word % trapAlignment;
    }
}

int callHandler(const Handler& handler, char* message, size_t capacity) {
    if (sigsetjmp(abandon, 1) != 0) return 0;
    return handler.run(handler.closure, message, capacity);
}

void run(const Queued& task) {
    const int32_t device = ascsim_exchange_device(task.device);
    void* const stream = ascsim_current_stream(task.device);
    ascsim_set_current_stream(task.device, task.stream);
    trapDeadCaptures(task);
    char message[2048] = "";
    const int code = callHandler(task.handler, message, sizeof(message));
    ascsim_set_current_stream(task.device, stream);
    ascsim_exchange_device(device);
    if (code == 0 && strayAccess == nullptr) return;
    hostCall(task.call, [&](Call call) {
        if (const Site site = std::exchange(strayAccess, nullptr)) {
            mprotect(trap, trapBytes, PROT_NONE);
            machine::Finding finding(call, "use-after-free/handler", machine::Outcome::WrongData);
            return finding.fact("name", task.name).related("used", {site, "the handler"}).report();
        }
        const std::string text = format("%s failed, error code is %d\n%s", task.name.c_str(), code, message);
        objectOf<Stream>(call, task.stream)->fail({code < 0 ? ACL_ERROR_FAILURE : code, text});
    });
}

// The thread that is running handlers may need Python's lock.
std::unique_lock<std::mutex> waitForTurn() {
    std::unique_lock turn(running, std::try_to_lock);
    if (turn) return turn;
    void* const python = PyGILState_Check != nullptr && PyGILState_Check() != 0 ? PyEval_SaveThread() : nullptr;
    turn.lock();
    if (python != nullptr) PyEval_RestoreThread(python);
    return turn;
}

bool isSetTo(const char* variable, const char* value) {
    const char* found = std::getenv(variable);
    return found != nullptr && std::strcmp(found, value) == 0;
}

}  // namespace

QueuePause::QueuePause() { ++pauses; }
QueuePause::~QueuePause() { --pauses; }

bool hasQueuedHandlers() { return unfinished != 0; }

void runQueuedHandlers() {
    if (unfinished == 0 || pauses != 0) return;
    const QueuePause pause;
    const Call* const place = callFrom(nullptr);
    for (const auto turn = waitForTurn(); unfinished != 0; --unfinished) {
        std::unique_lock guard(machine::lock());
        const Queued task = std::move(queue.front());
        queue.pop_front();
        guard.unlock();
        run(task);
        task.handler.destroy(task.handler.closure);
    }
    callFrom(place);
}

}  // namespace ascsim::runtime

using namespace ascsim;
using namespace ascsim::runtime;

void ascsim_queue_handler(Call call, const char* name, Handler handler) {
    const int32_t deviceId = ascsim_current_device();
    Queued task{call, name, handler, deviceId, ascsim_current_stream(deviceId), threadId(), capturesOf(handler)};
    {
        const std::lock_guard guard(machine::lock());
        queue.push_back(std::move(task));
        ++unfinished;
    }
    const bool isOff = isSetTo("TASK_QUEUE_ENABLE", "0") || isSetTo("ASCEND_LAUNCH_BLOCKING", "1");
    if (isOff || !isEmbedded() || unfinished >= mostQueued) runQueuedHandlers();
}

void ascsim_run_handlers() { runQueuedHandlers(); }

Site ascsim_site() { return __builtin_return_address(0); }
