#include "record/reader.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <vector>

extern "C" __attribute__((weak, visibility("default"))) const char ascsim_python[];

namespace ascsim {

namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// The fields of /proc/PID/stat, counted from the one after the name.
constexpr size_t parentField = 1, startField = 19;

Words statusOf(const std::string& process) {
    std::ifstream file("/proc/" + process + "/stat");
    const std::string text(std::istreambuf_iterator<char>(file), {});
    std::istringstream fields(text.substr(text.rfind(')') + 1));
    return {std::istream_iterator<std::string>(fields), {}};
}

struct Ancestor {
    std::string process, start;
};

// The parent is first.
std::vector<Ancestor> ancestors() {
    std::vector<Ancestor> found;
    for (std::string process = std::to_string(getppid()); process != "0";) {
        const Words status = statusOf(process);
        if (status.size() <= startField) break;
        found.push_back({process, status[startField]});
        process = status[parentField];
    }
    return found;
}

// A command may clear the environment of what it starts. `ascsim exec` leaves a link that is named for its process.
std::string findReader() {
    const char* given = std::getenv("ASCSIM_RECORD_DIR");
    if (given != nullptr && *given != '\0') return given;
    for (const auto& [process, start] : ancestors()) {
        const std::string link = "/tmp/ascsim-exec-" + process + "-" + start;
        struct stat found, maker;
        if (lstat(link.c_str(), &found) != 0 || stat(("/proc/" + process).c_str(), &maker) != 0) continue;
        std::error_code error;
        if (found.st_uid == geteuid() || found.st_uid == maker.st_uid) return fs::read_symlink(link, error);
    }
    return {};
}

// Once the reader has gone, anyone may take its address.
bool isTrusted(int relay) {
    ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(relay, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return false;
    for (const Ancestor& ancestor : ancestors()) {
        if (ancestor.process == std::to_string(peer.pid)) return true;
    }
    return peer.uid == 0 || peer.uid == geteuid();
}

// The name that it was loaded by may be relative to a folder that the program later leaves.
fs::path findLibrary() {
    Dl_info info;
    std::error_code error;
    return dladdr(reinterpret_cast<void*>(findLibrary), &info) != 0 ? fs::absolute(info.dli_fname, error) : fs::path();
}

const fs::path& library = *new fs::path(findLibrary());

// The library is PACKAGES/ascsim/_native/lib/libascsim.so, and PACKAGES is usually PREFIX/lib/pythonX.Y/site-packages.
Words pythonCommand(const std::string& statement) {
    std::error_code error;
    const fs::path packages = (fs::canonical(library, error) / "../../../..").lexically_normal().parent_path();
    const fs::path version = packages.parent_path();
    const char* toolkit = std::getenv("ASCEND_HOME_PATH");
    const fs::path candidates[] = {
        fs::read_symlink(library.parent_path() / "ascsim-python", error),
        // A project's own Python loads the library from where it is installed, and not from the toolkit.
        toolkit != nullptr ? fs::read_symlink(fs::path(toolkit) / "lib64/ascsim-python", error) : "",
        ascsim_python != nullptr ? ascsim_python : "",
        version.parent_path().parent_path() / "bin" / version.filename(),
        "/usr/bin" / version.filename(),
    };
    std::string python = "python3";
    for (const fs::path& candidate : candidates) {
        if (!fs::is_regular_file(candidate, error)) continue;
        python = candidate;
        break;
    }
    const char* start = "import sys; p = sys.argv.pop(1); p in sys.path or sys.path.insert(0, p); ";
    return {python, "-E", "-P", "-c", start + statement, packages};
}

Words reportCommand(const std::string& directory, bool isLast) {
    Words command = pythonCommand("from ascsim._report import main; main()");
    if (!isLast) command.push_back("--so-far");
    command.push_back(directory);
    return command;
}

bool runAndWait(const Words& command, const posix_spawn_file_actions_t* actions) {
    std::vector<char*> arguments;
    for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);
    // Ctrl-C would end a starting Python in a traceback. A tool heeds these once it is ready, and a report is short.
    sigset_t held;
    sigemptyset(&held);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&held, number);
    posix_spawnattr_t settings;
    posix_spawnattr_init(&settings);
    posix_spawnattr_setsigmask(&settings, &held);
    posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETSIGMASK);
    pid_t child;
    const bool hasStarted = posix_spawnp(&child, arguments[0], actions, &settings, arguments.data(), environ) == 0;
    posix_spawnattr_destroy(&settings);
    if (!hasStarted) return false;
    while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
    return true;
}

