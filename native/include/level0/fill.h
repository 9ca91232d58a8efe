#pragma once

#include "aclnn/opdev/make_op_executor.h"

namespace l0op {

const aclTensor* Fill(const aclTensor* dims, const aclTensor* value, const aclIntArray* shape, aclOpExecutor* executor);

}  // namespace l0op
