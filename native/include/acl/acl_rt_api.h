// The C++ spellings of the runtime's calls: shorter names, and pointers of any type.
#pragma once

#include "acl/acl_rt.h"

#ifdef __cplusplus

// Inlined, so that a finding's line is the caller's.
#define ASCSIM_OVERLOAD __attribute__((always_inline)) inline aclError

ASCSIM_OVERLOAD aclrtSynchronizeDevice(int32_t timeout) { return aclrtSynchronizeDeviceWithTimeout(timeout); }

ASCSIM_OVERLOAD aclrtSynchronizeStream(aclrtStream stream, int32_t timeout) {
    return aclrtSynchronizeStreamWithTimeout(stream, timeout);
}

ASCSIM_OVERLOAD aclrtSynchronizeEvent(aclrtEvent event, int32_t timeout) {
    return aclrtSynchronizeEventWithTimeout(event, timeout);
}

ASCSIM_OVERLOAD aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event, int32_t timeout) {
    return aclrtStreamWaitEventWithTimeout(stream, event, timeout);
}

ASCSIM_OVERLOAD aclrtCreateStream(aclrtStream* stream, uint32_t priority, uint32_t flag) {
    return aclrtCreateStreamWithConfig(stream, priority, flag);
}

ASCSIM_OVERLOAD aclrtCreateEvent(aclrtEvent* event, uint32_t flag) { return aclrtCreateEventExWithFlag(event, flag); }

ASCSIM_OVERLOAD aclrtSetOpExecuteTimeOut(uint64_t timeout, uint64_t* actualTimeout) {
    return aclrtSetOpExecuteTimeOutV2(timeout, actualTimeout);
}

ASCSIM_OVERLOAD aclrtHostRegister(void* ptr, uint64_t size, uint32_t flag) {
    return aclrtHostRegisterV2(ptr, size, flag);
}

namespace ascsim {

template <typename T>
inline void** untyped(T** pointer) {
    return const_cast<void**>(reinterpret_cast<const void* const*>(pointer));
}

}  // namespace ascsim

template <typename T>
ASCSIM_OVERLOAD aclrtMalloc(T** devPtr, size_t size, aclrtMemMallocPolicy policy, aclrtMallocConfig* cfg = nullptr) {
    return aclrtMallocWithCfg(ascsim::untyped(devPtr), size, policy, cfg);
}

template <typename T>
ASCSIM_OVERLOAD aclrtMalloc(T** devPtr, size_t size, aclrtMallocConfig* cfg = nullptr) {
    return aclrtMalloc(devPtr, size, ACL_MEM_MALLOC_HUGE_FIRST, cfg);
}

template <typename T>
ASCSIM_OVERLOAD aclrtMallocHost(T** hostPtr, size_t size, aclrtMallocConfig* cfg = nullptr) {
    return aclrtMallocHostWithCfg(ascsim::untyped(hostPtr), size, cfg);
}

template <typename T>
ASCSIM_OVERLOAD aclrtMemAllocManaged(T** devPtr, size_t size, uint32_t flags = ACL_RT_MEM_ATTACH_GLOBAL) {
    return aclrtMemAllocManaged(ascsim::untyped(devPtr), size, flags);
}

template <typename T>
ASCSIM_OVERLOAD aclrtHostRegister(T* ptr, uint64_t size, aclrtHostRegisterType type, T** devPtr) {
    return aclrtHostRegister(static_cast<void*>(ptr), size, type, ascsim::untyped(devPtr));
}

template <typename T>
ASCSIM_OVERLOAD aclrtHostGetDevicePointer(T* pHost, T** pDevice, uint32_t flag) {
    return aclrtHostGetDevicePointer(static_cast<void*>(pHost), ascsim::untyped(pDevice), flag);
}

template <typename T, typename U>
ASCSIM_OVERLOAD aclrtMemcpyBatch(T** dsts, size_t* destMaxs, U** srcs, size_t* sizes, size_t numBatches,
                                 aclrtMemcpyBatchAttr* attrs, size_t* attrsIndexes, size_t numAttrs,
                                 size_t* failIndex = nullptr) {
    return aclrtMemcpyBatch(ascsim::untyped(dsts), destMaxs, ascsim::untyped(srcs), sizes, numBatches, attrs,
                            attrsIndexes, numAttrs, failIndex);
}

template <typename T, typename U>
ASCSIM_OVERLOAD aclrtMemcpyBatch(T** dsts, size_t* destMaxs, U** srcs, size_t* sizes, size_t numBatches,
                                 aclrtMemcpyBatchAttr attr, size_t* failIndex = nullptr) {
    size_t first = 0;
    return aclrtMemcpyBatch(dsts, destMaxs, srcs, sizes, numBatches, &attr, &first, 1, failIndex);
}

template <typename T, typename U>
ASCSIM_OVERLOAD aclrtMemcpyBatchAsync(T** dsts, size_t* destMaxs, U** srcs, size_t* sizes, size_t numBatches,
                                      aclrtMemcpyBatchAttr* attrs, size_t* attrsIndexes, size_t numAttrs,
                                      size_t* failIndex, aclrtStream stream) {
    return aclrtMemcpyBatchAsync(ascsim::untyped(dsts), destMaxs, ascsim::untyped(srcs), sizes, numBatches, attrs,
                                 attrsIndexes, numAttrs, failIndex, stream);
}

template <typename T, typename U>
ASCSIM_OVERLOAD aclrtMemcpyBatchAsync(T** dsts, size_t* destMaxs, U** srcs, size_t* sizes, size_t numBatches,
                                      aclrtMemcpyBatchAttr* attrs, size_t* attrsIndexes, size_t numAttrs,
                                      aclrtStream stream) {
    return aclrtMemcpyBatchAsync(dsts, destMaxs, srcs, sizes, numBatches, attrs, attrsIndexes, numAttrs, nullptr,
                                 stream);
}

template <typename T, typename U, typename... FailIndexAndStream>
ASCSIM_OVERLOAD aclrtMemcpyBatchAsync(T** dsts, size_t* destMaxs, U** srcs, size_t* sizes, size_t numBatches,
                                      aclrtMemcpyBatchAttr attr, FailIndexAndStream... rest) {
    size_t first = 0;
    return aclrtMemcpyBatchAsync(dsts, destMaxs, srcs, sizes, numBatches, &attr, &first, 1, rest...);
}

#undef ASCSIM_OVERLOAD

#endif
