#include "replay/follower.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace ascsim::replay {

uint64_t ScalarStep::firstWord() const {
    uint64_t word = 0;
    std::memcpy(&word, address, std::min(bytes, sizeof word));
    return word;
}

void Follower::stop() {
    putBack();
    pendingStore = {};
    wasStopped = true;
    stopKernel(stopCode(Outcome::Exception), "replay");
}

void Follower::putBack() {
    if (changedAt != nullptr) std::copy(original.begin(), original.end(), std::exchange(changedAt, nullptr));
}

void Follower::settle() {
    putBack();
    if (const ScalarStep store = std::exchange(pendingStore, {}); store.core != nullptr)
        scalarStep(store, store.address);
}

void Follower::coreEnds(Core& core) {
    settle();
    places.remove(core);
}

void Follower::launchEnds(Launch&, Worker&, bool isWhole) {
    putBack();
    hasEnded = isWhole;
}

void Follower::before(Core& core, const Instruction& instruction) {
    places.see(core, instruction);
    if (instruction.operation != Op::ScalarLoad) {
        settle();
        if (instruction.operation != Op::ScalarStore) begins(core, instruction);
        return;
    }
    const Operand& element = instruction.operands[0];
    const bool followsStore = element.start < pendingStore.address + pendingStore.bytes &&
                              pendingStore.address < element.start + element.bytes;
    followsStore || pendingStore.core != &core ? settle() : putBack();
    loaded.assign(element.start, element.start + element.bytes);
    scalarStep({&core, instruction.call, instruction.site, Op::ScalarLoad, element.start, element.bytes},
               loaded.data());
    const bool isConstant = element.region->isGlobal && static_cast<const Allocation*>(element.region)->isConstant();
    if (isConstant || std::equal(loaded.begin(), loaded.end(), element.start)) return;
    original.assign(element.start, element.start + element.bytes);
    std::copy(loaded.begin(), loaded.end(), changedAt = element.start);
}

void Follower::after(Core& core, const Instruction& instruction) {
    if (instruction.kind != Kind::ScalarAccess) return ends(core, instruction);
    const Operand& element = instruction.operands[0];
    if (instruction.operation == Op::ScalarStore)
        pendingStore = {&core, instruction.call, instruction.site, Op::ScalarStore, element.start, element.bytes};
    if (instruction.callerAccesses) return;
    instruction.operation == Op::ScalarStore ? settle() : putBack();
}

void Follower::skip(Core& core, const Instruction& instruction) {
    settle();
    places.see(core, instruction);
    ends(core, instruction);
}

void Follower::tell(Core& core, const Instruction& instruction, FunctionRef<void()> body) {
    if (isDry()) return settle(), body(), skip(core, instruction);
    before(core, instruction), body(), after(core, instruction);
}

uint64_t Follower::readRegister(Core& core, Call call, const uint64_t& held) {
    settle();
    uint64_t value = held;
    auto* address = reinterpret_cast<uint8_t*>(const_cast<uint64_t*>(&held));
    scalarStep({&core, call, siteOf(call).id, Op::ScalarLoad, address, sizeof held},
               reinterpret_cast<uint8_t*>(&value));
    return value;
}

}  // namespace ascsim::replay
