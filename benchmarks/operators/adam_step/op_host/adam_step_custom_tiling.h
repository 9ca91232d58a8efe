#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(AdamStepCustomTiling)
TILING_DATA_FIELD_DEF(uint32_t, totalLength);
TILING_DATA_FIELD_DEF(uint32_t, coreLength);
TILING_DATA_FIELD_DEF(uint32_t, tileLength);
TILING_DATA_FIELD_DEF(float, beta1);
TILING_DATA_FIELD_DEF(float, beta2);
TILING_DATA_FIELD_DEF(float, epsilon);
TILING_DATA_FIELD_DEF(float, stepSize);
TILING_DATA_FIELD_DEF(float, varianceCorrection);
TILING_DATA_FIELD_DEF(float, decayFactor);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(AdamStepCustom, AdamStepCustomTiling)

}  // namespace optiling
