#include "machine/scheduler/kernel_habits.h"

#include <map>

#include "machine/machine.h"

namespace ascsim::machine {

namespace {

struct Known {
    std::map<std::pair<const void*, const void*>, std::shared_ptr<KernelHabits>> byCode;
    uint64_t unloads = 0;
};

}  // namespace

std::shared_ptr<KernelHabits> habitsOf(Machine& machine, const Kernel& kernel) {
    Known& known = machine.parts.get<Known>();
    if (const uint64_t unloads = unloadCount(); unloads != known.unloads) known = {{}, unloads};
    const auto* body =
        reinterpret_cast<const void*>(kernel.vectorBody != nullptr ? kernel.vectorBody : kernel.cubeBody);
    std::shared_ptr<KernelHabits>& habits = known.byCode[{body, kernel.code}];
    if (habits == nullptr) {
        habits = std::make_shared<KernelHabits>();
        habits->module = moduleAround(kernel.code != nullptr ? kernel.code : body);
    }
    return habits;
}

}  // namespace ascsim::machine
