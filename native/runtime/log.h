// The runtime's log, which the vendor's environment variables control. With none of them set, nothing is logged.
#pragma once

#include <string>

namespace ascsim::runtime {

enum class LogLevel { Debug, Info, Warning, Error, None };
enum class LogModule { Runtime, Acl, Application };

bool logs(LogModule module, LogLevel level);
void log(LogModule module, LogLevel level, const std::string& text);

// A milestone of the process, which has its own switch in place of a level.
void logEvent(const std::string& text);

__attribute__((format(printf, 1, 2))) std::string format(const char* pattern, ...);

}  // namespace ascsim::runtime
