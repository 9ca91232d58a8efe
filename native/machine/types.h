// Names and widths of the ABI's enumerations.
#pragma once

#include "ascsim/abi.h"
#include "spec/types.h"

namespace ascsim::machine {

constexpr uint32_t blockBytes = 32;
constexpr uint32_t cacheLineBytes = 64;
constexpr size_t pipeCount = 8;
constexpr size_t memoryCount = 8;

template <typename Enum>
constexpr size_t indexOf(Enum value) {
    return static_cast<size_t>(value);
}

constexpr uint64_t roundUp(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }
constexpr int64_t divideUp(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }

// A Call arrives in two registers. Copied whole, it goes through the stack in a way that stalls the host's CPU.
inline void keep(Call& kept, Call call) {
    kept.site = call.site;
    asm("" : "+r"(call.api));
    kept.api = call.api;
}

constexpr uint32_t widthInBits(Type type) { return spec::elementTypes[indexOf(type)].bits; }

constexpr const char* nameOf(Type type) { return spec::elementTypes[indexOf(type)].name; }

constexpr const char* nameOf(Pipe pipe) {
    constexpr const char* names[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "ALL", "FIX"};
    return names[indexOf(pipe)];
}

constexpr const char* nameOf(Memory memory) {
    constexpr const char* names[] = {"GM", "UB", "L1", "L0A", "L0B", "L0C", "the bias buffer", "the fixpipe buffer"};
    return names[indexOf(memory)];
}

}  // namespace ascsim::machine
