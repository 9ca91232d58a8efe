// TQueBind, TQue and TBuf. Their state lives in the core; an object holds only its handle.
#pragma once

#include "ascsim/core/tensor.h"

namespace ascsim {

struct QueueHandle {
    Site declared;
    uint32_t id;  // 0 until InitBuffer.
    int32_t depth;
    AscendC::TPosition source, destination;
    bool isPlainBuffer;
};

struct PoolHandle {
    Site declared;
    uint32_t id;  // 0 until InitBufPool.
    uint32_t maxBuffers;
    AscendC::TPosition position;
};

enum class QueueCount : uint8_t { Enqueued, Idle };

}  // namespace ascsim

ASCSIM_EXPORT void ascsim_alloc_tensor(ascsim::Call call, const ascsim::QueueHandle* queue, ascsim::Tensor* tensor);
ASCSIM_EXPORT void ascsim_free_tensor(ascsim::Call call, const ascsim::QueueHandle* queue,
                                      const ascsim::Tensor* tensor);
ASCSIM_EXPORT bool ascsim_enqueue(ascsim::Call call, const ascsim::QueueHandle* queue, const ascsim::Tensor* tensor,
                                  AscendC::TPosition source, AscendC::TPosition destination);
ASCSIM_EXPORT void ascsim_dequeue(ascsim::Call call, const ascsim::QueueHandle* queue, ascsim::Tensor* tensor);
ASCSIM_EXPORT void ascsim_free_all_events(ascsim::Call call, const ascsim::QueueHandle* queue);
ASCSIM_EXPORT int32_t ascsim_queue_count(ascsim::Call call, const ascsim::QueueHandle* queue, ascsim::QueueCount what);
// `bytes` below 0 is the whole buffer.
ASCSIM_EXPORT void ascsim_buffer_tensor(ascsim::Call call, const ascsim::QueueHandle* buffer, ascsim::Tensor* tensor,
                                        uint64_t offset, int64_t bytes);
ASCSIM_EXPORT void ascsim_check_route(ascsim::Call call, AscendC::TPosition source, AscendC::TPosition destination);
// Starts a queue afresh, and gives it one buffer at a chosen address. `pool` is null for the TPipe's own memory.
ASCSIM_EXPORT void ascsim_open_queue(ascsim::Call call, ascsim::QueueHandle* queue, uint8_t buffers);
ASCSIM_EXPORT void ascsim_place_buffer(ascsim::Call call, const ascsim::PoolHandle* pool,
                                       const ascsim::QueueHandle* queue, uint64_t offset, uint64_t bytes);

namespace AscendC {

using TBufHandle = uint8_t*;

struct TQueConfig {
    bool nd2nz = false;
    bool nz2nd = false;
    bool scmBlockGroup = false;
    uint32_t bufferLen = 0;
    uint32_t bufferNumber = 0;
    uint32_t consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false;
    bool enableLoopQueue = false;
};

}  // namespace AscendC

namespace ascsim {

struct DequeuedHandle {
    ASCSIM_API operator AscendC::TBufHandle() const {
        ascsim_unsupported(ASCSIM_CALL("DeQue"), "the TBufHandle that DeQue() returns");
    }
};

// What queues and plain buffers have in common.
class BufferOwner {
public:
    ASCSIM_API void InitStartBufHandle(AscendC::TBufHandle, uint8_t num, uint32_t) {
        ascsim_open_queue(ASCSIM_CALL("InitStartBufHandle"), &handle, num);
    }
    template <typename Pool>
    ASCSIM_API void InitBufHandle(Pool* pool, uint32_t, AscendC::TBufHandle, uint32_t address, uint32_t bytes) {
        ascsim_place_buffer(ASCSIM_CALL("InitBufHandle"), &pool->handle, &handle, address, bytes);
    }

