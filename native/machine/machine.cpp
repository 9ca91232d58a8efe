#include "machine/machine.h"

#include <cstdio>
#include <utility>

#include "machine/launch.h"
#include "machine/worker.h"

namespace ascsim::machine {

Machine* processMachine = nullptr;
ASCSIM_QUICK_TLS Machine* chosenMachine = nullptr;

namespace {

// It is never destroyed: programs call ACL from their static destructors.
__attribute__((constructor(200))) void makeProcessMachine() {
    processMachine = new Machine(Options::fromEnvironment(), Record::ofProcess());
}

__attribute__((destructor(102))) void recordLastCounts() {
    if (processMachine != nullptr) processMachine->findings.recordCounts();
}

}  // namespace

Machine::Choice::Choice(Machine& machine) : previous(std::exchange(chosenMachine, &machine)), record(machine.record) {}

Machine::Choice::~Choice() { chosenMachine = previous; }

Machine::Machine(Options given, Record& into) : options(std::move(given)), record(into) {
    record.chipName = [this] { return chip().name; };
    record.recordCounts = [this] { findings.recordCounts(); };
    record.forgetFindings = [this] { findings.forget(); };
}

Machine::~Machine() = default;

Device& Machine::device(uint32_t index) {
    while (madeDevices.size() <= index) madeDevices.emplace_back(*this);
    return madeDevices[index];
}

const spec::Chip& Machine::chooseChip() {
    chosenChip = options.chip.empty() ? &spec::defaultChip() : spec::findChip(options.chip.c_str());
    if (chosenChip == nullptr) {
        std::fprintf(stderr, "ascsim: error: ASCSIM_CHIP names no chip: %s\n", options.chip.c_str());
        std::exit(2);
    }
    return *chosenChip;
}

const spec::Chip& chip() { return onCore() ? *core().chip : thisMachine().chip(); }

const Options& options() { return thisMachine().options; }

std::recursive_mutex& lock() {
    needsOneThread();
    return thisMachine().lock;
}

}  // namespace ascsim::machine
