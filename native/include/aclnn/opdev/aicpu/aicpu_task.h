// Kernels for the AI CPU. Code that names one builds, and is unsupported if it is reached.
#pragma once

#include "acl/acl_rt.h"
#include "aclnn/opdev/make_op_executor.h"

namespace ge {

enum UnknowShapeOpType { DEPEND_IN_SHAPE = 1, DEPEND_CONST_VALUE, DEPEND_SHAPE_RANGE, DEPEND_COMPUTE };

}  // namespace ge

namespace op::internal {

struct AicpuTaskSpace {
    explicit AicpuTaskSpace(const std::string&, ge::UnknowShapeOpType = ge::DEPEND_IN_SHAPE, bool = false) {}
    void SetRef(size_t, bool = true) {}
};

}  // namespace op::internal

#define OP_ATTR_NAMES ::op::FVector<std::string>
#define ADD_TO_LAUNCHER_LIST_AICPU(name, ...) \
    (::ascsim::opdev::ignore(space, executor, __VA_ARGS__), ::ascsim::opdev::lacked("the AI CPU operator " #name))
