// Apart from the other enumerations, because host code has this one and must not see AscendC::TPosition.
#pragma once

#include <stdint.h>

namespace AscendC {

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };

}  // namespace AscendC
