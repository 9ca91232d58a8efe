#include "runtime/streams/threads.h"

#include <linux/futex.h>
#include <sys/syscall.h>

#include <cstdio>
#include <filesystem>
#include <fstream>

namespace ascsim::runtime {
namespace {

namespace fs = std::filesystem;

// Another process could wake a thread that waits on shared memory.
bool isPrivate(uint64_t address) {
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        uint64_t start, end;
        char sharing;
        const int fields = std::sscanf(line.c_str(), "%lx-%lx %*3c%c", &start, &end, &sharing);
        if (fields == 3 && address >= start && address < end) return sharing == 'p';
    }
    return false;
}

bool sleepsUntilWoken(const fs::path& thread) {
    std::ifstream file(thread / "syscall");
    uint64_t call, address, operation, value, timeout;
    if (!(file >> call >> std::hex >> address >> operation >> value >> timeout)) return false;
    const uint64_t command = operation & FUTEX_CMD_MASK;
    if (call != SYS_futex || timeout != 0 || (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET)) return false;
    return (operation & FUTEX_PRIVATE_FLAG) != 0 || isPrivate(address);
}

std::string contextSwitches(const fs::path& thread) {
    std::ifstream file(thread / "status");
    std::string counts;
    for (std::string word; file >> word;) {
        if ((word == "voluntary_ctxt_switches:" || word == "nonvoluntary_ctxt_switches:") && file >> word) {
            counts += " " + word;
        }
    }
    return counts;
}

}  // namespace

std::optional<std::string> describeSleepers(FunctionRef<bool(uint32_t)> isLeftOut) {
    std::string description;
    std::error_code error;
    for (fs::directory_iterator thread("/proc/self/task", error), end; thread != end; thread.increment(error)) {
        const std::string id = thread->path().filename();
        if (isLeftOut(std::stoul(id))) continue;
        if (!sleepsUntilWoken(thread->path())) return {};
        description += id + contextSwitches(thread->path()) + "\n";
    }
    return error ? std::nullopt : std::optional(description);
}

}  // namespace ascsim::runtime
