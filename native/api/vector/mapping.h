// The 950's Compare and Select of the first `count` elements, which take any count and any width.
#pragma once

#include "ascsim/vector/select.h"

namespace ascsim::vector {

void compareElements(Call call, Type type, AscendC::CMPMODE mode, const Operands& operands, uint64_t count);
void selectElements(Call call, Type type, const Tensor& bits, const Operands& operands, uint64_t count);

}  // namespace ascsim::vector
