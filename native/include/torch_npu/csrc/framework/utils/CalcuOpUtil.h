// Conversions between PyTorch and ACL.
#pragma once

#include <ATen/ATen.h>

#include "torch_npu/csrc/core/npu/DeviceUtils.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

// The real header has these, and extensions count on them.
using std::string;
using std::vector;

namespace at_npu::native {

struct CalcuOpUtil {
    static aclDataType ConvertToAclDataType(const at::ScalarType& type) {
        const std::pair<at::ScalarType, aclDataType> pairs[] = {{at::kBool, ACL_BOOL},
                                                                {at::kByte, ACL_UINT8},
                                                                {at::kChar, ACL_INT8},
                                                                {at::kShort, ACL_INT16},
                                                                {at::kInt, ACL_INT32},
                                                                {at::kLong, ACL_INT64},
                                                                {at::kUInt16, ACL_UINT16},
                                                                {at::kUInt32, ACL_UINT32},
                                                                {at::kUInt64, ACL_UINT64},
                                                                {at::kHalf, ACL_FLOAT16},
                                                                {at::kBFloat16, ACL_BF16},
                                                                {at::kFloat, ACL_FLOAT},
                                                                {at::kDouble, ACL_DOUBLE},
                                                                {at::kComplexFloat, ACL_COMPLEX64},
                                                                {at::kComplexDouble, ACL_COMPLEX128}};
        for (const auto& pair : pairs) {
            if (pair.first == type) return pair.second;
        }
        TORCH_CHECK(false, type, " has no aclDataType");
    }

    static c10::Scalar ConvertTensorToScalar(const at::Tensor& tensor) { return tensor.item(); }

    static at::Tensor CopyTensorHostToDevice(const at::Tensor& tensor) {
        return tensor.to(c10::Device(c10::DeviceType::PrivateUse1, c10_npu::current_device()), tensor.scalar_type(),
                         false, true);
    }

    static at::Tensor CopyScalarToDevice(const c10::Scalar& scalar, at::ScalarType type) {
        return CopyTensorHostToDevice(at::scalar_tensor(scalar, at::TensorOptions(at::kCPU).dtype(type)));
    }
};

}  // namespace at_npu::native
