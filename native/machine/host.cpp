#include "machine/host.h"

#include <algorithm>
#include <cstring>

#include "machine/launch.h"
#include "machine/machine.h"
#include "machine/memory/definedness.h"
#include "machine/order/trails.h"

namespace ascsim::machine {

namespace {

TransferSide sideOf(const void* address) {
    return {isDeviceAddress(address) ? allocationNear(address) : nullptr, static_cast<const uint8_t*>(address)};
}

void announce(Call call, TransferSide to, TransferSide from, uint64_t bytes) {
    Machine& machine = thisMachine();
    if (to.allocation != nullptr) to.allocation->noteWriter(currentTask().firstActor);
    if (machine.options.checks) {
        if (from.allocation != nullptr) addTransfer(call, *from.allocation, from.address, bytes, Access::Read);
        if (to.allocation != nullptr) addTransfer(call, *to.allocation, to.address, bytes, Access::Write);
        if (to.allocation != nullptr) carryDefinedness(to, from, bytes);
    }
    for (Observer* observer : machine.observers.all) observer->transfer(call, to, from, bytes);
}

void beginTransfer(Call call, const TaskOrder& order, TransferSide to, TransferSide from, uint64_t bytes) {
    if (bytes == 0 || (to.allocation == nullptr && from.allocation == nullptr)) return;
    thisMachine().tasks.begin(call, order, nullptr, {});
    announce(call, to, from, bytes);
}

// Fresh memory usually holds zeros on a device, and programs that pass there expect them where no kernel wrote.
void zeroUntouched(uint8_t* copy, TransferSide from, uint64_t bytes) {
    const Allocation& allocation = *from.allocation;
    if (allocation.spoiledAtEachEnd == 0 || allocation.isFromPool) return;
    allocation.clip(from.address, bytes, [&](uint64_t first, uint64_t last) {
        forEachOrigin(allocation, first, last, [&](const Origin& origin, uint64_t begin, uint64_t end) {
            uint8_t *low = copy + (allocation.start + begin - from.address), *high = low + (end - begin);
            const auto isBlank = [](uint8_t byte) { return byte == unwrittenByte || byte == 0; };
            if (origin.site == 0 && std::all_of(low, high, isBlank)) std::fill(low, high, 0);
        });
    });
}

}  // namespace

LaunchResult launch(const TaskOrder& order, LaunchPlan what) {
    Device& device = thisMachine().device(what.device);
    Launch& launch = device.begin(order, std::move(what));
    launch.run(Patience::Endless);
    return device.end(launch);
}

void transfer(Call call, const TaskOrder& order, void* to, const void* from, size_t bytes) {
    if (bytes == 0) return;
    const TransferSide target = sideOf(to), source = sideOf(from);
    beginTransfer(call, order, target, source, bytes);
    std::memmove(to, from, bytes);
    if (target.allocation == nullptr && source.allocation != nullptr)
        zeroUntouched(static_cast<uint8_t*>(to), source, bytes);
}

void fill(Call call, const TaskOrder& order, void* to, uint8_t value, size_t bytes) {
    beginTransfer(call, order, sideOf(to), {}, bytes);
    std::memset(to, value, bytes);
}

Operation::Operation(Call at, const TaskOrder& order) : call(at) {
    thisMachine().tasks.begin(call, order, nullptr, {});
}

void Operation::reads(const void* start, uint64_t bytes) const { announce(call, {}, sideOf(start), bytes); }

void Operation::writes(const void* start, uint64_t bytes) const { announce(call, sideOf(start), {}, bytes); }

void touch(Call call, const TaskOrder& order, void* address, size_t bytes) {
    beginTransfer(call, order, sideOf(address), {}, bytes);
}

void release(Call call, const TaskOrder& order, const Allocation& given) {
    Machine& machine = thisMachine();
    Allocation& allocation = *allocationWithId(given.id);
    machine.tasks.begin(call, order, nullptr, {});
    checkFreeing(call, allocation);
    for (Observer* observer : machine.observers.all) observer->freeing(call, allocation);
    for (Device& device : machine.devices()) device.forget(allocation);
    machine.undo.forget(allocation);
    machine.memory.deallocate(call, allocation);
}

}  // namespace ascsim::machine
