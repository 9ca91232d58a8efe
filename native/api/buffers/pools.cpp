// TPipe and TBufPool: handing out on-chip memory, and taking it back.
#include <algorithm>

#include "api/buffers/buffers.h"
#include "api/sync/pipes.h"
#include "ascsim/core/system.h"
#include "ascsim/simt/abi.h"
#include "machine/constraint.h"
#include "machine/launch.h"
#include "machine/memory/placement.h"
#include "machine/memory/program_memory.h"
#include "machine/observer.h"

namespace ascsim::machine {

using AscendC::TPosition;

namespace {

constexpr uint32_t buffersPerPipe = 64;
constexpr uint32_t mostBuffersPerPool = 16;
constexpr size_t mostPlacedBuffers = 1 << 16;

uint64_t capacity(Memory memory) {
    return chip().memoryBytes[indexOf(memory)] + (memory == Memory::UB ? currentLaunch().plan.kernel.freedUbBytes : 0);
}

Pool& requirePool(Core& core, Call call, const PoolHandle* handle) {
    if (handle == nullptr) return core.buffers.root;
    Pool* pool = core.buffers.pools.find(handle->id);
    if (pool == nullptr || pool->declared != handle->declared) {
        Finding(call, "uninitialized-buffer/pool", Outcome::Exception)
            .related("declared", {handle->declared, ""})
            .stop();
    }
    return *pool;
}

Memory requireOnChip(Call call, TPosition position) {
    const Memory memory = position == TPosition::CO2 && chip().unifiedCore ? Memory::UB : memoryOf(position);
    if (memory == Memory::GM) {
        Finding(call, "invalid-argument/position", Outcome::Exception).fact("position", nameOf(position)).stop();
    }
    return memory;
}

uint32_t requireLength(Call call, int64_t bytes) {
    if (!core().isMadeOfOnChipAddress(bytes)) requireRange(call, "len", bytes, 0, UINT32_MAX, Outcome::Exception);
    return static_cast<uint32_t>(bytes);
}

// What already has room in the memory, largest first.
Finding& relateOccupants(Finding& finding, Buffers& all, const Pool& pool, Memory memory) {
    constexpr size_t mostShown = 6;
    std::vector<std::pair<Call, uint64_t>> occupants;
    const auto count = [&](Call call, uint64_t bytes) {
        const auto same = std::find_if(occupants.begin(), occupants.end(),
                                       [&](const auto& entry) { return entry.first.site == call.site; });
        same == occupants.end() ? occupants.push_back({call, bytes}) : void(same->second += bytes);
    };
    for (const uint32_t queue : pool.queues) {
        for (const uint32_t id : all.queues[queue].buffers) {
            if (all.buffers[id].memory == memory) count(all.buffers[id].setUp, all.buffers[id].bytes);
        }
    }
    for (const uint32_t id : pool.pools) {
        const Pool& inner = all.pools[id];
        if (inner.memory == memory && inner.shares == 0) count(inner.setUp, inner.bytes);
    }
    std::stable_sort(occupants.begin(), occupants.end(), [](auto& a, auto& b) { return a.second > b.second; });
    occupants.resize(std::min(occupants.size(), mostShown));
    for (const auto& [call, bytes] : occupants) finding.related("occupant", call, std::to_string(bytes));
    return finding;
}

// Libraries that run on A2 reserve 7 KiB of the fixpipe buffer, though only its documented size can hold scales.
uint64_t reservable(Memory memory) {
    return memory == Memory::Fixpipe && chip().reservableFixpipeBytes != 0 ? chip().reservableFixpipeBytes
                                                                           : capacity(memory);
}

// Returns the offset of `bytes` of new memory. `repeats` counts earlier calls that set up the same object.
uint64_t take(Core& core, Call call, Pool& pool, Memory memory, uint64_t bytes, uint32_t repeats = 0) {
    Buffers& all = core.buffers;
    if (pool.id != 0 && pool.memory != memory) {
        Finding(call, "invalid-argument/pool-memory", Outcome::Exception)
            .fact("memory", memory)
            .fact("pool_memory", pool.memory)
            .related("set-up", pool.setUp)
            .stop();
    }
    const uint64_t offset = pool.id == 0 ? all.used[indexOf(memory)] : pool.cursor.address;
    const uint64_t start = pool.id == 0 ? 0 : pool.offset;
    const uint64_t size = pool.id == 0 ? reservable(memory) : pool.bytes;
    if (offset + bytes > size && pool.id == 0 && repeats == 0 && offset + bytes <= core.memory(memory).paddedBytes) {
        // As for a tensor at a fixed place.
        Finding finding(call, "out-of-memory/kept", Outcome::WrongData);
        finding.fact("memory", memory).fact("begin", offset).fact("end", offset + bytes).fact("size", size);
        finding.warning().report();
    } else if (offset + bytes > start + size) {
        const bool leavesMemory = offset + bytes > capacity(memory);
        const char* name = repeats != 0   ? "out-of-memory/in-loop"
                           : pool.id == 0 ? "out-of-memory/on-chip"
                                          : "out-of-memory/pool";
        Finding finding(call, name, leavesMemory ? Outcome::Exception : Outcome::WrongData);
        finding.fact("memory", memory).fact("bytes", bytes).fact("used", offset - start).fact("size", size);
        finding.fact("total", offset - start + bytes).fact("calls", repeats + 1).related("set-up", pool.setUp);
        relateOccupants(finding, all, pool, memory).report();
    }
    if (pool.id == 0) {
        all.used[indexOf(memory)] = offset + bytes;
    } else {
        pool.cursor.address = static_cast<uint32_t>(offset + bytes);
    }
    return offset;
}

void countBuffers(Call call, Pool& pool, uint32_t more, uint32_t repeats) {
    const uint32_t limit = pool.id == 0 ? buffersPerPipe : pool.maxBuffers;
    pool.cursor.buffers += more;
    if (pool.cursor.buffers <= limit || pool.cursor.buffers - more > limit) return;
    const char* name = repeats != 0   ? "out-of-memory/buffers-in-loop"
                       : pool.id == 0 ? "out-of-memory/buffer-count"
                                      : "out-of-memory/pool-buffer-count";
    Finding(call, name, Outcome::WrongData)
        .fact("count", pool.cursor.buffers)
        .fact("limit", limit)
        .fact("calls", repeats + 1)
        .related("declared", {pool.declared, ""})
        .report();
}

TPosition positionOfBuffers(const QueueHandle& handle) {
    const bool isOutbound = memoryOf(handle.destination) == Memory::GM || handle.source == TPosition::VECIN;
    return isOutbound ? handle.source : handle.destination;
}

Queue& openQueue(Core& core, Call call, Pool& pool, QueueHandle& handle) {
    requireOwnObject(&handle);
    // An object that is built anew on each pass of a loop has the same address, and no id.
    uint32_t repeats = 0;
    for (const uint32_t id : pool.queues) {
        const Queue& earlier = core.buffers.queues[id];
        if (earlier.object == &handle && earlier.declared == handle.declared && earlier.setUp.site == call.site) {
            repeats = earlier.repeatedSetUps + 1;
        }
    }
    const Queue* previous = findQueue(core, handle);
    if (previous != nullptr && previous->object == &handle && !previous->retired && previous->pool == pool.id) {
        Finding(call, "leak/initialized-again", Outcome::Harmless)
            .warning()
            .related("declared", {handle.declared, ""})
            .related("first", previous->setUp)
            .report();
    }
    Queue& queue = core.buffers.queues.add();
    queue.declared = handle.declared;
    queue.setUp = call;
    queue.object = &handle;
    queue.pool = pool.id;
    queue.repeatedSetUps = repeats;
    queue.pipes = pipesBetween(handle.source, handle.destination);
    pool.queues.push_back(handle.id = queue.id);
    return queue;
}

void addBuffer(Core& core, Call call, const QueueHandle& handle, Queue& queue, uint64_t offset, int64_t requested) {
    Buffer& buffer = core.buffers.buffers.add();
    buffer.kind = handle.isPlainBuffer ? BufferKind::Plain : BufferKind::Queue;
    buffer.state = handle.isPlainBuffer ? BufferState::Held : BufferState::Free;
    buffer.position = positionOfBuffers(handle);
    buffer.memory = requireOnChip(call, buffer.position);
    buffer.start = core.memory(buffer.memory).start + offset;
    buffer.bytes = roundUp(requested, blockBytes);
    buffer.requested = requested;
    buffer.queue = queue.id;
    buffer.pool = queue.pool;
    buffer.index = static_cast<uint32_t>(queue.buffers.size());
    buffer.declared = handle.declared;
    buffer.setUp = call;
    queue.buffers.push_back(buffer.id);
    tell(core, call, buffer, BufferEvent::SetUp);
}

void empty(Core& core, Call call, Pool& pool) {
    Buffers& all = core.buffers;
    for (const uint32_t id : pool.queues) {
        Queue& queue = all.queues[id];
        drainFreeFlags(core, call, queue);
        for (const uint32_t buffer : queue.buffers) {
            tell(core, call, all.buffers[buffer], BufferEvent::Reset);
            all.buffers.retire(all.buffers[buffer]);
        }
        all.queues.retire(queue);
    }
    for (const uint32_t id : pool.revived) {
        if (all.queues[id].retired) drainFreeFlags(core, call, all.queues[id]);
    }
    pool.revived.clear();
    for (const uint32_t id : pool.pools) {
        empty(core, call, all.pools[id]);
        all.pools.retire(all.pools[id]);
    }
    all.memoryIsReused |= !pool.queues.empty();
    all.storesAtReset = core.order.issuedSoFar()[Pipe::MTE3];
    pool.queues.clear();
    pool.pools.clear();
    pool.cursor = {static_cast<uint32_t>(pool.offset), 0};
}

void resetPipe(Core& core, Call call) {
    empty(core, call, core.buffers.root);
    std::copy_n(core.buffers.arraysEnd, memoryCount, core.buffers.used);
    core.flags.forEachPair([](PipePair, FlagPair& pair) { pair.taken = pair.setByQueue; });
}

void resetRegisters(Core& core) {
    core.vector.resetMask();
    core.copy.resetAtomics();
}

}  // namespace

Buffer& placedBuffer(Core& core, Call call, BufferKind kind, TPosition position, uint64_t offset, uint64_t bytes) {
    Buffers& all = core.buffers;
    const auto found = all.placed.find({call.site, offset, bytes});
    if (found != all.placed.end() && all.buffers[found->second].position == position) return all.buffers[found->second];
    if (all.placed.size() >= mostPlacedBuffers) {
        for (auto entry = all.placed.begin(); entry != all.placed.end();) {
            const bool keeps = all.buffers[entry->second].kind == BufferKind::Array;
            if (!keeps) all.buffers.retire(all.buffers[entry->second]);
            entry = keeps ? std::next(entry) : all.placed.erase(entry);
        }
    }
    Buffer& buffer = all.buffers.add();
    buffer.kind = kind;
    buffer.position = position;
    buffer.memory = requireOnChip(call, position);
    buffer.start = core.memory(buffer.memory).start + (kind == BufferKind::Unset ? 0 : offset);
    buffer.bytes = roundUp(bytes, blockBytes);
    buffer.requested = static_cast<int64_t>(bytes);
    (kind == BufferKind::Unset ? buffer.lastChange : buffer.setUp) = call;
    all.placed[{call.site, offset, bytes}] = buffer.id;
    return buffer;
}

}  // namespace ascsim::machine

