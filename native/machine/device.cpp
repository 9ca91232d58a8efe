#include "machine/device.h"

#include "machine/launch.h"

namespace ascsim::machine {

Device::Device(Machine& owner) : machine(owner) {}

Device::~Device() = default;

Launch& Device::begin(const TaskOrder& order, LaunchPlan plan) {
    if (onCore()) Finding(plan.call, "not-on-device/nested-launch", Outcome::Exception).stop();
    return launches.emplace_back(machine, order, std::move(plan));
}

LaunchResult Device::end(Launch& launch) {
    LaunchResult result = std::move(launch.result);
    launches.remove_if([&](const Launch& other) { return &other == &launch; });
    return result;
}

void Device::forget(const Allocation& allocation) {
    for (Launch& launch : launches) launch.forget(allocation);
}

}  // namespace ascsim::machine
