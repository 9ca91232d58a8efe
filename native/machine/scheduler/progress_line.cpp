#include "machine/scheduler/progress_line.h"

#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "machine/launch.h"

namespace ascsim::machine {

namespace {

constexpr double firstAfterSeconds = 2, periodSeconds = 0.5;
constexpr char erase[] = "\r\033[K";

void showOnTerminal(const char* text) {
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text, std::strlen(text));
}

}  // namespace

void showProgress(Launch& launch) {
    const double now = wallSeconds();
    double last = launch.progressShownAt;
    if (now - launch.startSeconds < firstAfterSeconds || now - last < periodSeconds || !isatty(STDERR_FILENO) ||
        !launch.progressShownAt.compare_exchange_strong(last, now)) {
        return;
    }
    // Short enough for any terminal, since a line that wraps cannot be erased.
    char line[100];
    std::snprintf(line, sizeof line, "%sascsim: %.28s: %u of %u blocks done, %d s", erase, launch.task.kernel,
                  launch.blocksEnded.load(), launch.runningBlocks(), static_cast<int>(now - launch.startSeconds));
    showOnTerminal(line);
}

void eraseProgress(Launch& launch) {
    if (launch.progressShownAt != 0) showOnTerminal(erase);
    launch.progressShownAt = 0;
}

}  // namespace ascsim::machine
