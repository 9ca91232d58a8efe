// Buffers of different pools, or from before and after a Reset, may share memory. Reading a buffer whose data another
// has overwritten is a use after free. Reading what an earlier stage left on purpose is not.
#include "checks/checks.h"
#include "machine/memory/placement.h"
#include "machine/memory/range_map.h"
#include "machine/sites.h"

namespace ascsim::checks {

using namespace machine;

namespace {

struct Writer {
    uint32_t actor = 0;
    uint32_t buffer = 0;
    uint32_t site = 0;
    uint64_t instruction = 0;

    bool operator==(const Writer& other) const { return instruction == other.instruction && actor == other.actor; }
};

struct Owners : Shadow {
    static constexpr ShadowSlot slot = ShadowSlot::Owners;

    RangeMap<Writer> writers;
};

bool isManaged(const Buffer* buffer) {
    return buffer != nullptr && (buffer->kind == BufferKind::Queue || buffer->kind == BufferKind::Plain);
}

void checkRead(Core& core, Call call, const Operand& operand) {
    const Buffer& mine = *operand.buffer;
    const Owners* owners = operand.region->findShadow<Owners>();
    if (mine.lastWrite == 0 || owners == nullptr) return;
    Writer intruder;
    forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) {
        const uint64_t begin = operand.region->offsetOf(start);
        owners->writers.forEach(begin, begin + bytes, [&](const Writer& writer, uint64_t, uint64_t) {
            if (writer.actor != core.actor || writer.instruction <= mine.lastWrite || writer.buffer == mine.id) return;
            const Buffer& theirs = core.buffers.buffers[writer.buffer];
            if (theirs.pool != mine.pool || theirs.retired != mine.retired) intruder = writer;
        });
    });
    if (intruder.buffer == 0) return;
    describe(Finding(call, "use-after-free/overwritten", Outcome::WrongData), operand, mine.start)
        .related("writer", siteWithId(intruder.site).call)
        .related("other", core.buffers.buffers[intruder.buffer].setUp)
        .report();
}

class PoolReuse final : public Observer {
    void before(Core& core, const Instruction& instruction) override {
        if (core.buffers.memoryIsReused) watch(core, instruction);
    }

    __attribute__((noinline)) static void watch(Core& core, const Instruction& instruction) {
        for (const Operand& operand : instruction) {
            if (isManaged(operand.buffer) && operand.reads()) checkRead(core, instruction.call, operand);
        }
        for (const Operand& operand : instruction) {
            if (!isManaged(operand.buffer) || !operand.writes()) continue;
            const Writer writer{core.actor, operand.buffer->id, instruction.site, core.instructions};
            RangeMap<Writer>& writers = operand.region->shadow<Owners>().writers;
            forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) {
                const uint64_t begin = operand.region->offsetOf(start);
                writers.update(begin, begin + bytes, [&](Writer& last, uint64_t, uint64_t) { last = writer; });
            });
        }
    }
};

}  // namespace

void watchPoolReuse(Machine& machine) { watch<PoolReuse>(machine, Observer::Before); }

}  // namespace ascsim::checks
