#include "machine/options.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <sstream>

#include "os/process.h"
#include "record/reader.h"

extern "C" __attribute__((weak, visibility("default"))) const char ascsim_built_for[];

namespace ascsim::machine {

namespace {

constexpr long longestTrace = 100000, mostThreads = 1024;

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

[[noreturn]] void refuse(const char* name, const char* expected) {
    std::fprintf(stderr, "ascsim: error: %s must be %s, and is '%s'\n", name, expected, variable(name).c_str());
    std::exit(2);
}

// 0 if it is not set.
uint32_t countIn(const char* name, long most) {
    const std::string given = variable(name);
    char* rest;
    const long count = std::strtol(given.c_str(), &rest, 10);
    if (!given.empty() && (*rest != '\0' || count < 1 || count > most))
        refuse(name, ("a number from 1 to " + std::to_string(most)).c_str());
    return count;
}

std::vector<BlockRange> chosenBlocks() {
    std::vector<BlockRange> ranges;
    std::istringstream list(variable("ASCSIM_BLOCKS"));
    for (std::string item; std::getline(list, item, ',');) {
        BlockRange range{};
        int length = 0;
        const int numbers = std::sscanf(item.c_str(), "%6d%n..%6d%n", &range.first, &length, &range.last, &length);
        if (numbers < 1 || item[length] != '\0') refuse("ASCSIM_BLOCKS", "a list such as 0,4..7,-1");
        ranges.push_back({range.first, numbers == 2 ? range.last : range.first});
    }
    return ranges;
}

// All the processes of one command share its time limit.
double deadlineOfRun() {
    const double seconds = std::atof(variable("ASCSIM_TIMEOUT").c_str());
    const std::string started = variable("ASCSIM_STARTED");
    return seconds <= 0 ? 0 : seconds + (started.empty() ? wallSeconds() : std::atof(started.c_str()));
}

}  // namespace

Options Options::fromEnvironment() {
    Options options;
    options.chip = variable("ASCSIM_CHIP");
    if (options.chip.empty() && ascsim_built_for != nullptr) options.chip = ascsim_built_for;
    options.threads = countIn("ASCSIM_THREADS", mostThreads);
    if (options.threads == 0) options.threads = usableProcessors();
    options.orderSeed = countIn("ASCSIM_ORDER", UINT32_MAX);
    options.checks = variable("ASCSIM_NO_CHECKS") != "1";
    options.blocks = chosenBlocks();
    options.deadline = deadlineOfRun();
    options.breaksAtErrors = variable("ASCSIM_BREAK") == "1";
    options.traceLength = std::clamp(std::atol(variable("ASCSIM_TRACE").c_str()), 0L, longestTrace);
    options.recordsBuffers = variable("ASCSIM_MEMORY") == "1";
    options.isProfilerStarted = !profilersDirectory().empty();
    options.recordsWork = !variable("ASCSIM_WORK").empty();
    std::istringstream sizes(variable("ASCSIM_EXPECTED_SIZES"));
    options.expectedSizes.assign(std::istream_iterator<uint64_t>(sizes), {});
    options.profile = variable("ASCSIM_PROFILE");
    options.costs = variable("ASCSIM_COSTS");
    options.profiledCores = variable("ASCSIM_PROFILE_CORES");
    options.profiledSpans = std::atol(variable("ASCSIM_PROFILE_SPANS").c_str());
    return options;
}

}  // namespace ascsim::machine