    QueueHandle handle;

protected:
    ASCSIM_HELPER BufferOwner(Site declared, int32_t depth, AscendC::TPosition source, AscendC::TPosition destination,
                              bool isPlainBuffer)
        : handle{declared, 0, depth, source, destination, isPlainBuffer} {}
};

// Where the data in a TQue at this position comes from, and where it goes.
constexpr AscendC::TPosition sourceOf(AscendC::TPosition position) {
    using P = AscendC::TPosition;
    if (position == P::VECIN || position == P::A1 || position == P::B1 || position == P::C1) return P::GM;
    return position == P::A2 ? P::A1 : position == P::B2 ? P::B1 : position == P::C2 ? P::C1 : position;
}

constexpr AscendC::TPosition destinationOf(AscendC::TPosition position) {
    using P = AscendC::TPosition;
    return position == P::VECOUT || position == P::CO2 ? P::GM : position == P::CO1 ? P::CO2 : position;
}

}  // namespace ascsim

namespace AscendC {

template <TPosition source, TPosition destination, int32_t depth, auto mask = 0>
class TQueBind : public ascsim::BufferOwner {
public:
    ASCSIM_API TQueBind() : BufferOwner(__builtin_return_address(0), depth, source, destination, false) {}

    template <typename T>
    ASCSIM_API LocalTensor<T> AllocTensor() {
        static_assert(depth != 0, "a queue of depth 0 works in place: write queue.AllocTensor(tensor)");
        LocalTensor<T> tensor;
        ascsim_alloc_tensor(ASCSIM_CALL("AllocTensor"), &handle, &tensor.view);
        return tensor;
    }
    template <typename T>
    ASCSIM_API void AllocTensor(LocalTensor<T>& tensor) {
        static_assert(depth == 0, "AllocTensor(tensor) needs a queue of depth 0: write queue.AllocTensor<T>()");
        ascsim_alloc_tensor(ASCSIM_CALL("AllocTensor"), &handle, &tensor.view);
    }
    template <typename T>
    ASCSIM_API void FreeTensor(LocalTensor<T>& tensor) {
        ascsim_free_tensor(ASCSIM_CALL("FreeTensor"), &handle, &tensor.view);
    }

    template <typename T>
    ASCSIM_API bool EnQue(const LocalTensor<T>& tensor) {
        return ascsim_enqueue(ASCSIM_CALL("EnQue"), &handle, &tensor.view, source, destination);
    }
    template <TPosition from, TPosition to, typename T>
    ASCSIM_API bool EnQue(const LocalTensor<T>& tensor) {
        return ascsim_enqueue(ASCSIM_CALL("EnQue"), &handle, &tensor.view, from, to);
    }

    template <typename T>
    ASCSIM_API LocalTensor<T> DeQue() {
        static_assert(depth != 0, "a queue of depth 0 works in place: write queue.DeQue(tensor)");
        LocalTensor<T> tensor;
        ascsim_dequeue(ASCSIM_CALL("DeQue"), &handle, &tensor.view);
        return tensor;
    }
    // Kernels call this for its order alone, and keep the tensor that they enqueued.
    ASCSIM_API ::ascsim::DequeuedHandle DeQue() {
        LocalTensor<uint8_t> tensor;
        ascsim_dequeue(ASCSIM_CALL("DeQue"), &handle, &tensor.view);
        return {};
    }
    template <TPosition from, TPosition to, typename T>
    ASCSIM_API LocalTensor<T> DeQue() {
        static_assert(depth != 0, "a queue of depth 0 works in place: write queue.DeQue(tensor)");
        if (from != source || to != destination) ascsim_check_route(ASCSIM_CALL("DeQue"), from, to);
        LocalTensor<T> tensor;
        ascsim_dequeue(ASCSIM_CALL("DeQue"), &handle, &tensor.view);
        return tensor;
    }
    template <typename T>
    ASCSIM_API void DeQue(LocalTensor<T>& tensor) {
        static_assert(depth == 0, "DeQue(tensor) needs a queue of depth 0: write queue.DeQue<T>()");
        ascsim_dequeue(ASCSIM_CALL("DeQue"), &handle, &tensor.view);
    }

