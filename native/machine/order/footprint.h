// The bytes of one allocation that some accesses have touched, in little room: a loop that steps through memory is one
// entry, and so are the scattered accesses of a scalar loop.
#pragma once

#include "machine/memory/byte_set.h"
#include "machine/order/stamp.h"

namespace ascsim::machine {

// The smallest range of addresses around some.
struct Hull {
    uintptr_t begin = UINTPTR_MAX, end = 0;

    bool meets(const Hull& other) const { return begin < other.end && other.begin < end; }
    bool empty() const { return begin >= end; }
    void add(const Hull& other) { begin = std::min(begin, other.begin), end = std::max(end, other.end); }
    Hull asLines() const { return {begin & -uintptr_t{cacheLineBytes}, roundUp(end, cacheLineBytes)}; }
};

inline Hull hullOf(const Operand& operand) {
    const auto start = reinterpret_cast<uintptr_t>(operand.start);
    return {start + operand.low, start + operand.high};
}

// `repeats` accesses, `step` bytes and `clockStep` ticks apart, each of `count` runs. Or else a set, which lies in the
// one run.
struct Stripe {
    Stamp stamp;
    uint32_t clockStep = 0;
    uintptr_t start = 0;
    uint64_t bytes = 0, count = 1, repeats = 1;
    int64_t stride = 0, step = 0;
    std::unique_ptr<ByteSet> set = nullptr;

    Hull hull() const;
    // Calls visit(begin, end), whatever the clocks.
    void forEachRun(FunctionRef<void(uintptr_t, uintptr_t)> visit) const;
    // Calls visit(stamp, begin, end), oldest first.
    void forEachAccess(FunctionRef<void(const Stamp&, uintptr_t, uintptr_t)> visit) const;
    void addTo(ByteSet& into, bool asLines = false) const;
};

class Footprint {
public:
    __attribute__((always_inline)) void add(const Stamp& stamp, const Operand& operand) {
        if (operand.listed != nullptr || operand.marks != nullptr) return addRuns(stamp, operand);
        add(stamp, reinterpret_cast<uintptr_t>(operand.start), operand.bytes, operand.count, operand.stride);
    }

    __attribute__((always_inline)) void add(const Stamp& stamp, uintptr_t start, uint64_t bytes, uint64_t count = 1,
                                            int64_t stride = 0) {
        Stripe* last = latestOf(stamp);
        if (last == nullptr || last->bytes != bytes || last->count != count || last->stride != stride ||
            !extend(*last, stamp, start)) {
            addStripe(stamp, start, bytes, count, stride);
        }
    }

    // Takes the other's stripes, without their clocks.
    void absorb(Footprint& other);
    // Turns the stripes of each site and actor into one set, where they are many. For one that has no clocks.
    void compact();
    uint64_t bytesHeld() const;

    std::vector<Stripe> stripes;

private:
    // A loop uses only a few sites on one allocation.
    Stripe* latestOf(const Stamp& stamp) {
        constexpr size_t mostLookedAt = 16;
        auto stripe = stripes.rbegin();
        for (size_t i = 0; i < mostLookedAt && stripe != stripes.rend(); ++i, ++stripe) {
            if (stripe->stamp.packed == stamp.packed && stripe->stamp.actor == stamp.actor) return &*stripe;
        }
        return nullptr;
    }

    // Scalar accesses may overlap one another, so one with a later clock must stay later in the list.
    static bool extend(Stripe& stripe, const Stamp& stamp, uintptr_t start) {
        if (stripe.repeats == 1 && (stamp.pipe() != Pipe::S || stamp.clock == stripe.stamp.clock)) {
            stripe.step = static_cast<int64_t>(start - stripe.start);
            stripe.clockStep = stamp.clock - stripe.stamp.clock;
        } else if (start != stripe.start + stripe.repeats * stripe.step ||
                   stamp.clock != stripe.stamp.clock + stripe.repeats * stripe.clockStep) {
            return false;
        }
        ++stripe.repeats;
        return true;
    }

    void addStripe(Stamp stamp, uintptr_t start, uint64_t bytes, uint64_t count, int64_t stride);
    void addRuns(const Stamp& stamp, const Operand& operand);
    ByteSet& setOf(const Stamp& stamp, Hull more);
};

}  // namespace ascsim::machine
