#include "runtime/log.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "acl/acl.h"
#include "machine/types.h"

namespace ascsim::runtime {
namespace {

constexpr const char* moduleNames[] = {"RUNTIME", "ASCENDCL", "APP"};
constexpr const char* levelNames[] = {"DEBUG", "INFO", "WARNING", "ERROR"};

const char* variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0' ? value : nullptr;
}

// The digit that the text starts with, if it is a whole setting and at most `largest`; else -1.
int digit(const char* text, int largest) {
    if (text == nullptr || text[0] < '0' || text[0] > '0' + largest) return -1;
    return text[1] == '\0' || text[1] == ':' ? text[0] - '0' : -1;
}

int levelOfModule(const char* settings, const char* module) {
    const std::string list = std::string(":") + (settings != nullptr ? settings : "");
    const std::string key = std::string(":") + module + "=";
    const size_t at = list.find(key);
    return at == std::string::npos ? -1 : digit(list.c_str() + at + key.size(), 4);
}

struct Settings {
    LogLevel levels[3] = {LogLevel::None, LogLevel::None, LogLevel::None};
    bool events = false;
    bool toScreen = false;
    std::string directory;

    Settings() {
        bool asked = false;
        const auto read = [&](const char* name) {
            asked = asked || variable(name) != nullptr;
            return variable(name);
        };
        // The later name wins.
        for (const char* name :
             {"ASCEND_SLOG_PRINT_TO_SCREEN", "ASCEND_SLOG_PRINT_TO_STDOUT", "ASCEND_LOG_PRINT_TO_STDOUT"}) {
            if (const int value = digit(read(name), 1); value >= 0) toScreen = value == 1;
        }
        int level = static_cast<int>(LogLevel::Error);
        // This one counts up towards more detail.
        if (const int detail = digit(read("ASCEND_SLOG_PRINT_LEVEL"), 3); detail >= 0) level = 3 - detail;
        if (const int global = digit(read("ASCEND_GLOBAL_LOG_LEVEL"), 4); global >= 0) level = global;
        const char* modules = read("ASCEND_MODULE_LOG_LEVEL");
        const bool eventsOff = digit(read("ASCEND_GLOBAL_EVENT_ENABLE"), 1) == 0;
        if (const char* home = variable("HOME")) directory = std::string(home) + "/ascend/log";
        if (const char* work = read("ASCEND_WORK_PATH")) directory = std::string(work) + "/log";
        if (const char* path = read("ASCEND_PROCESS_LOG_PATH")) directory = path;
        if (!asked) return;
        for (size_t module = 0; module < 3; ++module) {
            const int own = levelOfModule(modules, moduleNames[module]);
            levels[module] = static_cast<LogLevel>(own >= 0 ? own : level);
        }
        events = !eventsOff && static_cast<LogLevel>(level) != LogLevel::None;
    }
};

const Settings& settings() {
    static const Settings& instance = *new Settings;
    return instance;
}

std::string now(const char* pattern, const char* fractionPattern) {
    timeval time;
    gettimeofday(&time, nullptr);
    tm fields;
    char text[32];
    std::strftime(text, sizeof text, pattern, localtime_r(&time.tv_sec, &fields));
    char fraction[16];
    std::snprintf(fraction, sizeof fraction, fractionPattern, static_cast<int>(time.tv_usec / 1000));
    return std::string(text) + fraction;
}

FILE* openLog(const char* kind) {
    if (settings().toScreen) return stdout;
    if (settings().directory.empty()) return nullptr;
    const std::string folder = settings().directory + "/" + kind + "/plog/";
    for (size_t end = folder.find('/', 1); end != std::string::npos; end = folder.find('/', end + 1)) {
        mkdir(folder.substr(0, end).c_str(), 0750);
    }
    const std::string path = folder + format("plog-%d_%s.log", getpid(), now("%Y%m%d%H%M%S", "%03d").c_str());
    FILE* file = std::fopen(path.c_str(), "ae");
    if (file == nullptr) std::fprintf(stderr, "ascsim: cannot write the log %s: %s\n", path.c_str(), strerror(errno));
    return file;
}

void writeLine(FILE* file, const char* label, LogModule module, const std::string& text) {
    if (file == nullptr) return;
    std::fprintf(file, "[%s] %s(%d,%s):%s %s\n", label, moduleNames[machine::indexOf(module)], getpid(),
                 program_invocation_short_name, now("%Y-%m-%d-%H:%M:%S", ".%03d").c_str(), text.c_str());
    std::fflush(file);
}

std::string formatList(const char* pattern, va_list arguments) {
    char* text = nullptr;
    if (vasprintf(&text, pattern, arguments) < 0) return pattern;
    std::string result = text;
    std::free(text);
    return result;
}

}  // namespace

bool logs(LogModule module, LogLevel level) {
    return level < LogLevel::None && level >= settings().levels[machine::indexOf(module)];
}

void log(LogModule module, LogLevel level, const std::string& text) {
    if (!logs(module, level)) return;
    static FILE* const file = openLog("debug");
    writeLine(file, levelNames[machine::indexOf(level)], module, text);
}

void logEvent(const std::string& text) {
    if (!settings().events) return;
    static FILE* const file = openLog("run");
    writeLine(file, "EVENT", LogModule::Runtime, text);
}

std::string format(const char* pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    std::string text = formatList(pattern, arguments);
    va_end(arguments);
    return text;
}

}  // namespace ascsim::runtime

void aclAppLog(aclLogLevel logLevel, const char* func, const char* file, uint32_t line, const char* fmt, ...) {
    using namespace ascsim::runtime;
    if (func == nullptr || file == nullptr || fmt == nullptr) return;
    va_list arguments;
    va_start(arguments, fmt);
    const std::string text = formatList(fmt, arguments);
    va_end(arguments);
    log(LogModule::Application, static_cast<LogLevel>(logLevel),
        format("[%s:%u]%s: %s", file, line, func, text.c_str()));
}
