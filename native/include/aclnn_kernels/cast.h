#pragma once

#include "aclnn/opdev/make_op_executor.h"

namespace l0op {

const aclTensor* Cast(const aclTensor* self, op::DataType type, aclOpExecutor* executor);
const aclTensor* CastOnlyForConvBackward(const aclTensor* self, op::DataType type, aclOpExecutor* executor);

}  // namespace l0op
