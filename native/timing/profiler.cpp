#include "timing/profiler.h"

#include <unistd.h>

#include <cmath>
#include <cstring>
#include <map>
#include <sstream>

#include "device/memory_map.h"
#include "device/tasks.h"
#include "timing/summary.h"
#include "timing/tracer.h"

namespace ascsim::timing {

using namespace device;

namespace {

// Timelines and advice are for a kernel's first few distinct launches, and for any that is much longer.
constexpr unsigned detailedPerKernel = 4, detailedInAll = 64, mapsPerKernel = 32;
constexpr long defaultSpans = 4000;

std::string setting(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

// ASCSIM_COSTS has pairs of a place in the table and a value to put there.
Machine machineOfChip() {
    Machine machine{spec::costsOf(chip()), 1.0 * chip().megahertz, 1.0 * chip().l2Bytes};
    std::istringstream given(setting("ASCSIM_COSTS"));
    for (size_t index; given >> index && index < sizeof machine.costs / sizeof(double);) {
        double value = 0;
        if (given >> value) std::memcpy(reinterpret_cast<double*>(&machine.costs) + index, &value, sizeof value);
    }
    return machine;
}

uint64_t fingerprintOf(const Trace& trace) {
    Fingerprint print;
    print << currentTask().kernel << trace.coresPerBlock;
    for (const CoreTrace& core : trace.cores) {
        print << core.steps.size();
        size_t step = 0;
        for (; step + 1 < core.steps.size(); step += 2)
            print << (uint64_t{core.steps[step]} << 32 | core.steps[step + 1]);
        if (step < core.steps.size()) print << core.steps[step];
        for (const uint64_t payload : core.payloads) print << payload;
    }
    return print.value;
}

class Profiler final : public Tracer {
public:
    explicit Profiler(const std::string& wanted)
        : isAlwaysOn(!wanted.empty()), wantsDetails(isAlwaysOn && wanted != "times"), wantsTrace(wanted == "trace") {}

    // Launches are then described afresh, like a program's first ones.
    void keepDetails(bool keeps) {
        if (keeps && !keepsDetails) known.clear(), kernels.clear(), detailed = 0;
        keepsDetails = keeps;
    }

    int64_t readClock(Core& core, Call call) {
        chore(core, call, Chore::Clock);
        keepSteps();
        if (live == nullptr) live = std::make_unique<Replay>(trace, machine, Replay::Mode::Live);
        live->run();
        latestRead = std::max(latestRead, elapsed + live->now(core.index));
        return std::llround((elapsed + live->now(core.index)) * chip().systemCycleMegahertz / 1000);
    }

    const bool isAlwaysOn;
    double elapsed = 0;

private:
    struct Kernel {
        unsigned launches = 0, detailed = 0;
        double longest = 0;
    };

    bool describes() const { return keepsDetails || (wantsDetails && isRecording()); }

    void coreBegins(Core& core) override {
        if (std::exchange(pricedFor, &chip()) != &chip()) machine = machineOfChip(), catalogue = {}, known.clear();
        Tracer::coreBegins(core);
    }

    void coreEnds(Core& core) override {
        Tracer::coreEnds(core);
        if (describes() && core.block == 0 && core.subBlock == 0 &&
            kernels[currentTask().kernel].launches < mapsPerKernel) {
            maps.push_back(memoryMapOf(core, [](const Buffer&) { return std::string("[]"); }).str());
        }
    }

    void launchEnds(bool isWhole) override {
        live.reset();
        if (isWhole) predict();
        elapsed = std::max(elapsed, latestRead);
        trace = {};
        maps.clear();
        if (catalogue.isCrowded()) catalogue = {}, known.clear();
    }

    void predict() {
        // A child of fork() has a record of its own, which lacks the parent's launches.
        if (std::exchange(process, getpid()) != getpid()) known.clear(), kernels.clear(), distinct = detailed = 0;
        Kernel& kernel = kernels[currentTask().kernel];
        ++kernel.launches;
        JsonObject line;
        line.text("type", "timing").text("kernel", currentTask().kernel).number("launch", currentTask().launch);
        const auto [found, isNew] = known.try_emplace(fingerprintOf(trace), distinct, 0.0);
        auto& [number, time] = found->second;
        if (isNew) {
            ++distinct;
            Replay replay(trace, machine);
            if (describes()) chooseTimelines(replay);
            replay.run();
            time = replay.total();
            if (describes()) describe(replay, kernel, line);
        }
        elapsed += time;
        if (keepsDetails || (isAlwaysOn && isRecording()))
            record(line.number("number", number).raw("time", std::to_string(std::llround(time * 1000)) + "e-3"));
    }

    void describe(const Replay& replay, Kernel& kernel, JsonObject& line) {
        const bool isDetailed =
            detailed < detailedInAll && (kernel.detailed < detailedPerKernel || replay.total() > 2 * kernel.longest);
        if (isDetailed) ++detailed, ++kernel.detailed, kernel.longest = std::max(kernel.longest, replay.total());
        line.place("at", currentTask().call.site)
            .number("blocks", currentTask().shape.blocks)
            .raw("maps", isDetailed ? jsonList(maps) : "[]");
        summarise(trace, catalogue, replay, machine,
                  wantsTrace   ? Detail::Trace
                  : isDetailed ? Detail::Excerpts
                               : Detail::Totals,
                  line);
    }

    // Those that are asked for. Otherwise, of each kind, the first core, and the one with most steps if it has more.
    void chooseTimelines(Replay& replay) const {
        const std::string wanted = "," + setting("ASCSIM_PROFILE_CORES") + ",";
        const long spans = std::atol(setting("ASCSIM_PROFILE_SPANS").c_str());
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
                if (trace.cores[index].steps.size() > trace.cores[busiest].steps.size()) busiest = index;
            }
            if (busiest != noEntry) choose(busiest);
        }
    }

    const bool wantsDetails, wantsTrace;
    bool keepsDetails = false;
    const spec::Chip* pricedFor = nullptr;
    std::unique_ptr<Replay> live;
    double latestRead = 0;
    std::vector<std::string> maps;
    std::map<const char*, Kernel> kernels;
    // The number and the time of each distinct trace.
    std::unordered_map<uint64_t, std::pair<uint64_t, double>> known;
    uint64_t distinct = 0;
    unsigned detailed = 0;
    pid_t process = getpid();
};

Profiler* profiler = nullptr;
bool isOn = false;

}  // namespace

void recordTimes() {
    if (!setting("ASCSIM_PROFILE").empty()) setTiming(true, false);
}

void setTiming(bool predicts, bool describes) {
    if (profiler == nullptr) profiler = new Profiler(setting("ASCSIM_PROFILE"));
    profiler->keepDetails(describes);
    stopObserving(profiler);
    isOn = predicts || describes || profiler->isAlwaysOn;
    if (isOn) observe(profiler, Tracer::interests);
}

bool isProfiling() { return isOn; }

std::chrono::nanoseconds deviceTime() { return std::chrono::nanoseconds(std::llround(profiler->elapsed)); }

int64_t systemCycle(Core& core, Call call) { return profiler->readClock(core, call); }

}  // namespace ascsim::timing
