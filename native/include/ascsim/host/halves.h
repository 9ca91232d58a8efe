// The operator libraries' names for 16-bit reals on the host.
#pragma once

#include "aclnn/opdev/fp16_t.h"

namespace Ops {
namespace Base {

using op::bfloat16;
using op::fp16_t;

}  // namespace Base
}  // namespace Ops
