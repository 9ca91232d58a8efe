// The log's levels and functions. Projects also declare these functions themselves, so the library exports them.
#pragma once

#include <cstdint>
#include <string>

#include "ascsim/abi.h"

#ifndef DLOG_DEBUG
#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#endif

// A project that was written for several releases may have defined the operators' module itself.
#ifndef OP
enum { OP = 63 };
#endif

ASCSIM_EXPORT bool ascsim_operator_logs(int level);
ASCSIM_EXPORT void ascsim_operator_log(int level, const char* name, const char* format, ...);

ASCSIM_EXPORT int32_t CheckLogLevel(int32_t moduleId, int32_t logLevel);
ASCSIM_EXPORT void DlogRecord(int32_t moduleId, int32_t level, const char* fmt, ...);
ASCSIM_EXPORT void DlogFlush(void);
ASCSIM_EXPORT int32_t AlogCheckDebugLevel(uint32_t moduleId, int32_t level);
ASCSIM_EXPORT int32_t AlogRecord(uint32_t moduleId, uint32_t logType, int32_t level, const char* fmt, ...);

namespace ascsim {

struct OperatorLog {
    int level;
    std::string name;

    // Some calls give only their message, in the place of the name.
    ASCSIM_INLINE void operator()() const { ascsim_operator_log(level, "", "%s", name.c_str()); }

    template <typename... Arguments>
    ASCSIM_INLINE void operator()(const char* format, Arguments... arguments) const {
        ascsim_operator_log(level, name.c_str(), format, arguments...);
    }
};

}  // namespace ascsim
