// Remembers which branches of the user's code have been taken.
#include "ascsim/core/coverage.h"

#include <atomic>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace {

struct Taken {
    std::mutex mutex;
    std::set<std::string> lines;
    std::string text;
    std::atomic<uint64_t> round = 0;  // 0 until someone asks.

    void add(std::string line) {
        const std::lock_guard guard(mutex);
        lines.insert(std::move(line));
    }
};

// A kernel may still run while the program ends.
Taken& taken = *new Taken;

}  // namespace

void ascsim_branch(bool isTaken, const char* place) {
    // A scalar loop comes here at every step.
    struct Seen {
        const char* place;
        uint64_t round;
    };
    constexpr uintptr_t places = 509;
    thread_local std::vector<Seen> seen(2 * places);
    Seen& last = seen[2 * (reinterpret_cast<uintptr_t>(place) % places) + isTaken];
    const uint64_t round = taken.round.load(std::memory_order_relaxed);
    if (round == 0 || (last.place == place && last.round == round)) return;
    last = {place, round};
    taken.add((isTaken ? "T " : "F ") + std::string(place));
}

void ascsim_note_tiling_key(uint64_t key) {
    if (taken.round != 0) taken.add("K " + std::to_string(key));
}

const char* ascsim_take_branches() {
    const std::lock_guard guard(taken.mutex);
    ++taken.round;
    taken.text.clear();
    for (const std::string& line : taken.lines) taken.text += line + '\n';
    taken.lines.clear();
    return taken.text.c_str();
}
