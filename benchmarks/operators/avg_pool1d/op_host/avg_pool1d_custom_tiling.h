#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(AvgPool1dCustomTiling)
TILING_DATA_FIELD_DEF(uint32_t, inLength);
TILING_DATA_FIELD_DEF(uint32_t, outLength);
TILING_DATA_FIELD_DEF(uint32_t, tileLength);
TILING_DATA_FIELD_DEF(uint32_t, tilesPerRow);
TILING_DATA_FIELD_DEF(uint32_t, totalTiles);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(AvgPool1dCustom, AvgPool1dCustomTiling)

}  // namespace optiling
