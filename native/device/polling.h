// Cores that wait for each other by reading global memory in a loop. A site that reads the same bytes again and again,
// while its core does nothing new, polls: its core gives way to the others, and a read there orders the core after
// whoever wrote those bytes.
#pragma once

#include "device/instruction.h"
#include "device/sites.h"

namespace ascsim::device {

class Polling {
public:
    // For each operand in global memory, before the observers hear of it. May give way to other cores.
    void before(Core& core, const Instruction& instruction, const Operand& operand, SiteInfo& site);
    // After the instruction, if `publishes` is set.
    void publish(Core& core, const Instruction& instruction);

    // A scalar load has read bytes of its window again, many times over.
    void rereads();

    bool wantsToYield(bool beforeWrite) const { return yields || (beforeWrite && smallWrites < writesThatWait); }

    // Whether the last read was of bytes that the core has read before, with nothing new in between.
    bool isRepeating() const { return repeats != 0; }

    bool publishes = false;

private:
    static constexpr size_t readsRemembered = 256;
    static constexpr uint32_t writesThatWait = 8;

    void read(Core& core, const Operand& operand, SiteInfo& site);
    void giveWay(Core& core, const Instruction& instruction);

    uint32_t recentReads[readsRemembered] = {};  // Hashes of a site and an address.
    uint32_t repeats = 0;
    uint32_t readsSinceYield = 0;
    uint32_t smallWrites = 0;
    bool spins = false;
    bool yields = false;
};

void forgetPublished();

}  // namespace ascsim::device
