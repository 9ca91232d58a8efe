// One device, with the launches that are under way on it. Devices read one another's memory, so the machine has
// one global memory for all.
#pragma once

#include <list>
#include <memory>

#include "machine/host.h"

namespace ascsim::machine {

class Launch;
class Machine;

class Device {
public:
    explicit Device(Machine& owner);
    ~Device();

    // The launch has yet to run. Once it has run to its end, give it to end().
    Launch& begin(const TaskOrder& order, LaunchPlan plan);
    LaunchResult end(Launch& launch);

    // Has the launches that are suspended let go of an allocation that is about to be freed.
    void forget(const Allocation& allocation);

    Machine& machine;

private:
    std::list<Launch> launches;
};

}  // namespace ascsim::machine
