// --expect: each result that the program takes back, and that has the size of an expected one, goes to Python.
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "machine/worker.h"
#include "os/digest.h"
#include "record/reader.h"
#include "replay/kept.h"
#include "replay/replay.h"

namespace ascsim::replay {

namespace {

class Results final : public Observer {
    void transfer(Call, TransferSide to, TransferSide from, uint64_t bytes) override {
        // Python copies for itself, and only says what it reads.
        const bool reachesHost = to.allocation == nullptr && (to.address != nullptr || isEmbedded());
        if (reachesHost && from.allocation != nullptr) offer(from.address, bytes);
    }

    // A program reads what GmAlloc has given it with no copy, and at any time before it frees it.
    void freeing(Call, Allocation& allocation) override {
        if (allocation.hostVisible && allocation.holders != 0) offer(allocation.start, allocation.bytes);
    }

    void offer(const uint8_t* start, uint64_t bytes) {
        const std::vector<uint64_t>& sizes = options().expectedSizes;
        if (std::find(sizes.begin(), sizes.end(), bytes) == sizes.end()) return;
        Digest digest;
        digest.add(start, bytes);
        // A loop that times a kernel gets the same again and again.
        if (!offered.insert(digest.value()).second) return;
        int ends[2];
        if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) fail("there is no socket left for --expect");
        const pid_t copy = serveInCopy(ends[0], ends[1]);
        close(ends[0]);
        runModule("debug.expecting",
                  {std::to_string(ends[1]), std::to_string(reinterpret_cast<uintptr_t>(start)), std::to_string(bytes)});
        close(ends[1]);
        if (copy > 0) kill(copy, SIGKILL), TEMP_FAILURE_RETRY(waitpid(copy, nullptr, 0));
    }

    std::set<uint64_t> offered;
};

}  // namespace

void compareResults(Machine& machine) {
    machine.observers.add(machine.parts.get<Results>(), Observer::AnyThread);
    keepLaunches(machine);
}

}  // namespace ascsim::replay
