#include "device/polling.h"

#include <unordered_map>

#include "device/guard.h"
#include "device/observer.h"
#include "device/scheduler.h"

namespace ascsim::device {

namespace {

constexpr int64_t largestFlag = 4096;  // A row of 64 bytes for each core.
constexpr uint32_t repeatsThatPoll = 512;
constexpr uint32_t readsPerTurn = 1 << 16;
constexpr int64_t largestWriteThatWaits = 64;
constexpr size_t unpolledBlocksPublished = 4096;

bool anySitePolls = false;
// What the writers of each 32-byte block knew.
auto& published = *new std::unordered_map<uintptr_t, Knowledge>;

template <typename Visit>
void forEachBlock(const Operand& operand, Visit&& visit) {
    const uintptr_t start = reinterpret_cast<uintptr_t>(operand.start);
    for (uintptr_t block = (start + operand.low) / blockBytes; block * blockBytes < start + operand.high; ++block) {
        visit(block);
    }
}

}  // namespace

void Polling::before(Core& core, const Instruction& instruction, const Operand& operand, SiteInfo& site) {
    const int64_t bytes = operand.high - operand.low;
    if (!operand.writes()) {
        if (++readsSinceYield == readsPerTurn) yields = true;
        if (yields) giveWay(core, instruction);
        if (bytes <= largestFlag) return read(core, operand, site);
        repeats = 0;
        ++progress.newReads;
        return;
    }
    repeats = 0;
    ++progress.globalWrites;
    // If this is a flag, its reader must get to spin first: one read that succeeds looks just like a race.
    if (smallWrites < writesThatWait && bytes <= largestWriteThatWaits && !instruction.isBatch) {
        ++smallWrites;
        yield();
    }
    if (anySitePolls && bytes <= largestFlag &&
        (operand.region->polled || published.size() < unpolledBlocksPublished)) {
        publishes = true;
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
        repeats = 0;
        ++progress.newReads;
    } else if (++repeats >= repeatsThatPoll) {
        site.polls = anySitePolls = true;
        yields = spins = true;
    }
    if (!site.polls) return;
    operand.region->polled = true;
    forEachBlock(operand, [&](uintptr_t block) {
        const auto found = published.find(block);
        if (found != published.end()) learn(core, site.call, found->second);
    });
}

void Polling::rereads() { repeats += repeats == 0 ? 0 : repeatsThatPoll / 8; }

void Polling::publish(Core& core, const Instruction& instruction) {
    publishes = false;
    Knowledge ended;
    device::publish(core, instruction.call, instruction.pipe, ended);
    for (const Operand& operand : instruction) {
        if (operand.memory != Memory::GM || !operand.writes() || operand.high - operand.low > largestFlag) continue;
        forEachBlock(operand, [&](uintptr_t block) { published[block].join(ended); });
    }
}

void Polling::giveWay(Core& core, const Instruction& instruction) {
    // The windows belong to this core until they are all closed.
    if (instruction.isBatch || core.holdsTurn) return;
    const bool wasSpinning = spins;
    yields = spins = false;
    readsSinceYield = 0;
    wasSpinning ? spin(instruction.call) : yield();
}

void forgetPublished() {
    if (!published.empty()) published.clear();
}

}  // namespace ascsim::device
