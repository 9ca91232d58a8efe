// TQue and TBuf: lending buffers, and the flags that order their producers and consumers.
#include <algorithm>

#include "api/buffers/buffers.h"
#include "api/sync/pipes.h"
#include "machine/constraint.h"
#include "machine/memory/placement.h"
#include "machine/observer.h"

namespace ascsim::machine {

using AscendC::TPosition;

namespace {

[[noreturn]] __attribute__((cold, noinline)) void refuseUnset(Call call, const QueueHandle& handle) {
    Finding(call, "uninitialized-buffer/queue", Outcome::Exception).related("declared", {handle.declared, ""}).stop();
}

inline Queue& requireQueue(Core& core, Call call, const QueueHandle& handle) {
    Queue* queue = findQueue(core, handle);
    if (queue == nullptr || queue->buffers.empty()) refuseUnset(call, handle);
    return *queue;
}

Finding& relateQueue(Finding&& finding, const Queue& queue) {
    return finding.related("set-up", queue.setUp).related("declared", {queue.declared, ""});
}

// A queue's records are part of its TPipe.
__attribute__((cold, noinline)) void checkPipeLives(Core& core, Call call, const Queue& queue) {
    if (core.buffers.pipeEnded.site == nullptr) return;
    relateQueue(Finding(call, "use-after-free/pipe", Outcome::WrongData), queue)
        .related("pipe", core.buffers.pipeBegun)
        .warning(core.buffers.idlePipe != nullptr)
        .report();
}

// A queue stays usable after a Reset, and the next Reset waits for it again.
__attribute__((cold, noinline)) void revive(Core& core, Call call, const Queue& queue) {
    checkPipeLives(core, call, queue);
    std::vector<uint32_t>& revived = core.buffers.pool(queue.pool).revived;
    if (std::find(revived.begin(), revived.end(), queue.id) == revived.end()) revived.push_back(queue.id);
}

void noteSlice(Buffer& buffer, uint64_t offset) {
    constexpr size_t mostKept = 64;
    std::vector<uint32_t>& slices = buffer.slices;
    if (slices.size() < mostKept && std::find(slices.begin(), slices.end(), offset) == slices.end()) {
        slices.push_back(static_cast<uint32_t>(offset));
    }
}

// For a pair of pipes whose next id is not simply free.
__attribute__((cold, noinline)) int contestedId(Core& core, PipePair pipes) {
    FlagPair& pair = core.flags.pair(pipes);
    if (pair.isFull()) runOutOfIds(core, core.lastCall, pipes);
    const int id = pair.isFull() ? QueueFlag::surplusId : __builtin_ctz(~pair.taken);
    if ((pair.setByUser >> id & 1) != 0) {
        Finding(core.lastCall, "flag-misuse/id-of-user", Outcome::WrongData)
            .warning()
            .fact("event", eventName(pipes))
            .fact("id", id)
            .related("first", core.flags.userFlag(pipes, id).setBy)
            .report();
    }
    return id;
}

// These take their call from the core, which leaves the host's registers to the usual case.
__attribute__((noinline)) void tellOfFlag(Core& core, SyncEvent::Action action, const QueueFlag& flag,
                                          bool isQueueCall) {
    tell(core, {core.lastCall, action, flag.pipes, flag.id, nullptr, false, isQueueCall});
}

__attribute__((noinline)) void tellOfBuffer(Core& core, const Buffer& buffer, BufferEvent event, bool hadFlag) {
    tell(core, core.lastCall, buffer, event, hadFlag);
}

// These two return whether there was a flag.
__attribute__((always_inline)) inline bool setFlag(Core& core, QueueFlag& flag, PipePair pipes) {
    if (pipes.from == Pipe::S) return false;
    flag.pipes = pipes;
    core.order.release(pipes.from, flag.ended);
    FlagPair& pair = core.flags.pair(pipes);
    int id = __builtin_ctz(~pair.taken);
    if (id >= eventsPerPair || (pair.setByUser >> id & 1) != 0) id = contestedId(core, flag.pipes);
    flag.id = static_cast<int8_t>(id);
    pair.taken |= 1 << id;
    pair.setByQueue |= 1 << id;
    if (__builtin_expect(!core.observers->syncs.empty(), 0)) tellOfFlag(core, SyncEvent::Action::Set, flag, true);
    return true;
}

__attribute__((always_inline)) inline bool waitFlag(Core& core, QueueFlag& flag, bool isQueueCall = true) {
    if (flag.id < 0) return false;
    FlagPair& pair = core.flags.pair(flag.pipes);
    pair.taken &= ~(1 << flag.id);
    pair.setByQueue &= ~(1 << flag.id);
    core.order.acquire(flag.pipes.to, flag.ended);
    if (__builtin_expect(!core.observers->syncs.empty(), 0))
        tellOfFlag(core, SyncEvent::Action::Wait, flag, isQueueCall);
    flag.id = -1;
    return true;
}

inline void change(Core& core, Buffer& buffer, BufferState state, BufferEvent event, bool hadFlag) {
    buffer.state = state;
    keep(buffer.lastChange, core.lastCall);
    if (__builtin_expect(!hadFlag || !core.observers->bufferEvents.empty(), 0))
        tellOfBuffer(core, buffer, event, hadFlag);
}

__attribute__((cold, noinline)) void reportUnheld(Call call, const Queue& queue, const Buffer* buffer) {
    if (buffer == nullptr || buffer->kind != BufferKind::Queue) {
        relateQueue(Finding(call, "queue-misuse/not-from-queue", Outcome::WrongData), queue).report();
    } else if (buffer->queue != queue.id) {
        relateQueue(Finding(call, "queue-misuse/other-queue", Outcome::WrongData), queue)
            .related("owner", buffer->setUp)
            .report();
    } else {
        const bool isFree = buffer->state == BufferState::Free;
        relateQueue(Finding(call, isFree ? "queue-misuse/freed" : "queue-misuse/enqueued", Outcome::WrongData), queue)
            .related("earlier", buffer->lastChange)
            .report();
    }
}

__attribute__((cold, noinline)) void reportFull(Core& core, Call call, const Queue& queue, int32_t depth) {
    relateQueue(Finding(call, "queue-misuse/full", Outcome::WrongData), queue)
        .fact("depth", depth)
        .related("earlier", core.buffers.buffers[queue.waiting.back()].lastChange)
        .report();
}

// A queue with room for one tensor gives the last one again, and kernels that pass on devices count on that.
__attribute__((cold, noinline)) void dequeueAgain(Core& core, Call call, const Queue& queue, int32_t depth,
                                                  Tensor& tensor) {
    if (depth == 1 && queue.buffers.size() == 1) {
        const Buffer& buffer = core.buffers.buffers[queue.buffers.front()];
        if (buffer.state == BufferState::Held && buffer.consumedLease == buffer.lease) {
            relateQueue(Finding(call, "queue-misuse/dequeued-twice", Outcome::Harmless), queue).warning().report();
            return pointAt(tensor, buffer);
        }
    }
    relateQueue(Finding(call, "queue-misuse/empty", Outcome::Exception), queue).stop();
}

// The tensor's buffer, if the kernel holds it from this queue. Otherwise that is reported.
inline Buffer* heldBuffer(Core& core, Call call, const Queue& queue, const Tensor& tensor) {
    Buffer* buffer = core.buffers.buffers.find(tensor.buffer);
    if (buffer != nullptr && buffer->queue == queue.id && buffer->state == BufferState::Held) return buffer;
    reportUnheld(call, queue, buffer);
    return nullptr;
}

[[noreturn]] __attribute__((cold, noinline)) void refuseAllocation(Core& core, Call call, const Queue& queue) {
    Finding finding(call, "queue-misuse/no-free-buffer", Outcome::Hang);
    relateQueue(std::move(finding), queue).fact("count", queue.buffers.size());
    Site shown = nullptr;
    for (const uint32_t id : queue.buffers) {
        const Buffer& buffer = core.buffers.buffers[id];
        if (buffer.lastChange.site != shown) finding.related("held", buffer.lastChange);
        shown = buffer.lastChange.site;
    }
    finding.stop();
}

}  // namespace

Queue* findQueue(Core& core, const QueueHandle& handle) {
    Queue* queue = core.buffers.queues.find(handle.id);
    return queue != nullptr && queue->declared == handle.declared ? queue : nullptr;
}

void drainFreeFlags(Core& core, Call call, Queue& queue) {
    core.lastCall = call;
    for (const uint32_t id : queue.buffers) {
        Buffer& buffer = core.buffers.buffers[id];
        if (buffer.state == BufferState::Free) waitFlag(core, buffer.flag, false);
    }
}

PipePair pipesBetween(TPosition source, TPosition destination) {
    using P = TPosition;
    const Memory from = memoryOf(source), to = memoryOf(destination);
    if (from == Memory::GM && to == Memory::UB) return {Pipe::MTE2, Pipe::V};
    if (from == Memory::UB && to == Memory::GM) return {Pipe::V, Pipe::MTE3};
    if (source == P::VECIN && destination == P::VECOUT) return {Pipe::MTE2, Pipe::MTE3};
    if (source == P::VECOUT && destination == P::VECIN) return {Pipe::MTE3, Pipe::MTE2};
    if (source == P::VECIN && destination == P::VECCALC) return {Pipe::MTE2, Pipe::V};
    if (source == P::VECCALC && destination == P::VECOUT) return {Pipe::V, Pipe::MTE3};
    if (from == Memory::GM && to == Memory::L1) return {Pipe::MTE2, Pipe::MTE1};
    if (from == Memory::UB && to == Memory::L1) return {Pipe::MTE3, Pipe::MTE1};
    if (from == Memory::GM && (to == Memory::L0A || to == Memory::L0B)) return {Pipe::MTE2, Pipe::M};
    if (from == Memory::L1 && to != Memory::L1) return {Pipe::MTE1, Pipe::M};
    if (from == Memory::L0C) return {Pipe::M, chip().memoryBytes[indexOf(Memory::Fixpipe)] == 0 ? Pipe::V : Pipe::Fix};
    return {Pipe::S, Pipe::S};
}

}  // namespace ascsim::machine

