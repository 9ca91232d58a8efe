// Makes an operator's outputs and its workspace.
#pragma once

#include "torch_npu/csrc/core/npu/NPUFormat.h"
#include "torch_npu/csrc/framework/utils/CalcuOpUtil.h"

namespace at_npu::native {

struct OpPreparation {
    static at::Tensor apply_tensor(c10::IntArrayRef sizes, const c10::TensorOptions& options,
                                   const at::Tensor& /*formatFrom*/ = {}) {
        return at::empty(sizes, options);
    }
    static at::Tensor apply_tensor(const at::Tensor& model) { return at::empty(model.sizes(), model.options()); }
    static at::Tensor apply_tensor(const at::Tensor& model, c10::IntArrayRef sizes) {
        return at::empty(sizes, model.options());
    }
    static at::Tensor apply_tensor(const at::Tensor& model, const c10::TensorOptions& options) {
        return at::empty(model.sizes(), options);
    }

    static at::Tensor apply_tensor_without_format(const at::Tensor& model) { return apply_tensor(model); }
    static at::Tensor apply_tensor_without_format(const at::Tensor& model, c10::IntArrayRef sizes) {
        return apply_tensor(model, sizes);
    }
    static at::Tensor apply_tensor_without_format(c10::IntArrayRef sizes, const c10::TensorOptions& options) {
        return at::empty(sizes, options);
    }
    static at::Tensor apply_tensor_with_sizes(c10::IntArrayRef sizes, const c10::TensorOptions& options) {
        return at::empty(sizes, options);
    }
    static at::Tensor apply_tensor_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options,
                                               int64_t format, bool keepsFormat = false) {
        return empty_with_format(sizes, options, format, keepsFormat);
    }

    static at::Tensor unsafe_empty_workspace(uint64_t bytes) {
        return at::empty({static_cast<int64_t>(bytes)}, at::TensorOptions(at::kPrivateUse1).dtype(at::kByte));
    }

    static bool IsCPUScalar(const at::Tensor& tensor) { return tensor.dim() == 0 && tensor.is_cpu(); }
    static bool is_scalar_wrapped_to_tensor(const at::Tensor& tensor) {
        return tensor.unsafeGetTensorImpl()->is_wrapped_number() && tensor.is_cpu();
    }
    static int64_t get_tensor_npu_format(const at::Tensor& tensor) { return get_npu_format(tensor); }
    static aclDataType convert_to_acl_data_type(const at::ScalarType& type) {
        return CalcuOpUtil::ConvertToAclDataType(type);
    }
    static at::Tensor copy_tensor_host_to_device(const at::Tensor& tensor) {
        return CalcuOpUtil::CopyTensorHostToDevice(tensor);
    }
    static at::Tensor copy_scalar_to_device(const c10::Scalar& scalar, at::ScalarType type) {
        return CalcuOpUtil::CopyScalarToDevice(scalar, type);
    }
};

}  // namespace at_npu::native
