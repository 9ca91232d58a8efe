// torch_npu's switches. Nothing is compiled at run time here, and no tensor has an internal format.
#pragma once

namespace at_npu::native::env {

inline bool CheckJitDisable() { return true; }
inline bool CheckForbidInternalFormat() { return true; }
inline bool IsAllowMatmulHF32() { return false; }
inline bool IsAllowConvHF32() { return false; }

}  // namespace at_npu::native::env
