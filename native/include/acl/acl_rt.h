/* ACL's runtime: devices, contexts, streams, events and memory. */
#pragma once

#include "acl/acl_base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ACL_MAJOR_VERSION 1
#define ACL_MINOR_VERSION 17
#define ACL_PATCH_VERSION 0

#define ACL_EVENT_SYNC 0x01U
#define ACL_EVENT_CAPTURE_STREAM_PROGRESS 0x02U
#define ACL_EVENT_TIME_LINE 0x08U
#define ACL_EVENT_DEVICE_USE_ONLY 0x10U
#define ACL_EVENT_EXTERNAL 0x20U
#define ACL_EVENT_IPC 0x40U

#define ACL_STREAM_FAST_LAUNCH 0x01U
#define ACL_STREAM_FAST_SYNC 0x02U
#define ACL_STREAM_PERSISTENT 0x04U
#define ACL_STREAM_HUGE 0x08U
#define ACL_STREAM_CPU_SCHEDULE 0x10U
#define ACL_STREAM_DEVICE_USE_ONLY 0x20U

#define ACL_CONTINUE_ON_FAILURE 0U
#define ACL_STOP_ON_FAILURE 1U

#define ACL_NOTIFY_DEFAULT 0U
#define ACL_NOTIFY_DEVICE_USE_ONLY 1U

typedef enum aclrtRunMode { ACL_DEVICE, ACL_HOST } aclrtRunMode;
typedef enum aclrtLastErrLevel { ACL_RT_THREAD_LEVEL } aclrtLastErrLevel;
typedef enum aclrtEventStatus {
    ACL_EVENT_STATUS_COMPLETE,
    ACL_EVENT_STATUS_NOT_READY,
    ACL_EVENT_STATUS_RESERVED
} aclrtEventStatus;
typedef enum aclrtEventRecordedStatus {
    ACL_EVENT_RECORDED_STATUS_NOT_READY,
    ACL_EVENT_RECORDED_STATUS_COMPLETE
} aclrtEventRecordedStatus;
typedef enum aclrtStreamStatus {
    ACL_STREAM_STATUS_COMPLETE,
    ACL_STREAM_STATUS_NOT_READY,
    ACL_STREAM_STATUS_RESERVED = 0xFFFF
} aclrtStreamStatus;

typedef enum aclrtMemcpyKind {
    ACL_MEMCPY_HOST_TO_HOST,
    ACL_MEMCPY_HOST_TO_DEVICE,
    ACL_MEMCPY_DEVICE_TO_HOST,
    ACL_MEMCPY_DEVICE_TO_DEVICE,
    ACL_MEMCPY_DEFAULT,
    ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE,
    ACL_MEMCPY_INNER_DEVICE_TO_DEVICE,
    ACL_MEMCPY_INTER_DEVICE_TO_DEVICE
} aclrtMemcpyKind;

typedef enum aclrtMemMallocPolicy {
    ACL_MEM_MALLOC_HUGE_FIRST,
    ACL_MEM_MALLOC_HUGE_ONLY,
    ACL_MEM_MALLOC_NORMAL_ONLY,
    ACL_MEM_MALLOC_HUGE_FIRST_P2P,
    ACL_MEM_MALLOC_HUGE_ONLY_P2P,
    ACL_MEM_MALLOC_NORMAL_ONLY_P2P,
    ACL_MEM_MALLOC_HUGE1G_ONLY,
    ACL_MEM_MALLOC_HUGE1G_ONLY_P2P,
    ACL_MEM_TYPE_LOW_BAND_WIDTH = 0x0100,
    ACL_MEM_TYPE_HIGH_BAND_WIDTH = 0x1000
} aclrtMemMallocPolicy;

typedef enum aclrtMemAttr {
    ACL_DDR_MEM,
    ACL_HBM_MEM,
    ACL_DDR_MEM_HUGE,
    ACL_DDR_MEM_NORMAL,
    ACL_HBM_MEM_HUGE,
    ACL_HBM_MEM_NORMAL,
    ACL_DDR_MEM_P2P_HUGE,
    ACL_DDR_MEM_P2P_NORMAL,
    ACL_HBM_MEM_P2P_HUGE,
    ACL_HBM_MEM_P2P_NORMAL
} aclrtMemAttr;

typedef enum {
    ACL_DEV_ATTR_AICORE_CORE_NUM = 101,
    ACL_DEV_ATTR_CUBE_CORE_NUM = 102,
    ACL_DEV_ATTR_VECTOR_CORE_NUM = 201,
    ACL_DEV_ATTR_LOCAL_MEM_PER_VECTOR_CORE = 204,
    ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE = 204,
    ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE = 301,
    ACL_DEV_ATTR_L2_CACHE_SIZE = 302,
    ACL_DEV_ATTR_IS_VIRTUAL = 501,
    ACL_DEV_ATTR_NPU_ARCH = 601
} aclrtDevAttr;

typedef enum { ACL_RT_DEV_RES_CUBE_CORE, ACL_RT_DEV_RES_VECTOR_CORE } aclrtDevResLimitType;

