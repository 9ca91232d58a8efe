// What the calls on pools and those on queues share.
#pragma once

#include "machine/core/core.h"

namespace ascsim::machine {

// Null if no InitBuffer has set the queue up on this core.
Queue* findQueue(Core& core, const QueueHandle& handle);

// Waits for the flags that FreeTensor left, and gives back their ids.
void drainFreeFlags(Core& core, Call call, Queue& queue);

PipePair pipesBetween(AscendC::TPosition source, AscendC::TPosition destination);

// The buffer that stands for memory at a fixed place, made on the site's first call.
Buffer& placedBuffer(Core& core, Call call, BufferKind kind, AscendC::TPosition position, uint64_t offset,
                     uint64_t bytes);

inline void pointAt(Tensor& tensor, const Buffer& buffer) {
    // In two wide stores, which is how the caller will copy it.
    const uint32_t placement = static_cast<uint32_t>(buffer.memory) | static_cast<uint32_t>(buffer.position) << 8;
    using Pair = uint64_t __attribute__((vector_size(16), aligned(8)));
    static_assert(sizeof(Tensor) == 32 && offsetof(Tensor, memory) == 24 && offsetof(Tensor, position) == 25);
    reinterpret_cast<Pair*>(&tensor)[0] = Pair{reinterpret_cast<uintptr_t>(buffer.start), buffer.bytes};
    reinterpret_cast<Pair*>(&tensor)[1] = Pair{buffer.id | uint64_t{buffer.lease} << 32, placement};
}

}  // namespace ascsim::machine