using namespace ascsim;
using namespace ascsim::machine;

// A TPipe at namespace scope is built and destroyed on the host, where there is nothing to set up.
void ascsim_begin_pipe(Call call, AscendC::TPipe* pipe) {
    if (!onCore()) return;
    requireOwnObject(pipe);
    Core& current = enter(call);
    Buffers& all = current.buffers;
    if (all.pipe != nullptr && all.pipe != pipe) {
        Finding(call, "invalid-argument/second-pipe", Outcome::WrongData)
            .warning(all.root.queues.empty() && all.root.pools.empty())
            .related("first", all.pipeBegun)
            .report();
        all.earlierPipes.push_back(all.pipe);
    }
    if (all.pipe == pipe) checkConstraints(call, constraints::PipeInit{.buffers = all.root.cursor.buffers});
    resetPipe(current, call);
    resetRegisters(current);
    all.pipe = pipe;
    all.pipeBegun = call;
    all.pipeEnded = {};
}

void ascsim_end_pipe(Call call, AscendC::TPipe* pipe, PipeEnd how) {
    if (!onCore()) return;
    Core& current = enter(call);
    if (how == PipeEnd::Reset) {
        resetPipe(current, call);
        return resetRegisters(current);
    }
    if (how == PipeEnd::Destructor && current.buffers.idlePipe == pipe) current.buffers.idlePipe = nullptr;
    // Kernels that ship declare a TPipe for each stage at their start, and destroy each in its turn.
    auto& earlier = current.buffers.earlierPipes;
    const auto found = std::find(earlier.begin(), earlier.end(), pipe);
    const bool endsStage = found != earlier.end() && how != PipeEnd::Destructor;
    if (found != earlier.end()) earlier.erase(found);
    // A TPipe that was destroyed by hand, or a copy of one.
    if (current.buffers.pipe != pipe && !endsStage) return;
    resetPipe(current, call);
    if (current.buffers.pipe == pipe) current.buffers.pipe = nullptr;
    current.buffers.pipeEnded = call;
    current.buffers.idlePipe = how == PipeEnd::Destructor ? nullptr : pipe;
    if (how != PipeEnd::DestroyWithoutBarrier) pipeBarrier(call, Pipe::All);
}

