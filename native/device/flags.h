// The event flags between the pipes of a core.
#pragma once

#include <string>

#include "ascsim/enums.h"
#include "device/order.h"

namespace ascsim::device {

constexpr int eventsPerPair = 8;

// The flags from one pipe to another. Each mask has a bit for each id.
struct FlagPair {
    uint8_t taken = 0;  // By AllocEventID or by a queue.
    uint8_t setByQueue = 0;
    uint8_t setByUser = 0;
};

struct UserFlag {
    Clocks ended;
    Call setBy;
};

struct Flags {
    FlagPair pairs[pipeCount][pipeCount];
    UserFlag userFlags[pipeCount][pipeCount][eventsPerPair];  // Valid where setByUser says so.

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

}  // namespace ascsim::device
