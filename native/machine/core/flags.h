// The event flags between the pipes of a core.
#pragma once

#include <map>
#include <string>

#include "ascsim/core/enums.h"
#include "machine/order/order.h"

namespace ascsim::machine {

constexpr int eventsPerPair = 8;
// The allocator of a device hands out ids beyond its flags too, and kernels get away with that.
constexpr int idsPerPair = 16;

// The flags from one pipe to another. Each mask has a bit for each id.
struct alignas(16) FlagPair {
    uint16_t taken = 0;  // By AllocEventID or by a queue.
    uint16_t setByQueue = 0;
    uint16_t setByUser = 0;
    uint16_t setTwice = 0;    // With no wait since.
    uint16_t mayStaySet = 0;  // It was set twice and waited for once, so a device may hold either state.
    bool hasRunOut = false;

    bool isFull() const { return static_cast<uint8_t>(taken) == UINT8_MAX; }
};

struct UserFlag {
    Clocks ended;
    Call setBy;
};

struct Flags {
    FlagPair pairs[pipeCount][pipeCount];
    UserFlag userFlags[pipeCount][pipeCount][idsPerPair];  // Valid where setByUser or mayStaySet says so.
    std::map<const UserFlag*, UserFlag> secondSets;        // One for each bit of setTwice.

    FlagPair& pair(PipePair pipes) { return pairs[indexOf(pipes.from)][indexOf(pipes.to)]; }
    UserFlag& userFlag(PipePair pipes, int64_t id) { return userFlags[indexOf(pipes.from)][indexOf(pipes.to)][id]; }

    template <typename Visit>
    void forEachPair(Visit&& visit) {
        for (size_t from = 0; from < pipeCount; ++from) {
            for (size_t to = 0; to < pipeCount; ++to) {
                visit(PipePair{static_cast<Pipe>(from), static_cast<Pipe>(to)}, pairs[from][to]);
            }
        }
    }
};

inline std::string eventName(PipePair pipes) { return std::string(nameOf(pipes.from)) + "_" + nameOf(pipes.to); }

}  // namespace ascsim::machine
