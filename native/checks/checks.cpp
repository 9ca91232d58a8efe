#include "checks/checks.h"

namespace ascsim::checks {

// When one instruction breaks several rules, the cause comes before its effects.
void watchAll(machine::Machine& machine) {
    watchOperands(machine);
    watchPoolReuse(machine);
    watchRaces(machine);
    watchAtomics(machine);
    watchBarriers(machine);
    watchScalarCache(machine);
    watchUnwritten(machine);
    watchNonFinite(machine);
    watchLeftovers(machine);
}

}  // namespace ascsim::checks
