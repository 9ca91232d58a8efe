// Groups of the 950's threads: a block, its tiles, and the threads of a warp that are on one path.
#pragma once

#include "kernel_operator.h"

namespace cooperative_groups {

enum class group_type : unsigned int { thread_block_type, tiled_group_type, coalesced_group_type };

template <unsigned int MaxBlockSize = 1024>
struct alignas(8) block_tile_memory {
    unsigned char storage[40 + MaxBlockSize / 4];
};

// The threads of `lanes`, in the caller's warp, or else `count` threads in a row.
class thread_group {
public:
    ASCSIM_HELPER thread_group(group_type of, uint32_t threads, uint32_t mask, uint32_t ownRank, uint32_t siblings)
        : type(of), count(threads), lanes(mask), groupRank(ownRank), groups(siblings) {}

    ASCSIM_HELPER group_type get_type() const { return type; }
    ASCSIM_HELPER uint32_t num_threads() const { return count; }
    ASCSIM_HELPER uint32_t size() const { return count; }
    ASCSIM_HELPER uint32_t meta_group_rank() const { return groupRank; }
    ASCSIM_HELPER uint32_t meta_group_size() const { return groups; }
    ASCSIM_HELPER uint32_t thread_rank() const {
        return lanes == 0 ? rankInBlock() % count : __builtin_popcount(lanes & ((1u << rankInBlock() % warpSize) - 1));
    }

