#include "api/reg/hazards.h"

#include <algorithm>

#include "machine/memory/placement.h"

namespace ascsim::reg {

namespace {

// The low half of an address in UB is its offset.
uint32_t offsetIn(const uint8_t* address) { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(address)); }

// Those of a block's bytes that lie between two offsets.
uint32_t bytesIn(uint32_t block, uint32_t begin, uint32_t end) {
    const uint32_t low = std::max(begin, block * blockBytes), high = std::min(end, (block + 1) * blockBytes);
    return UINT32_MAX >> (blockBytes - (high - low)) << low % blockBytes;
}

Accessor accessorOf(const Stream& stream) {
    if (stream.isScalar) return stream.stores ? Accessor::ScalarStore : Accessor::ScalarLoad;
    return stream.stores ? Accessor::VectorStore : Accessor::VectorLoad;
}

void widen(const uint8_t*& begin, const uint8_t*& end, const uint8_t* address, uint32_t count) {
    begin = begin == nullptr ? address : std::min(begin, address);
    end = std::max(end, address + count);
}

[[gnu::cold]] void reportHazard(const Stream& later, const Stream& earlier, const uint8_t* address,
                                bool isUnlikely = false) {
    constexpr const char* names[] = {"VEC_STORE", "VEC_LOAD", "SCALAR_STORE", "SCALAR_LOAD"};
    const Buffer* buffer = later.stretch.buffer;
    Finding finding(later.call, "pipe-race/in-function", Outcome::WrongData);
    finding.fact("verb", later.stores ? "writes" : "reads")
        .fact("other_verb", earlier.stores ? "writes" : "reads")
        .fact("other_api", earlier.call.api)
        .fact("offset", buffer != nullptr ? address - buffer->start : offsetIn(address))
        .fact("earlier", names[indexOf(accessorOf(earlier))])
        .fact("later", names[indexOf(accessorOf(later))])
        .related("other", earlier.call, earlier.stores ? "written here" : "read here");
    (buffer != nullptr ? relateBuffer(finding, *buffer) : finding).warning(isUnlikely).report();
}

}  // namespace

void Hazards::begin() {
    for (auto& row : barriers) std::fill(std::begin(row), std::end(row), now);
    loadsBegin = loadsEnd = storesBegin = storesEnd = nullptr;
}

void Hazards::end() {
    for (size_t age = 0; live != 0; ++age) {
        const size_t place = (loadCount + age) % loadsKept;
        if ((live >> place & 1) == 0) continue;
        loads[place].used = std::max(loads[place].used, 0);
        retire(loads[place]);
    }
}

void Hazards::barrier(Accessor earlier, Accessor later) {
    const auto covers = [](Accessor named, size_t each) {
        return named == Accessor::Vector ? each < 2 : named == Accessor::Scalar ? each >= 2 : indexOf(named) == each;
    };
    for (size_t first = 0; first < 4; ++first) {
        for (size_t second = 0; second < 4; ++second) {
            if (covers(earlier, first) && covers(later, second)) barriers[first][second] = now;
        }
    }
}

inline uint32_t Hazards::Load::bytesUsed() const {
    const uint32_t extent = std::min<uint32_t>({registerBytes, uint32_t(passed), uint32_t(used)});
    const uint32_t bytes = isSpread && extent != 0 ? count : divideUp(extent * count, registerBytes);
    return std::clamp<int64_t>(stream->limit - address, 0, bytes);
}

__attribute__((always_inline)) inline void Hazards::retire(Load& load) {
    const uint64_t bit = uint64_t{1} << (&load - loads);
    live &= ~bit, open &= ~bit;
    const uint32_t bytes = load.bytesUsed();
    if (bytes != 0) load.stream->add(load.address, bytes);
    if (bytes > load.racesFrom) reportHazard(*load.stream, *load.racesWith, load.address + load.racesFrom);
}

bool Hazards::isOrdered(const Store& store, Accessor later) const {
    // The stream of a store of an earlier function is gone.
    if (store.number <= std::min(barriers[0][indexOf(later)], barriers[2][indexOf(later)])) return true;
    const bool areScalar = store.stream->isScalar && later >= Accessor::ScalarStore;
    return areScalar || store.number <= barriers[indexOf(accessorOf(*store.stream))][indexOf(later)];
}

