// Whether something is on the device.
#pragma once

#include <ATen/core/Tensor.h>

#include "torch_npu/csrc/core/npu/NPUException.h"

namespace torch_npu::utils {

inline c10::DeviceType get_npu_device_type() { return c10::DeviceType::PrivateUse1; }

inline bool is_npu(const at::Device& device) { return device.is_privateuseone(); }
inline bool is_npu(const at::Tensor& tensor) { return tensor.defined() && is_npu(tensor.device()); }
inline bool is_npu(const at::TensorOptions& options) { return is_npu(options.device()); }

template <typename Placed>
void torch_check_npu(const Placed& placed) {
    TORCH_CHECK(is_npu(placed), "Expected NPU tensor, please check whether the input tensor device is correct.");
}

}  // namespace torch_npu::utils
