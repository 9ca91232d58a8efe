// TPipe and TBufPool, which hand out on-chip memory and event ids.
#pragma once

#include "ascsim/core/queue.h"
#include "ascsim/core/traits.h"

namespace AscendC {
class TPipe;
struct DataCopyParams;
}  // namespace AscendC

namespace ascsim {

enum class PipeEnd : uint8_t { Reset, Destroy, DestroyWithoutBarrier, Destructor };

// The numbers of a pool that a user's own pool class keeps through EXTERN_IMPL_BUFPOOL.
struct PoolCursor {
    uint32_t address;
    uint32_t buffers;
};

}  // namespace ascsim

ASCSIM_EXPORT void ascsim_begin_pipe(ascsim::Call call, AscendC::TPipe* pipe);
ASCSIM_EXPORT void ascsim_end_pipe(ascsim::Call call, AscendC::TPipe* pipe, ascsim::PipeEnd how);
ASCSIM_EXPORT AscendC::TPipe* ascsim_current_pipe(ascsim::Call call);
// A null `pool` or `parent` is the TPipe.
ASCSIM_EXPORT void ascsim_init_buffer(ascsim::Call call, const ascsim::PoolHandle* pool, ascsim::QueueHandle* queue,
                                      int64_t count, int64_t bytes);
ASCSIM_EXPORT void ascsim_init_pool(ascsim::Call call, const ascsim::PoolHandle* parent, ascsim::PoolHandle* pool,
                                    int64_t bytes, const ascsim::PoolHandle* shared);
ASCSIM_EXPORT void ascsim_check_pipe(ascsim::Call call, const void* pipe);
ASCSIM_EXPORT void ascsim_reset_pool(ascsim::Call call, const ascsim::PoolHandle* pool);
ASCSIM_EXPORT ascsim::PoolCursor* ascsim_pool_cursor(ascsim::Call call, const ascsim::PoolHandle* pool);
ASCSIM_EXPORT void ascsim_rest_of_memory(ascsim::Call call, AscendC::TPosition position, ascsim::Tensor* tensor);
ASCSIM_EXPORT uint8_t* ascsim_memory_base(ascsim::Call call, AscendC::TPosition position);
ASCSIM_EXPORT AscendC::TEventID ascsim_free_event(ascsim::Call call, AscendC::HardEvent event, bool take);
ASCSIM_EXPORT void ascsim_release_event(ascsim::Call call, AscendC::HardEvent event, int32_t id);
ASCSIM_EXPORT void ascsim_init_spill(ascsim::Call call, const ascsim::Tensor* workspace, int64_t bytes);
// Lengths and gaps are in bytes.
ASCSIM_EXPORT void ascsim_spill(ascsim::Call call, bool write, const ascsim::Tensor* local, int64_t offset,
                                uint64_t runs, uint64_t runBytes, uint64_t sourceGap, uint64_t destinationGap);

namespace ascsim {

// What a TPipe and a TBufPool both do. The sizes are wider than the real ones, so that a wrapped value can be seen.
template <typename Self>
class MemorySource {
public:
    template <typename Queue>
    ASCSIM_API bool InitBuffer(Queue& queue, int64_t count, int64_t bytes) {
        static_assert(std::is_base_of_v<BufferOwner, Queue>, "InitBuffer takes a TQue, a TQueBind or a TBuf");
        const Call call = ASCSIM_CALL("InitBuffer");
        ascsim_init_buffer(call, self(call), &queue.handle, count, bytes);
        return true;
    }
    template <AscendC::TPosition position>
    ASCSIM_API bool InitBuffer(AscendC::TBuf<position>& buffer, int64_t bytes) {
        const Call call = ASCSIM_CALL("InitBuffer");
        ascsim_init_buffer(call, self(call), &buffer.handle, 1, bytes);
        return true;
    }
    template <typename Pool>
    ASCSIM_API bool InitBufPool(Pool& pool, int64_t bytes) {
        const Call call = ASCSIM_CALL("InitBufPool");
        ascsim_init_pool(call, self(call), &pool.handle, bytes, nullptr);
        return true;
    }
    template <typename Pool, typename SharedPool>
    ASCSIM_API bool InitBufPool(Pool& pool, int64_t bytes, SharedPool& shareBuf) {
        const Call call = ASCSIM_CALL("InitBufPool");
        ascsim_init_pool(call, self(call), &pool.handle, bytes, &shareBuf.handle);
        return true;
    }

private:
    ASCSIM_HELPER const PoolHandle* self(Call call) const {
        if constexpr (std::is_same_v<Self, AscendC::TPipe>) {
            ascsim_check_pipe(call, this);
            return nullptr;
        } else {
            return &static_cast<const Self*>(this)->handle;
        }
    }
};

}  // namespace ascsim