using namespace ascsim;
using namespace ascsim::machine;

void ascsim_alloc_tensor(Call call, const QueueHandle* handle, Tensor* tensor) {
    Core& current = enter(call);
    Queue& queue = requireQueue(current, call, *handle);
    if (queue.retired) revive(current, call, queue);
    const size_t count = queue.buffers.size();
    for (size_t tried = 0; tried < count; ++tried) {
        Buffer& buffer = current.buffers.buffers[queue.buffers[queue.nextToAllocate]];
        if (++queue.nextToAllocate == count) queue.nextToAllocate = 0;
        if (buffer.state != BufferState::Free) continue;
        const bool hadFlag = waitFlag(current, buffer.flag);
        ++buffer.lease;
        if (buffer.memory == Memory::UB) buffer.keptFrom = 0;
        buffer.allocatedAt = current.instructions;
        change(current, buffer, BufferState::Held, BufferEvent::Allocated, hadFlag);
        return pointAt(*tensor, buffer);
    }
    refuseAllocation(current, current.lastCall, queue);
}

void ascsim_free_tensor(Call call, const QueueHandle* handle, const Tensor* tensor) {
    Core& current = enter(call);
    const Queue& queue = requireQueue(current, call, *handle);
    Buffer* buffer = heldBuffer(current, call, queue, *tensor);
    if (buffer == nullptr) return;
    const bool hadFlag = setFlag(current, buffer->flag, {queue.pipes.to, queue.pipes.from});
    keep(buffer->lastFree, current.lastCall);
    change(current, *buffer, BufferState::Free, BufferEvent::Freed, hadFlag);
}

