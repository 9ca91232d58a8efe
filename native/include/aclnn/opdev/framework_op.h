// Copies that an executor makes by itself.
#pragma once

#include "aclnn/opdev/op_executor.h"

namespace op {

inline aclnnStatus CopyNpuToNpu(const aclTensor* from, const aclTensor* to, aclOpExecutor* executor) {
    return ascsim_add_copy(executor, executor->CreateView(to, from->GetViewShape(), to->GetViewOffset()), from);
}

inline const aclTensor* CopyToNpu(const aclTensor* from, aclOpExecutor* executor) {
    const aclTensor* to = executor->AllocTensor(from->GetViewShape(), from->GetDataType(), from->GetViewFormat());
    return ascsim_add_copy(executor, to, from) == ACLNN_SUCCESS ? to : nullptr;
}

inline const aclTensor* CopyToNpuSync(const aclTensor*, aclOpExecutor*) { ascsim_api_lacks("CopyToNpuSync"); }

}  // namespace op
