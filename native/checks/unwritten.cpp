// Bytes that nothing has written, and every value computed from them. Kernels compute on padding all the time, so this
// is a fault only where the value is used: in a scalar load, or when the host reads it back.
#include <cstring>
#include <optional>
#include <utility>

#include "checks/checks.h"
#include "machine/machine.h"
#include "machine/memory/placement.h"
#include "machine/scheduler/doubt.h"
#include "machine/sites.h"
#include "machine/worker.h"

namespace ascsim::checks {

using namespace machine;

namespace {

Finding& relateOrigin(Finding& finding, const Origin& origin) {
    if (origin.junkSite != 0) return finding.related("spoiled", siteWithId(origin.junkSite).call);
    return finding.related(origin.isFromGlobal ? "allocated" : "set-up", {origin.setUp, ""});
}

// Where a copy is the cause, the finding stands there, and not at the call that has only computed on what it got.
Finding findingOf(const Origin& origin, const char* usualName) {
    const Call reader = siteWithId(origin.site).call, cause = siteWithId(origin.causeSite).call;
    const bool hasCause = origin.causeSite != 0 && origin.causeSite != origin.site && origin.junkSite == 0;
    if (hasCause && !origin.isStale && (origin.isPastInput || origin.isInGap)) {
        Finding finding(cause, origin.isPastInput ? "uninitialized-read/past-input" : "uninitialized-read/gap",
                        Outcome::WrongData);
        return finding.related("computed", reader);
    }
    Finding finding(reader, origin.isStale ? "uninitialized-read/stale" : usualName, Outcome::WrongData);
    return hasCause ? finding.related("partly", cause) : finding;
}

// A scalar load of bytes with no value.
struct Load {
    Call call;
    Origin origin;
    uint32_t actor;
    uint64_t bytes;
    bool isUsed;
    uint64_t bits = 0;

    void report() const {
        Finding finding = findingOf(origin, "uninitialized-read/reaches-scalar");
        relateOrigin(finding.related("used", call), origin).madeBy(actor).warning(!isUsed || origin.isStale).report();
    }

