// The distinct entries of a process's traces, and what each one is.
#pragma once

#include <unordered_map>

#include "machine/instruction.h"
#include "timing/trace.h"

namespace ascsim::timing {

// Offsets in an on-chip memory.
struct Extent {
    Memory memory;
    bool reads, writes;
    uint32_t begin, end;
    uint32_t bufferBegin, bufferEnd;
};

// What a report needs to know of an entry, and the replay does not.
struct Meaning {
    enum class Role : uint8_t { Instruction, HighLevel, Sync, Implied, QueueCall, Region, Clock, Matmul };

    Call call{};
    Role role = Role::Instruction;
    Type type = Type::None;
    Pipe setter = Pipe::S;  // Of a flag.
    Memory from = Memory::GM, to = Memory::GM;
    uint64_t moved = 0;  // Bytes, from one to the other.
    uint64_t operations = 0;
    uint64_t accesses = 0;                             // By the scalar unit.
    uint64_t unitBytes[machine::memoryCount][2] = {};  // What the pipe's own unit reads, then writes.
    std::vector<Extent> extents;
};

class Fingerprint {
public:
    Fingerprint& operator<<(uint64_t word) {
        const __uint128_t product = static_cast<__uint128_t>(value ^ word) * 0x9E3779B97F4A7C15;
        value = static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
        return *this;
    }
    Fingerprint& operator<<(const void* pointer) { return *this << reinterpret_cast<uint64_t>(pointer); }

    uint64_t value = 0x243F6A8885A308D3;
};

class Catalogue {
public:
    // The index of the entry with this fingerprint. If there is none, describe(entry, meaning) fills one in.
    template <typename Describe>
    __attribute__((always_inline)) uint32_t find(Fingerprint fingerprint, Describe&& describe) {
        const auto& [key, index] = recent[fingerprint.value % recentCount];
        return __builtin_expect(key == fingerprint.value, 1) ? index : findOrAdd(fingerprint.value, describe);
    }

    // The same entry, with a queue call's scalar work on top.
    uint32_t withIssue(uint32_t index, double cycles) {
        if (index >= heavier.size()) heavier.resize(entries.size());
        if (heavier[index] == 0) {
            heavier[index] = entries.size();
            entries.emplace_back(Entry(entries[index])).issue += cycles;
            meanings.push_back(Meaning(meanings[index]));
        }
        return heavier[index];
    }

    // Past this size, entries that differ only in their on-chip addresses are one.
    bool isCrowded() const { return entries.size() > 200000; }

    std::vector<Entry> entries;
    std::vector<Meaning> meanings;

private:
    static constexpr size_t recentCount = 2048;

    __attribute__((noinline)) uint32_t findOrAdd(uint64_t key, FunctionRef<void(Entry&, Meaning&)> describe) {
        const auto [found, isNew] = indices.try_emplace(key, entries.size());
        if (isNew) describe(entries.emplace_back(), meanings.emplace_back());
        recent[key % recentCount] = {key, found->second};
        return found->second;
    }

    std::vector<uint32_t> heavier;
    std::pair<uint64_t, uint32_t> recent[recentCount] = {};
    std::unordered_map<uint64_t, uint32_t> indices;
};

}  // namespace ascsim::timing
