// The log of operators' host code. An error's words also go into the finding for a host function that fails.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <cinttypes>
#include <sstream>

#include "ascsim/host/contexts.h"
#include "base/err_msg.h"
#include "graph/utils/type_utils.h"

constexpr int32_t OP_MODULE_ID = OP;

#ifndef OP_SUBMOD_NAME
#define OP_SUBMOD_NAME "OPS_BASE"
#endif

namespace Ops {
namespace Base {

inline uint64_t GetTid() { return static_cast<uint64_t>(syscall(SYS_gettid)); }

inline std::string GetOpInfo(const std::string& name) { return name; }
inline std::string GetOpInfo(const char* name) { return name == nullptr ? "nil" : name; }
inline std::string GetOpInfo(const gert::ExtendedKernelContext* context) {
    return context == nullptr ? "nil" : context->GetNodeType();
}
inline const char* GetSafeStr(const char* text) { return text == nullptr ? "nil" : text; }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }

inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }

inline std::string ToString(const gert::Shape& shape) {
    std::string text;
    for (size_t i = 0; i < shape.GetDimNum(); ++i) text += (i == 0 ? "" : ", ") + std::to_string(shape[i]);
    return "[" + text + "]";
}

inline std::string ToString(const std::vector<const gert::Shape*>& shapes) {
    std::string text;
    for (const gert::Shape* shape : shapes) text += (text.empty() ? "" : ", ") + ToString(*shape);
    return "[" + text + "]";
}

}  // namespace Base
}  // namespace Ops

namespace ascsim {

template <typename... Details>
std::string joinedDetails(const Details&... details) {
    std::ostringstream text;
    const char* separator = "";
    (void)std::initializer_list<int>{(text << separator << details, separator = "; ", 0)...};
    return text.str();
}

}  // namespace ascsim

#define ASCSIM_LOG(level, name, ...)                                                                                \
    do {                                                                                                            \
        if (ascsim_operator_logs(level)) (::ascsim::OperatorLog{level, ::Ops::Base::GetOpInfo(name)})(__VA_ARGS__); \
    } while (0)

#define OP_LOGD(name, ...) ASCSIM_LOG(DLOG_DEBUG, name, __VA_ARGS__)
#define OP_LOGI(name, ...) ASCSIM_LOG(DLOG_INFO, name, __VA_ARGS__)
#define OP_LOGW(name, ...) ASCSIM_LOG(DLOG_WARN, name, __VA_ARGS__)
#define OP_LOGE(name, ...) ASCSIM_LOG(DLOG_ERROR, name, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT(name, ...) ASCSIM_LOG(DLOG_ERROR, name, __VA_ARGS__)
#define D_OP_LOGD(name, ...) ASCSIM_LOG(DLOG_DEBUG, name, __VA_ARGS__)
#define D_OP_LOGI(name, ...) ASCSIM_LOG(DLOG_INFO, name, __VA_ARGS__)
#define D_OP_LOGW(name, ...) ASCSIM_LOG(DLOG_WARN, name, __VA_ARGS__)
#define D_OP_LOGE(name, ...) ASCSIM_LOG(DLOG_ERROR, name, __VA_ARGS__)
#define ASC_CPU_LOG_DEBUG(...) ASCSIM_LOG(DLOG_DEBUG, "", __VA_ARGS__)
#define ASC_CPU_LOG_INFO(...) ASCSIM_LOG(DLOG_INFO, "", __VA_ARGS__)
#define ASC_CPU_LOG_WARNING(...) ASCSIM_LOG(DLOG_WARN, "", __VA_ARGS__)
#define ASC_CPU_LOG_ERROR(...) ASCSIM_LOG(DLOG_ERROR, "", __VA_ARGS__)
#define OP_LOGE_LIBOPAPI_REPORT(name, ...) ASCSIM_LOG(DLOG_ERROR, name, __VA_ARGS__)
#define OpLogSub(module, level, name, ...) ASCSIM_LOG(level, name, __VA_ARGS__)
#define OpLogErrSub(module, level, name, ...) ASCSIM_LOG(level, name, __VA_ARGS__)

#define OP_CHECK_IF(condition, log, leave) \
    do {                                   \
        if (condition) {                   \
            log;                           \
            leave;                         \
        }                                  \
    } while (0)

#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF((pointer) == nullptr, ASCSIM_LOG(DLOG_ERROR, context, "%s is null", #pointer), return ge::GRAPH_FAILED)

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

#define ASCSIM_LOG_DETAILS(what, name, ...) \
    ASCSIM_LOG(DLOG_ERROR, name, what ": %s", ::ascsim::joinedDetails(__VA_ARGS__).c_str())
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(...) ASCSIM_LOG_DETAILS("invalid input shape", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(...) ASCSIM_LOG_DETAILS("invalid attribute", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(...) ASCSIM_LOG_DETAILS("invalid attribute size", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT(...) ASCSIM_LOG_DETAILS("invalid input", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(...) ASCSIM_LOG_DETAILS("invalid input size", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(...) ASCSIM_LOG_DETAILS("invalid input format", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(...) ASCSIM_LOG_DETAILS("invalid input type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(...) ASCSIM_LOG_DETAILS("invalid shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(...) ASCSIM_LOG_DETAILS("invalid shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(...) ASCSIM_LOG_DETAILS("invalid shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) ASCSIM_LOG_DETAILS("invalid rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(...) ASCSIM_LOG_DETAILS("invalid rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(...) ASCSIM_LOG_DETAILS("invalid ranks", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) ASCSIM_LOG_DETAILS("invalid size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(...) ASCSIM_LOG_DETAILS("invalid size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(...) ASCSIM_LOG_DETAILS("invalid sizes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(...) ASCSIM_LOG_DETAILS("invalid format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(...) ASCSIM_LOG_DETAILS("invalid format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(...) ASCSIM_LOG_DETAILS("invalid formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(...) ASCSIM_LOG_DETAILS("invalid type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(...) ASCSIM_LOG_DETAILS("invalid type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(...) ASCSIM_LOG_DETAILS("invalid types", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(...) ASCSIM_LOG_DETAILS("invalid tensor count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(...) ASCSIM_LOG_DETAILS("invalid tensor counts", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(...) ASCSIM_LOG_DETAILS("invalid value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(...) ASCSIM_LOG_DETAILS("invalid list size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(...) ASCSIM_LOG_DETAILS("invalid value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(...) ASCSIM_LOG_DETAILS("invalid values", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(...) ASCSIM_LOG_DETAILS("invalid stride", __VA_ARGS__)
#define OP_LOGE_FOR_FILE_PATH(...) ASCSIM_LOG_DETAILS("invalid path", __VA_ARGS__)
#define OP_LOGE_FOR_FILE_OPEN(...) ASCSIM_LOG_DETAILS("cannot open", __VA_ARGS__)
#define OP_LOGE_FOR_FILE_PARSE(...) ASCSIM_LOG_DETAILS("cannot parse", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG(...) ASCSIM_LOG_DETAILS("invalid config", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(...) ASCSIM_LOG_DETAILS("invalid config", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON(...) ASCSIM_LOG_DETAILS("invalid configs", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_GRAPH_NODE(...) ASCSIM_LOG_DETAILS("invalid graph node", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(...) ASCSIM_LOG_DETAILS("invalid argument", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(...) ASCSIM_LOG_DETAILS("invalid list size", __VA_ARGS__)
