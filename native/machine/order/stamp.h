// Who made an access and when.
#pragma once

#include <cstring>

#include "machine/order/tasks.h"
#include "machine/sites.h"

namespace ascsim::machine {

struct Stamp {
    enum Trait : uint32_t {
        Writes = 8,
        Atomic = 16,
        AutoSynced = 32,  // The compiler's automatic synchronisation follows it.
        List = 64,        // It stands for many readers: see readers.h. Atomic then says that some update,
        HasReads = 128,   // and this that some only read.
    };

    uint32_t actor;  // 0 if there has been no access.
    uint32_t clock;
    uint32_t packed;  // The site, the traits, and the counter in the lowest three bits.

    static uint32_t pack(uint32_t site, uint32_t traits, Pipe counter) {
        return site << (32 - siteBits) | traits | static_cast<uint32_t>(counter);
    }

    SiteInfo& site() const { return siteWithId(packed >> (32 - siteBits)); }
    bool writes() const { return (packed & Writes) != 0; }
    bool atomic() const { return (packed & Atomic) != 0; }
    bool autoSynced() const { return (packed & AutoSynced) != 0; }
    bool isList() const { return (packed & List) != 0; }
    Pipe counter() const { return static_cast<Pipe>(packed & 7); }
    Pipe pipe() const { return counter() == scalarLoads ? Pipe::S : counter(); }

    bool operator==(const Stamp& other) const { return std::memcmp(this, &other, sizeof *this) == 0; }
};

// The last write to some bytes, and the reads and atomic updates since then that no later one stands for. The last of
// them may be a list.
struct Accesses {
    static constexpr size_t readsKept = 3;

    Stamp write;
    Stamp reads[readsKept];

    bool operator==(const Accesses& other) const { return std::memcmp(this, &other, sizeof *this) == 0; }
};

struct Race {
    Call call;
    Stamp earlier, later;
    const Region* region;
    const Instruction* instruction;  // Null for a transfer, like the operand.
    const Operand* operand;
    uint64_t begin, end;  // In the region.
    bool frees;
};

// The tests that settle nearly every access.
struct Now {
    Stamp stamp;
    const Clocks& known;
    uint32_t settled;  // Every actor below this one has ended.

    bool surelyFollows(const Stamp& past) const {
        return past.actor < settled || (past.actor == stamp.actor && known[past.counter()] >= past.clock);
    }

    bool standsFor(const Stamp& past) const { return past.actor == stamp.actor && past.counter() == stamp.counter(); }

    // Adds the access if that takes no more than these tests.
    __attribute__((always_inline)) bool addTo(Accesses& past) const {
        if (past.reads[1].actor != 0 || stamp.atomic() || !surelyFollows(past.write)) return false;
        Stamp& read = past.reads[0];
        if (stamp.writes()) {
            if (!surelyFollows(read)) return false;
            past.write = stamp;
            read = {};
        } else {
            if (read.atomic() || (read.actor >= settled && !standsFor(read))) return false;
            read = stamp;
        }
        return true;
    }
};

}  // namespace ascsim::machine
