// Makes the direct launch a PyTorch operator.
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <torch/library.h>

#include "torch_npu/csrc/core/npu/NPUStream.h"

extern "C" void LaunchAdd(void* stream, void* x, void* y, void* z, uint32_t total);

static at::Tensor Add(const at::Tensor& x, const at::Tensor& y) {
    TORCH_CHECK(x.sizes() == y.sizes() && x.device() == y.device(), "x and y need one shape and one device");
    TORCH_CHECK(x.scalar_type() == at::kHalf && y.scalar_type() == at::kHalf, "x and y must be float16");
    const at::Tensor left = x.contiguous(), right = y.contiguous(), z = at::empty(x.sizes(), x.options());
    LaunchAdd(c10_npu::getCurrentNPUStream().stream(), left.data_ptr(), right.data_ptr(), z.data_ptr(), z.numel());
    return z;
}

TORCH_LIBRARY(three_ways, library) { library.def("add(Tensor x, Tensor y) -> Tensor"); }

TORCH_LIBRARY_IMPL(three_ways, PrivateUse1, library) { library.impl("add", Add); }
