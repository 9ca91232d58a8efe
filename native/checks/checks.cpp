#include "checks/checks.h"

#include "timing/profiler.h"

namespace ascsim::checks {

namespace {

// When one instruction breaks several rules, the cause comes before its effects.
__attribute__((constructor)) void install() {
    recordMemoryEvents();
    watchOperands();
    watchPoolReuse();
    watchRaces();
    watchScalarCache();
    watchUnwritten();
    watchLeftovers();
    recordWork();
    // An instruction joins the trace only when every check has had its say.
    recordTraces();
    timing::recordTimes();
}

}  // namespace

}  // namespace ascsim::checks