AscendC::TPipe* ascsim_current_pipe(Call call) { return core(call).buffers.pipe; }

void ascsim_init_state(Call call) { resetRegisters(enterIfSupported(call)); }

void ascsim_init_buffer(Call call, const PoolHandle* from, QueueHandle* handle, int64_t count, int64_t bytes) {
    Core& current = enter(call);
    Pool& pool = requirePool(current, call, from);
    requireRange(call, "num", count, 1, UINT8_MAX, Outcome::Exception);
    const uint64_t asked = requireLength(call, bytes), length = roundUp(asked, blockBytes);
    Queue& queue = openQueue(current, call, pool, *handle);
    const Memory memory = requireOnChip(call, positionOfBuffers(*handle));
    checkConstraints(call, constraints::InitBuffer{.hasStaticArrays = memory != Memory::UB &&
                                                                      current.buffers.arraysEnd[indexOf(memory)] != 0});
    const uint64_t offset = take(current, call, pool, memory, count * length, queue.repeatedSetUps);
    countBuffers(call, pool, static_cast<uint32_t>(count), queue.repeatedSetUps);
    for (int64_t i = 0; i < count; ++i) addBuffer(current, call, *handle, queue, offset + i * length, asked);
}

void ascsim_open_queue(Call call, QueueHandle* handle, uint8_t buffers) {
    Core& current = enterIfSupported(call);
    checkConstraints(call, constraints::OwnPool{.num = buffers, .isTBuf = handle->isPlainBuffer});
    handle->id = 0;
    openQueue(current, call, current.buffers.root, *handle);
}

