#include "timing/profiler.h"

#include <unistd.h>

#include <cmath>
#include <cstring>
#include <map>
#include <sstream>

#include "machine/core/memory_map.h"
#include "machine/order/tasks.h"
#include "machine/worker.h"
#include "timing/extrapolation.h"
#include "timing/residue.h"
#include "timing/summary.h"
#include "timing/tracer.h"

namespace ascsim::timing {

using namespace machine;

namespace {

// Timelines and advice are for a kernel's first few distinct launches, and for any that is much longer.
constexpr unsigned detailedPerKernel = 4, detailedInAll = 64, mapsPerKernel = 32;
constexpr long defaultSpans = 4000;

Hardware hardwareOfChip() {
    Hardware hardware{spec::costsOf(chip()), 1.0 * chip().megahertz, 1.0 * chip().l2Bytes};
    std::istringstream given(options().costs);
    for (size_t index; given >> index && index < sizeof hardware.costs / sizeof(double);) {
        double value = 0;
        if (given >> value) std::memcpy(reinterpret_cast<double*>(&hardware.costs) + index, &value, sizeof value);
    }
    return hardware;
}

uint64_t fingerprintOf(const Trace& trace) {
    Fingerprint print;
    print << currentTask().kernel << trace.coresPerBlock;
    for (const AddressRange& range : trace.warm) print << range.begin << range.end;
    std::map<const Steps*, Fingerprint> lists;
    for (const CoreTrace& core : trace.cores) {
        const auto [list, isNew] = lists.try_emplace(core.steps.get());
        if (isNew) {
            for (const uint64_t step : *core.steps) list->second << step;
        }
        print << list->second.value;
        for (const uint64_t payload : core.payloads) print << payload;
    }
    return print.value;
}

class Profiler final : public Tracer {
public:
    explicit Profiler(const std::string& wanted = options().profile)
        : isAlwaysOn(!wanted.empty()), wantsDetails(isAlwaysOn && wanted != "times"), wantsTrace(wanted == "trace") {}

    // Launches are then described afresh, like a program's first ones.
    void keepDetails(bool keeps) {
        if (keeps && !keepsDetails) known.clear(), kernels.clear(), detailed = 0;
        keepsDetails = keeps;
    }

    int64_t readClock(Core& core, Call call) {
        needsOneThread();
        scalarWork(core, call, ScalarWork::Clock);
        const Trace& trace = keptTrace(core);
        std::unique_ptr<Replay>& live = core.worker->launch->parts.get<OfLaunch>().live;
        if (live == nullptr) live = std::make_unique<Replay>(trace, hardware, Replay::Mode::Live);
        live->run();
        latestRead = std::max(latestRead, elapsed + live->now(core.index));
        return std::llround((elapsed + live->now(core.index)) * chip().systemCycleMegahertz / 1000);
    }

    const bool isAlwaysOn;
    bool isOn = false;
    double elapsed = 0;

private:
    struct Kernel {
        unsigned launches = 0, detailed = 0;
        double longest = 0;
    };

    bool describes() const { return keepsDetails || (wantsDetails && isRecording()); }

    struct OfLaunch {
        std::unique_ptr<Replay> live;
        std::vector<std::string> maps;
    };

    void launchBegins(Launch& launch) override {
        if (std::exchange(pricedFor, &chip()) != &chip()) hardware = hardwareOfChip(), catalogue = {}, known.clear();
        Tracer::launchBegins(launch);
        launch.parts.get<OfLaunch>();
    }

    void coreEnds(Core& core) override {
        Tracer::coreEnds(core);
        // Only the first block's thread may look at the record.
        if (core.block == currentLaunch().runningBlock(0) && core.subBlock == 0 && describes() &&
            kernels[currentTask().kernel].launches < mapsPerKernel) {
            currentLaunch().parts.get<OfLaunch>().maps.push_back(
                memoryMapOf(core, [](const Buffer&) { return std::string("[]"); }).str());
        }
    }

    void launchEnds(Launch& launch, Worker&, bool isWhole) override {
        if (isWhole) predict(launch);
        elapsed = std::max(elapsed, latestRead);
        if (catalogue.isCrowded()) catalogue = {}, known.clear();
    }