bool ascsim_enqueue(Call call, const QueueHandle* handle, const Tensor* tensor, AscendC::TPosition source,
                    AscendC::TPosition destination) {
    Core& current = enter(call);
    Queue& queue = requireQueue(current, call, *handle);
    Buffer* buffer = heldBuffer(current, call, queue, *tensor);
    if (buffer == nullptr) return false;
    if (handle->depth > 0 && queue.waiting.size() >= static_cast<size_t>(handle->depth)) {
        reportFull(current, call, queue, handle->depth);
    }
    const bool isUsualRoute = source == handle->source && destination == handle->destination;
    if (!isUsualRoute) ascsim_check_route(call, source, destination);
    const bool hadFlag = setFlag(current, buffer->flag, isUsualRoute ? queue.pipes : pipesBetween(source, destination));
    queue.waiting.push_back(buffer->id);
    change(current, *buffer, BufferState::Enqueued, BufferEvent::Enqueued, hadFlag);
    return true;
}

void ascsim_dequeue(Call call, const QueueHandle* handle, Tensor* tensor) {
    Core& current = enter(call);
    Queue& queue = requireQueue(current, call, *handle);
    if (queue.waiting.empty()) return dequeueAgain(current, call, queue, handle->depth, *tensor);
    Buffer& buffer = current.buffers.buffers[queue.waiting.front()];
    queue.waiting.size() == 1 ? queue.waiting.clear() : void(queue.waiting.erase(queue.waiting.begin()));
    const bool hadFlag = waitFlag(current, buffer.flag);
    buffer.consumedLease = buffer.lease;
    change(current, buffer, BufferState::Held, BufferEvent::Dequeued, hadFlag);
    pointAt(*tensor, buffer);
}

