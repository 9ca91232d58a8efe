#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(EluCustomTiling)
TILING_DATA_FIELD_DEF(uint32_t, totalLength);
TILING_DATA_FIELD_DEF(uint32_t, blocksPerCore);
TILING_DATA_FIELD_DEF(uint32_t, extraBlocks);
TILING_DATA_FIELD_DEF(uint32_t, tileLength);
TILING_DATA_FIELD_DEF(float, alpha);
TILING_DATA_FIELD_DEF(float, scale);
TILING_DATA_FIELD_DEF(float, inputScale);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(EluCustom, EluCustomTiling)

}  // namespace optiling
