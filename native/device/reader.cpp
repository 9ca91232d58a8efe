#include "device/reader.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <vector>

extern "C" __attribute__((weak, visibility("default"))) const char ascsim_python[];

namespace ascsim::device {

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

// A command may clear the environment of what it starts. `ascsim exec` leaves a link that is named for its process.
std::string findReader() {
    const char* given = std::getenv("ASCSIM_RECORD_DIR");
    if (given != nullptr && *given != '\0') return given;
    for (std::string process = std::to_string(getppid()); process != "0";) {
        const Words status = statusOf(process);
        if (status.size() <= startField) break;
        const std::string link = "/tmp/ascsim-exec-" + process + "-" + status[startField];
        struct stat found;
        std::error_code error;
        if (lstat(link.c_str(), &found) == 0 && found.st_uid == geteuid()) return fs::read_symlink(link, error);
        process = status[parentField];
    }
    return {};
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
    const fs::path candidates[] = {
        fs::read_symlink(library.parent_path() / "ascsim-python", error),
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
    pid_t child;
    if (posix_spawnp(&child, arguments[0], actions, nullptr, arguments.data(), environ) != 0) return false;
    while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
    return true;
}

}  // namespace

const std::string& readersDirectory() {
    static const auto& directory = *new std::string(findReader());
    return directory;
}

void printRecord(const std::string& directory, bool isLast) {
    std::fflush(nullptr);
    const Words command = reportCommand(directory, isLast);
    if (!runAndWait(command, nullptr)) {
        std::fprintf(stderr, "ascsim: %s cannot be started to print this run's findings; use `ascsim run`\n",
                     command[0].c_str());
    }
    std::error_code error;
    if (isLast) fs::remove_all(directory, error);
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

void runTool(const char* name, const Words& arguments) {
    Words command = pythonCommand("from ascsim.toolkit.tools import main; sys.exit(main(sys.argv[1], sys.argv[2:]))");
    command.push_back(name);
    command.insert(command.end(), arguments.begin(), arguments.end());
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    runAndWait(command, &actions);
    posix_spawn_file_actions_destroy(&actions);
}

void printAfterSuddenEnd(const std::string& directory) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return;
    // The read returns when this process ends. The waiter is no child of it, so the program's own wait() is unaffected.
    const char* script = "exec 3<&0 >/dev/null; (read -r _ <&3; [ -d \"$0\" ] && exec \"$@\") &";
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

}  // namespace ascsim::device
