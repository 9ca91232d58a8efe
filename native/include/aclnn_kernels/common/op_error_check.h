// The usual checks of a first phase. Each logs why it fails, and then does `leave`.
#pragma once

#include "aclnn/opdev/op_log.h"
#include "aclnn/opdev/shape_utils.h"

#define ASCSIM_INVALID_IF(condition, leave, ...)       \
    if (condition) {                                   \
        OP_LOGE(ACLNN_ERR_PARAM_INVALID, __VA_ARGS__); \
        leave;                                         \
    }
#define ASCSIM_TEXT(value) op::ToString(value).GetString()
#define ASCSIM_RANK(tensor) (tensor)->GetViewShape().GetDimNum()

#define OP_CHECK_NULL(pointer, leave)                               \
    if ((pointer) == nullptr) {                                     \
        OP_LOGE(ACLNN_ERR_PARAM_NULLPTR, "`%s` is null", #pointer); \
        leave;                                                      \
    }
#define OP_CHECK_COMM_INPUT(workspaceSize, executor) \
    OP_CHECK_NULL(workspaceSize, return ACLNN_ERR_PARAM_NULLPTR) OP_CHECK_NULL(executor, return ACLNN_ERR_PARAM_NULLPTR)

#define OP_CHECK_DTYPE_NOT_SUPPORT(tensor, types, leave)                                                               \
    ASCSIM_INVALID_IF(!CheckType((tensor)->GetDataType(), types), leave, "`%s` is %s, and must be one of %s", #tensor, \
                      ASCSIM_TEXT((tensor)->GetDataType()), ASCSIM_TEXT(types))
#define OP_CHECK_DTYPE_NOT_MATCH(tensor, type, leave)                                                  \
    ASCSIM_INVALID_IF((tensor)->GetDataType() != (type), leave, "`%s` is %s, and must be %s", #tensor, \
                      ASCSIM_TEXT((tensor)->GetDataType()), ASCSIM_TEXT(type))
#define OP_CHECK_DTYPE_NOT_SAME(tensor, other, leave) OP_CHECK_DTYPE_NOT_MATCH(tensor, (other)->GetDataType(), leave)
#define OP_CHECK_RESULT_DTYPE_CAST_FAILED(type, wanted, leave)                                             \
    ASCSIM_INVALID_IF(!op::CanCast(type, wanted), leave, "the result is %s, which cannot be stored as %s", \
                      ASCSIM_TEXT(type), ASCSIM_TEXT(wanted))

#define OP_CHECK_BROADCAST_WITH_SHAPE(tensor, shape, leave)                             \
    ASCSIM_INVALID_IF(!op::CheckBroadcastShape((tensor)->GetViewShape(), shape), leave, \
                      "`%s` has shape %s, which does not broadcast with %s", #tensor,   \
                      ASCSIM_TEXT((tensor)->GetViewShape()), ASCSIM_TEXT(shape))
#define OP_CHECK_BROADCAST(tensor, other, leave) OP_CHECK_BROADCAST_WITH_SHAPE(tensor, (other)->GetViewShape(), leave)
#define OP_CHECK_BROADCAST_AND_INFER_SHAPE(tensor, other, result, leave)                                          \
    ASCSIM_INVALID_IF(!op::BroadcastInferShape((tensor)->GetViewShape(), (other)->GetViewShape(), result), leave, \
                      "`%s` has shape %s, which does not broadcast with %s", #tensor,                             \
                      ASCSIM_TEXT((tensor)->GetViewShape()), ASCSIM_TEXT((other)->GetViewShape()))
#define OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(tensor, shape, leave)                                         \
    ASCSIM_INVALID_IF((tensor)->GetViewShape() != (shape), leave, "`%s` has shape %s, and must have %s", #tensor, \
                      ASCSIM_TEXT((tensor)->GetViewShape()), ASCSIM_TEXT(shape))
#define OP_CHECK_SHAPE_NOT_EQUAL(tensor, other, leave) \
    OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(tensor, (other)->GetViewShape(), leave)
// A scalar has the shape [1] too.
#define OP_CHECK_SHAPE_AND_SCALAR_EQUAL(tensor, other, leave)                                     \
    if (ASCSIM_RANK(tensor) + ASCSIM_RANK(other) != 1 || (tensor)->Numel() != (other)->Numel()) { \
        OP_CHECK_SHAPE_NOT_EQUAL(tensor, other, leave)                                            \
    }

#define ASCSIM_CHECK_RANK(tensor, fails, rank, words, leave)                                               \
    ASCSIM_INVALID_IF(ASCSIM_RANK(tensor) fails static_cast<size_t>(rank), leave,                          \
                      "`%s` has %zu dimensions, and must have " words "%zu", #tensor, ASCSIM_RANK(tensor), \
                      static_cast<size_t>(rank))
#define OP_CHECK_WRONG_DIMENSION(tensor, rank, leave) ASCSIM_CHECK_RANK(tensor, !=, rank, "", leave)
#define OP_CHECK_MAX_DIM(tensor, rank, leave) ASCSIM_CHECK_RANK(tensor, >, rank, "at most ", leave)
#define OP_CHECK_MIN_DIM(tensor, rank, leave) ASCSIM_CHECK_RANK(tensor, <, rank, "at least ", leave)
#define OP_CHECK_TENSORLIST_SIZE_EQUAL(list, other, leave) \
    ASCSIM_INVALID_IF((list)->Size() != (other)->Size(), leave, "`%s` and `%s` differ in length", #list, #other)

// These two take the condition of failure.
#define OP_CHECK_ADD_TO_LAUNCHER_LIST_AICORE(fails, leave, ...)         \
    if (fails) {                                                        \
        OP_LOGE(ACLNN_ERR_INNER_STATIC_WORKSPACE_INVALID, __VA_ARGS__); \
        leave;                                                          \
    }
#define OP_CHECK_INFERSHAPE(fails, leave, ...)                  \
    if (fails) {                                                \
        OP_LOGE(ACLNN_ERR_INNER_INFERSHAPE_ERROR, __VA_ARGS__); \
        leave;                                                  \
    }

// Whether each length fits in 32 bits.
static inline bool CheckDims(const aclTensor* tensor) {
    for (const int64_t length : op::ToShapeVector(tensor->GetViewShape())) {
        ASCSIM_INVALID_IF(length > INT32_MAX, return false, "a length of %ld does not fit in 32 bits", length)
    }
    return true;
}

static inline bool CheckReduceOutShape(const aclTensor* inferred, const aclTensor* out) {
    OP_CHECK_SHAPE_AND_SCALAR_EQUAL(out, inferred, return false)
    return true;
}

static inline bool CheckNCDimValid(const aclTensor* self, const aclTensor* out) {
    const op::Shape &given = self->GetViewShape(), &result = out->GetViewShape();
    ASCSIM_INVALID_IF(given[0] != result[0] || given[1] != result[1], return false,
                      "the shapes %s and %s differ in N or C", ASCSIM_TEXT(given), ASCSIM_TEXT(result))
    return true;
}
