#include "aclnn_axpy_custom.h"

#include "aclnn_kernels/cast.h"
#include "aclnn_kernels/common/op_error_check.h"
#include "aclnn_kernels/contiguous.h"
#include "opdev/make_op_executor.h"
#include "opdev/op_dfx.h"

using namespace op;

namespace l0op {

OP_TYPE_REGISTER(AxpyCustom);

static const aclTensor* AxpyCustom(const aclTensor* x, const aclTensor* y, float alpha, aclOpExecutor* executor) {
    L0_DFX(AxpyCustom, x, y, alpha);
    aclTensor* z = executor->AllocTensor(x->GetDataType(), Format::FORMAT_ND, Format::FORMAT_ND);
    CHECK_RET(INFER_SHAPE(AxpyCustom, OP_INPUT(x, y), OP_OUTPUT(z), OP_ATTR(alpha)) == ACLNN_SUCCESS, nullptr);
    ADD_TO_LAUNCHER_LIST_AICORE(AxpyCustom, AI_CORE, OP_INPUT(x, y), OP_OUTPUT(z), OP_ATTR(alpha));
    return z;
}

}  // namespace l0op

static const std::initializer_list<DataType> REALS = {DataType::DT_FLOAT16, DataType::DT_FLOAT, DataType::DT_DOUBLE};

aclnnStatus aclnnAxpyCustomGetWorkspaceSize(const aclTensor* x, const aclTensor* y, float alpha, aclTensor* z,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
    L2_DFX_PHASE_1(aclnnAxpyCustom, DFX_IN(x, y, alpha), DFX_OUT(z));
    auto owner = CREATE_EXECUTOR();
    OP_CHECK_NULL(x, return ACLNN_ERR_PARAM_NULLPTR);
    OP_CHECK_DTYPE_NOT_SUPPORT(x, REALS, return ACLNN_ERR_PARAM_INVALID);  // <- types
    const auto asFloats = [&](const aclTensor* tensor) {
        return l0op::Cast(l0op::Contiguous(tensor, owner.get()), DataType::DT_FLOAT, owner.get());
    };
    const aclTensor* sum = l0op::AxpyCustom(asFloats(x), asFloats(y), alpha, owner.get());
    CHECK_RET(l0op::ViewCopy(l0op::Cast(sum, z->GetDataType(), owner.get()), z, owner.get()), ACLNN_ERR_INNER_NULLPTR);
    *workspaceSize = owner->GetWorkspaceSize();
    owner.ReleaseTo(executor);
    return ACLNN_SUCCESS;
}

aclnnStatus aclnnAxpyCustom(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
    L2_DFX_PHASE_2(aclnnAxpyCustom);
    return CommonOpExecutorRun(workspace, workspaceSize, executor, stream);
}
