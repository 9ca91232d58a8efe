#pragma once

#include "aclnn/opdev/make_op_executor.h"

namespace l0op {

aclTensor* ConcatD(const aclTensorList* inputs, int64_t dim, aclOpExecutor* executor);
aclTensor* ConcatD(const aclTensorList* inputs, int64_t dim, op::DataType type, aclOpExecutor* executor);

}  // namespace l0op
