#include "machine/order/polling.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "machine/worker.h"

namespace ascsim::machine {

namespace {

constexpr int64_t largestFlag = 4096;  // A row of 64 bytes for each core.
// A counted loop that happens to end right after giving way passes for a poll, so this is far from any round number.
constexpr uint32_t repeatsPerTurn = 601;
constexpr uint32_t mostPassesOfPoll = 2;  // The pass that is under way when the value comes, and one more.
constexpr uint32_t readsPerTurn = 1 << 16;
constexpr int64_t largestWriteThatWaits = 64;
constexpr size_t unpolledBlocksPublished = 4096;

// Of a launch in which a core may be polling. Such a launch runs on one thread.
struct Suspicions {
    ~Suspicions() {
        for (SiteInfo* site : sites) {
            if (site->polls == Polls::Perhaps) site->polls = Polls::No;
        }
    }

    std::vector<SiteInfo*> sites;
    std::unordered_map<uintptr_t, Knowledge> published;  // What the writers of each 32-byte block knew.
};

Suspicions& suspicionsOf(Core& core) {
    needsOneThread();
    core.worker->launch->habits->hasPolled = true;
    return core.worker->state.get<Suspicions>();
}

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
    const auto& published = suspicionsOf(core).published;
    forEachBlock(operand, [&](uintptr_t block) {
        const auto found = published.find(block);
        if (found != published.end()) learn(core, call, found->second);
    });
}

}  // namespace

// A core that stores as it reads keeps its turn for as long as it may be reading new data. Cores then end one by one,
// and the race check can merge the history of each.
bool Polling::isStreaming(const Operand& operand) {
    bytesReadInTurn += uint64_t{readsPerTurn} * (operand.high - operand.low);
    return std::exchange(writesSeen, writes) != writes && bytesReadInTurn < operand.region->paddedBytes;
}

bool Polling::before(Core& core, const Instruction& instruction, const Operand& operand, SiteInfo& site) {
    if (!operand.writes()) {
        ++reads;
        if (++readsSinceYield >= readsPerTurn) {
            readsSinceYield = 0;
            yields = yields || !isStreaming(operand);
        }
        const bool hasGivenWay = yields && giveWay(core, instruction);
        mayHoldFlag(operand) ? read(core, operand, site) : endRepeats();
        return hasGivenWay;
    }
    endRepeats();
    // If this is a flag, its reader must get to spin first: one read that succeeds looks just like a race.
    const bool waits =
        smallWrites < writesThatWait && operand.high - operand.low <= largestWriteThatWaits && !instruction.isBatch;
    if (waits) ++smallWrites, yield();
    ++writes;
    ++core.worker->progress.globalWrites;
    if (core.worker->launch->habits->hasPolled && mayHoldFlag(operand) &&
        (operand.region->polled || suspicionsOf(core).published.size() < unpolledBlocksPublished)) {
        hasSequel = publishes = true;
    }
    return waits;
}

void Polling::read(Core& core, const Operand& operand, SiteInfo& site) {
    const uint64_t key =
        reinterpret_cast<uintptr_t>(operand.start + operand.low) ^ reinterpret_cast<uintptr_t>(site.call.site) << 40;
    const uint64_t hash = key * 0x9E3779B97F4A7C15;
    // Two ways, so that two flags with one hash do not drive each other out.
    uint32_t* ways = &recentReads[(hash >> 56) % (readsRemembered / 2) * 2];
    const uint32_t tag = static_cast<uint32_t>(hash >> 24) | 1;
    if (ways[0] != tag && ways[1] != tag) {
        ways[1] = ways[0];
        ways[0] = tag;
        endRepeats();
    } else {
        repeat(core, site, tag);
    }
    if (site.polls == Polls::No) return;
    suspicionsOf(core);
    operand.region->polled = true;
    readsHostMemory |= static_cast<const Allocation*>(operand.region)->hostVisible;
    // If another core's loop has put the site under suspicion, the race check must still see this read as it is.
    if (site.polls == Polls::Perhaps && !hasSpun) {
        hasSequel = learnsLate = true;
    } else {
        learnFromWriters(core, site.call, operand);
    }
}

void Polling::repeat(Core& core, SiteInfo& site, uint32_t tag) {
    // From half-way on, so that every site of the loop is known before the others run.
    if (++repeats >= repeatsPerTurn / 2 &&
        std::find(repeatingSites.begin(), repeatingSites.end(), &site) == repeatingSites.end()) {
        Suspicions& suspicions = suspicionsOf(core);
        repeatingSites.push_back(&site);
        if (site.polls == Polls::No) suspicions.sites.emplace_back(&site)->polls = Polls::Perhaps;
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
    // However much a loop rereads, the other cores must get their turn.
    if (loads > mostPassesOfPoll * elements) readsSinceYield += readsPerTurn / 16;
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
    auto& published = suspicionsOf(core).published;
    Knowledge ended;
    publish(core, instruction.call, instruction.pipe, ended);
    for (const Operand& operand : instruction) {
        if (!mayHoldFlag(operand) || !operand.writes()) continue;
        forEachBlock(operand, [&](uintptr_t block) { published[block].join(ended); });
    }
}

bool Polling::giveWay(Core& core, const Instruction& instruction) {
    // The windows belong to this core until they are all closed.
    if (instruction.isBatch || core.holdsTurn) return false;
    yields = false;
    readsSinceYield = repeatsSinceYield = 0;
    bytesReadInTurn = 0;
    const uint64_t writesOfAll = core.worker->progress.globalWrites;
    core.worker->scheduler.giveWay(true, hasSpun ? instruction.call : Call{});
    if (core.worker->progress.globalWrites == writesOfAll || !hasSpun) return true;
    hasNews = true;
    resumedSite = nullptr;
    passes = 0;
    return true;
}

}  // namespace ascsim::machine
