// The few of torch_npu's own operators that extensions call.
#pragma once

#include <ATen/ATen.h>

#include "torch_npu/csrc/core/npu/NPUFormat.h"

namespace at_npu::native {

struct NPUNativeFunctions {
    static int64_t get_npu_format(const at::Tensor& tensor) { return native::get_npu_format(tensor); }
    static at::Tensor npu_format_cast(const at::Tensor& tensor, int64_t format) {
        return native::npu_format_cast(tensor, format);
    }
};

}  // namespace at_npu::native
