#include "runtime/equipment.h"

#include "checks/checks.h"
#include "observers/observers.h"
#include "replay/replay.h"
#include "timing/profiler.h"

namespace ascsim::runtime {

namespace {

__attribute__((constructor)) void equipProcessMachine() { equip(*machine::processMachine); }

}  // namespace

void equip(machine::Machine& machine) {
    const machine::Machine::Choice choice(machine);
    const machine::Options& options = machine.options;
    if (options.recordsBuffers || options.isProfilerStarted) observers::recordMemoryEvents(machine);
    if (options.checks) checks::watchAll(machine);
    if (options.recordsWork) observers::recordWork(machine);
    if (!options.expectedSizes.empty()) replay::compareResults(machine);
    // An instruction joins the trace only when every check has had its say.
    if (options.traceLength != 0) observers::recordTraces(machine);
    if (!options.profile.empty()) timing::setTiming(machine, true, false);
}

}  // namespace ascsim::runtime