__attribute__((always_inline)) inline uint32_t Hazards::findStored(const uint8_t* address, uint32_t count,
                                                                   Accessor later, const void* identity,
                                                                   const Stream*& by, uint64_t follows) const {
    if (address >= storesEnd || address + count <= storesBegin) return count;
    const uint32_t begin = offsetIn(address), end = begin + count;
    for (uint32_t block = begin / blockBytes; block * blockBytes < end && block < stores.size(); ++block) {
        const Store& store = stores[block];
        if (store.from == identity || isOrdered(store, later) || (store.number <= follows && !store.stream->isScalar))
            continue;
        if (const uint32_t shared = store.bytes & bytesIn(block, begin, end))
            return by = store.stream, block * blockBytes + __builtin_ctz(shared) - begin;
    }
    return count;
}

uint64_t Hazards::load(Stream& stream, const uint8_t* address, uint32_t count, const void* into, bool isSpread) {
    const uint64_t bit = uint64_t{1} << loadCount % loadsKept;
    Load& own = loads[loadCount++ % loadsKept];
    if ((live & bit) != 0) retire(own);
    own = {&stream, address, into, ++now,    barriers[indexOf(Accessor::VectorStore)][indexOf(Accessor::VectorLoad)],
           count,   -1,      -1,   isSpread, 0,
           nullptr};
    own.racesFrom = findStored(address, count, Accessor::VectorLoad, into, own.racesWith);
    live |= bit, open |= bit, stored &= ~bit;
    widen(loadsBegin, loadsEnd, address, count);
    return bit;
}

void Hazards::loadNow(Stream& stream, const uint8_t* address, uint32_t count, const void* into) {
    const Stream* other = nullptr;
    const uint32_t offset = findStored(address, count, accessorOf(stream), into, other);
    if (offset != count) reportHazard(stream, *other, address + offset);
    if (!stream.isScalar) piecesFollow = barriers[indexOf(Accessor::VectorStore)][indexOf(Accessor::VectorLoad)];
    stream.add(address, count);
}

void Hazards::use(uint64_t madeFrom, uint32_t extent) {
    pass(madeFrom, extent);
    for (uint64_t left = madeFrom & open; left != 0; left &= left - 1) {
        Load& load = loads[__builtin_ctzll(left)];
        load.used = std::max<int32_t>(load.used, extent);
        if (std::min<uint32_t>(load.used, load.passed) >= registerBytes) open &= ~(left & -left);
    }
}

void Hazards::store(Stream& stream, const uint8_t* address, uint32_t count, const void* from, uint64_t madeFrom) {
    const Accessor own = accessorOf(stream);
    const Stream* other = nullptr;
    if (findStored(address, count, own, from, other) != count) {
        // It comes after the loads that it is made from, and so after what they come after.
        uint64_t follows = piecesFollow;
        for (uint64_t left = live & madeFrom; left != 0; left &= left - 1)
            follows = std::max(follows, loads[__builtin_ctzll(left)].follows);
        if (const uint32_t offset = findStored(address, count, own, from, other, follows); offset != count)
            reportHazard(stream, *other, address + offset);
    }
    // What a scalar is made from cannot be seen.
    const bool mayMeetLoads = !stream.isScalar && address < loadsEnd && address + count > loadsBegin;
    for (uint64_t left = mayMeetLoads ? live & ~madeFrom : 0; left != 0; left &= left - 1) {
        const Load& load = loads[__builtin_ctzll(left)];
        if (load.address < address + count && address < load.address + load.count && load.into != from &&
            load.number > barriers[indexOf(Accessor::VectorLoad)][indexOf(own)] &&
            std::max(address, load.address) < load.address + load.bytesUsed()) {
            // The vendor's own examples trust a store to wait for an earlier one that is made from the load.
            reportHazard(stream, *load.stream, std::max(address, load.address), (stored & left & -left) != 0);
        }
    }
    const uint32_t begin = offsetIn(address), end = begin + count;
    if (stores.size() * blockBytes < end) stores.resize(roundUp(end, 1 << 14) / blockBytes);
    ++now, stored |= madeFrom;
    const bool isWhole = (begin | end) % blockBytes == 0;
    if (isWhole)
        std::fill_n(stores.begin() + begin / blockBytes, count / blockBytes, Store{now, &stream, from, UINT32_MAX});
    for (uint32_t block = begin / blockBytes; !isWhole && block * blockBytes < end; ++block) {
        Store& last = stores[block];
        uint32_t bytes = bytesIn(block, begin, end);
        if (bytes != UINT32_MAX && !isOrdered(last, Accessor::VectorLoad) && !isOrdered(last, own)) bytes |= last.bytes;
        last = {now, &stream, from, bytes};
    }
    widen(storesBegin, storesEnd, address, count);
    stream.add(address, count);
}

}  // namespace ascsim::reg