    ASCSIM_API int32_t GetTensorCountInQue() { return count(ASCSIM_CALL("GetTensorCountInQue"), Count::Enqueued); }
    ASCSIM_API bool HasTensorInQue() { return count(ASCSIM_CALL("HasTensorInQue"), Count::Enqueued) > 0; }
    ASCSIM_API bool VacantInQue() { return count(ASCSIM_CALL("VacantInQue"), Count::Enqueued) < depth; }
    ASCSIM_API bool HasIdleBuffer() { return count(ASCSIM_CALL("HasIdleBuffer"), Count::Idle) > 0; }
    ASCSIM_API void FreeAllEvent() { ascsim_free_all_events(ASCSIM_CALL("FreeAllEvent"), &handle); }

protected:
    ASCSIM_HELPER TQueBind(ascsim::Site declared, bool isPlainBuffer)
        : BufferOwner(declared, depth, source, destination, isPlainBuffer) {}

private:
    using Count = ascsim::QueueCount;

    ASCSIM_HELPER int32_t count(ascsim::Call call, Count what) { return ascsim_queue_count(call, &handle, what); }
};

template <TPosition position, int32_t depth, auto mask = 0>
class TQue : public TQueBind<ascsim::sourceOf(position), ascsim::destinationOf(position), depth, mask> {
public:
    ASCSIM_API TQue() : TQue::TQueBind(__builtin_return_address(0), false) {}
};

template <TPosition position, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<position, TPosition::TSCM, depth, mask>;

template <TPosition position = TPosition::LCM>
class TBuf : public TQueBind<position, position, 0, 0> {
public:
    ASCSIM_API TBuf() : TBuf::TQueBind(__builtin_return_address(0), true) {}

    template <typename T>
    ASCSIM_API LocalTensor<T> Get() {
        return part<T>(ASCSIM_CALL("Get"), 0, -1);
    }
    template <typename T>
    ASCSIM_API LocalTensor<T> Get(uint32_t elements) {
        return part<T>(ASCSIM_CALL("Get"), 0, ascsim::bytesOf<PrimT<T>>(elements));
    }
    template <typename T>
    ASCSIM_API LocalTensor<T> GetWithOffset(uint32_t elements, uint32_t offsetBytes) {
        return part<T>(ASCSIM_CALL("GetWithOffset"), offsetBytes, ascsim::bytesOf<PrimT<T>>(elements));
    }

    // It has only one buffer that a handle could mean.
    ASCSIM_API TBuffAddr GetBufferAddr(TBufHandle) {
        return TBuffAddr(part<uint8_t>(ASCSIM_CALL("GetBufferAddr"), 0, -1).address_);
    }

    // A TBuf has a queue's methods so that generic code compiles. On the device they neither order nor free anything.
    template <typename T>
    ASCSIM_API LocalTensor<T> AllocTensor() {
        return part<T>(ASCSIM_CALL("AllocTensor"), 0, -1);
    }
    template <typename T>
    ASCSIM_API LocalTensor<T> DeQue() {
        return part<T>(ASCSIM_CALL("DeQue"), 0, -1);
    }
    template <typename T>
    ASCSIM_HELPER void EnQue(const LocalTensor<T>&) {}
    template <typename T>
    ASCSIM_HELPER void FreeTensor(LocalTensor<T>&) {}

private:
    template <typename T>
    ASCSIM_HELPER LocalTensor<T> part(ascsim::Call call, uint64_t offset, int64_t bytes) {
        LocalTensor<T> tensor;
        ascsim_buffer_tensor(call, &this->handle, &tensor.view, offset, bytes);
        return tensor;
    }
};

}  // namespace AscendC