void runPython(const std::string& statement, const Words& arguments) {
    Words command = pythonCommand(statement);
    command.insert(command.end(), arguments.begin(), arguments.end());
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    runAndWait(command, &actions);
    posix_spawn_file_actions_destroy(&actions);
}

}  // namespace

const std::string& readersDirectory() {
    static const auto& directory = *new std::string(findReader());
    return directory;
}

// toolkit/ascend_profiler.py makes the link.
std::string profilersDirectory() {
    const char *state = std::getenv("XDG_STATE_HOME"), *home = std::getenv("HOME");
    const bool hasState = state != nullptr && *state != '\0';
    if (!hasState && home == nullptr) return {};
    const fs::path link = (hasState ? fs::path(state) : fs::path(home) / ".local/state") / "ascsim" / "profiler";
    std::error_code error;
    return fs::is_directory(link, error) ? fs::read_symlink(link, error) : fs::path();
}

int openRelay(const std::string& fileName) {
    if (readersDirectory().empty()) return -1;
    sockaddr_un address{AF_UNIX, {}};
    const std::string name = fs::path(readersDirectory()).filename();
    const size_t length =
        offsetof(sockaddr_un, sun_path) + 1 + name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
    const int relay = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    char welcome;
    const bool isOpen = TEMP_FAILURE_RETRY(connect(relay, reinterpret_cast<sockaddr*>(&address), length)) == 0 &&
                        isTrusted(relay) && TEMP_FAILURE_RETRY(read(relay, &welcome, 1)) == 1;
    if (isOpen && sendAll(relay, fileName + "\n")) return relay;
    close(relay);
    return -1;
}

bool sendAll(int relay, std::string_view text) {
    while (!text.empty()) {
        const ssize_t count = TEMP_FAILURE_RETRY(send(relay, text.data(), text.size(), MSG_NOSIGNAL));
        if (count < 0) return false;
        text.remove_prefix(count);
    }
    return true;
}

bool printRecord(const std::string& directory, bool isLast) {
    const Words command = reportCommand(directory, isLast);
    if (!runAndWait(command, nullptr)) {
        std::fprintf(stderr, "ascsim: %s cannot be started to print this run's findings; use `ascsim run`\n",
                     command[0].c_str());
    }
    std::error_code error;
    // A file, and not Python's status, because a program may ignore SIGCHLD or collect children itself.
    const bool passes = fs::exists(directory + "/passed", error);
    if (isLast) fs::remove_all(directory, error);
    return passes;
}

bool runCompiler(const Words& arguments, const std::string& logPath) {
    Words command = pythonCommand("from ascsim.toolkit.tools import main; sys.exit(main('bisheng', sys.argv[1:]))");
    command.insert(command.end(), arguments.begin(), arguments.end());
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, logPath.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    const bool hasRun = runAndWait(command, &actions);
    posix_spawn_file_actions_destroy(&actions);
    return hasRun;
}

void runModule(const char* name, const Words& arguments) {
    runPython(std::string("from ascsim.") + name + " import main; main()", arguments);
}

void runTool(const char* name, const Words& arguments) {
    runPython(std::string("from ascsim.toolkit.tools import main; sys.exit(main('") + name + "', sys.argv[1:]))",
              arguments);
}

void printAfterSuddenEnd(const std::string& directory) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return;
    // The read returns when this process ends. The waiter is no child of it, so the program's own wait() is unaffected.
    const char* script = "exec 3<&0 >/dev/null; (read -r _ <&3; [ -d \"$0\" ] && \"$@\"; rm -rf \"$0\") &";
    Words command{"/bin/sh", "-c", script, directory};
    for (std::string& word : reportCommand(directory, true)) command.push_back(std::move(word));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
#if __GLIBC_PREREQ(2, 34)
    // A pipe or socket of the program's must close when the program closes it.
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
#endif
    runAndWait(command, &actions);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
}

}  // namespace ascsim
