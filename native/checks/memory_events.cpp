// Records what happened to each on-chip buffer: on the first core of a launch, and on a core that has a fault.
#include <algorithm>
#include <cstring>

#include "checks/checks.h"
#include "device/record.h"
#include "device/tasks.h"

namespace ascsim::checks {

using namespace device;

namespace {

constexpr uint32_t mostBuffersRecorded = 512;

struct Event {
    const char* name;
    Call call;
    Pipe pipe;
    uint64_t count;
};

struct CoreEvents {
    std::vector<std::vector<Event>> byBuffer;
    bool hasFault = false;
};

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

std::string jsonOf(Core& core, const Buffer& buffer, const std::vector<Event>& events) {
    constexpr const char* kinds[] = {"unset", "queue", "buffer", "static", "array"};
    std::vector<std::string> list;
    for (const Event& event : events) {
        list.push_back(JsonObject()
                           .text("event", event.name)
                           .text("api", event.call.api)
                           .text("pipe", nameOf(event.pipe))
                           .place("at", event.call.site)
                           .number("count", event.count)
                           .str());
    }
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
        .raw("events", jsonList(list))
        .str();
}

class MemoryEvents final : public Observer {
    void coreBegins(Core& core) override {
        if (core.slot >= cores.size()) cores.resize(core.slot + 1);
        cores[core.slot] = {};
    }

    void coreEnds(Core& core) override {
        if (core.index == 0 || cores[core.slot].hasFault) write(core);
    }

    void before(Core& core, const Instruction& instruction) override { addAccesses(core, instruction); }

    void bufferEvent(Core& core, Call call, const Buffer& buffer, BufferEvent event) override {
        constexpr const char* names[] = {"set-up", "allocated", "enqueued", "dequeued", "freed", "reset"};
        add(core, buffer, {names[indexOf(event)], call, Pipe::S, 1});
    }

    void found(Core& core, uint32_t, Call, bool isError, bool stops) override {
        cores[core.slot].hasFault |= isError;
        if (!stops) return;
        // An instruction with no memory to work in is refused before the observers hear of it.
        if (core.issuing != nullptr && core.issuing != lastAdded) addAccesses(core, *core.issuing);
        write(core);
    }

    void after(Core&, const Instruction&) override { lastAdded = nullptr; }

    void addAccesses(Core& core, const Instruction& instruction) {
        lastAdded = &instruction;
        const uint64_t count = instruction.isBatch ? instruction.work : 1;
        for (const Operand& operand : instruction) {
            if (operand.buffer == nullptr) continue;
            add(core, *operand.buffer,
                {operand.writes() ? "written" : "read", instruction.call, instruction.pipe, count});
        }
    }

    void add(Core& core, const Buffer& buffer, const Event& event) {
        if (buffer.id > mostBuffersRecorded) return;
        std::vector<Event>& events = eventsOf(core, buffer.id);
        const auto same = std::find_if(events.begin(), events.end(), [&](const Event& other) {
            return other.call.site == event.call.site && std::strcmp(other.name, event.name) == 0;
        });
        same == events.end() ? events.push_back(event) : void(same->count += event.count);
    }

    std::vector<Event>& eventsOf(const Core& core, uint32_t buffer) {
        auto& byBuffer = cores[core.slot].byBuffer;
        if (buffer >= byBuffer.size()) byBuffer.resize(buffer + 1);
        return byBuffer[buffer];
    }

    void write(Core& core) {
        lastAdded = nullptr;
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
            buffers.push_back(jsonOf(core, core.buffers.buffers[id], eventsOf(core, id)));
        }
        record(JsonObject()
                   .text("type", "memory")
                   .number("launch", currentTask().launch)
                   .text("kernel", currentTask().kernel)
                   .text("core", core.name())
                   .raw("sizes", sizes.str())
                   .raw("pools", jsonList(pools))
                   .raw("buffers", jsonList(buffers)));
    }

    std::vector<CoreEvents> cores;
    const Instruction* lastAdded = nullptr;
};

}  // namespace

void recordMemoryEvents() {
    const char* setting = std::getenv("ASCSIM_MEMORY");
    if (setting == nullptr || std::strcmp(setting, "1") != 0) return;
    observe(new MemoryEvents, Observer::Before | Observer::After | Observer::BufferEvents);
}

}  // namespace ascsim::checks