void ascsim_place_buffer(Call call, const PoolHandle* from, const QueueHandle* handle, uint64_t offset,
                         uint64_t bytes) {
    Core& current = enter(call);
    Pool& pool = requirePool(current, call, from);
    Queue* queue = findQueue(current, *handle);
    if (queue == nullptr) {
        Finding(call, "uninitialized-buffer/queue", Outcome::Exception)
            .related("declared", {handle->declared, ""})
            .stop();
    }
    if (queue->pool != pool.id) {
        std::vector<uint32_t>& former = current.buffers.pool(queue->pool).queues;
        former.erase(std::remove(former.begin(), former.end(), queue->id), former.end());
        queue->pool = pool.id;
        pool.queues.push_back(queue->id);
    }
    addBuffer(current, call, *handle, *queue, offset, static_cast<int64_t>(bytes));
}

void ascsim_init_pool(Call call, const PoolHandle* from, PoolHandle* handle, int64_t bytes, const PoolHandle* shared) {
    Core& current = enterIfSupported(call);
    requireOwnObject(handle);
    Pool& parent = requirePool(current, call, from);
    const Memory memory = requireOnChip(call, handle->position);
    if (memory != Memory::UB && memory != Memory::L1) {
        Finding(call, "invalid-argument/pool-position", Outcome::Exception)
            .fact("position", nameOf(handle->position))
            .stop();
    }
    requireRange(call, "bufIDSize", handle->maxBuffers, 1, mostBuffersPerPool);
    if (parent.id != 0) {
        int64_t taken = shared == nullptr ? parent.cursor.buffers : 0;
        for (const uint32_t id : parent.pools) {
            const Pool& sibling = current.buffers.pools[id];
            if (shared == nullptr && sibling.shares == 0) taken += sibling.maxBuffers;
        }
        checkConstraints(
            call, constraints::InnerPool{.bufIDSize = handle->maxBuffers, .buffersLeft = parent.maxBuffers - taken});
    }
    uint64_t length = roundUp(requireLength(call, bytes), blockBytes), offset;
    const Pool* original = shared == nullptr ? nullptr : &requirePool(current, call, shared);
    if (original == nullptr) {
        offset = take(current, call, parent, memory, length);
    } else {
        const bool isElsewhere = original->memory != memory;
        if (isElsewhere || length > original->bytes) {
            Finding(call, isElsewhere ? "invalid-argument/shared-pool-memory" : "invalid-argument/shared-pool-length",
                    isElsewhere ? Outcome::Exception : Outcome::WrongData)
                .fact("bytes", length)
                .fact("size", original->bytes)
                .fact("memory", memory)
                .fact("pool_memory", original->memory)
                .related("set-up", original->setUp)
                .report();
        }
        offset = original->offset;
        length = std::max(length, original->bytes);
        current.buffers.memoryIsReused = true;
    }
    const uint32_t shares = original == nullptr ? 0 : original->id;
    Pool& pool = current.buffers.pools.add();
    pool.declared = handle->declared;
    pool.setUp = call;
    pool.parent = parent.id;
    pool.shares = shares;
    pool.memory = memory;
    pool.offset = offset;
    pool.bytes = length;
    pool.maxBuffers = handle->maxBuffers;
    pool.cursor = {static_cast<uint32_t>(offset), 0};
    parent.pools.push_back(handle->id = pool.id);
}