namespace AscendC {

template <TPosition position, uint32_t bufIDSize = 4>
class TBufPool : public ascsim::MemorySource<TBufPool<position, bufIDSize>> {
public:
    static constexpr TPosition poolPos = position;

    ASCSIM_API TBufPool() : handle{__builtin_return_address(0), 0, bufIDSize, position} {}
    ASCSIM_API void Reset() { ascsim_reset_pool(ASCSIM_CALL("Reset"), &handle); }

    ascsim::PoolHandle handle;
};

class TPipe : public ascsim::MemorySource<TPipe> {
public:
    ASCSIM_API TPipe() { ascsim_begin_pipe(ASCSIM_CALL("TPipe"), this); }
    ASCSIM_API ~TPipe() { ascsim_end_pipe(ASCSIM_CALL("~TPipe"), this, ascsim::PipeEnd::Destructor); }

    ASCSIM_API void Init() { ascsim_begin_pipe(ASCSIM_CALL("Init"), this); }
    ASCSIM_API void Reset() { ascsim_end_pipe(ASCSIM_CALL("Reset"), this, ascsim::PipeEnd::Reset); }
    ASCSIM_API void Destroy() { ascsim_end_pipe(ASCSIM_CALL("Destroy"), this, ascsim::PipeEnd::Destroy); }
    ASCSIM_API void DestroyWithoutPipeAll() {
        ascsim_end_pipe(ASCSIM_CALL("DestroyWithoutPipeAll"), this, ascsim::PipeEnd::DestroyWithoutBarrier);
    }

    using MemorySource::InitBuffer;
    // Each tuple is a buffer's address and length.
    template <typename Queue, typename U, typename V, typename... More>
    ASCSIM_API bool InitBuffer(Queue& queue, const Std::tuple<U, V>& first, const More&... more) {
        const ascsim::Call call = ASCSIM_CALL("InitBuffer");
        ascsim_open_queue(call, &queue.handle);
        place(call, queue.handle, first);
        (place(call, queue.handle, more), ...);
        return true;
    }

    template <HardEvent event>
    ASCSIM_API TEventID AllocEventID() {
        return ascsim_free_event(ASCSIM_CALL("AllocEventID"), event, true);
    }
    template <HardEvent event>
    ASCSIM_API void ReleaseEventID(TEventID id) {
        ascsim_release_event(ASCSIM_CALL("ReleaseEventID"), event, id);
    }
    template <HardEvent event>
    ASCSIM_API TEventID FetchEventID() {
        return ascsim_free_event(ASCSIM_CALL("FetchEventID"), event, false);
    }
    ASCSIM_API TEventID FetchEventID(HardEvent event) {
        return ascsim_free_event(ASCSIM_CALL("FetchEventID"), event, false);
    }

    template <TPosition position, typename T>
    ASCSIM_API LocalTensor<T> GetAbsAddr(int32_t offset, int32_t elements) const {
        LocalTensor<T> tensor;
        ascsim_static_tensor(ASCSIM_CALL("GetAbsAddr"), &tensor.view, position, ascsim::bytesOf<PrimT<T>>(offset),
                             ascsim::bytesOf<PrimT<T>>(elements));
        return tensor;
    }
    ASCSIM_API uint8_t* GetBaseAddr(int8_t position) {
        return ascsim_memory_base(ASCSIM_CALL("GetBaseAddr"), static_cast<TPosition>(position));
    }

