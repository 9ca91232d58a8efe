#include "device/record.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>

#include "device/core.h"

extern "C" __attribute__((weak, visibility("default"))) const char ascsim_python[];

namespace ascsim::device {

namespace {

constexpr int recordVersion = 1;

struct Writer {
    pid_t process = 0;  // A child of fork() starts a file of its own.
    int file = -1;
    std::string ownDirectory;
    std::vector<std::string> modules;
};

Writer& writer = *new Writer;

const char* givenDirectory() {
    const char* directory = std::getenv("ASCSIM_RECORD_DIR");
    return directory != nullptr && *directory != '\0' ? directory : nullptr;
}

void append(const JsonObject& object) {
    const std::string line = object.str() + "\n";
    for (size_t done = 0; done < line.size();) {
        const ssize_t count = write(writer.file, line.data() + done, line.size() - done);
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) fail((std::string("the run's record cannot be written: ") + std::strerror(errno)).c_str());
        done += count;
    }
}

void open() {
    if (writer.process == getpid()) return;
    writer = {getpid(), -1, {}, {}};
    std::string directory;
    if (givenDirectory() != nullptr) {
        directory = givenDirectory();
    } else {
        const char* temporary = std::getenv("TMPDIR");
        directory = std::string(temporary != nullptr && *temporary != '\0' ? temporary : "/tmp") + "/ascsim-XXXXXX";
        if (mkdtemp(directory.data()) != nullptr) writer.ownDirectory = directory;
    }
    const std::string path = directory + "/" + std::to_string(writer.process) + ".jsonl";
    writer.file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    if (writer.file < 0) fail(("the run's record cannot be written to " + path + ": " + std::strerror(errno)).c_str());
    append(JsonObject()
               .text("type", "begin")
               .number("version", recordVersion)
               .number("pid", writer.process)
               .text("chip", chip().name));
}

size_t moduleId(const link_map& module) {
    char resolved[PATH_MAX];
    const char* name = module.l_name[0] == '\0' ? "/proc/self/exe" : module.l_name;
    const std::string path = realpath(name, resolved) != nullptr ? resolved : name;
    const size_t id = std::find(writer.modules.begin(), writer.modules.end(), path) - writer.modules.begin();
    if (id == writer.modules.size()) {
        writer.modules.push_back(path);
        append(JsonObject().text("type", "module").number("id", id).text("path", path));
    }
    return id;
}

// A program that was started directly has no parent to read its record. This runs after the exit handlers, which
// may still find leaks.
__attribute__((destructor(101))) void printOwnRecord() {
    if (writer.ownDirectory.empty() || writer.process != getpid()) return;
    std::fflush(nullptr);
    const char* python = ascsim_python != nullptr ? ascsim_python : "python3";
    const char* arguments[] = {python, "-P", "-m", "ascsim._report", writer.ownDirectory.c_str(), nullptr};
    pid_t child;
    if (posix_spawnp(&child, python, nullptr, nullptr, const_cast<char**>(arguments), environ) != 0) {
        std::fprintf(stderr, "ascsim: %s cannot be started to print this run's findings; use `ascsim run`\n", python);
        return;
    }
    while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
}

}  // namespace

std::string jsonString(const char* text) {
    if (text == nullptr) return "null";
    std::string quoted = "\"";
    for (; *text != '\0'; ++text) {
        if (static_cast<unsigned char>(*text) < 0x20 || *text == '"' || *text == '\\') {
            char escape[8];
            std::snprintf(escape, sizeof escape, "\\u%04x", static_cast<unsigned char>(*text));
            quoted += escape;
        } else {
            quoted += *text;
        }
    }
    return quoted + "\"";
}

std::string jsonList(const std::vector<std::string>& items) {
    std::string list = "[";
    for (const std::string& item : items) list += (list.size() == 1 ? "" : ",") + item;
    return list + "]";
}

std::string jsonPlace(Site site) {
    open();
    Dl_info info;
    link_map* module = nullptr;
    if (site == nullptr || dladdr1(site, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0) {
        return "[-1,0]";
    }
    return jsonList(
        {std::to_string(moduleId(*module)), std::to_string(reinterpret_cast<uintptr_t>(site) - module->l_addr)});
}

JsonObject& JsonObject::raw(const char* key, const std::string& json) {
    members += (members.empty() ? "\"" : ",\"") + std::string(key) + "\":" + json;
    return *this;
}

bool isRecording() { return writer.process != 0 || givenDirectory() != nullptr; }

void record(const JsonObject& line) {
    open();
    append(line);
}

}  // namespace ascsim::device
