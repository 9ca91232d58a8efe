#include "register/register.h"

namespace domi {
REGISTER_CUSTOM_OP("AxpyCustom")
    .FrameworkType(TENSORFLOW)
    .OriginOpType("Axpy")
    .ParseParamsByOperatorFn(AutoMappingByOpFn);
}
