#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(ConstantPad2dCustomTiling)
TILING_DATA_FIELD_DEF(uint32_t, height);
TILING_DATA_FIELD_DEF(uint32_t, width);
TILING_DATA_FIELD_DEF(uint32_t, outHeight);
TILING_DATA_FIELD_DEF(uint32_t, outRows);
TILING_DATA_FIELD_DEF(uint32_t, rowsPerCore);
TILING_DATA_FIELD_DEF(uint32_t, tileLength);
TILING_DATA_FIELD_DEF(uint32_t, left);
TILING_DATA_FIELD_DEF(uint32_t, right);
TILING_DATA_FIELD_DEF(uint32_t, top);
TILING_DATA_FIELD_DEF(float, value);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(ConstantPad2dCustom, ConstantPad2dCustomTiling)

}  // namespace optiling
