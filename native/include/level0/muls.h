#pragma once

#include "aclnn/opdev/make_op_executor.h"

namespace l0op {

const aclTensor* Muls(const aclTensor* self, float alpha, aclOpExecutor* executor);

}  // namespace l0op
