// A core's on-chip buffers, and the queues and pools that own them.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "ascsim/core/pipe.h"
#include "machine/core/flags.h"

namespace ascsim::machine {

enum class BufferKind : uint8_t { Unset, Queue, Plain, Static, Array };
enum class BufferState : uint8_t { Free, Held, Enqueued };
enum class BufferEvent : uint8_t { SetUp, Allocated, Enqueued, Dequeued, Freed, Reset };

// A flag that a queue has set for a buffer, and has yet to wait for.
struct QueueFlag {
    static constexpr int surplusId = idsPerPair;  // For all that find no id left. It has no bit in a FlagPair.

    Clocks ended;
    PipePair pipes;
    int8_t id = -1;  // Below 0 if there is none.
};

struct Buffer {
    uint8_t* start = nullptr;
    uint64_t bytes = 0;
    uint32_t lease = 0;
    BufferKind kind = BufferKind::Unset;
    BufferState state = BufferState::Held;
    Memory memory = Memory::UB;
    AscendC::TPosition position = AscendC::TPosition::VECCALC;
    uint32_t id = 0;
    uint32_t queue = 0;
    uint32_t pool = 0;
    uint32_t index = 0;    // In its queue.
    bool retired = false;  // Its pool has been reset.
    int64_t requested = 0;
    // Nothing has been written from this offset on since AllocTensor, so what lies there is an earlier tile's.
    int64_t keptFrom = INT64_MAX;
    // To say why a part holds no value: the last write, and where it ended if it was a copy of several rows.
    uint32_t lastWriteSite = 0, lastCopyEnd = 0;
    uint64_t allocatedAt = 0;  // The core's count of instructions at AllocTensor.
    uint64_t lastWrite = 0;    // The core's count of instructions then; 0 if it has never been written.
    AscendC::TTagType tag = 0;
    Site declared = nullptr;
    Call setUp{};
    Call lastChange{};  // Of its state.
    Call lastFree{};
    QueueFlag flag;
    uint32_t consumedLease = 0;    // The last lease in which it was dequeued, or read while in its queue.
    std::vector<uint32_t> slices;  // The offsets that GetWithOffset has handed out.
};

struct Queue {
    Site declared = nullptr;
    Call setUp{};
    const void* object = nullptr;
    uint32_t id = 0;
    uint32_t pool = 0;
    bool retired = false;
    PipePair pipes{};  // From the producer to the consumer; both S if the queue orders nothing.
    uint32_t nextToAllocate = 0;
    uint32_t repeatedSetUps = 0;
    std::vector<uint32_t> buffers;
    std::vector<uint32_t> waiting;  // Oldest first.
};

struct Pool {
    Site declared = nullptr;
    Call setUp{};
    uint32_t id = 0;
    uint32_t parent = 0;
    uint32_t shares = 0;
    bool retired = false;
    Memory memory = Memory::UB;
    uint64_t offset = 0;
    uint64_t bytes = 0;
    uint32_t maxBuffers = 0;
    uint32_t resets = 0;
    PoolCursor cursor{};
    std::vector<uint32_t> queues;
    std::vector<uint32_t> pools;
    std::vector<uint32_t> revived;  // Queues of before its last Reset that have been used since.
};

// Entries by id, from 1. A retired entry stays, for the tensors that outlive it, until thousands more are retired.
template <typename T>
class Table {
public:
    T* find(uint32_t id) { return id - 1 < used ? &(*this)[id] : nullptr; }
    const T* find(uint32_t id) const { return id - 1 < used ? &(*this)[id] : nullptr; }
    T& operator[](uint32_t id) {
        return __builtin_expect(id <= usualCount, 1) ? usual[id - 1] : *more[id - 1 - usualCount];
    }
    const T& operator[](uint32_t id) const { return const_cast<Table&>(*this)[id]; }
    uint32_t size() const { return used; }

    T& add() {
        uint32_t id;
        if (retired.size() > retiredKept) {
            id = retired.front();
            retired.pop_front();
        } else {
            id = ++used;
            if (usualCount + more.size() < used) more.push_back(std::make_unique<T>());
        }
        T& entry = (*this)[id] = T{};
        entry.id = id;
        return entry;
    }

    void retire(T& entry) {
        if (!entry.retired) retired.push_back(entry.id);
        entry.retired = true;
    }

    void clear() {
        used = 0;
        retired.clear();
    }

private:
    static constexpr size_t retiredKept = 4096, usualCount = 32;

    uint32_t used = 0;
    T usual[usualCount];  // Found with no pointer to follow.
    std::vector<std::unique_ptr<T>> more;
    std::deque<uint32_t> retired;
};

struct Buffers {
    Table<Buffer> buffers;
    Table<Queue> queues;
    Table<Pool> pools;
    // What belongs to the TPipe itself, which is pool 0. Its cursors are those below, one for each memory.
    Pool root;
    uint64_t used[memoryCount] = {};
    uint64_t arraysEnd[memoryCount] = {};
    AscendC::TPipe* pipe = nullptr;
    Call pipeBegun{};
    Call pipeEnded{};                           // Set while no TPipe has followed one that was destroyed.
    std::vector<AscendC::TPipe*> earlierPipes;  // They were alive when another began.
    AscendC::TPipe* idlePipe = nullptr;         // Destroy has been called for it, and its records are still there.
    // Buffers that no InitBuffer made, by call site, offset and length.
    std::map<std::tuple<Site, uint64_t, uint64_t>, uint32_t> placed;
    bool memoryIsReused = false;
    uint32_t storesAtReset = 0;  // The clock of MTE3 at the last Reset.
    Tensor spill{};

    Pool& pool(uint32_t id) { return id == 0 ? root : pools[id]; }
    void restart();
};

const char* nameOf(AscendC::TPosition position);

}  // namespace ascsim::machine
