// The distinct entries of traces, and what each one is.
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
    enum class Role : uint8_t {
        Instruction,
        HighLevel,
        Sync,
        Implied,
        QueueCall,
        Region,
        Clock,
        Matmul,
        Arithmetic,
        Code,
        Tiling
    };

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
        value = (value ^ word) * 0x9E3779B97F4A7C15;
        value ^= value >> 32;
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
        const uint32_t* index = findRecent(fingerprint);
        return __builtin_expect(index != nullptr, 1) ? *index : findOrAdd(fingerprint.value, describe);
    }

    const uint32_t* findRecent(Fingerprint fingerprint) const {
        const auto& [key, index] = recent[fingerprint.value % recentCount];
        return key == fingerprint.value ? &index : nullptr;
    }

    // The index here of another's entry.
    uint32_t adopt(const Catalogue& other, uint32_t index) {
        return find({other.keys[index]}, [&](Entry& entry, Meaning& meaning) {
            entry = other.entries[index];
            meaning = other.meanings[index];
        });
    }

    // Past this size, entries that differ only in their on-chip addresses are one.
    bool isCrowded() const { return entries.size() > 200000; }

    std::vector<Entry> entries;
    std::vector<Meaning> meanings;

private:
    static constexpr size_t recentCount = 2048;

    __attribute__((noinline)) uint32_t findOrAdd(uint64_t key, FunctionRef<void(Entry&, Meaning&)> describe) {
        const auto [found, isNew] = indices.try_emplace(key, entries.size());
        if (isNew) keys.push_back(key), describe(entries.emplace_back(), meanings.emplace_back());
        recent[key % recentCount] = {key, found->second};
        return found->second;
    }

    std::vector<uint64_t> keys;
    std::pair<uint64_t, uint32_t> recent[recentCount] = {};
    std::unordered_map<uint64_t, uint32_t> indices;
};

}  // namespace ascsim::timing
