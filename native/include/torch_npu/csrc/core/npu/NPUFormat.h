// Tensors here always hold their elements in the plain order.
#pragma once

#include <ATen/ops/empty.h>

#include "torch_npu/csrc/core/npu/DeviceUtils.h"

namespace at_npu::native {

inline int64_t get_npu_format(const at::Tensor& tensor) {
    return tensor.dim() == 4 ? ACL_FORMAT_NCHW : tensor.dim() == 5 ? ACL_FORMAT_NCDHW : ACL_FORMAT_ND;
}

inline std::vector<int64_t> get_npu_storage_sizes(const at::Tensor& tensor) {
    if (tensor.is_contiguous() && tensor.nbytes() == tensor.storage().nbytes()) return tensor.sizes().vec();
    return {static_cast<int64_t>(tensor.storage().nbytes() / tensor.itemsize())};
}

inline at::Tensor npu_format_cast(const at::Tensor& tensor, int64_t format) {
    TORCH_CHECK_NOT_IMPLEMENTED(format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW || format == ACL_FORMAT_NCDHW,
                                "ascsim does not implement tensors in the format ", format);
    return tensor;
}

inline at::Tensor empty_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options, int64_t format,
                                    bool /*keepsFormat*/ = false) {
    return npu_format_cast(at::empty(sizes, options), format);
}

}  // namespace at_npu::native
