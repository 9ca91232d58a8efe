#include "machine/instruction.h"

#include <algorithm>

#include "machine/core/parcels.h"
#include "machine/memory/placement.h"
#include "machine/rerun.h"
#include "machine/worker.h"

namespace ascsim::machine {

namespace {

// Beyond every memory, and small enough that sums of two do not overflow.
constexpr int64_t farAway = int64_t{1} << 60;

int64_t limited(uint64_t bytes) { return static_cast<int64_t>(std::min<uint64_t>(bytes, farAway)); }

__attribute__((noinline)) void measureRuns(Operand& operand) {
    if (operand.listed != nullptr) {
        operand.low = farAway;
        operand.high = -farAway;
        for (const Run& run : *operand.listed) {
            const int64_t offset = std::clamp(run.offset, -farAway, farAway);
            operand.low = std::min(operand.low, offset);
            operand.high = std::max(operand.high, offset + limited(run.bytes));
        }
    } else if (operand.marks != nullptr) {
        const MarkedPage &first = operand.marks->front(), &last = operand.marks->back();
        const auto start = reinterpret_cast<uintptr_t>(operand.start);
        operand.low = first.start + first.bits->begin() - start;
        operand.high = last.start + last.bits->end() - start;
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

__attribute__((always_inline)) inline void measure(Operand& operand) {
    if (operand.listed != nullptr || operand.marks != nullptr || operand.count != 1) return measureRuns(operand);
    operand.low = 0;
    operand.high = limited(operand.bytes);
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

Core& Instruction::enterForInstruction(Call at) { return enter(at); }

uint8_t* addressOfOffset(const Tensor& tensor) {
    const bool isPlacedByHand = tensor.buffer == 0 && tensor.position != 0;
    if (tensor.memory == Memory::GM || !(tensor.raw || isPlacedByHand)) return tensor.address;
    return core().memory(tensor.memory).start + reinterpret_cast<uintptr_t>(tensor.address);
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
    if (reachesBeyondUb && chip().coresShareMemories && isParcel(issuer, *this)) {
        measure(operands[0]);
        sendParcel(issuer, *this);
    } else if (issuer.isCube && isForVectorCore()) {
        if (kind == Kind::ScalarAccess) refuseOnCube(call);
        return false;
    } else if (reachesBeyondUb && kind == Kind::Copy && !issuer.isCube && !chip().unifiedCore && isForCubeCore()) {
        return false;
    }
    Worker& worker = *issuer.worker;
    SiteInfo& info = worker.sites.find(call);
    site = info.id;
    if (worker.isDry && kind != Kind::ScalarAccess) return worker.launch->plan.rerun->skip(issuer, *this), false;
    if (kind != Kind::ScalarAccess && !info.typesChecked.load(std::memory_order_relaxed))
        checkTypes(info, call, type, sourceType);

    issuer.issuing = this;
    if (worker.watchdog.alarm.load(std::memory_order_relaxed) != Alarm::None) worker.watchdog.answer(call);
    Operand* const last = operands + operandCount;
    for (Operand* operand = operands; operand != last; ++operand) measure(*operand);
    for (Operand* next = operands; next != last; ++next) {
        Operand& operand = *next;
        if (operand.empty()) continue;
        operand.memory == Memory::GM ? placeGlobal(operand, info) : placeOnChip(issuer, call, operand);
    }
    ++issuer.instructions;
    issuer.readAhead.step();
    for (Observer* observer : issuer.observers->before) observer->before(issuer, *this);
    worker.isUnusual |= kind == Kind::ScalarAccess || mayOverflow;
    if (worker.isUnusual) {
        for (Observer* observer : issuer.observers->onceUnusual) observer->before(issuer, *this);
    }
    if (worker.keepsOrder) {
        worker.history.add(issuer, *this);
    } else if (touchesGlobal && worker.speculation != nullptr) {
        worker.history.addFootprints(issuer, *this);
    }
    if (worker.checks && kind != Kind::ScalarAccess) worker.definedness.before(issuer, *this);
    return true;
}

inline void Instruction::placeGlobal(Operand& operand, SiteInfo& info) {
    touchesGlobal = true;
    placeInGlobalMemory(issuer, call, operand);
    // While the core gave way, its launch may have been suspended, and the memory freed.
    if (issuer.polling.before(issuer, *this, operand, info)) placeInGlobalMemory(issuer, call, operand);
    if (!operand.writes()) return;
    // Sums of reals depend on the order of the blocks.
    if (operand.access == Access::Atomic) needsOneThread(), issuer.worker->isUnusual = true;
    auto& allocation = static_cast<Allocation&>(*operand.region);
    allocation.noteWriter(issuer.actor - issuer.index);
    const Worker& worker = *issuer.worker;
    if (isBatch || !(worker.keepsJournal || (worker.keepsInputs && (allocation.isInput || operand.reads())))) return;
    forEachSpan(operand,
                [&](const uint8_t* start, uint64_t bytes) { saveForUndo(issuer, *operand.region, start, bytes); });
}

void Instruction::finish() {
    if (kind == Kind::Copy && pipe != Pipe::V) {
        const Operand& global = operands[pipe == Pipe::MTE2 ? operandCount - 1 : 0];
        if (global.count == 1) issuer.readAhead.after(global.start, global.bytes);
    }
    issuer.readAhead.step();
    Worker& worker = *issuer.worker;
    if (worker.checks) {
        bool leavesJunk = false;
        for (const Operand& operand : *this) {
            if (!operand.writes() || operand.empty()) continue;
            if (Buffer* buffer = operand.buffer) {
                buffer->lastWrite = issuer.instructions;
                const int64_t end = operand.start + operand.high - buffer->start;
                buffer->keptFrom = std::max(buffer->keptFrom, end);
                buffer->lastWriteSite = site;
                buffer->lastCopyEnd = kind == Kind::Copy && operand.count > 1 ? end : 0;
            } else if (operand.memory == Memory::UB) {
                issuer.lastBareWrite = issuer.instructions;
            }
            leavesJunk |= operand.content == Content::Junk;
            if (!isBatch && !leavesJunk) worker.definedness.afterWrite(operand);
        }
        if (!isBatch) worker.definedness.after(*this, leavesJunk);
    }
    if (worker.isUnusual) {
        for (Observer* observer : issuer.observers->onceUnusual) observer->after(issuer, *this);
    }
    for (Observer* observer : issuer.observers->after) observer->after(issuer, *this);
    issuer.order.count(pipe);
    issuer.issuing = nullptr;
    if (issuer.polling.hasSequel) issuer.polling.after(issuer, *this);
}

void Instruction::tell(Rerun& rerun, FunctionRef<void()> body) {
    site = issuer.worker->sites.find(call).id;
    for (size_t i = 0; i < operandCount; ++i) measure(operands[i]);
    rerun.tell(issuer, *this, body);
}

Rerun* followerOf(const Core& core) {
    Rerun* rerun = core.worker->launch->plan.rerun;
    return rerun != nullptr && rerun->follows(core) ? rerun : nullptr;
}

uint64_t readRegister(Call call, const uint64_t& held) {
    Rerun* rerun = currentLaunch().plan.rerun;
    return rerun == nullptr ? held : rerun->readRegister(core(), call, held);
}

const uint8_t* peek(Call call, const char* name, const Tensor& tensor, uint64_t bytes) {
    Core& current = core(call);
    Operand operand;
    operand.prepare(name, tensor, Access::Read, bytes);
    measure(operand);
    if (operand.empty()) return operand.start;
    operand.memory == Memory::GM ? placeInGlobalMemory(current, call, operand) : placeOnChip(current, call, operand);
    return operand.start;
}

}  // namespace ascsim::machine
