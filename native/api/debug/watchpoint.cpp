// The four registers of CheckLocalMemoryIA. A program that sets none pays nothing for them.
#include "ascsim/core/watchpoint.h"

#include <array>

#include "machine/constraint.h"
#include "machine/finding.h"
#include "machine/machine.h"

using namespace ascsim;
using namespace ascsim::machine;

namespace {

constexpr int registerCount = 4;

struct Watchpoint {
    AscendC::CheckLocalMemoryIAParam params;
    Call setBy;

    bool covers(Pipe pipe, const Operand& operand) const {
        const auto wanted = [&](bool read, bool write) {
            return (read && operand.reads()) || (write && operand.writes());
        };
        if (pipe == Pipe::S) return wanted(params.isScalarRead, params.isScalarWrite);
        if (pipe == Pipe::V) return wanted(params.isVectorRead, params.isVectorWrite);
        return wanted(params.isMteRead, params.isMteWrite);
    }

    // The fields have 16 bits, which also drops what GetPhyAddr has above the offset.
    void check(const Instruction& instruction, const Operand& operand) const {
        if (!params.isEnable || !covers(instruction.pipe, operand)) return;
        const int64_t begin = (static_cast<uint16_t>(params.startAddr) + 1) * blockBytes;
        const int64_t end = (static_cast<uint16_t>(params.endAddr) + 1) * blockBytes;
        forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) {
            const int64_t offset = operand.region->offsetOf(start);
            if (std::max(offset, begin) >= std::min<int64_t>(offset + bytes, end)) return;
            Finding finding(instruction.call, "assertion/watched", Outcome::Exception);
            finding.fact("verb", operand.writes() ? "writes" : "reads").fact("offset", std::max(offset, begin));
            finding.related("watched", setBy).stop();
        });
    }
};

using Registers = std::array<Watchpoint, registerCount>;

class Watchpoints final : public Observer {
    void before(Core& core, const Instruction& instruction) override {
        const Registers* registers = core.parts.find<Registers>();
        if (registers == nullptr) return;
        for (const Operand& operand : instruction) {
            if (operand.memory != Memory::UB || operand.empty()) continue;
            for (const Watchpoint& watchpoint : *registers) watchpoint.check(instruction, operand);
        }
    }
};

}  // namespace

void ascsim_watch(Call call, const AscendC::CheckLocalMemoryIAParam* params) {
    Core& current = enterIfSupported(call);
    if (!requireRange(call, "enableBit", params->enableBit, 0, registerCount - 1)) return;
    // An address is a pointer divided by 32, and a pointer here has high bits that a device's lacks.
    constexpr uint32_t ownBits = UINT32_MAX >> 5;
    checkConstraints(
        call, constraints::Watch{.startAddr = params->startAddr & ownBits, .endAddr = params->endAddr & ownBits});
    if (Machine& machine = thisMachine(); machine.parts.find<Watchpoints>() == nullptr) {
        needsOneThread();
        machine.observers.add(machine.parts.get<Watchpoints>(), Observer::Before | Observer::AnyThread);
    }
    current.parts.get<Registers>()[params->enableBit] = {*params, call};
}
