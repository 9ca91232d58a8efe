#include "device/device.h"

#include <chrono>
#include <cstdio>
#include <cstring>

#include "device/cross_core.h"
#include "device/doubt.h"
#include "device/guard.h"
#include "device/observer.h"
#include "device/scheduler.h"

namespace ascsim::device {

namespace {

LaunchShape shapeOf(Call call, const Kernel& kernel, uint32_t blocks) {
    LaunchShape shape{blocks, 0, 1};
    if (kernel.kind == KernelKind::Cube || kernel.kind == KernelKind::MixCube) shape = {blocks, 1, 0};
    if (kernel.kind == KernelKind::Mix1To1) shape = {blocks, 1, 1};
    if (kernel.kind == KernelKind::Mix1To2) shape = {blocks, 1, 2};
    if (shape.cubesPerBlock != 0 && kernel.cubeBody == nullptr) unsupported(call, "a kernel that uses cube cores");
    return shape;
}

TransferSide sideOf(const void* address) {
    return {isDeviceAddress(address) ? allocationNear(address) : nullptr, static_cast<const uint8_t*>(address)};
}

void announceTransfer(Call call, const TaskOrder& order, TransferSide to, TransferSide from, uint64_t bytes) {
    if (bytes == 0 || (to.allocation == nullptr && from.allocation == nullptr)) return;
    beginTask(call, order, nullptr, {});
    for (Observer* observer : observers.all) observer->transfer(call, to, from, bytes);
}

}  // namespace

std::recursive_mutex& lock() {
    static auto& instance = *new std::recursive_mutex;
    return instance;
}

LaunchResult launch(Call call, const TaskOrder& order, const Kernel& kernel, uint32_t blocks, const void* arguments,
                    TimeLimits limits) {
    if (onCore()) Finding(call, "not-on-device/nested-launch", Outcome::Exception).stop();
    const auto start = std::chrono::steady_clock::now();
    const Task& task = beginTask(call, order, kernel.name, shapeOf(call, kernel, blocks));
    forgetSignals();
    forgetPolls();
    forgetDoubts();
    const RunOutcome outcome = [&] {
        const Guard guard(kernel, limits);
        return runCores(task, kernel, arguments);
    }();
    for (Observer* observer : observers.all) observer->launchEnds(outcome.result.aclError == 0);
    recordCounts();
    if (isRecording()) {
        const std::chrono::nanoseconds taken = std::chrono::steady_clock::now() - start;
        record(JsonObject()
                   .text("type", "launch")
                   .text("kernel", kernel.name)
                   .number("launch", currentTask().launch)
                   .number("blocks", blocks)
                   .number("instructions", outcome.instructions)
                   .raw("host_seconds", std::to_string(taken.count()) + "e-9"));
    }
    return outcome.result;
}

void transfer(Call call, const TaskOrder& order, void* to, const void* from, size_t bytes) {
    announceTransfer(call, order, sideOf(to), sideOf(from), bytes);
    if (bytes != 0) std::memmove(to, from, bytes);
}

void fill(Call call, const TaskOrder& order, void* to, uint8_t value, size_t bytes) {
    announceTransfer(call, order, sideOf(to), {}, bytes);
    std::memset(to, value, bytes);
}

Operation::Operation(Call at, const TaskOrder& order) : call(at) { beginTask(call, order, nullptr, {}); }

void Operation::reads(const void* start, uint64_t bytes) const {
    for (Observer* observer : observers.all) observer->transfer(call, {}, sideOf(start), bytes);
}

void Operation::writes(const void* start, uint64_t bytes) const {
    for (Observer* observer : observers.all) observer->transfer(call, sideOf(start), {}, bytes);
}

void touch(Call call, const TaskOrder& order, void* address, size_t bytes) {
    announceTransfer(call, order, sideOf(address), {}, bytes);
}

void release(Call call, const TaskOrder& order, const Allocation& allocation) {
    beginTask(call, order, nullptr, {});
    for (Observer* observer : observers.all) observer->freeing(call, *allocationWithId(allocation.id));
    deallocate(call, allocation);
}

}  // namespace ascsim::device
