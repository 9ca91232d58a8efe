#pragma once

#include "aclnn/opdev/make_op_executor.h"

namespace l0op {

const aclTensor* OnesLike(const aclTensor* self, aclOpExecutor* executor);

}  // namespace l0op