    ASCSIM_API void sync() const {
        type == group_type::thread_block_type ? ascsim_sync_threads(ASCSIM_CALL("sync"))
                                              : void(votes(ASCSIM_CALL("sync"), true));
    }
    ASCSIM_API int any(int predicate) const { return votes(ASCSIM_CALL("any"), predicate != 0) != 0; }
    ASCSIM_API int all(int predicate) const { return votes(ASCSIM_CALL("all"), predicate == 0) == 0; }
    ASCSIM_API uint32_t ballot(int predicate) const {
        const uint32_t byLane = votes(ASCSIM_CALL("ballot"), predicate != 0);
        uint32_t byRank = 0;
        for (uint32_t rank = 0; rank < count; ++rank) byRank |= (byLane >> laneOf(rank) & 1) << rank;
        return byRank;
    }

// A rank outside the group gives a thread its own value.
#define ASCSIM_EXCHANGE(name, partner)                                              \
    template <typename T>                                                           \
    ASCSIM_API T name(T var, uint32_t operand) const {                              \
        requireOneWarp(ASCSIM_CALL(#name));                                         \
        const uint64_t own = thread_rank(), other = partner;                        \
        return ascsim::shuffled(ASCSIM_CALL(#name), ascsim::WarpCall::Shuffle, var, \
                                laneOf(other < count ? other : own), warpSize);     \
    }
    ASCSIM_EXCHANGE(shfl, operand % count)
    ASCSIM_EXCHANGE(shfl_up, own - operand)
    ASCSIM_EXCHANGE(shfl_down, own + operand)
    ASCSIM_EXCHANGE(shfl_xor, own ^ operand)
#undef ASCSIM_EXCHANGE

    ASCSIM_HELPER thread_group tile(uint32_t threads, group_type of) const {
        const uint32_t first = thread_rank() / threads * threads,
                       last = first + threads < count ? first + threads : count;
        uint32_t mask = 0;
        for (uint32_t rank = first; threads <= warpSize && rank < last; ++rank) mask |= 1u << laneOf(rank);
        return {of, last - first, mask, first / threads, (count + threads - 1) / threads};
    }
    ASCSIM_HELPER uint32_t votes(ascsim::Call call, bool vote) const {
        requireOneWarp(call);
        return ascsim::ballot(call, vote) & lanes;
    }
    ASCSIM_HELPER uint32_t mask() const { return lanes; }

protected:
    ASCSIM_HELPER static uint32_t rankInBlock() {
        const ascsim::ThreadPlace& own = ascsim_thread;
        return (own.thread.z * own.threads.y + own.thread.y) * own.threads.x + own.thread.x;
    }

private:
    ASCSIM_HELPER void requireOneWarp(ascsim::Call call) const {
        if (lanes == 0) ascsim_unsupported(call, "a thread_block_tile of more than one warp");
    }
    ASCSIM_HELPER uint32_t laneOf(uint32_t rank) const {
        uint32_t rest = lanes;
        for (uint32_t i = 0; rest != 0 && i < rank; ++i) rest &= rest - 1;
        return lanes == 0 ? rank % warpSize : __builtin_ctz(rest);
    }

    group_type type;
    uint32_t count, lanes, groupRank, groups;
};

struct thread_block : thread_group {
    ASCSIM_HELPER thread_block() : thread_group(group_type::thread_block_type, num_threads(), 0, 0, 1) {}

    ASCSIM_API static void sync() { ascsim_sync_threads(ASCSIM_CALL("sync")); }
    ASCSIM_HELPER static uint32_t thread_rank() { return rankInBlock(); }
    ASCSIM_HELPER static uint32_t num_threads() {
        return ascsim_thread.threads.x * ascsim_thread.threads.y * ascsim_thread.threads.z;
    }
    ASCSIM_HELPER static uint32_t size() { return num_threads(); }
    ASCSIM_HELPER static dim3 group_index() { return ascsim_thread.block; }
    ASCSIM_HELPER static dim3 thread_index() { return ascsim_thread.thread; }
    ASCSIM_HELPER static dim3 dim_threads() { return ascsim_thread.threads; }
    ASCSIM_HELPER static dim3 group_dim() { return dim_threads(); }
};

struct coalesced_group : thread_group {
    ASCSIM_HELPER explicit coalesced_group(const thread_group& group) : thread_group(group) {}
    ASCSIM_HELPER coalesced_group(uint32_t mask, uint32_t ownRank, uint32_t siblings)
        : thread_group(group_type::coalesced_group_type, __builtin_popcount(mask), mask, ownRank, siblings) {}
};

template <unsigned int Size, typename Parent = void>
struct thread_block_tile : thread_group {
    static_assert(Size != 0 && (Size & (Size - 1)) == 0 && Size <= ascsim::mostThreads,
                  "a tile has a power of two of threads");

    ASCSIM_HELPER thread_block_tile(const thread_group& group) : thread_group(group) {}
    static constexpr uint32_t num_threads() { return Size; }
    static constexpr uint32_t size() { return Size; }
};

ASCSIM_HELPER thread_block this_thread_block() { return {}; }
template <unsigned int MaxBlockSize>
ASCSIM_HELPER thread_block this_thread_block(block_tile_memory<MaxBlockSize>&) {
    return {};
}

ASCSIM_API coalesced_group coalesced_threads() {
    return {ascsim::ballot(ASCSIM_CALL("coalesced_threads"), true), 0, 1};
}

template <unsigned int Size, typename Parent>
ASCSIM_HELPER thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
    return parent.tile(Size, group_type::tiled_group_type);
}
ASCSIM_HELPER thread_group tiled_partition(const thread_group& parent, uint32_t threads) {
    return parent.tile(threads, group_type::tiled_group_type);
}
ASCSIM_HELPER coalesced_group tiled_partition(const coalesced_group& parent, uint32_t threads) {
    return coalesced_group(parent.tile(threads, group_type::coalesced_group_type));
}

ASCSIM_API coalesced_group binary_partition(const thread_group& parent, bool predicate) {
    const uint32_t chosen = parent.votes(ASCSIM_CALL("binary_partition"), predicate), others = parent.mask() & ~chosen;
    return {predicate ? chosen : others, predicate && others != 0, uint32_t{chosen != 0} + (others != 0)};
}

}  // namespace cooperative_groups
