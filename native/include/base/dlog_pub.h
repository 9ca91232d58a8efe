// The log's macros. Projects test this guard by name.
#ifndef DLOG_PUB_H_
#define DLOG_PUB_H_

#include "base/log_types.h"

#define dlog_debug(module, ...) DlogRecord(module, DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(module, ...) DlogRecord(module, DLOG_INFO, __VA_ARGS__)
#define dlog_warn(module, ...) DlogRecord(module, DLOG_WARN, __VA_ARGS__)
#define dlog_error(module, ...) DlogRecord(module, DLOG_ERROR, __VA_ARGS__)
#define dlog_event(module, ...) DlogRecord(module, DLOG_INFO, __VA_ARGS__)
#define Dlog(module, level, ...) DlogRecord(module, level, __VA_ARGS__)
#define DlogSub(module, part, level, ...) (::ascsim::OperatorLog{level, part})(__VA_ARGS__)

#endif
