// Keeps each core's last instructions, and records them with a finding.
#include <algorithm>
#include <deque>

#include "machine/core/flags.h"
#include "observers/observers.h"
#include "record/record.h"

namespace ascsim::observers {

using namespace machine;

namespace {

struct TracedOperand {
    const char* name;
    Access access;
    Memory memory;
    int64_t offset;
    uint64_t bytes, runs;
};

struct Step {
    Call call;
    Pipe pipe;
    std::string detail;
    std::vector<TracedOperand> operands;
};

Step stepOf(const Instruction& instruction) {
    Step step{instruction.call, instruction.pipe, {}, {}};
    if (instruction.type != Type::None) step.detail = nameOf(instruction.type);
    if (instruction.isBatch) step.detail = std::to_string(instruction.work) + " more accesses";
    for (const Operand& operand : instruction) {
        if (operand.empty()) continue;
        const int64_t offset = operand.region == nullptr ? 0 : operand.region->offsetOf(operand.start) + operand.low;
        TracedOperand traced{operand.name, operand.access, operand.memory, offset, operand.bytes * operand.count,
                             operand.count};
        if (operand.listed != nullptr || operand.marks != nullptr) {
            traced.runs = 0;
            operand.forEachRun([&](const uint8_t*, uint64_t bytes) { ++traced.runs, traced.bytes += bytes; });
        }
        step.operands.push_back(traced);
    }
    return step;
}

Step stepOf(const SyncEvent& event) {
    using Action = SyncEvent::Action;
    const std::string id = event.id < 0 ? "" : " " + std::to_string(event.id);
    switch (event.action) {
        case Action::Set:
            return {event.call, event.pipes.from, "sets " + eventName(event.pipes) + id, {}};
        case Action::Wait:
            return {event.call, event.pipes.to, "waits for " + eventName(event.pipes) + id, {}};
        case Action::Barrier:
            return {event.call, event.pipes.to, "barrier", {}};
        case Action::Signal:
            return {event.call, event.pipes.from, "signals other cores" + (id.empty() ? id : ", flag" + id), {}};
        case Action::Await:
            break;
    }
    return {event.call, event.pipes.to, "waits for other cores" + (id.empty() ? id : ", flag" + id), {}};
}

std::string jsonOf(const Core& core, const Step& step) {
    constexpr const char* accesses[] = {"read", "write", "update", "atomic"};
    std::vector<std::string> operands;
    for (const TracedOperand& operand : step.operands) {
        operands.push_back(JsonObject()
                               .text("name", operand.name)
                               .text("access", accesses[indexOf(operand.access)])
                               .text("memory", nameOf(operand.memory))
                               .number("offset", operand.offset)
                               .number("bytes", operand.bytes)
                               .number("runs", operand.runs)
                               .str());
    }
    return JsonObject()
        .text("core", core.name())
        .text("pipe", nameOf(step.pipe))
        .text("api", step.call.api)
        .place("at", step.call.site)
        .text("detail", step.detail)
        .raw("operands", jsonList(operands))
        .str();
}

class Trace final : public Observer {
    void after(Core& core, const Instruction& instruction) override { add(core, stepOf(instruction)); }
    void sync(Core& core, const SyncEvent& event) override { add(core, stepOf(event)); }

    void bufferEvent(Core& core, Call call, const Buffer& buffer, BufferEvent event) override {
        if (event != BufferEvent::SetUp) return;
        const int64_t offset = core.memory(buffer.memory).offsetOf(buffer.start);
        add(core, {call,
                   Pipe::S,
                   "gives " + std::to_string(buffer.bytes) + " bytes of " + nameOf(buffer.memory) + " at " +
                       std::to_string(offset),
                   {}});
    }

    void found(Core& core, uint32_t finding, Call call, bool, bool) override {
        std::deque<Step> steps = core.parts.get<std::deque<Step>>();
        steps.push_back(core.issuing != nullptr ? stepOf(*core.issuing) : Step{call, Pipe::S, {}, {}});
        if (steps.size() > length) steps.pop_front();
        std::vector<std::string> list;
        for (const Step& step : steps) list.push_back(jsonOf(core, step));
        record(JsonObject().text("type", "trace").number("finding", finding).raw("instructions", jsonList(list)));
    }

    void add(Core& core, Step step) {
        std::deque<Step>& steps = core.parts.get<std::deque<Step>>();
        if (steps.size() == length) steps.pop_front();
        steps.push_back(std::move(step));
    }

    const size_t length = options().traceLength;
};

}  // namespace

void recordTraces(Machine& machine) {
    machine.observers.add(machine.parts.get<Trace>(), Observer::After | Observer::Syncs | Observer::BufferEvents);
}

}  // namespace ascsim::observers
