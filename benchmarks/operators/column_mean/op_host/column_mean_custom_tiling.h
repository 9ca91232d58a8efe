#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(ColumnMeanCustomTiling)
TILING_DATA_FIELD_DEF(uint32_t, rows);
TILING_DATA_FIELD_DEF(uint32_t, columns);
TILING_DATA_FIELD_DEF(uint32_t, tileRows);
TILING_DATA_FIELD_DEF(uint32_t, tileColumns);
TILING_DATA_FIELD_DEF(uint32_t, columnTiles);
TILING_DATA_FIELD_DEF(float, inverseRows);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(ColumnMeanCustom, ColumnMeanCustomTiling)

}  // namespace optiling
