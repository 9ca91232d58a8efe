#include "machine/core/memory_map.h"

#include <algorithm>

#include "machine/order/tasks.h"

namespace ascsim::machine {

namespace {

std::string jsonOf(const Pool& pool) {
    return JsonObject()
        .number("id", pool.id)
        .number("parent", pool.parent)
        .number("shares", pool.shares)
        .text("memory", nameOf(pool.memory))
        .number("offset", pool.offset)
        .number("bytes", pool.bytes)
        .place("at", pool.setUp.site)
        .place("declared", pool.declared)
        .number("resets", pool.resets)
        .str();
}

std::string jsonOf(Core& core, const Buffer& buffer, const std::string& events) {
    constexpr const char* kinds[] = {"unset", "queue", "buffer", "static", "array"};
    return JsonObject()
        .number("id", buffer.id)
        .number("pool", buffer.pool)
        .text("kind", kinds[indexOf(buffer.kind)])
        .number("index", buffer.index)
        .text("position", nameOf(buffer.position))
        .text("memory", nameOf(buffer.memory))
        .number("offset", core.memory(buffer.memory).offsetOf(buffer.start))
        .number("bytes", buffer.bytes)
        .place("at", buffer.setUp.site)
        .place("declared", buffer.declared)
        .raw("events", events)
        .str();
}

}  // namespace

JsonObject memoryMapOf(Core& core, FunctionRef<std::string(const Buffer&)> eventsOf) {
    JsonObject sizes;
    for (size_t memory = 1; memory < memoryCount; ++memory) {
        if (core.memories[memory].start == nullptr) continue;
        sizes.number(nameOf(static_cast<Memory>(memory)), core.memories[memory].paddedBytes);
    }
    std::vector<std::string> pools, buffers;
    for (uint32_t id = 1; id <= std::min(core.buffers.pools.size(), mostBuffersRecorded); ++id) {
        pools.push_back(jsonOf(core.buffers.pools[id]));
    }
    for (uint32_t id = 1; id <= std::min(core.buffers.buffers.size(), mostBuffersRecorded); ++id) {
        buffers.push_back(jsonOf(core, core.buffers.buffers[id], eventsOf(core.buffers.buffers[id])));
    }
    return JsonObject()
        .number("launch", currentTask().launch)
        .text("kernel", currentTask().kernel)
        .text("core", core.name())
        .raw("sizes", sizes.str())
        .raw("pools", jsonList(pools))
        .raw("buffers", jsonList(buffers));
}

}  // namespace ascsim::machine
