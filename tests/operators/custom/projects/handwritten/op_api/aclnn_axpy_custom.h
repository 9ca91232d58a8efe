// Hand-written functions for the operator of examples/operator. The tests add its op_host/ and op_kernel/.
#pragma once

#include "aclnn/aclnn_base.h"
#include "aclnn_util.h"

extern "C" {

// Any views and any real types. `alpha` is a double in the generated function of this name.
ACLNN_API aclnnStatus aclnnAxpyCustomGetWorkspaceSize(const aclTensor* x, const aclTensor* y, float alpha, aclTensor* z,
                                                      uint64_t* workspaceSize, aclOpExecutor** executor);
ACLNN_API aclnnStatus aclnnAxpyCustom(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                      aclrtStream stream);
}
