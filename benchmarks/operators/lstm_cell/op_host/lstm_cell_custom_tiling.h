#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(LstmCellCustomTiling)
TILING_DATA_FIELD_DEF(uint32_t, hidden);
TILING_DATA_FIELD_DEF(uint32_t, tileLength);
TILING_DATA_FIELD_DEF(uint32_t, tilesPerRow);
TILING_DATA_FIELD_DEF(uint32_t, tileCount);
TILING_DATA_FIELD_DEF(uint32_t, tilesPerCore);
TILING_DATA_FIELD_DEF(float, forgetBias);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(LstmCellCustom, LstmCellCustomTiling)

}  // namespace optiling
