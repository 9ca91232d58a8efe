#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(CrossEntropyCustomTiling)
TILING_DATA_FIELD_DEF(uint32_t, rows);
TILING_DATA_FIELD_DEF(uint32_t, classes);
TILING_DATA_FIELD_DEF(uint32_t, rowsPerCore);
TILING_DATA_FIELD_DEF(uint32_t, tileClasses);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(CrossEntropyCustom, CrossEntropyCustomTiling)

}  // namespace optiling
