// For Python: which call last wrote each byte of global memory.
#include <map>

#include "ascsim/embedding.h"
#include "machine/worker.h"
#include "observers/observers.h"

namespace ascsim::observers {

using namespace machine;

namespace {

constexpr unsigned pageBits = 16;
constexpr size_t mostRanges = 20000;

struct Written : Shadow {
    static constexpr ShadowSlot slot = ShadowSlot::Writers;

    RangeMap<uint32_t> sites{pageBits};
    uint64_t lastRound = 0;
    bool isReread = false, hasWrites = false;

    void assign(uint64_t begin, uint64_t end, uint32_t site) {
        sites.update(begin, end, [&](uint32_t& value, uint64_t, uint64_t) { value = site; });
    }

    bool hasSiteAt(uint64_t offset) const {
        bool has = false;
        sites.forEach(offset, offset + 1, [&](uint32_t site, uint64_t, uint64_t) { has = site != 0; });
        return has;
    }
};

// What one worker has done, by the allocations' ids.
using Uncommitted = std::map<uint32_t, Written>;

class Writers final : public Observer {
public:
    void before(Core& core, const Instruction& instruction) override {
        if (!instruction.touchesGlobal) return;
        Uncommitted& own = core.worker->state.get<Uncommitted>();
        for (const Operand& operand : instruction) {
            if (operand.empty() || operand.memory != Memory::GM) continue;
            const auto& allocation = static_cast<const Allocation&>(*operand.region);
            if (allocation.isConstant()) continue;
            Written& written = own[allocation.id];
            operand.writes() ? noteWrite(written, operand, instruction.site) : noteRead(written, operand);
        }
    }

    void workerEnds(Worker& worker) override {
        for (const auto& [id, own] : worker.state.get<Uncommitted>()) {
            if (!own.hasWrites && !own.isReread) continue;
            Allocation& allocation = *worker.machine.memory.withId(id);
            Written& written = allocation.shadow<Written>();
            written.isReread |= own.isReread;
            if (!own.hasWrites) continue;
            written.lastRound = worker.machine.undo.isKept() ? round : 0;
            own.sites.forEach(0, allocation.paddedBytes, [&](uint32_t site, uint64_t begin, uint64_t end) {
                if (site != 0) written.assign(begin, end, site);
            });
        }
    }

    void transfer(Call, TransferSide to, TransferSide, uint64_t bytes) override {
        Written* written = to.allocation == nullptr ? nullptr : to.allocation->findShadow<Written>();
        if (written != nullptr)
            to.allocation->clip(to.address, bytes,
                                [&](uint64_t begin, uint64_t end) { written->assign(begin, end, 0); });
    }

    bool isOfThisRound(const Written* written) const { return written != nullptr && written->lastRound == round; }

    uint64_t round = 0;

private:
    static void noteWrite(Written& written, const Operand& operand, uint32_t site) {
        written.hasWrites = true;
        forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) {
            operand.region->clip(start, bytes, [&](uint64_t begin, uint64_t end) { written.assign(begin, end, site); });
        });
    }

    // Its first byte stands for an operand, which keeps this cheap for a kernel that works in place.
    static void noteRead(Written& own, const Operand& operand) {
        if (own.isReread) return;
        const Written* earlier = operand.region->findShadow<Written>();
        operand.region->clip(operand.start + operand.low, 1, [&](uint64_t begin, uint64_t) {
            own.isReread = own.hasSiteAt(begin) || (earlier != nullptr && earlier->hasSiteAt(begin));
        });
    }
};

const Written* writtenAt(const void* address) {
    const Allocation* allocation = allocationNear(address);
    return allocation == nullptr ? nullptr : allocation->findShadow<Written>();
}

std::string describe(const void* address, uint64_t bytes) {
    const Allocation* allocation = allocationNear(address);
    const Written* written = writtenAt(address);
    if (written == nullptr) return "[]";
    struct Range {
        uint64_t begin, end;
        uint32_t site;
    };
    std::vector<Range> ranges;
    const uint64_t offset = allocation->offsetOf(address);
    written->sites.forEach(offset, offset + bytes, [&](uint32_t site, uint64_t begin, uint64_t end) {
        if (site == 0) return;
        const bool continues = !ranges.empty() && ranges.back().end == begin && ranges.back().site == site;
        if (continues) ranges.back().end = end;
        if (!continues && ranges.size() < mostRanges) ranges.push_back({begin, end, site});
        // Site 0 is no place, which leaves the rest as written by some kernel.
        if (!continues && ranges.size() == mostRanges) ranges.back() = {ranges.back().begin, offset + bytes, 0};
    });
    std::map<uint32_t, std::string> places;
    std::vector<std::string> items;
    for (const auto& [begin, end, site] : ranges) {
        std::string& place = places[site];
        if (place.empty()) place = jsonPlace(siteWithId(site).call.site);
        items.push_back(jsonList({std::to_string(begin - offset), std::to_string(end - offset), place}));
    }
    return jsonList(items);
}

}  // namespace

void recordWriters(Machine& machine) {
    if (machine.parts.find<Writers>() == nullptr)
        machine.observers.add(machine.parts.get<Writers>(), Observer::Before | Observer::AnyThread);
}

void beginRound(Machine& machine) { ++machine.parts.get<Writers>().round; }

void forgetRound(Machine& machine) {
    for (Allocation* allocation : machine.memory.live()) {
        if (machine.parts.get<Writers>().isOfThisRound(allocation->findShadow<Written>()))
            allocation->shadows[indexOf(Written::slot)] = nullptr;
    }
}

}  // namespace ascsim::observers

using namespace ascsim::machine;
using namespace ascsim::observers;

bool ascsim_is_overwritten(const void* address) {
    const std::lock_guard guard(lock());
    return thisMachine().parts.get<Writers>().isOfThisRound(writtenAt(address));
}

bool ascsim_is_reread(const void* address) {
    const std::lock_guard guard(lock());
    return writtenAt(address) != nullptr && writtenAt(address)->isReread;
}

void ascsim_take_as_scratch(const void* address) {
    const std::lock_guard guard(lock());
    if (writtenAt(address) != nullptr) allocationNear(address)->mayBeScratch = true;
}

const char* ascsim_writers(const void* address, uint64_t bytes) {
    struct Description : std::string {};
    const std::lock_guard guard(lock());
    return thisMachine().parts.get<Description>().assign(describe(address, bytes)).c_str();
}
