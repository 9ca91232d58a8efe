#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

// The build gives the kernel a plain struct with the same fields.
BEGIN_TILING_DATA_DEF(AxpyTiling)
TILING_DATA_FIELD_DEF(uint32_t, total);
TILING_DATA_FIELD_DEF(uint32_t, tile);
TILING_DATA_FIELD_DEF(float, alpha);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(AxpyCustom, AxpyTiling)

}  // namespace optiling
