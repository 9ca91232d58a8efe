// The logs and checks of hand-written aclnn code.
#pragma once

#include <unistd.h>

#include <string>
#include <unordered_map>

#include "aclnn/opdev/op_errno.h"
#include "ascsim/host/op_api.h"
// It has macros of the same names for tiling code, so it must not come later.
#include "op_common/log/log.h"

// Codes that only hand-written code returns.
#define ACLNN_ERR_INNER_CREATE_EXECUTOR 561101
#define ACLNN_ERR_INNER_NOT_TRANS_EXECUTOR 561102
#define ACLNN_ERR_INNER_WRONG_ATTR_INFO_SIZE 561104
#define ACLNN_ERR_INNER_KEY_CONFILICT 561105
#define ACLNN_ERR_INNER_KEY_CONFLICT 561105
#define ACLNN_ERR_INNER_INVALID_IMPL_MODE 561106
#define ACLNN_ERR_INNER_OPP_PATH_NOT_FOUND 561107
#define ACLNN_ERR_INNER_LOAD_JSON_FAILED 561108
#define ACLNN_ERR_INNER_JSON_VALUE_NOT_FOUND 561109
#define ACLNN_ERR_INNER_JSON_FORMAT_INVALID 561110
#define ACLNN_ERR_INNER_JSON_DTYPE_INVALID 561111
#define ACLNN_ERR_INNER_OPP_KERNEL_PKG_NOT_FOUND 561112
#define ACLNN_ERR_INNER_OP_FILE_INVALID 561113
#define ACLNN_ERR_INNER_ATTR_NUM_OUT_OF_BOUND 561114
#define ACLNN_ERR_INNER_ATTR_LEN_NOT_ENOUGH 561115
#define ACLNN_ERR_INNER_INPUT_NUM_IN_JSON_TOO_LARGE 561116
#define ACLNN_ERR_INNER_INPUT_JSON_IS_NULL 561117
#define ACLNN_ERR_INNER_STATIC_WORKSPACE_INVALID 561118
#define ACLNN_ERR_INNER_STATIC_BLOCK_DIM_INVALID 561119

namespace ascsim::opdev {

// Some files give an operator's name in the place of the code, as tiling code does.
template <typename Code>
aclnnStatus codeOf(const Code& code) {
    if constexpr (std::is_convertible_v<Code, aclnnStatus>) return code == 0 ? ACLNN_ERR_INNER : code;
    return ACLNN_ERR_PARAM_INVALID;
}

}  // namespace ascsim::opdev

#undef OP_LOGD
#undef OP_LOGI
#undef OP_LOGW
#undef OP_LOGE
#undef OP_LOGE_WITHOUT_REPORT
#undef OP_EVENT
#undef OP_CHECK

#define ASCSIM_API_LOG(level, code, ...)                                                     \
    do {                                                                                     \
        if (ascsim_operator_logs(level)) ascsim_api_log(__func__, level, code, __VA_ARGS__); \
    } while (0)

#define OP_LOGD(...) ASCSIM_API_LOG(DLOG_DEBUG, 0, __VA_ARGS__)
#define OP_LOGI(...) ASCSIM_API_LOG(DLOG_INFO, 0, __VA_ARGS__)
#define OP_EVENT(...) ASCSIM_API_LOG(DLOG_INFO, 0, __VA_ARGS__)
#define OP_LOGW(...) ASCSIM_API_LOG(DLOG_WARN, 0, __VA_ARGS__)
#define OP_LOGE(code, ...) ASCSIM_API_LOG(DLOG_ERROR, ::ascsim::opdev::codeOf(code), __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT(code, ...) ASCSIM_API_LOG(DLOG_ERROR, 0, __VA_ARGS__)

#define OP_CHECK(condition, log, leave) \
    do {                                \
        if (!(condition)) {             \
            log;                        \
            leave;                      \
        }                               \
    } while (0)
#define OP_CHECK_NO_RETURN(condition, log) OP_CHECK(condition, log, )
#define OP_CHECK_NOTNULL(pointer) CHECK_COND((pointer) != nullptr, ACLNN_ERR_INNER_NULLPTR, "`%s` is null", #pointer)
#define CHECK_RET(condition, result) \
    OP_CHECK(condition, OP_LOGE_WITHOUT_REPORT(0, "`%s` does not hold", #condition), return result)
#define CHECK_COND(condition, result, ...) OP_CHECK(condition, OP_LOGE(result, __VA_ARGS__), return result)
#define CHECK_RET_CODE(call, ...)                                             \
    do {                                                                      \
        const aclnnStatus ascsimStatus = call;                                \
        CHECK_COND(ascsimStatus == ACLNN_SUCCESS, ascsimStatus, __VA_ARGS__); \
    } while (0)
