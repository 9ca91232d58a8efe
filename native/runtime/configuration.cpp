#include "runtime/configuration.h"

#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <sstream>

namespace ascsim::runtime {

Configuration configuration;

namespace {

// The string that follows a key, at any depth.
std::optional<std::string> settingOf(const std::string& text, const std::string& key) {
    const size_t at = text.find('"' + key + '"');
    if (at == text.npos) return std::nullopt;
    std::string value;
    std::istringstream(text.substr(text.find(':', at) + 1)) >> std::quoted(value);
    return value;
}

}  // namespace

Configuration readConfiguration(Call call, const char* path) {
    std::ifstream file(path);
    if (!file) refuse(call, ACL_ERROR_INVALID_FILE, format("the configuration file %s cannot be read", path));
    const std::string text = (std::ostringstream() << file.rdbuf()).str();
    if (settingOf(text, "profiler") && settingOf(text, "switch") == "on")
        machine::unsupported(call, "aclInit with a profiler configuration");
    if (settingOf(text, "dump_scene") || settingOf(text, "dump_debug") == "on" ||
        settingOf(text, "dump_data") == "stats")
        machine::unsupported(call, "aclInit with a dump of exceptions, overflows or statistics");
    Configuration read;
    if (const auto device = settingOf(text, "default_device")) read.defaultDevice = std::atoi(device->c_str());
    // Without this switch a dump is of models alone.
    if (const auto folder = settingOf(text, "dump_path"); folder && settingOf(text, "dump_op_switch") == "on") {
        const std::string mode = settingOf(text, "dump_mode").value_or("output");
        read.dumpFolder = *folder;
        read.dumpsInputs = mode != "output";
        read.dumpsOutputs = mode != "input";
    }
    return read;
}

}  // namespace ascsim::runtime