ASCSIM_ACL aclError aclInit(const char* configPath);
ASCSIM_ACL aclError aclFinalize(void);
ASCSIM_ACL aclError aclFinalizeReference(uint64_t* refCount);
ASCSIM_ACL aclError aclrtGetVersion(int32_t* majorVersion, int32_t* minorVersion, int32_t* patchVersion);
ASCSIM_ACL aclError aclrtGetRunMode(aclrtRunMode* runMode);

ASCSIM_ACL const char* aclGetRecentErrMsg(void);
ASCSIM_ACL aclError aclrtGetLastError(aclrtLastErrLevel level);
ASCSIM_ACL aclError aclrtPeekAtLastError(aclrtLastErrLevel level);

ASCSIM_ACL aclError aclrtGetDeviceCount(uint32_t* count);
ASCSIM_ACL aclError aclrtSetDevice(int32_t deviceId);
ASCSIM_ACL aclError aclrtGetDevice(int32_t* deviceId);
ASCSIM_ACL aclError aclrtResetDevice(int32_t deviceId);
ASCSIM_ACL aclError aclrtResetDeviceForce(int32_t deviceId);
ASCSIM_ACL aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attr, int64_t* value);
ASCSIM_ACL aclError aclrtGetDeviceResLimit(int32_t deviceId, aclrtDevResLimitType type, uint32_t* value);
ASCSIM_ACL aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t* value);
ASCSIM_ACL aclError aclrtSynchronizeDevice(void);
ASCSIM_ACL aclError aclrtSynchronizeDeviceWithTimeout(int32_t timeout);
ASCSIM_ACL aclError aclrtSetOpExecuteTimeOut(uint32_t timeout);
ASCSIM_ACL aclError aclrtSetOpExecuteTimeOutWithMs(uint32_t timeout);

ASCSIM_ACL aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId);
ASCSIM_ACL aclError aclrtDestroyContext(aclrtContext context);
ASCSIM_ACL aclError aclrtSetCurrentContext(aclrtContext context);
ASCSIM_ACL aclError aclrtGetCurrentContext(aclrtContext* context);
ASCSIM_ACL aclError aclrtCtxGetCurrentDefaultStream(aclrtStream* stream);

ASCSIM_ACL aclError aclrtCreateStream(aclrtStream* stream);
ASCSIM_ACL aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t priority, uint32_t flag);
ASCSIM_ACL aclError aclrtDestroyStream(aclrtStream stream);
ASCSIM_ACL aclError aclrtDestroyStreamForce(aclrtStream stream);
ASCSIM_ACL aclError aclrtSynchronizeStream(aclrtStream stream);
ASCSIM_ACL aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout);
ASCSIM_ACL aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status);
ASCSIM_ACL aclError aclrtStreamGetId(aclrtStream stream, int32_t* streamId);
ASCSIM_ACL aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode);

ASCSIM_ACL aclError aclrtCreateEvent(aclrtEvent* event);
ASCSIM_ACL aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag);
ASCSIM_ACL aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag);
ASCSIM_ACL aclError aclrtDestroyEvent(aclrtEvent event);
ASCSIM_ACL aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream);
ASCSIM_ACL aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream);
ASCSIM_ACL aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event);
ASCSIM_ACL aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status);
ASCSIM_ACL aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status);
ASCSIM_ACL aclError aclrtSynchronizeEvent(aclrtEvent event);
ASCSIM_ACL aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t timeout);
ASCSIM_ACL aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent);
ASCSIM_ACL aclError aclrtEventGetTimestamp(aclrtEvent event, uint64_t* timestamp);

ASCSIM_ACL aclError aclrtCreateNotify(aclrtNotify* notify, uint64_t flag);
ASCSIM_ACL aclError aclrtDestroyNotify(aclrtNotify notify);
ASCSIM_ACL aclError aclrtRecordNotify(aclrtNotify notify, aclrtStream stream);
ASCSIM_ACL aclError aclrtWaitAndResetNotify(aclrtNotify notify, aclrtStream stream, uint32_t timeout);

ASCSIM_ACL aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy policy);
ASCSIM_ACL aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy policy);
ASCSIM_ACL aclError aclrtMallocCached(void** devPtr, size_t size, aclrtMemMallocPolicy policy);
ASCSIM_ACL aclError aclrtFree(void* devPtr);
ASCSIM_ACL aclError aclrtFreeWithDevSync(void* devPtr);
ASCSIM_ACL aclError aclrtMallocHost(void** hostPtr, size_t size);
ASCSIM_ACL aclError aclrtFreeHost(void* hostPtr);
ASCSIM_ACL aclError aclrtFreeHostWithDevSync(void* hostPtr);
ASCSIM_ACL aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t* free, size_t* total);

ASCSIM_ACL aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind);
ASCSIM_ACL aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                                     aclrtStream stream);
ASCSIM_ACL aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                                  aclrtMemcpyKind kind);
ASCSIM_ACL aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                                       size_t height, aclrtMemcpyKind kind, aclrtStream stream);
ASCSIM_ACL aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count);
ASCSIM_ACL aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream);

#ifdef __cplusplus
}
#endif
