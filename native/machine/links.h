// How an instruction says which of its results depend on which of its sources, where grains cannot.
#pragma once

#include <cstdint>

#include "os/function_ref.h"

namespace ascsim::machine {

// `count` runs of `bytes`, `stride` apart.
struct Runs {
    const uint8_t* start;
    uint64_t bytes;
    uint64_t count = 1;
    int64_t stride = 0;
};

// Whoever wants every dependency, and not only those on bytes that hold no value.
class AllLinks {
public:
    // One run is made of another element by element. Their widths may differ.
    virtual void paired(const uint8_t* to, uint64_t toBytes, const uint8_t* from, uint64_t fromBytes) = 0;
    // Every result depends on every source.
    virtual void mixed(Runs to, Runs from) = 0;
    // These bits decide which value the result gets, and are no part of it.
    virtual void chosen(Runs to, const uint8_t* by, uint64_t firstBit, uint64_t bits) = 0;

protected:
    ~AllLinks() = default;
};

struct Link {
    // The bytes at `to` will depend on those at `from`.
    void operator()(const uint8_t* to, uint64_t toBytes, const uint8_t* from, uint64_t fromBytes) const {
        plain(to, toBytes, from, fromBytes);
    }

    FunctionRef<void(const uint8_t*, uint64_t, const uint8_t*, uint64_t)> plain;
    AllLinks* all = nullptr;  // If it is null, sources that hold a value may be left out.
};

}  // namespace ascsim::machine
