#pragma once

#include "aclnn/opdev/make_op_executor.h"
#include "aclnn/opdev/shape_utils.h"

namespace l0op {

const aclTensor* Reshape(const aclTensor* x, const op::Shape& shape, aclOpExecutor* executor);
const aclTensor* Reshape(const aclTensor* x, const aclIntArray* shape, aclOpExecutor* executor);

}  // namespace l0op
