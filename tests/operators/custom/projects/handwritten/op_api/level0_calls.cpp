// A level-0 operator of the toolkit, by its name.
#include "aclnn_kernels/contiguous.h"
#include "aclnn_kernels/reshape.h"
#include "aclnn_kernels/slice.h"
#include "aclnn_kernels/transpose.h"
#include "aclnn_util.h"
#include "level0/add.h"
#include "level0/broadcast_to.h"
#include "level0/concat.h"
#include "level0/fill.h"
#include "level0/muls.h"
#include "level0/ones_like.h"
#include "level0/reduce_sum_op.h"
#include "level0/squeeze.h"
#include "level0/unsqueeze.h"
#include "opdev/aicpu/aicpu_task.h"
#include "opdev/framework_op.h"
#include "opdev/tensor_view_utils.h"

static const aclTensor* compute(const std::string& name, const aclTensor* x, const aclIntArray* numbers,
                                aclOpExecutor* executor) {
    const aclTensor* twice[] = {x, x};
    const int64_t ones[] = {1, 1};
    if (name == "Transpose") return l0op::Transpose(x, numbers, executor);
    if (name == "Reshape") return l0op::Reshape(x, numbers, executor);
    if (name == "Slice") return l0op::Slice(x, executor->AllocIntArray(ones, 2), numbers, executor);
    if (name == "BroadcastTo") return l0op::BroadcastTo(x, numbers, executor);
    if (name == "Squeeze") return l0op::SqueezeNd(l0op::UnsqueezeNd(x, numbers, executor), int64_t{0}, executor);
    if (name == "Concat") return l0op::ConcatD(executor->AllocTensorList(twice, 2), (*numbers)[0], executor);
    if (name == "Sum") return l0op::ReduceSumOp(x, numbers, false, executor);
    if (name == "Affine") return l0op::Add(l0op::Muls(x, 3, executor), l0op::OnesLike(x, executor), executor);
    if (name == "Fill") {
        const aclTensor* value = executor->ConvertToTensor(executor->AllocScalar(2.5), x->GetDataType());
        return l0op::Fill(executor->ConvertToTensor(numbers, op::DataType::DT_INT64), value, numbers, executor);
    }
    if (name == "Random") {
        auto* arguments = op::GetOpArgContext(OP_INPUT(x), OP_OUTPUT(x));
        CreatDSAKernelLauncher("Uniform", op::GenOpTypeId("Uniform"), DSARandomUniformTaskType, executor, arguments);
    }
    static op::internal::AicpuTaskSpace space("Sort");
    ADD_TO_LAUNCHER_LIST_AICPU(Sort, OP_ATTR_NAMES({"axis"}), OP_INPUT(x), OP_OUTPUT(x), OP_ATTR(1));
    return x;
}

extern "C" ACLNN_API aclnnStatus aclnnLevel0GetWorkspaceSize(const char* name, const aclTensor* x,
                                                             const aclIntArray* numbers, aclTensor* out,
                                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
    auto owner = CREATE_EXECUTOR();
    const aclTensor* result = compute(name, x, numbers, owner.get());
    CHECK_RET(result != nullptr && result->GetViewShape() == out->GetViewShape(), ACLNN_ERR_PARAM_INVALID);
    l0op::ViewCopy(result, out, owner.get());
    *workspaceSize = owner->GetWorkspaceSize();
    owner.ReleaseTo(executor);
    return ACLNN_SUCCESS;
}

extern "C" ACLNN_API aclnnStatus aclnnLevel0(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                             aclrtStream stream) {
    return CommonOpExecutorRun(workspace, workspaceSize, executor, stream);
}
