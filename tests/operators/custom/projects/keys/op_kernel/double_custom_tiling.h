#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

struct DoubleTiling {
    uint32_t total;
};

ASCENDC_TPL_ARGS_DECL(DoubleCustom, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT16, C_DT_INT32),
                      ASCENDC_TPL_UINT_DECL(TILE, ASCENDC_TPL_2_BW, ASCENDC_TPL_UI_LIST, 16, 64, 256),
                      ASCENDC_TPL_BOOL_DECL(NEGATES, 0, 1));

ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT16),
                                     ASCENDC_TPL_UINT_SEL(TILE, ASCENDC_TPL_UI_LIST, 16, 256),
                                     ASCENDC_TPL_BOOL_SEL(NEGATES, 0, 1));
                ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_INT32),
                                     ASCENDC_TPL_UINT_SEL(TILE, ASCENDC_TPL_UI_LIST, 16, 256),
                                     ASCENDC_TPL_BOOL_SEL(NEGATES, 0)));