void ascsim_reset_pool(Call call, const PoolHandle* handle) {
    Core& current = enter(call);
    // A pool that was never set up has nothing to wait for.
    if (handle->id == 0) return;
    Pool& pool = requirePool(current, call, handle);
    ++pool.resets;
    empty(current, call, pool);
}

PoolCursor* ascsim_pool_cursor(Call call, const PoolHandle* handle) {
    return &requirePool(core(call), call, handle).cursor;
}

void ascsim_rest_of_memory(Call call, AscendC::TPosition position, Tensor* tensor) {
    Core& current = enterIfSupported(call);
    const Memory memory = requireOnChip(call, position);
    const uint64_t used = current.buffers.used[indexOf(memory)];
    pointAt(*tensor, placedBuffer(current, call, BufferKind::Static, position, used, capacity(memory) - used));
}

uint8_t* ascsim_memory_base(Call call, AscendC::TPosition position) {
    return core(call).memory(requireOnChip(call, position)).start;
}

void ascsim_static_tensor(Call call, Tensor* tensor, AscendC::TPosition position, uint64_t offset, uint64_t bytes) {
    Core& current = core(call);
    const Memory memory = requireOnChip(call, position);
    const uint64_t whole = current.memory(memory).paddedBytes;
    if (offset > capacity(memory) || bytes > capacity(memory) - offset) {
        // Only an access can stop a device. The vendor's own samples declare more than they use, and reach into the end
        // that the compiler keeps, which it may not need.
        const bool startsInside = offset < whole, endsInside = offset <= whole && bytes <= whole - offset;
        Finding finding(call, endsInside ? "out-of-memory/kept" : "out-of-memory/static",
                        startsInside ? Outcome::WrongData : Outcome::Exception);
        finding.fact("memory", memory).fact("begin", offset).fact("end", offset + bytes).fact("size", capacity(memory));
        startsInside || endsInside ? finding.warning().report() : finding.stop();
    }
    const uint32_t known = current.buffers.buffers.size();
    // A tensor of no stated length is bounded only by the memory.
    const uint64_t bound = bytes == 0 ? whole - offset : std::min(bytes, whole - offset);
    const Buffer& buffer = placedBuffer(current, call, BufferKind::Static, position, offset, bound);
    if (buffer.id > known) tell(current, call, buffer, BufferEvent::SetUp);
    pointAt(*tensor, buffer);
    tensor->bytes = bytes;
}

