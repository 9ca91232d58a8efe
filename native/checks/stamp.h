// Who made an access and when, and what is said when two are not in order.
#pragma once

#include <cstring>

#include "device/sites.h"
#include "device/tasks.h"

namespace ascsim::checks {

struct Stamp {
    uint32_t actor;  // 0 if there has been no access.
    uint32_t clock;
    uint32_t site : device::siteBits;
    uint32_t lane : 3;
    uint32_t writes : 1;
    uint32_t atomic : 1;
    uint32_t autoSynced : 1;  // The compiler's automatic synchronisation follows it.
    uint32_t unused : 2;

    Pipe pipe() const { return static_cast<Pipe>(lane) == device::scalarLoads ? Pipe::S : static_cast<Pipe>(lane); }
};

// The last write to some bytes, and the reads and atomic updates since then that no later one stands for.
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
};

void report(const Race& race);

}  // namespace ascsim::checks
