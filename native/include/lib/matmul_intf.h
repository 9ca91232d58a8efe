// Matmul, which a cube core serves unless ASCENDC_CUBE_ONLY is defined before this header.
#pragma once

#include "ascsim/matmul/matmul.h"

#ifdef ASCENDC_CUBE_ONLY
#define ASCSIM_MATMUL_MODE Direct
#define ASCSIM_REGISTER_MATMULS setUpMatmuls
#else
#define ASCSIM_MATMUL_MODE Served
#define ASCSIM_REGISTER_MATMULS serveMatmuls
#endif

#define REGIST_CUBE_OBJ(...) \
    if (::ascsim::ASCSIM_REGISTER_MATMULS(__VA_ARGS__)) return;
#define REGIST_MATMUL_OBJ REGIST_CUBE_OBJ
#define REGIST_MATMUL_OBJ_STATIC REGIST_CUBE_OBJ

namespace AscendC {

ASCSIM_MATMUL_TEMPLATE()
using Matmul = ascsim::Matmul<ascsim::MatmulMode::ASCSIM_MATMUL_MODE, A, B, C, Bias, config, Callbacks, Policy>;

}  // namespace AscendC
