#include "device/polling.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "device/observer.h"
#include "device/progress.h"
#include "device/scheduler.h"

namespace ascsim::device {

namespace {

constexpr int64_t largestFlag = 4096;  // A row of 64 bytes for each core.
// A counted loop that happens to end right after giving way passes for a poll, so this is far from any round number.
constexpr uint32_t repeatsPerTurn = 601;
constexpr uint32_t mostPassesOfPoll = 2;  // The pass that is under way when the value comes, and one more.
constexpr uint32_t readsPerTurn = 1 << 16;
constexpr int64_t largestWriteThatWaits = 64;
constexpr size_t unpolledBlocksPublished = 4096;

bool anySitePolls = false;
auto& suspectedSites = *new std::vector<SiteInfo*>;
// What the writers of each 32-byte block knew.
auto& published = *new std::unordered_map<uintptr_t, Knowledge>;

template <typename Visit>
void forEachBlock(const Operand& operand, Visit&& visit) {
    const uintptr_t start = reinterpret_cast<uintptr_t>(operand.start);
    for (uintptr_t block = (start + operand.low) / blockBytes; block * blockBytes < start + operand.high; ++block) {
        visit(block);
    }
}

bool mayHoldFlag(const Operand& operand) {
    return operand.memory == Memory::GM && operand.high - operand.low <= largestFlag;
}

void learnFromWriters(Core& core, Call call, const Operand& operand) {
    forEachBlock(operand, [&](uintptr_t block) {
        const auto found = published.find(block);
        if (found != published.end()) learn(core, call, found->second);
    });
}

// Of the turn that is being taken.
struct {
    uint64_t bytesRead, writes;
} turn;

// A core that stores as it reads keeps its turn for as long as it may be reading new data. Cores then end one by one,
// and the race check can merge the history of each.
bool isStreaming(const Operand& operand) {
    turn.bytesRead += uint64_t{readsPerTurn} * (operand.high - operand.low);
    const bool hasStored = std::exchange(turn.writes, progress.globalWrites) != progress.globalWrites;
    return hasStored && turn.bytesRead < operand.region->paddedBytes;
}

}  // namespace

void Polling::before(Core& core, const Instruction& instruction, const Operand& operand, SiteInfo& site) {
    if (!operand.writes()) {
        if (++reads == 1) turn = {0, progress.globalWrites};
        if (++readsSinceYield == readsPerTurn) {
            readsSinceYield = 0;
            yields = yields || !isStreaming(operand);
        }
        if (yields) giveWay(core, instruction);
        return mayHoldFlag(operand) ? read(core, operand, site) : endRepeats();
    }
    endRepeats();
    // If this is a flag, its reader must get to spin first: one read that succeeds looks just like a race.
    if (smallWrites < writesThatWait && operand.high - operand.low <= largestWriteThatWaits && !instruction.isBatch) {
        ++smallWrites;
        yield();
    }
    ++progress.globalWrites;
    if (anySitePolls && mayHoldFlag(operand) &&
        (operand.region->polled || published.size() < unpolledBlocksPublished)) {
        hasSequel = publishes = true;
    }
}

void Polling::read(Core& core, const Operand& operand, SiteInfo& site) {
    const uint64_t key = (reinterpret_cast<uintptr_t>(operand.start + operand.low) ^ uint64_t{site.id} << 40);
    const uint64_t hash = key * 0x9E3779B97F4A7C15;
    // Two ways, so that two flags with one hash do not drive each other out.
    uint32_t* ways = &recentReads[(hash >> 56) % (readsRemembered / 2) * 2];
    const uint32_t tag = static_cast<uint32_t>(hash >> 24) | 1;
    if (ways[0] != tag && ways[1] != tag) {
        ways[1] = ways[0];
        ways[0] = tag;
        endRepeats();
    } else {
        repeat(site, tag);
    }
    if (site.polls == Polls::No) return;
    operand.region->polled = true;
    readsHostMemory |= static_cast<const Allocation*>(operand.region)->hostVisible;
    // If another core's loop has put the site under suspicion, the race check must still see this read as it is.
    if (site.polls == Polls::Perhaps && !hasSpun) {
        hasSequel = learnsLate = true;
    } else {
        learnFromWriters(core, site.call, operand);
    }
}

void Polling::repeat(SiteInfo& site, uint32_t tag) {
    // From half-way on, so that every site of the loop is known before the others run.
    if (++repeats >= repeatsPerTurn / 2 &&
        std::find(repeatingSites.begin(), repeatingSites.end(), &site) == repeatingSites.end()) {
        repeatingSites.push_back(&site);
        if (site.polls == Polls::No) suspectedSites.emplace_back(&site)->polls = Polls::Perhaps;
        anySitePolls = true;
    }
    if (resumedSite == nullptr) resumedSite = site.call.site, resumedTag = tag;
    passes += tag == resumedTag;
    if (++repeatsSinceYield >= repeatsPerTurn || (hasSpun && site.polls == Polls::Yes)) yields = hasSpun = true;
}

void Polling::rereads() {
    if (repeats == 0) return;
    repeats += repeatsPerTurn / 8;
    repeatsSinceYield += repeatsPerTurn / 8;
}

void Polling::countPasses(Site site, uint64_t loads, uint64_t elements) {
    // A loop over the flags of all cores may read its expected value once for each.
    constexpr uint64_t mostCores = 128;
    if (site == resumedSite && loads > mostPassesOfPoll * elements + mostCores) passes = mostPassesOfPoll + 1;
}

void Polling::judgeRepeats() {
    if (hasNews && passes <= mostPassesOfPoll) {
        for (SiteInfo* site : repeatingSites) site->polls = Polls::Yes;
    }
    repeatingSites.clear();
    repeats = repeatsSinceYield = 0;
    hasNews = hasSpun = false;
}

void Polling::after(Core& core, const Instruction& instruction) {
    hasSequel = false;
    if (std::exchange(learnsLate, false)) {
        for (const Operand& operand : instruction) {
            if (mayHoldFlag(operand) && !operand.writes()) learnFromWriters(core, instruction.call, operand);
        }
    }
    if (!std::exchange(publishes, false)) return;
    Knowledge ended;
    publish(core, instruction.call, instruction.pipe, ended);
    for (const Operand& operand : instruction) {
        if (!mayHoldFlag(operand) || !operand.writes()) continue;
        forEachBlock(operand, [&](uintptr_t block) { published[block].join(ended); });
    }
}

void Polling::giveWay(Core& core, const Instruction& instruction) {
    // The windows belong to this core until they are all closed.
    if (instruction.isBatch || core.holdsTurn) return;
    yields = false;
    readsSinceYield = repeatsSinceYield = 0;
    turn.bytesRead = 0;
    const uint64_t writes = progress.globalWrites;
    hasSpun ? spin(instruction.call) : yield();
    if (progress.globalWrites == writes || !hasSpun) return;
    hasNews = true;
    resumedSite = nullptr;
    passes = 0;
}

void forgetPolls() {
    if (!published.empty()) published.clear();
    for (SiteInfo* site : suspectedSites) {
        if (site->polls == Polls::Perhaps) site->polls = Polls::No;
    }
    suspectedSites.clear();
}

}  // namespace ascsim::device
