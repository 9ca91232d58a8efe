// Names and widths of the ABI's enumerations.
#pragma once

#include "ascsim/abi.h"

namespace ascsim::device {

constexpr uint32_t blockBytes = 32;
constexpr uint32_t cacheLineBytes = 64;
constexpr size_t pipeCount = 8;
constexpr size_t memoryCount = 8;

template <typename Enum>
constexpr size_t indexOf(Enum value) {
    return static_cast<size_t>(value);
}

constexpr uint64_t roundUp(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }

// A Call arrives in two registers. Copied whole, it goes through the stack in a way that stalls the host's CPU.
inline void keep(Call& kept, Call call) {
    kept.site = call.site;
    asm("" : "+r"(call.api));
    kept.api = call.api;
}

constexpr uint32_t widthInBits(Type type) {
    constexpr uint32_t bits[] = {0, 8, 4, 8, 8, 16, 16, 32, 32, 64, 64, 16, 16, 32, 64, 0};
    return bits[indexOf(type)];
}

constexpr const char* nameOf(Type type) {
    constexpr const char* names[] = {"none",       "bool",    "int4b_t",  "int8_t",     "uint8_t",  "int16_t",
                                     "uint16_t",   "int32_t", "uint32_t", "int64_t",    "uint64_t", "half",
                                     "bfloat16_t", "float",   "double",   "a user type"};
    return names[indexOf(type)];
}

constexpr const char* nameOf(Pipe pipe) {
    constexpr const char* names[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "ALL", "FIX"};
    return names[indexOf(pipe)];
}

constexpr const char* nameOf(Memory memory) {
    constexpr const char* names[] = {"GM", "UB", "L1", "L0A", "L0B", "L0C", "the bias buffer", "the fixpipe buffer"};
    return names[indexOf(memory)];
}

}  // namespace ascsim::device
