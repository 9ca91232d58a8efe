#pragma once

#include "aclnn/opdev/make_op_executor.h"

namespace l0op {

const aclTensor* UnsqueezeNd(const aclTensor* x, const aclIntArray* dim, aclOpExecutor* executor);
const aclTensor* UnsqueezeNd(const aclTensor* x, int64_t dim, aclOpExecutor* executor);

}  // namespace l0op
