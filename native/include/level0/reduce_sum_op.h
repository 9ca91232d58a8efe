#pragma once

#include "aclnn/opdev/make_op_executor.h"

namespace l0op {

const aclTensor* ReduceSumOp(const aclTensor* x, const aclIntArray* axes, bool keepDims, aclOpExecutor* executor);

}  // namespace l0op
