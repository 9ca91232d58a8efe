// Ordering inside a core and between cores, and the scalar unit's data cache.
#pragma once

#include "ascsim/core/system.h"
#include "ascsim/core/tensor.h"

ASCSIM_EXPORT void ascsim_set_flag(ascsim::Call call, ascsim::PipePair pipes, int64_t id);
ASCSIM_EXPORT void ascsim_wait_flag(ascsim::Call call, ascsim::PipePair pipes, int64_t id);
ASCSIM_EXPORT void ascsim_task_hint(ascsim::Call call, bool starts);
ASCSIM_EXPORT void ascsim_pipe_barrier(ascsim::Call call, ascsim::Pipe pipe);
ASCSIM_EXPORT void ascsim_data_barrier(ascsim::Call call);

ASCSIM_EXPORT void ascsim_sync_all(ascsim::Call call, bool vectorCoresOnly);
ASCSIM_EXPORT void ascsim_sync_all_in_memory(ascsim::Call call, const ascsim::Tensor* global,
                                             const ascsim::Tensor* local, int64_t cores);
ASCSIM_EXPORT void ascsim_set_cross_core_flag(ascsim::Call call, int64_t mode, ascsim::Pipe pipe, int64_t id);
ASCSIM_EXPORT void ascsim_wait_cross_core_flag(ascsim::Call call, int64_t id, bool isForAllPipes = false,
                                               int64_t mode = 0);
ASCSIM_EXPORT void ascsim_mailbox(ascsim::Call call, bool set, const ascsim::Tensor* global,
                                  const ascsim::Tensor* local, int64_t block, int64_t event, bool vectorCoresOnly);
ASCSIM_EXPORT void ascsim_begin_turns(ascsim::Call call, const ascsim::Tensor* global, const ascsim::Tensor* local);
ASCSIM_EXPORT void ascsim_turn(ascsim::Call call, bool pass, const ascsim::Tensor* global, const ascsim::Tensor* local);
ASCSIM_EXPORT void ascsim_group_barrier(ascsim::Call call, bool arrive, const void* workspace, uint32_t arrivers,
                                        uint32_t waiters, uint32_t index);

ASCSIM_EXPORT void ascsim_clean_cache(ascsim::Call call, const void* address, bool entire);
ASCSIM_EXPORT uint64_t ascsim_read_past_cache(ascsim::Call call, const volatile void* address, uint32_t bytes);
ASCSIM_EXPORT void ascsim_write_past_cache(ascsim::Call call, volatile void* address, uint32_t bytes, uint64_t bits);

