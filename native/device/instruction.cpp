#include "device/instruction.h"

#include <algorithm>

#include "device/guard.h"
#include "device/observer.h"
#include "device/placement.h"
#include "device/sites.h"

namespace ascsim::device {

// Checks add themselves while the library loads, so the lists must exist first.
Observers observers __attribute__((init_priority(101)));

void observe(Observer* observer, unsigned interests) {
    observers.all.push_back(observer);
    if ((interests & Observer::Before) != 0) observers.before.push_back(observer);
    if ((interests & Observer::After) != 0) observers.after.push_back(observer);
    if ((interests & Observer::Syncs) != 0) observers.syncs.push_back(observer);
    if ((interests & Observer::BufferEvents) != 0) observers.bufferEvents.push_back(observer);
}

void stopObserving(Observer* observer) {
    for (auto* list :
         {&observers.all, &observers.before, &observers.after, &observers.syncs, &observers.bufferEvents}) {
        list->erase(std::remove(list->begin(), list->end(), observer), list->end());
    }
}

namespace {

// Beyond every memory, and small enough that sums of two do not overflow.
constexpr int64_t farAway = int64_t{1} << 60;

int64_t limited(uint64_t bytes) { return static_cast<int64_t>(std::min<uint64_t>(bytes, farAway)); }

void measureRuns(Operand& operand) {
    if (operand.listed != nullptr) {
        operand.low = farAway;
        operand.high = -farAway;
        for (const Run& run : *operand.listed) {
            const int64_t offset = std::clamp(run.offset, -farAway, farAway);
            operand.low = std::min(operand.low, offset);
            operand.high = std::max(operand.high, offset + limited(run.bytes));
        }
    } else if (operand.count == 0 || operand.bytes == 0) {
        operand.low = operand.high = 0;
    } else {
        int64_t last;
        if (__builtin_mul_overflow(limited(operand.count - 1), operand.stride, &last)) last = farAway;
        last = std::clamp(last, -farAway, farAway);
        operand.low = std::min<int64_t>(last, 0);
        operand.high = std::max<int64_t>(last, 0) + limited(operand.bytes);
    }
}

void measure(Operand& operand) {
    if (operand.listed != nullptr || operand.count != 1) return measureRuns(operand);
    operand.low = 0;
    operand.high = limited(operand.bytes);
}

bool isPlacedByHand(const Tensor& tensor) { return tensor.buffer == 0 && tensor.position != 0; }

inline void prepare(Core& core, Operand& operand, const char* name, const Tensor& tensor, Access access,
                    uint64_t bytes) {
    operand.name = name;
    operand.tensor = &tensor;
    operand.start = tensor.address;
    operand.bytes = bytes;
    operand.count = 1;
    operand.stride = 0;
    operand.listed = nullptr;
    operand.low = operand.high = 0;
    operand.region = nullptr;
    operand.buffer = nullptr;
    operand.grainBits = 8;
    operand.alignment = tensor.memory == Memory::GM ? 1 : blockBytes;
    operand.memory = tensor.memory;
    operand.access = access;
    operand.content = Content::Data;
    const uintptr_t address = reinterpret_cast<uintptr_t>(tensor.address);
    if (address >> 32 == 0 && tensor.memory != Memory::GM && (tensor.raw || isPlacedByHand(tensor))) {
        operand.start = core.memory(tensor.memory).start + address;
    }
}

}  // namespace

Operand& Operand::add(int64_t offset, uint64_t length) {
    if (length == 0) return *this;
    if (listed == nullptr) {
        listed = &core().runLists[index];
        listed->clear();
    } else if (listed->back().offset + static_cast<int64_t>(listed->back().bytes) == offset) {
        listed->back().bytes += length;
        return *this;
    }
    listed->push_back({offset, length});
    return *this;
}

Instruction::Instruction(Call at, Kind ofKind, Pipe onPipe, Type ofType, Type ofSourceType)
    : kind(ofKind), pipe(onPipe), type(ofType), sourceType(ofSourceType), issuer(enter(at)) {
    keep(call, at);
}

Operand& Instruction::use(const char* name, const Tensor& tensor, Access access, uint64_t bytes) {
    if (operandCount == maxOperands) fail("an instruction has too many operands");
    Operand& operand = operands[operandCount];
    operand.index = operandCount++;
    prepare(issuer, operand, name, tensor, access, bytes);
    return operand;
}

bool Instruction::isForVectorCore() const {
    return pipe == Pipe::V ||
           std::any_of(begin(), end(), [](const Operand& operand) { return operand.memory == Memory::UB; });
}

// A vector core reaches L1 only as TSCM, which it fills for Matmul.
bool Instruction::isForCubeCore() const {
    return std::any_of(begin(), end(), [](const Operand& operand) {
        return operand.memory > Memory::UB && operand.tensor->position != indexOf(AscendC::TPosition::TSCM);
    });
}

// False if the instruction is left out, as the vector API is on a cube core.
bool Instruction::announce() {
    const bool copiesL1 =
        kind == Kind::Copy && operandCount != 0 && std::max(operands[0].memory, end()[-1].memory) > Memory::UB;
    if (copiesL1 && !issuer.isCube && !chip().unifiedCore && isForCubeCore()) return false;
    if (issuer.isCube && isForVectorCore()) {
        if (kind == Kind::ScalarAccess) refuseOnCube(call);
        return false;
    }
    SiteInfo& info = siteOf(call);
    site = info.id;
    if (!info.typesChecked && kind != Kind::ScalarAccess) checkTypes(info, call, type, sourceType);

    issuer.issuing = this;
    if (pendingAlarm != Alarm::None) answerAlarm(call);
    for (uint8_t i = 0; i < operandCount; ++i) measure(operands[i]);
    for (uint8_t i = 0; i < operandCount; ++i) {
        Operand& operand = operands[i];
        if (operand.empty()) continue;
        place(issuer, call, operand);
        if (operand.memory == Memory::GM) issuer.polling.before(issuer, *this, operand, info);
    }
    ++issuer.instructions;
    issuer.readAhead.step();
    for (Observer* observer : observers.before) observer->before(issuer, *this);
    return true;
}

void Instruction::finish() {
    if (kind == Kind::Copy && pipe != Pipe::V) {
        const Operand& global = operands[pipe == Pipe::MTE2 ? operandCount - 1 : 0];
        if (global.count == 1) issuer.readAhead.after(global.start, global.bytes);
    }
    issuer.readAhead.step();
    for (Observer* observer : observers.after) observer->after(issuer, *this);
    issuer.order.count(pipe);
    issuer.issuing = nullptr;
    if (issuer.polling.hasSequel) issuer.polling.after(issuer, *this);
}

const uint8_t* peek(Call call, const char* name, const Tensor& tensor, uint64_t bytes) {
    Core& current = core(call);
    Operand operand;
    prepare(current, operand, name, tensor, Access::Read, bytes);
    measure(operand);
    if (!operand.empty()) place(current, call, operand);
    return operand.start;
}

}  // namespace ascsim::device