void ascsim_begin_allocator(Call call, AscendC::TPosition position) {
    struct Allocators {
        bool hasBegun[memoryCount] = {};
    };
    bool& hasBegun = core(call).parts.get<Allocators>().hasBegun[indexOf(requireOnChip(call, position))];
    checkConstraints(call, constraints::Allocator{.isFirstOfItsMemory = !std::exchange(hasBegun, true)});
}

void* ascsim_local_array(Call call, Memory memory, uint64_t bytes, uint64_t alignment) {
    Core& current = core(call);
    Buffers& all = current.buffers;
    const auto found = all.placed.lower_bound({call.site, 0, 0});
    if (found != all.placed.end() && std::get<Site>(found->first) == call.site) return all.buffers[found->second].start;
    using P = AscendC::TPosition;
    constexpr P positions[] = {P::GM, P::VECCALC, P::A1, P::A2, P::B2, P::CO1, P::C2, P::C2PIPE2GM};
    uint64_t& used = all.used[indexOf(memory)];
    used = roundUp(used, std::max<uint64_t>(alignment, blockBytes));
    const uint64_t offset = take(current, call, all.root, memory, roundUp(bytes, blockBytes));
    all.arraysEnd[indexOf(memory)] = used;
    const Buffer& buffer = placedBuffer(current, call, BufferKind::Array, positions[indexOf(memory)], offset, bytes);
    tell(current, call, buffer, BufferEvent::SetUp);
    return buffer.start;
}

void* ascsim_dynamic_array(Call call) {
    struct Dynamic {
        void* start = nullptr;
    };
    void*& start = core(call).parts.get<Dynamic>().start;
    if (start == nullptr) start = ascsim_local_array(call, Memory::UB, currentLaunch().plan.kernel.dynamicBytes, 0);
    return start;
}

void ascsim_check_pipe(Call call, const void* pipe) {
    Core& current = core(call);
    if (pipe != nullptr && (pipe == current.buffers.pipe || pipe == current.buffers.idlePipe)) return;
    // Another TPipe of the kernel's may have begun since.
    if (pipe != nullptr && (current.isOnStack(pipe) || isProgramData(pipe, 1))) return;
    Finding(call, "uninitialized-buffer/pipe-pointer", Outcome::Exception).goesOn().report();
}
