// Functions that wrap the generated ones, and one that needs a level-0 operator which nothing defines.
#include "aclnnInner_axpy_custom.h"
#include "aclnn_util.h"

namespace l0op {
const aclTensor* Renorm(const aclTensor* x, aclOpExecutor* executor);
}

extern "C" {

ACLNN_API aclnnStatus aclnnMinusGetWorkspaceSize(const aclTensor* x, const aclTensor* y, aclTensor* z,
                                                 uint64_t* workspaceSize, aclOpExecutor** executor) {
    if (x == nullptr) l0op::Renorm(y, nullptr);
    return aclnnInnerAxpyCustomGetWorkspaceSize(y, x, -1, z, workspaceSize, executor);
}

ACLNN_API aclnnStatus aclnnMinus(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
    return aclnnInnerAxpyCustom(workspace, workspaceSize, executor, stream);
}
}