    template <typename T>
    ASCSIM_API void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t bytes) {
        ascsim_init_spill(ASCSIM_CALL("InitSpmBuffer"), &workspace.view, bytes);
    }
    ASCSIM_API void InitSpmBuffer(int32_t) { ascsim_unsupported(ASCSIM_CALL("InitSpmBuffer"), "InitSpmBuffer in L1"); }
    template <typename T, typename Params = DataCopyParams>
    ASCSIM_API void WriteSpmBuffer(const LocalTensor<T>& source, const Params& amount, int32_t offsetBytes = 0) {
        spill(ASCSIM_CALL("WriteSpmBuffer"), true, source, amount, offsetBytes);
    }
    template <typename T, typename Params = DataCopyParams>
    ASCSIM_API void ReadSpmBuffer(const LocalTensor<T>& destination, const Params& amount, int32_t offsetBytes = 0) {
        spill(ASCSIM_CALL("ReadSpmBuffer"), false, destination, amount, offsetBytes);
    }

private:
    template <typename Tuple>
    ASCSIM_HELPER static void place(ascsim::Call call, const ascsim::QueueHandle& queue, const Tuple& where) {
        const auto& [address, bytes] = where;
        ascsim_place_buffer(call, nullptr, &queue, address, bytes);
    }

    template <typename T, typename Amount>
    ASCSIM_HELPER static void spill(ascsim::Call call, bool write, const LocalTensor<T>& local, const Amount& amount,
                                    int32_t offset) {
        if constexpr (std::is_class_v<Amount>) {
            ascsim_spill(call, write, &local.view, offset, amount.blockCount, amount.blockLen * 32u,
                         amount.srcStride * 32u, amount.dstStride * 32u);
        } else {
            ascsim_spill(call, write, &local.view, offset, 1, (ascsim::bytesOf<PrimT<T>>(amount) + 31) / 32 * 32, 0, 0);
        }
    }
};

template <typename T, TPosition position>
ASCSIM_API bool PopStackBuffer(LocalTensor<T>& tensor) {
    ascsim_rest_of_memory(ASCSIM_CALL("PopStackBuffer"), position, &tensor.view);
    return true;
}

}  // namespace AscendC

ASCSIM_API AscendC::TPipe* GetTPipePtr() { return ascsim_current_pipe(ASCSIM_CALL("GetTPipePtr")); }

namespace AscendC {
using ::GetTPipePtr;
}

// Makes a user's class a pool that InitBufPool accepts. The class lays out its buffers itself.
#define EXTERN_IMPL_BUFPOOL(Pool, POSITION, BUFID_SIZE)                                                        \
public:                                                                                                        \
    static constexpr AscendC::TPosition poolPos = POSITION;                                                    \
    static constexpr int bufSize = BUFID_SIZE;                                                                 \
    __aicore__ ASCSIM_API void Init() { handle = {__builtin_return_address(0), 0, BUFID_SIZE, POSITION}; }     \
    __aicore__ ASCSIM_API void Reset() { ascsim_reset_pool(ASCSIM_CALL("Reset"), &handle); }                   \
    __aicore__ ASCSIM_HELPER AscendC::TBufHandle GetBufHandle(uint8_t index) { return bufferHandles + index; } \
    __aicore__ ASCSIM_API uint32_t GetCurAddr() {                                                              \
        return ascsim_pool_cursor(ASCSIM_CALL("GetCurAddr"), &handle)->address;                                \
    }                                                                                                          \
    __aicore__ ASCSIM_API void SetCurAddr(uint32_t to) {                                                       \
        ascsim_pool_cursor(ASCSIM_CALL("SetCurAddr"), &handle)->address = to;                                  \
    }                                                                                                          \
    __aicore__ ASCSIM_API uint32_t GetCurBufSize() {                                                           \
        return ascsim_pool_cursor(ASCSIM_CALL("GetCurBufSize"), &handle)->buffers;                             \
    }                                                                                                          \
    __aicore__ ASCSIM_API void SetCurBufSize(uint32_t to) {                                                    \
        ascsim_pool_cursor(ASCSIM_CALL("SetCurBufSize"), &handle)->buffers = to;                               \
    }                                                                                                          \
    ascsim::PoolHandle handle{nullptr, 0, BUFID_SIZE, POSITION};                                               \
    uint8_t bufferHandles[BUFID_SIZE];