void ascsim_free_all_events(Call call, const QueueHandle* handle) {
    Core& current = enter(call);
    checkConstraints(call, constraints::QueueState{.depth = handle->depth});
    if (Queue* queue = findQueue(current, *handle)) drainFreeFlags(current, call, *queue);
}

int32_t ascsim_queue_count(Call call, const QueueHandle* handle, QueueCount what) {
    Core& current = core(call);
    checkConstraints(call, constraints::QueueState{.depth = handle->depth});
    const Queue* queue = findQueue(current, *handle);
    if (queue == nullptr) return 0;
    if (what == QueueCount::Enqueued) return static_cast<int32_t>(queue->waiting.size());
    return static_cast<int32_t>(std::count_if(queue->buffers.begin(), queue->buffers.end(), [&](uint32_t id) {
        return current.buffers.buffers[id].state == BufferState::Free;
    }));
}

void ascsim_buffer_tensor(Call call, const QueueHandle* handle, Tensor* tensor, uint64_t offset, int64_t bytes) {
    Core& current = core(call);
    const Queue* queue = findQueue(current, *handle);
    // Kernels take tensors that a branch never uses, so the fault is the first use.
    if (queue == nullptr || queue->buffers.empty()) {
        Buffer& unset = placedBuffer(current, call, BufferKind::Unset, handle->source,
                                     reinterpret_cast<uintptr_t>(handle->declared), 0);
        unset.declared = handle->declared;
        return pointAt(*tensor, unset);
    }
    // A TBuf is only an address, which Destroy leaves alone.
    if (queue->retired && current.buffers.idlePipe == nullptr) checkPipeLives(current, call, *queue);
    Buffer& buffer = current.buffers.buffers[queue->buffers.front()];
    pointAt(*tensor, buffer);
    if (bytes < 0) return;
    if (offset + bytes > buffer.bytes && buffer.bytes != 0) {
        Finding finding(call, "out-of-bounds/get", Outcome::WrongData);
        relateBuffer(finding, buffer)
            .fact("begin", offset)
            .fact("end", offset + bytes)
            .fact("size", buffer.bytes)
            .report();
    }
    if (offset % blockBytes != 0) Finding(call, "misaligned/get", Outcome::WrongData).fact("offset", offset).report();
    if (offset != 0) noteSlice(buffer, offset);
    tensor->address += offset;
    tensor->bytes = bytes;
}

__attribute__((noinline)) void ascsim_check_route(Call call, AscendC::TPosition source,
                                                  AscendC::TPosition destination) {
    checkConstraints(call, constraints::QueueRoute{
                               .staysInUbOrGlobal = std::max(memoryOf(source), memoryOf(destination)) <= Memory::UB});
}
