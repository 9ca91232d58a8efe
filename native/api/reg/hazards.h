// Inside a register function only registers keep order. Two accesses to the same bytes of UB, one of them a store,
// need a LocalMemBar between them, unless the later is made from the earlier or both name one register.
#pragma once

#include <vector>

#include "ascsim/reg/abi.h"
#include "machine/core/vector_task.h"

namespace ascsim::reg {

using namespace machine;

// One site's loads from, or stores to, one stretch of UB.
struct Stream {
    Call call;
    UbStretch stretch;
    bool stores, isScalar = false;
    const uint8_t* limit;  // What lies beyond is no data of this site's.
    Stream* next = nullptr;
    std::vector<Run> runs{};  // From the stretch's start.
    const uint8_t* last = nullptr;
    std::vector<Site> callers{};  // Once it has walked some way.
    uint32_t steps = 0;

    void add(const uint8_t* address, uint64_t bytes) {
        const int64_t offset = address - stretch.begin;
        if (runs.empty() || offset < runs.back().offset || offset > runs.back().offset + int64_t(runs.back().bytes))
            return runs.push_back({offset, bytes});
        runs.back().bytes = std::max<uint64_t>(runs.back().bytes, offset + bytes - runs.back().offset);
    }
};

class Hazards {
public:
    void begin();
    // Adds to each stream what its loads have used.
    void end();
    void barrier(Accessor earlier, Accessor later);

    // A load whose lanes may go unused. `isSpread` says that any lane stands for all its bytes. Returns its bit.
    uint64_t load(Stream& stream, const uint8_t* address, uint32_t count, const void* into, bool isSpread);
    // One whose bytes are all used.
    void loadNow(Stream& stream, const uint8_t* address, uint32_t count, const void* into);
    void store(Stream& stream, const uint8_t* address, uint32_t count, const void* from, uint64_t madeFrom);

    // A call has read this many bytes of a register that was made from these loads, lane by lane.
    void pass(uint64_t madeFrom, uint32_t extent) {
        if ((madeFrom & open) == 0 || (madeFrom & (madeFrom - 1)) != 0) return;
        Load& only = loads[__builtin_ctzll(madeFrom)];
        only.passed = std::max<int32_t>(only.passed, extent);
    }
    // The same, for a call that stores them or moves them to other lanes.
    void use(uint64_t madeFrom, uint32_t extent);

private:
    static constexpr size_t loadsKept = 64;

    struct Load {
        Stream* stream;
        const uint8_t* address;
        const void* into;
        uint64_t number;
        uint64_t follows;  // The stores up to this number are before it.
        uint32_t count;
        int32_t passed, used;  // In bytes of the register. Below 0 if there has been no such call.
        bool isSpread;
        uint32_t racesFrom;
        const Stream* racesWith;

        uint32_t bytesUsed() const;
    };
    // The latest store to a block.
    struct Store {
        uint64_t number;
        const Stream* stream;
        const void* from;
        uint32_t bytes;  // A bit for each.
    };

    bool isOrdered(const Store& store, Accessor later) const;
    // The offset of the first byte that an unordered store has written, or `count`.
    uint32_t findStored(const uint8_t* address, uint32_t count, Accessor later, const void* identity, const Stream*& by,
                        uint64_t follows = 0) const;
    void retire(Load& load);

    uint64_t now = 0;
    // As `Load::follows`, for the latest load of pieces. Registers do not say that they are made from one, so any may
    // be.
    uint64_t piecesFollow = 0;
    uint64_t barriers[4][4] = {};  // The time of the latest, by the earlier and the later accessor.
    Load loads[loadsKept];
    uint64_t live = 0, open = 0;  // The loads that are kept, and those of them that are not yet wholly used.
    uint64_t stored = 0;          // Those that a store has been made from.
    size_t loadCount = 0;
    const uint8_t *loadsBegin = nullptr, *loadsEnd = nullptr, *storesBegin = nullptr, *storesEnd = nullptr;
    std::vector<Store> stores;
};

}  // namespace ascsim::reg
