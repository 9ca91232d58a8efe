// The log's kinds and modules. Projects test this guard by name.
#ifndef LOG_TYPES_H_
#define LOG_TYPES_H_

#include "ascsim/host/log_calls.h"

#define DLOG_NULL 4
#define DLOG_EVENT 0x10
#define DEBUG_LOG_MASK 0x00010000U
#define SECURITY_LOG_MASK 0x00100000U
#define RUN_LOG_MASK 0x01000000U
#define STDOUT_LOG_MASK 0x10000000U
#define MSG_LENGTH 1024

enum { DLOG_TYPE_DEBUG, DLOG_TYPE_RUN, DLOG_TYPE_MAX };

// The modules that operators and applications log as.
enum {
    SLOG = 0,
    HCCL = 3,
    RUNTIME = 7,
    APP = 33,
    AICPU = 36,
    FE = 39,
    GE = 45,
    ASCENDCL = 48,
    TBE = 57,
    ASCENDCKERNEL = 69
};

#endif
