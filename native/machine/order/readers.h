// The readers of some bytes beyond the few that their history has room for. They are kept as lists that share their
// tails, so all the bytes that one instruction reads take one entry.
#pragma once

#include <algorithm>
#include <deque>

#include "machine/order/stamp.h"

namespace ascsim::machine {

// A list is a Stamp: its actor is the latest of its readers, and its clock numbers its first entry.
class ReaderLists {
public:
    // `rest` is a reader or a list.
    Stamp join(const Stamp& reader, const Stamp& rest) {
        Stamp& last = lastJoined[(reader.clock ^ rest.clock * 31 ^ rest.actor) % std::size(lastJoined)];
        if (last.actor != 0 && isKept(last) && entryOf(last).reader == reader && entryOf(last).rest == rest)
            return last;
        if (entries.size() < capacity) entries.emplace_back();
        entries[made % capacity] = {reader, rest};
        return last = {std::max(reader.actor, rest.actor), made++, Stamp::List | kindsOf(reader) | kindsOf(rest)};
    }

    // Calls visit(reader) for each whose actor is `since` or later. False if some have been forgotten.
    template <typename Visit>
    bool forEach(Stamp rest, uint32_t since, Visit&& visit) const {
        for (; rest.isList(); rest = entryOf(rest).rest) {
            if (rest.actor < since) return true;
            if (!isKept(rest)) return false;
            visit(entryOf(rest).reader);
        }
        visit(rest);
        return true;
    }

    void clear() {
        if (made != 0) *this = {};
    }

    static uint32_t kindsOf(const Stamp& stamp) {
        if (stamp.isList()) return stamp.packed & (Stamp::Atomic | Stamp::HasReads);
        return stamp.atomic() ? Stamp::Atomic : Stamp::HasReads;
    }

private:
    // The oldest entries give way to new ones.
    static constexpr uint32_t capacity = 1 << 22;

    struct Entry {
        Stamp reader, rest;
    };

    bool isKept(const Stamp& list) const { return made - list.clock <= capacity; }
    const Entry& entryOf(const Stamp& list) const { return entries[list.clock % capacity]; }

    std::deque<Entry> entries;
    uint32_t made = 0;
    Stamp lastJoined[64] = {};
};

}  // namespace ascsim::machine
