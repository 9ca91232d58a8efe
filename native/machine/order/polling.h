// Cores that wait for each other by reading global memory in a loop. A core that reads the same bytes again and again,
// and does nothing new, gives way to the others. Its loop is a poll if it ends as soon as one of them has written; a
// loop that merely has many passes goes on. A poll orders its core after whoever wrote the bytes.
#pragma once

#include <vector>

#include "machine/instruction.h"
#include "machine/sites.h"

namespace ascsim::machine {

class Polling {
public:
    // For each operand in global memory, before the observers hear of it. True if it has given way to other cores.
    bool before(Core& core, const Instruction& instruction, const Operand& operand, SiteInfo& site);
    // After the instruction, if `hasSequel` is set.
    void after(Core& core, const Instruction& instruction);

    // A scalar load has read bytes of its window again, many times over.
    void rereads();
    // A window of scalar loads is about to be announced.
    void countPasses(Site site, uint64_t loads, uint64_t elements);
    // The core has done something new, or has ended.
    void endRepeats() {
        if (repeats != 0) judgeRepeats();
    }

    // Whether the windows must be closed before a scalar access.
    bool needsTurn(bool beforeWrite) const {
        return yields || hasNews || (beforeWrite && smallWrites < writesThatWait);
    }

    // Whether the last read was of bytes that the core has read before, with nothing new in between.
    bool isRepeating() const { return repeats != 0; }
    bool isSpinning() const { return hasSpun; }

    bool hasSequel = false;
    bool readsHostMemory = false;
    uint64_t reads = 0;

private:
    static constexpr size_t readsRemembered = 256;
    static constexpr uint32_t writesThatWait = 8;

    void read(Core& core, const Operand& operand, SiteInfo& site);
    bool isStreaming(const Operand& operand);
    void repeat(Core& core, SiteInfo& site, uint32_t tag);
    void judgeRepeats();
    bool giveWay(Core& core, const Instruction& instruction);

    uint32_t recentReads[readsRemembered] = {};  // Hashes of a site and an address.
    uint64_t repeats = 0;
    uint32_t repeatsSinceYield = 0;
    uint32_t readsSinceYield = 0;
    uint32_t smallWrites = 0;
    uint64_t writes = 0, writesSeen = 0, bytesReadInTurn = 0;
    std::vector<SiteInfo*> repeatingSites;
    // The first read since the core gave way, and how often it has been made since.
    Site resumedSite = nullptr;
    uint32_t resumedTag = 0;
    uint32_t passes = 0;
    bool hasNews = false;  // Other cores wrote to global memory while it last gave way.
    bool hasSpun = false;
    bool yields = false;
    bool publishes = false;
    bool learnsLate = false;
};

}  // namespace ascsim::machine
