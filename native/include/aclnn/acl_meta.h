/* The arguments of two-phase operators, and their executors. */
#pragma once

#ifdef __cplusplus
#include <cstdint>
#include <cstdlib>
#endif

#include "acl/acl_base.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifndef ACLNN_META
#define ACLNN_META
typedef struct aclOpExecutor aclOpExecutor;
typedef struct aclTensor aclTensor;
typedef struct aclScalar aclScalar;
typedef struct aclIntArray aclIntArray;
typedef struct aclFloatArray aclFloatArray;
typedef struct aclBoolArray aclBoolArray;
typedef struct aclTensorList aclTensorList;
typedef struct aclScalarList aclScalarList;
typedef int32_t aclnnStatus;
#ifdef __cplusplus
constexpr aclnnStatus OK = 0;
#endif
#endif

ASCSIM_ACL aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                                      const int64_t* stride, int64_t offset, aclFormat format,
                                      const int64_t* storageDims, uint64_t storageDimsNum, void* tensorData);
ASCSIM_ACL aclnnStatus aclInitTensor(aclTensor* tensor, const int64_t* viewDims, uint64_t viewDimsNum,
                                     aclDataType dataType, const int64_t* stride, int64_t offset, aclFormat format,
                                     const int64_t* storageDims, uint64_t storageDimsNum, void* tensorData);
ASCSIM_ACL aclnnStatus aclDestroyTensor(const aclTensor* tensor);

/* The caller deletes the arrays that these three return. */
ASCSIM_ACL aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** viewDims, uint64_t* count);
ASCSIM_ACL aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** storageDims, uint64_t* count);
ASCSIM_ACL aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** strides, uint64_t* count);

ASCSIM_ACL aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset);
ASCSIM_ACL aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format);
ASCSIM_ACL aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType);
ASCSIM_ACL aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** addr);
ASCSIM_ACL aclnnStatus aclSetRawTensorAddr(aclTensor* tensor, void* addr);

ASCSIM_ACL aclScalar* aclCreateScalar(void* value, aclDataType dataType);
ASCSIM_ACL aclnnStatus aclDestroyScalar(const aclScalar* scalar);

/* Destroying a list destroys its members. */
ASCSIM_ACL aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size);
ASCSIM_ACL aclnnStatus aclGetIntArraySize(const aclIntArray* array, uint64_t* size);
ASCSIM_ACL aclnnStatus aclDestroyIntArray(const aclIntArray* array);
ASCSIM_ACL aclFloatArray* aclCreateFloatArray(const float* value, uint64_t size);
ASCSIM_ACL aclnnStatus aclGetFloatArraySize(const aclFloatArray* array, uint64_t* size);
ASCSIM_ACL aclnnStatus aclDestroyFloatArray(const aclFloatArray* array);
ASCSIM_ACL aclBoolArray* aclCreateBoolArray(const bool* value, uint64_t size);
ASCSIM_ACL aclnnStatus aclGetBoolArraySize(const aclBoolArray* array, uint64_t* size);
ASCSIM_ACL aclnnStatus aclDestroyBoolArray(const aclBoolArray* array);
ASCSIM_ACL aclTensorList* aclCreateTensorList(const aclTensor* const* value, uint64_t size);
ASCSIM_ACL aclnnStatus aclGetTensorListSize(const aclTensorList* array, uint64_t* size);
ASCSIM_ACL aclnnStatus aclDestroyTensorList(const aclTensorList* array);
ASCSIM_ACL aclScalarList* aclCreateScalarList(const aclScalar* const* value, uint64_t size);
ASCSIM_ACL aclnnStatus aclGetScalarListSize(const aclScalarList* array, uint64_t* size);
ASCSIM_ACL aclnnStatus aclDestroyScalarList(const aclScalarList* array);

ASCSIM_ACL aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor);
ASCSIM_ACL aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor);

#define ASCSIM_ADDRESS_SETTERS(name, dynamicName)                                                      \
    ASCSIM_ACL aclnnStatus name(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr); \
    ASCSIM_ACL aclnnStatus dynamicName(aclOpExecutor* executor, size_t irIndex, size_t relativeIndex,  \
                                       aclTensorList* tensors, void* addr)
ASCSIM_ADDRESS_SETTERS(aclSetTensorAddr, aclSetDynamicTensorAddr);
ASCSIM_ADDRESS_SETTERS(aclSetInputTensorAddr, aclSetDynamicInputTensorAddr);
ASCSIM_ADDRESS_SETTERS(aclSetOutputTensorAddr, aclSetDynamicOutputTensorAddr);
ASCSIM_ADDRESS_SETTERS(AclSetTensorAddr, AclSetDynamicTensorAddr);
ASCSIM_ADDRESS_SETTERS(AclSetInputTensorAddr, AclSetDynamicInputTensorAddr);
ASCSIM_ADDRESS_SETTERS(AclSetOutputTensorAddr, AclSetDynamicOutputTensorAddr);
#undef ASCSIM_ADDRESS_SETTERS

ASCSIM_ACL aclnnStatus aclDumpOpTensors(const char* opType, const char* opName, aclTensor** tensors,
                                        size_t inputTensorNum, size_t outputTensorNum, aclrtStream stream);

#ifdef __cplusplus
}
#endif