namespace AscendC {

template <HardEvent event>
ASCSIM_API void SetFlag(int32_t eventID) {
    ascsim_set_flag(ASCSIM_CALL("SetFlag"), ascsim::pipesOf<event>, eventID);
}

template <HardEvent event>
ASCSIM_API void WaitFlag(int32_t eventID) {
    ascsim_wait_flag(ASCSIM_CALL("WaitFlag"), ascsim::pipesOf<event>, eventID);
}

template <pipe_t from, pipe_t to>
class TQueSync {
public:
    ASCSIM_API void SetFlag(TEventID id) { ascsim_set_flag(ASCSIM_CALL("SetFlag"), pipes, id); }
    ASCSIM_API void WaitFlag(TEventID id) { ascsim_wait_flag(ASCSIM_CALL("WaitFlag"), pipes, id); }

private:
    static constexpr ascsim::PipePair pipes{static_cast<ascsim::Pipe>(from), static_cast<ascsim::Pipe>(to)};
};

template <pipe_t pipe>
ASCSIM_API void PipeBarrier() {
    ascsim_pipe_barrier(ASCSIM_CALL("PipeBarrier"), static_cast<ascsim::Pipe>(pipe));
}

// It only keeps the compiler from moving accesses across it.
inline void Barrier() { __asm__ __volatile__("" ::: "memory"); }

enum class MemDsbT { ALL, DDR, UB, SEQ };

template <MemDsbT>
ASCSIM_API void DataSyncBarrier() {
    ascsim_data_barrier(ASCSIM_CALL("DataSyncBarrier"));
}

template <bool isAIVOnly = true>
ASCSIM_API void SyncAll() {
    ascsim_sync_all(ASCSIM_CALL("SyncAll"), isAIVOnly);
}

template <bool isAIVOnly = true>
ASCSIM_API void SyncAll(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                        int32_t usedCores = 0) {
    ascsim_sync_all_in_memory(ASCSIM_CALL("SyncAll"), &gmWorkspace.view, &ubWorkspace.view, usedCores);
}

template <uint8_t modeId, pipe_t pipe>
ASCSIM_API void CrossCoreSetFlag(uint16_t flagId) {
    ascsim_set_cross_core_flag(ASCSIM_CALL("CrossCoreSetFlag"), modeId, static_cast<ascsim::Pipe>(pipe), flagId);
}

template <uint8_t modeId = 0, pipe_t pipe = PIPE_S>
ASCSIM_API void CrossCoreWaitFlag(uint16_t flagId) {
    ascsim_wait_cross_core_flag(ASCSIM_CALL("CrossCoreWaitFlag"), flagId, pipe == PIPE_ALL, modeId);
}

template <pipe_t pipe, uint8_t subBlockSyncMode = 2>
ASCSIM_API void NotifyEvent(uint16_t flagId) {
    ascsim_set_cross_core_flag(ASCSIM_CALL("CrossCoreSetFlag"), subBlockSyncMode, static_cast<ascsim::Pipe>(pipe),
                               flagId);
}

template <pipe_t pipe = PIPE_S, uint8_t mode = 0>
ASCSIM_API void WaitEvent(uint16_t flagId) {
    ascsim_wait_cross_core_flag(ASCSIM_CALL("CrossCoreWaitFlag"), flagId, false, mode);
}

template <bool isAIVOnly = true>
ASCSIM_API void IBSet(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                      int32_t blockIdx, int32_t eventID) {
    ascsim_mailbox(ASCSIM_CALL("IBSet"), true, &gmWorkspace.view, &ubWorkspace.view, blockIdx, eventID, isAIVOnly);
}

template <bool isAIVOnly = true>
ASCSIM_API void IBWait(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                       int32_t blockIdx, int32_t eventID) {
    ascsim_mailbox(ASCSIM_CALL("IBWait"), false, &gmWorkspace.view, &ubWorkspace.view, blockIdx, eventID, isAIVOnly);
}

ASCSIM_API void InitDetermineComputeWorkspace(GlobalTensor<int32_t>& gmWorkspace, LocalTensor<int32_t>& ubWorkspace) {
    ascsim_begin_turns(ASCSIM_CALL("InitDetermineComputeWorkspace"), &gmWorkspace.view, &ubWorkspace.view);
}

ASCSIM_API void WaitPreBlock(GlobalTensor<int32_t>& gmWorkspace, LocalTensor<int32_t>& ubWorkspace) {
    ascsim_turn(ASCSIM_CALL("WaitPreBlock"), false, &gmWorkspace.view, &ubWorkspace.view);
}

ASCSIM_API void NotifyNextBlock(GlobalTensor<int32_t>& gmWorkspace, LocalTensor<int32_t>& ubWorkspace) {
    ascsim_turn(ASCSIM_CALL("NotifyNextBlock"), true, &gmWorkspace.view, &ubWorkspace.view);
}

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

template <PipeMode mode>
class GroupBarrier {
    static_assert(mode == PipeMode::MTE3_MODE, "GroupBarrier works only with PipeMode::MTE3_MODE");

public:
    ASCSIM_HELPER GroupBarrier(uint8_t* groupWorkspace, uint32_t arriveSize, uint32_t waitSize)
        : workspace(groupWorkspace), arrivers(arriveSize), waiters(waitSize) {}

    ASCSIM_API void Arrive(uint32_t index) {
        ascsim_group_barrier(ASCSIM_CALL("Arrive"), true, workspace, arrivers, waiters, index);
    }
    ASCSIM_API void Wait(uint32_t index) {
        ascsim_group_barrier(ASCSIM_CALL("Wait"), false, workspace, arrivers, waiters, index);
    }
    // A 512-byte message for each member of the larger group.
    ASCSIM_HELPER uint64_t GetWorkspaceLen() const { return uint64_t{512} * (arrivers > waiters ? arrivers : waiters); }

private:
    uint8_t* workspace;
    uint32_t arrivers, waiters;
};

// These take effect only inside a SuperKernel, which a graph compiler builds.
template <pipe_t vectorPipe = PIPE_MTE3, pipe_t cubePipe = PIPE_FIX, bool force = false>
ASCSIM_API void SetNextTaskStart() {
    static_assert(vectorPipe == PIPE_MTE2 || vectorPipe == PIPE_MTE3 || vectorPipe == PIPE_S || vectorPipe == PIPE_V,
                  "AIV_PIPE must be a pipe of a vector core");
    static_assert(cubePipe != PIPE_S && cubePipe != PIPE_V && cubePipe != PIPE_ALL,
                  "AIC_PIPE must be a pipe of a cube core, other than PIPE_S");
    ascsim_task_hint(ASCSIM_CALL("SetNextTaskStart"), true);
}

template <bool force = false>
ASCSIM_API void WaitPreTaskEnd() {
    ascsim_task_hint(ASCSIM_CALL("WaitPreTaskEnd"), false);
}

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <typename T, CacheLine extent, DcciDst target = DcciDst::CACHELINE_OUT>
ASCSIM_API void DataCacheCleanAndInvalid(const GlobalTensor<T>& dst) {
    const ascsim::Call call = ASCSIM_CALL("DataCacheCleanAndInvalid");
    if constexpr (target == DcciDst::CACHELINE_UB) {
        ascsim_hint(call);
    } else {
        ascsim_clean_cache(call, dst.view.address, extent == CacheLine::ENTIRE_DATA_CACHE);
    }
}

// The cache holds only global memory on these chips.
template <typename T, CacheLine, DcciDst>
ASCSIM_API void DataCacheCleanAndInvalid(const LocalTensor<T>&) {
    ascsim_hint(ASCSIM_CALL("DataCacheCleanAndInvalid"));
}

template <typename T>
ASCSIM_API void DataCachePreload(const GlobalTensor<uint64_t>&, T) {
    ascsim_hint(ASCSIM_CALL("DataCachePreload"));
}

ASCSIM_API void ICachePreLoad(int64_t) { ascsim_hint(ASCSIM_CALL("ICachePreLoad")); }

// 0 is idle: a preload ends at once here.
ASCSIM_API int64_t GetICachePreloadStatus() {
    ascsim_hint(ASCSIM_CALL("GetICachePreloadStatus"));
    return 0;
}

template <typename T>
ASCSIM_API T ReadGmByPassDCache(T* address) {
    using Value = std::remove_cv_t<T>;
    return ascsim::fromBits<Value>(ascsim_read_past_cache(ASCSIM_CALL("ReadGmByPassDCache"), address, sizeof(T)));
}

template <typename T>
ASCSIM_API void WriteGmByPassDCache(T* address, T value) {
    ascsim_write_past_cache(ASCSIM_CALL("WriteGmByPassDCache"), address, sizeof(T), ascsim::toBits(value));
}

}  // namespace AscendC

