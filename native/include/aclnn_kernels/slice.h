#pragma once

#include "aclnn/opdev/make_op_executor.h"

namespace l0op {

const aclTensor* Slice(const aclTensor* x, const aclIntArray* offsets, const aclIntArray* size,
                       aclOpExecutor* executor);
const aclTensor* Slice(const aclTensor* x, const aclTensor* y, const aclTensor* offsets, const aclTensor* size,
                       aclOpExecutor* executor);

}  // namespace l0op
