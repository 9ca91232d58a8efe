#include "machine/order/footprint.h"

#include <map>

namespace ascsim::machine {

Hull Stripe::hull() const {
    const int64_t lastRun = static_cast<int64_t>(count - 1) * stride,
                  lastRepeat = static_cast<int64_t>(repeats - 1) * step;
    return {start + std::min<int64_t>(lastRun, 0) + std::min<int64_t>(lastRepeat, 0),
            start + std::max<int64_t>(lastRun, 0) + std::max<int64_t>(lastRepeat, 0) + bytes};
}

void Stripe::forEachRun(FunctionRef<void(uintptr_t, uintptr_t)> visit) const {
    if (set != nullptr) return set->forEachRun(visit);
    // A dimension whose runs leave no gap makes the runs longer.
    struct {
        uint64_t count;
        int64_t distance;
    } inner{count, stride}, outer{repeats, step};
    uintptr_t first = start;
    uint64_t length = bytes;
    for (auto* dimension : {&inner, &outer, &inner}) {
        const uint64_t distance = std::abs(dimension->distance), reach = (dimension->count - 1) * distance;
        if (distance > length) continue;
        first -= dimension->distance < 0 ? reach : 0;
        length += reach;
        dimension->count = 1;
    }
    for (uint64_t i = 0; i < outer.count; ++i) {
        for (uint64_t j = 0; j < inner.count; ++j) {
            const uintptr_t begin = first + i * outer.distance + j * inner.distance;
            visit(begin, begin + length);
        }
    }
}

void Stripe::forEachAccess(FunctionRef<void(const Stamp&, uintptr_t, uintptr_t)> visit) const {
    if (clockStep == 0) return forEachRun([&](uintptr_t begin, uintptr_t end) { visit(stamp, begin, end); });
    // Of accesses to the same bytes, the last stands for all.
    for (uint64_t i = step == 0 ? repeats - 1 : 0; i < repeats; ++i) {
        const Stamp own{stamp.actor, stamp.clock + static_cast<uint32_t>(i) * clockStep, stamp.packed};
        Stripe{own, 0, start + i * step, bytes, count, 1, stride}.forEachAccess(visit);
    }
}

void Stripe::addTo(ByteSet& into, bool asLines) const {
    if (set != nullptr) return into.add(*set, asLines);
    forEachRun([&](uintptr_t begin, uintptr_t end) {
        const Hull run = asLines ? Hull{begin, end}.asLines() : Hull{begin, end};
        into.add(run.begin, run.end);
    });
}

ByteSet& Footprint::setOf(const Stamp& stamp, Hull more) {
    constexpr size_t mostLookedAt = 256;
    for (size_t i = stripes.size(); i-- > 0 && stripes.size() - i <= mostLookedAt;) {
        Stripe& stripe = stripes[i];
        if (stripe.set == nullptr || !(stripe.stamp == stamp)) continue;
        more.add(stripe.hull());
        stripe.start = more.begin, stripe.bytes = more.end - more.begin;
        return *stripe.set;
    }
    stripes.push_back({stamp, 0, more.begin, more.end - more.begin});
    return *(stripes.back().set = std::make_unique<ByteSet>());
}

void Footprint::addStripe(Stamp stamp, uintptr_t start, uint64_t bytes, uint64_t count, int64_t stride) {
    stripes.push_back({stamp, 0, start, bytes, count, 1, stride});
}

void Footprint::addRuns(const Stamp& stamp, const Operand& operand) {
    if (operand.marks != nullptr) return setOf(stamp, hullOf(operand)).add(*operand.marks);
    operand.forEachRun(
        [&](const uint8_t* start, uint64_t bytes) { add(stamp, reinterpret_cast<uintptr_t>(start), bytes); });
}

void Footprint::absorb(Footprint& other) {
    for (Stripe& stripe : other.stripes) {
        stripe.stamp.clock = stripe.clockStep = 0;
        if (stripe.set != nullptr || stripe.repeats != 1) {
            stripes.push_back(std::move(stripe));
        } else {
            add(stripe.stamp, stripe.start, stripe.bytes, stripe.count, stripe.stride);
        }
    }
    other.stripes.clear();
}

void Footprint::compact() {
    constexpr size_t fewStripes = 64;
    std::map<std::pair<uint32_t, uint32_t>, std::vector<Stripe>> groups;
    for (Stripe& stripe : stripes) groups[{stripe.stamp.actor, stripe.stamp.packed}].push_back(std::move(stripe));
    stripes.clear();
    for (auto& [key, group] : groups) {
        if (group.size() <= fewStripes) {
            std::move(group.begin(), group.end(), std::back_inserter(stripes));
            continue;
        }
        Hull around;
        for (const Stripe& stripe : group) around.add(stripe.hull());
        ByteSet& all = setOf(group.front().stamp, around);
        for (const Stripe& stripe : group) stripe.addTo(all);
    }
}

uint64_t Footprint::bytesHeld() const {
    uint64_t bytes = stripes.capacity() * sizeof(Stripe);
    for (const Stripe& stripe : stripes)
        bytes += stripe.set == nullptr ? 0 : stripe.set->pageCount() * sizeof(PageBits);
    return bytes;
}

}  // namespace ascsim::machine
