// Who made an access and when, and what is said when two are not in order.
#pragma once

#include <cstring>

#include "device/sites.h"
#include "device/tasks.h"

namespace ascsim::checks {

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
    uint32_t packed;  // The site, the traits, and the lane in the lowest three bits.

    static uint32_t pack(uint32_t site, uint32_t traits, Pipe lane) {
        return site << (32 - device::siteBits) | traits | static_cast<uint32_t>(lane);
    }

    device::SiteInfo& site() const { return device::siteWithId(packed >> (32 - device::siteBits)); }
    bool writes() const { return (packed & Writes) != 0; }
    bool atomic() const { return (packed & Atomic) != 0; }
    bool autoSynced() const { return (packed & AutoSynced) != 0; }
    bool isList() const { return (packed & List) != 0; }
    Pipe lane() const { return static_cast<Pipe>(packed & 7); }
    Pipe pipe() const { return lane() == device::scalarLoads ? Pipe::S : lane(); }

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
    const device::Region* region;
    const device::Operand* operand;  // Null for a transfer.
    uint64_t begin, end;             // In the region.
    bool frees;
};

void report(const Race& race);
// A race with a read that may be a poll is held until the launch ends, when that is known.
void reportHeldRaces(bool isWhole);

}  // namespace ascsim::checks
