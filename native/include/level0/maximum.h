#pragma once

#include "aclnn/opdev/make_op_executor.h"

namespace l0op {

const aclTensor* Maximum(const aclTensor* self, const aclTensor* other, aclOpExecutor* executor);

}  // namespace l0op
