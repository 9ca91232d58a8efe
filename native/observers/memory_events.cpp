// Records what happened to each on-chip buffer: on the first core of a launch, and on a core that has a fault.
#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>

#include "machine/core/memory_map.h"
#include "machine/profiler_record.h"
#include "observers/observers.h"

namespace ascsim::observers {

using namespace machine;

namespace {

// For each kernel and core of a process, so that a long loop of launches does not fill the disk.
constexpr unsigned mostMapsForProfiler = 100;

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

std::string jsonOf(const std::vector<Event>& events) {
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
    return jsonList(list);
}

class MemoryEvents final : public Observer {
    void coreEnds(Core& core) override {
        const bool hasFault = core.parts.get<CoreEvents>().hasFault;
        if (options().recordsBuffers && (core.index == 0 || hasFault)) write(core);
        // A kernel for both kinds of core has buffers on each.
        if (core.index == 0 || hasFault || core.name() == "aiv0") writeForProfiler(core, hasFault);
    }

    void before(Core& core, const Instruction& instruction) override { addAccesses(core, instruction); }

    void bufferEvent(Core& core, Call call, const Buffer& buffer, BufferEvent event) override {
        constexpr const char* names[] = {"set-up", "allocated", "enqueued", "dequeued", "freed", "reset"};
        add(core, buffer, {names[indexOf(event)], call, Pipe::S, 1});
    }

    void found(Core& core, uint32_t, Call, bool isError, bool stops) override {
        core.parts.get<CoreEvents>().hasFault |= isError;
        if (!stops) return;
        // An instruction with no memory to work in is refused before the observers hear of it.
        if (core.issuing != nullptr && core.issuing != lastAdded) addAccesses(core, *core.issuing);
        lastAdded = nullptr;
        if (options().recordsBuffers) write(core);
        writeForProfiler(core, true);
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

    std::vector<Event>& eventsOf(Core& core, uint32_t buffer) {
        auto& byBuffer = core.parts.get<CoreEvents>().byBuffer;
        if (buffer >= byBuffer.size()) byBuffer.resize(buffer + 1);
        return byBuffer[buffer];
    }

    void writeForProfiler(Core& core, bool hasFault) {
        if (!options().isProfilerStarted) return;
        if (++mapsWritten[{currentTask().kernel, core.name(), hasFault}] > mostMapsForProfiler) return;
        Record* aside = profilersRecord();
        if (aside == nullptr) return;
        const Record::Choice choice(*aside);
        write(core);
    }

    void write(Core& core) {
        record(memoryMapOf(core, [&](const Buffer& buffer) {
                   return jsonOf(eventsOf(core, buffer.id));
               }).text("type", "memory"));
    }

    const Instruction* lastAdded = nullptr;
    std::map<std::tuple<std::string, std::string, bool>, unsigned> mapsWritten;
};

}  // namespace

void recordMemoryEvents(Machine& machine) {
    machine.observers.add(machine.parts.get<MemoryEvents>(),
                          Observer::Before | Observer::After | Observer::BufferEvents);
}

}  // namespace ascsim::observers