    bool mayBeStoredBy(const Core& core, const Instruction& instruction) const {
        const Operand& element = *instruction.begin();
        return instruction.kind == Kind::ScalarAccess && !instruction.isBatch && !instruction.callerAccesses &&
               core.actor == actor && element.writes() && element.bytes == bytes;
    }
};

// Returns a load of an input's padding, unreported: a loop may only be moving it, as a copy would.
__attribute__((noinline)) std::optional<Load> checkScalarLoad(const Core& core, Call call, const Operand& operand) {
    std::optional<Load> held;
    operand.region->clip(operand.start, operand.bytes, [&](uint64_t begin, uint64_t end) {
        Origin worst;
        forEachOrigin(*operand.region, begin, end, [&](const Origin& origin, uint64_t, uint64_t) {
            if (origin.flow >= worst.flow) worst = origin;
        });
        // Words of packed bits, and structures with holes, are loaded whole and used in part.
        if (!operand.region->written.none(begin, end) && worst.flow != Flow::Reduced) return;
        const uint8_t* origin = operand.buffer != nullptr ? operand.buffer->start : operand.region->start;
        const bool isInPadding =
            operand.memory == Memory::GM && begin >= static_cast<const Allocation*>(operand.region)->bytes;
        // Loops over a length that was rounded up load padding, and then drop it.
        const bool mayBeDropped = isInPadding || (worst.isPastInput && worst.flow != Flow::Reduced);
        const bool isUsed = !mayBeDropped || doubtLoad(call, operand).use != Use::Unused;
        if (worst.site == 0) {
            // The check of bounds has said all there is to say.
            if (!isUsed || isInPadding || worst.isStale) return;
            return describe(Finding(call, "uninitialized-read/scalar", Outcome::WrongData), operand, origin).report();
        }
        const Load load{call, worst, core.actor, operand.bytes, isUsed};
        if (!worst.isPastInput || worst.flow > Flow::Copied || load.bytes > sizeof load.bits) return load.report();
        std::memcpy(&held.emplace(load).bits, operand.start, load.bytes);
    });
    return held;
}

// An output that is rounded up when its input is not looks the same, so this is a warning.
void reportPastInput(Call call, const Origin& origin, uint64_t begin) {
    Finding finding(siteWithId(origin.site).call, "out-of-bounds/reaches-host", Outcome::WrongData);
    relateOrigin(finding.related("read", call), origin).fact("begin", begin).madeBy(origin.actor).warning().report();
}

void checkReadBack(Call call, const Allocation& allocation, uint64_t first, uint64_t last) {
    uint64_t untouched = 0, firstUntouched = 0;
    Origin reported;
    forEachOrigin(allocation, first, last, [&](const Origin& origin, uint64_t begin, uint64_t end) {
        // What rounding up to a block adds after real data is never looked at.
        const bool isBlockPadding = end - begin < blockBytes && begin != 0 && allocation.written.all(begin - 1, begin);
        if (origin.flow != Flow::Reduced && isBlockPadding) {
            if (origin.isPastInput) reportPastInput(call, origin, begin);
            return;
        }
        if (origin.site == 0) {
            firstUntouched = untouched == 0 ? begin : firstUntouched;
            untouched += end - begin;
        } else if (origin.site != reported.site || origin.flow != reported.flow || origin.isStale != reported.isStale) {
            reported = origin;
            Finding finding = findingOf(origin, "uninitialized-read/reaches-host");
            if (origin.storeSite != origin.site) finding.related("stored", siteWithId(origin.storeSite).call);
            relateOrigin(finding.related("read", call), origin)
                .fact("begin", begin)
                .madeBy(origin.actor)
                .warning(origin.flow == Flow::Padding || allocation.mayBeScratch || origin.isStale)
                .report();
        }
    });
    // After an error, missing output is no news.
    if (untouched == 0 || anyErrorFound()) return;
    Finding(call, "uninitialized-read/host", Outcome::WrongData)
        .warning()
        .fact("bytes", untouched)
        .fact("begin", firstUntouched)
        .related("allocated", allocation.allocated)
        .report();
}

class Unwritten final : public Observer {
    struct Held {
        std::optional<Load> load;
    };

    void coreEnds(Core& core) override {
        if (Held* held = core.parts.find<Held>(); held != nullptr && held->load) held->load->report();
    }

    void before(Core& core, const Instruction& instruction) override {
        if (Held* held = core.parts.find<Held>();
            held != nullptr && held->load && !held->load->mayBeStoredBy(core, instruction))
            std::exchange(held->load, {})->report();
        const Operand& element = *instruction.begin();
        if (instruction.kind == Kind::ScalarAccess && feeds(element) && !isDefined(element))
            core.parts.get<Held>().load = checkScalarLoad(core, instruction.call, element);
    }

    void after(Core& core, const Instruction& instruction) override {
        Held* held = instruction.operation == Op::ScalarStore ? core.parts.find<Held>() : nullptr;
        if (held == nullptr || !held->load || !held->load->mayBeStoredBy(core, instruction)) return;
        Load load = *std::exchange(held->load, {});
        const Operand& element = *instruction.begin();
        if (std::memcmp(element.start, &load.bits, load.bytes) != 0) return load.report();
        load.origin.storeSite = instruction.site;
        element.region->clip(element.start, element.bytes, [&](uint64_t begin, uint64_t end) {
            core.worker->definedness.apply({element.region, begin, end, load.origin});
        });
    }

    void transfer(Call call, TransferSide to, TransferSide from, uint64_t bytes) override {
        if (from.allocation == nullptr || to.allocation != nullptr) return;
        from.allocation->clip(from.address, bytes, [&](uint64_t first, uint64_t last) {
            checkReadBack(call, *from.allocation, first, std::min(last, from.allocation->bytes));
        });
    }
};

}  // namespace

void watchUnwritten(Machine& machine) { watch<Unwritten>(machine, Observer::OnceUnusual); }

}  // namespace ascsim::checks