// The compiler's own names for the same instructions.

ASCSIM_API void pipe_barrier(pipe_t pipe) {
    ascsim_pipe_barrier(ASCSIM_CALL("pipe_barrier"), static_cast<ascsim::Pipe>(pipe));
}

ASCSIM_API void set_flag(pipe_t from, pipe_t to, int64_t id) {
    ascsim_set_flag(ASCSIM_CALL("set_flag"), {static_cast<ascsim::Pipe>(from), static_cast<ascsim::Pipe>(to)}, id);
}

ASCSIM_API void wait_flag(pipe_t from, pipe_t to, int64_t id) {
    ascsim_wait_flag(ASCSIM_CALL("wait_flag"), {static_cast<ascsim::Pipe>(from), static_cast<ascsim::Pipe>(to)}, id);
}

// `message` has the mode in bits 4 and 5, and the flag in bits 8 to 11.
ASCSIM_API void ffts_cross_core_sync(pipe_t pipe, uint64_t message) {
    ascsim_set_cross_core_flag(ASCSIM_CALL("ffts_cross_core_sync"), message >> 4 & 3, static_cast<ascsim::Pipe>(pipe),
                               message >> 8 & 15);
}

ASCSIM_API void wait_flag_dev(int64_t id) { ascsim_wait_cross_core_flag(ASCSIM_CALL("wait_flag_dev"), id); }

// The 950's flags between the cores of one block. Generators name them for every chip.
ASCSIM_API void set_intra_block(pipe_t pipe, uint64_t id) {
    ascsim_set_cross_core_flag(ASCSIM_CALL("set_intra_block"), 4, static_cast<ascsim::Pipe>(pipe), id);
}
ASCSIM_API void wait_intra_block(pipe_t, uint64_t id) {
    ascsim_wait_cross_core_flag(ASCSIM_CALL("wait_intra_block"), id, false, 4);
}

// Cross-core flags need no address here.
ASCSIM_API void set_ffts_base_addr(uint64_t) { ascsim_hint(ASCSIM_CALL("set_ffts_base_addr")); }

namespace AscendC {
ASCSIM_API void SetSyncBaseAddr(uint64_t) { ascsim_hint(ASCSIM_CALL("SetSyncBaseAddr")); }
}  // namespace AscendC

ASCSIM_API void icache_preload(int64_t) { ascsim_hint(ASCSIM_CALL("icache_preload")); }

enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

// Scalar accesses that go past the data cache. The offset is in bytes.
template <typename T>
ASCSIM_API uint64_t ld_dev(T* address, int16_t offset) {
    return ascsim_read_past_cache(ASCSIM_CALL("ld_dev"), reinterpret_cast<const volatile char*>(address) + offset,
                                  sizeof(T));
}

template <typename T, typename U>
ASCSIM_API void st_dev(U value, T* address, int16_t offset) {
    ascsim_write_past_cache(ASCSIM_CALL("st_dev"), reinterpret_cast<volatile char*>(address) + offset, sizeof(T),
                            ascsim::toBits(static_cast<std::remove_cv_t<T>>(value)));
}

ASCSIM_API void dsb(mem_dsb_t) { ascsim_data_barrier(ASCSIM_CALL("dsb")); }

ASCSIM_API void dcci(const volatile void* address, uint64_t extent, uint64_t target = CACHELINE_OUT) {
    const ascsim::Call call = ASCSIM_CALL("dcci");
    if (target == CACHELINE_UB) return ascsim_hint(call);
    ascsim_clean_cache(call, const_cast<const void*>(address), extent == ENTIRE_DATA_CACHE);
}
