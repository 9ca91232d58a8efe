// What threads have touched since their last barrier. A thread's loop is one stripe, and so are the like loops of the
// threads after it, so a well-behaved kernel leaves a few stripes for each site.
#pragma once

#include <memory>
#include <vector>

#include "machine/core/vector_task.h"
#include "os/function_ref.h"

namespace ascsim::simt {

using namespace machine;

// What has ordered a thread against others, short of a barrier.
struct Phase {
    uint32_t warpCalls = 0;  // That its warp has made.
    uint32_t fences = 0;     // That it has passed itself.
    uint32_t heard = 0;      // Those of the whole block, when it last listened by an atomic or a volatile load.

    bool operator==(const Phase& other) const {
        return warpCalls == other.warpCalls && fences == other.fences && heard == other.heard;
    }
};

// The k-th access of the n-th thread is at start + k * stride + n * threadStep.
struct Stripe {
    const uint8_t* start;
    int64_t stride, threadStep;
    uint32_t count;
    uint16_t firstThread, threads;
    Phase phase;
    bool changes;  // False for stores of what was there.
};

// Neighbouring bytes of a stripe. They are shared out to its threads, `unit` bytes each, or with 0 all touch them all.
struct Row {
    const uint8_t *begin, *end;
    uint32_t firstThread, lastThread, unit;
};

template <typename Visit>
void forEachRow(const Stripe& stripe, uint32_t width, Visit&& visit) {
    const uint32_t first = stripe.firstThread, last = first + stripe.threads - 1;
    const uint32_t count = stripe.stride == 0 ? 1 : stripe.count;
    if (stripe.threads > 1 && stripe.threadStep == width) {
        for (uint32_t k = 0; k < count; ++k) {
            const uint8_t* begin = stripe.start + k * stripe.stride;
            visit(Row{begin, begin + uint64_t{width} * stripe.threads, first, last, width});
        }
        return;
    }
    const bool isShared = stripe.threadStep == 0, isWhole = stripe.stride == width;
    for (uint32_t n = 0; n < (isShared ? 1 : stripe.threads); ++n) {
        for (uint32_t k = 0; k < (isWhole ? 1 : count); ++k) {
            const uint8_t* begin = stripe.start + k * stripe.stride + n * stripe.threadStep;
            visit(
                Row{begin, begin + uint64_t{width} * (isWhole ? count : 1), first + n, isShared ? last : first + n, 0});
        }
    }
}

// One site's accesses of one kind to one allocation, or to one stretch of UB.
struct Track {
    // The accesses that the running thread has made so far at one stride.
    struct Open {
        const uint8_t *start, *next;
        int64_t stride;
        uint32_t count;
    };

    Call call;
    const uint8_t* begin;
    uint64_t starts;  // Accesses may start at so many addresses from `begin`.
    Track* next;
    uint32_t width;
    Access access;
    bool isKnownWritten = false, isTouched = false;
    Region* region = nullptr;      // Null for the program's own data.
    Lockstep* lockstep = nullptr;  // Its accesses go on from the stripe that `ofLastThread` starts with.
    Open open[2] = {};             // By whether they change a value.
    const uint8_t* lastStore = nullptr;
    uint64_t lastOld = 0;
    std::unique_ptr<uint64_t[]> overwritten{};  // For its lockstep.
    Tensor tensor{};
    uint32_t looksAtUnwritten = 0;
    std::vector<Stripe> stripes{};
    size_t announced = 0;
    std::vector<uint32_t> ofLastThread{};  // The stripes that the running thread's may join, in their order.
    size_t closed = 0;                     // How many the running thread has made.
};

// Reports the pairs of threads that touch the same bytes in no order. `tracks` are of one memory or allocation.
void reportRaces(const std::vector<const Track*>& tracks,
                 FunctionRef<bool(uint32_t, const Phase&, uint32_t, const Phase&)> precedes,
                 FunctionRef<std::string(uint32_t)> nameOfThread);

}  // namespace ascsim::simt