    void predict(Launch& launch) {
        TracedLaunch& traced = launch.parts.get<TracedLaunch>();
        traced.gather(catalogue);
        if (launch.isPartial()) extrapolate(traced.trace, launch, traced.allocations);
        if (hardware.costs.keptL2Share != 0)
            residue.pass(traced.trace, traced.allocations,
                         std::min(hardware.costs.keptL2Share, 1.0) * hardware.l2Bytes);
        // A child of fork() has a record of its own, which lacks the parent's launches.
        if (std::exchange(process, getpid()) != getpid()) known.clear(), kernels.clear(), distinct = detailed = 0;
        Kernel& kernel = kernels[currentTask().kernel];
        ++kernel.launches;
        JsonObject line;
        line.text("type", "timing").text("kernel", currentTask().kernel).number("launch", currentTask().launch);
        if (launch.isPartial()) line.number("blocks_run", launch.runningBlocks());
        const auto [found, isNew] = known.try_emplace(fingerprintOf(traced.trace), distinct, 0.0);
        auto& [number, time] = found->second;
        if (isNew) {
            ++distinct;
            Replay replay(traced.trace, hardware);
            if (describes()) chooseTimelines(traced.trace, replay);
            replay.run();
            time = replay.total();
            if (describes()) describe(launch, replay, kernel, line);
        }
        elapsed += time;
        if (keepsDetails || (isAlwaysOn && isRecording()))
            record(line.number("number", number).raw("time", std::to_string(std::llround(time * 1000)) + "e-3"));
    }

    void describe(Launch& launch, const Replay& replay, Kernel& kernel, JsonObject& line) {
        const bool isDetailed =
            detailed < detailedInAll && (kernel.detailed < detailedPerKernel || replay.total() > 2 * kernel.longest);
        if (isDetailed) ++detailed, ++kernel.detailed, kernel.longest = std::max(kernel.longest, replay.total());
        line.place("at", currentTask().call.site)
            .number("blocks", currentTask().shape.blocks)
            .raw("maps", isDetailed ? jsonList(launch.parts.get<OfLaunch>().maps) : "[]");
        summarise(launch.parts.get<TracedLaunch>().trace, catalogue, replay, hardware,
                  wantsTrace   ? Detail::Trace
                  : isDetailed ? Detail::Excerpts
                               : Detail::Totals,
                  line);
    }

    // Those that are asked for. Otherwise, of each kind, the first core, and the last of those with most steps.
    void chooseTimelines(const Trace& trace, Replay& replay) const {
        const std::string wanted = "," + options().profiledCores + ",";
        const long spans = options().profiledSpans;
        const auto choose = [&](uint32_t index) {
            replay.cores[index].timeline = std::make_unique<Timeline>(spans > 0 ? spans : defaultSpans);
        };
        bool hasAny = false;
        for (uint32_t index = 0; index < trace.cores.size() && wanted != ",,"; ++index) {
            const std::string name = currentTask().shape.identity(index).name();
            if (wanted.find("," + name + ",") != std::string::npos) choose(index), hasAny = true;
        }
        for (const bool isCube : {true, false}) {
            uint32_t busiest = noEntry;
            for (uint32_t index = 0; index < trace.cores.size() && !hasAny; ++index) {
                if (trace.cores[index].isCube != isCube) continue;
                if (busiest == noEntry) choose(busiest = index);
                if (trace.cores[index].steps->size() >= trace.cores[busiest].steps->size()) busiest = index;
            }
            if (busiest != noEntry) choose(busiest);
        }
    }

    const bool wantsDetails, wantsTrace;
    bool keepsDetails = false;
    const spec::Chip* pricedFor = nullptr;
    Catalogue catalogue;
    Residue residue;
    double latestRead = 0;
    std::map<const char*, Kernel> kernels;
    // The number and the time of each distinct trace.
    std::unordered_map<uint64_t, std::pair<uint64_t, double>> known;
    uint64_t distinct = 0;
    unsigned detailed = 0;
    pid_t process = getpid();
};

}  // namespace

void setTiming(Machine& machine, bool predicts, bool describes) {
    Profiler& profiler = machine.parts.get<Profiler>();
    profiler.keepDetails(describes);
    machine.observers.remove(profiler);
    profiler.isOn = predicts || describes || profiler.isAlwaysOn;
    if (profiler.isOn) machine.observers.add(profiler, Tracer::interests);
}

bool isProfiling() {
    const Profiler* profiler = thisMachine().parts.find<Profiler>();
    return profiler != nullptr && profiler->isOn;
}

std::chrono::nanoseconds deviceTime() {
    return std::chrono::nanoseconds(std::llround(thisMachine().parts.get<Profiler>().elapsed));
}

int64_t systemCycle(Core& core, Call call) { return thisMachine().parts.get<Profiler>().readClock(core, call); }

}  // namespace ascsim::timing
