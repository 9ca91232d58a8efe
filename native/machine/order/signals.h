// What cores have signalled to one another, and not yet waited for.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <tuple>

#include "machine/order/order.h"

namespace ascsim::machine {

enum class Means : uint8_t { Flag, Partner, AllOfKind, VectorPair, ToCube, SyncAll, Workspace, Mailbox, Turn, Group };

// A means, then a flag or an address, then whose it is.
using Channel = std::tuple<Means, uint64_t, uint64_t>;

// Whether it carries the kernel's own CrossCoreSetFlag.
inline bool isFlag(const Channel& channel) { return std::get<Means>(channel) <= Means::ToCube; }

struct Message {
    Knowledge knowledge;  // What its senders knew.
    Call sentBy;
};
using Signal = std::shared_ptr<const Message>;

struct Inbox {
    std::deque<Signal> pending;
    // For the latest waits, the number of the first signal by which the receiver can tell another core of each.
    std::deque<uint32_t> waits;
};

// Of one worker.
struct Signals {
    std::map<Channel, Inbox> inboxes;
    std::map<Channel, std::map<uint32_t, std::deque<Signal>>> meetings;  // Each needs one from each of its senders.
};

}  // namespace ascsim::machine
