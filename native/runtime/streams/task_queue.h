// torch_npu's task queue. On a device another thread runs an extension's handler, when the function that queued it has
// usually returned. Here it runs at the next call of the runtime, so the order of launches is kept.
#pragma once

namespace ascsim::runtime {

bool hasQueuedHandlers();
// Must not be called under the device's lock, because a handler may wait for Python's.
void runQueuedHandlers();

// While it lives, this thread's calls leave the handlers in the queue.
class QueuePause {
public:
    QueuePause();
    QueuePause(const QueuePause&) = delete;
    ~QueuePause();
};

}  // namespace ascsim::runtime
