// Lets Python replay a trace that it has changed, or the same trace with other costs.
#include "timing/what_if.h"

#include "timing/replay.h"

using namespace ascsim::timing;

// The launch's predicted nanoseconds.
ASCSIM_EXPORT double ascsim_replay(const GivenLaunch* launch) {
    const std::vector<Entry> entries(launch->entries, launch->entries + launch->entryCount);
    Trace trace{
        &entries, {}, launch->coresPerBlock, launch->residentBlocks, {launch->warm, launch->warm + launch->warmCount}};
    for (const GivenCore* core = launch->cores; core != launch->cores + launch->coreCount; ++core) {
        trace.cores.push_back({std::make_shared<Steps>(core->steps, core->steps + core->stepCount),
                               {core->payloads, core->payloads + core->payloadCount},
                               core->isCube,
                               true});
    }
    Replay replay(trace, *launch->hardware, Replay::Mode::Whole, launch->weight);
    replay.run();
    return replay.total();
}
