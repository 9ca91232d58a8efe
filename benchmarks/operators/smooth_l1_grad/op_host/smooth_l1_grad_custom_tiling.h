#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(SmoothL1GradCustomTiling)
TILING_DATA_FIELD_DEF(uint32_t, rows);
TILING_DATA_FIELD_DEF(uint32_t, columns);
TILING_DATA_FIELD_DEF(uint32_t, rowsPerCore);
TILING_DATA_FIELD_DEF(uint32_t, tileRows);
TILING_DATA_FIELD_DEF(uint32_t, tileColumns);
TILING_DATA_FIELD_DEF(float, beta);
TILING_DATA_FIELD_DEF(float, inverseBeta);
TILING_DATA_FIELD_DEF(float, normaliser);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(SmoothL1GradCustom, SmoothL1GradCustomTiling)

}  // namespace optiling
