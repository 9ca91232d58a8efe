// The copy of the process that answers Python's requests.
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <cstring>

#include "machine/scheduler/trial_copy.h"
#include "record/reader.h"
#include "replay/log.h"
#include "replay/replay.h"
#include "spec/vector_formulas.h"

namespace ascsim::replay {

namespace {

// Changed values may lead to a loop with no step in it.
constexpr double leastDrySeconds = 2, leastSeconds = 10;
constexpr size_t timelinesFollowed = 256;

#define ASCSIM_QUOTED(name, kind, pace) #name,
constexpr const char* operationNames[] = {ASCSIM_OPERATIONS(ASCSIM_QUOTED)};
constexpr const char* vectorOperationNames[] = {ASCSIM_VECTOR_OPERATION_NAMES};

template <typename Items, typename Describe>
std::string listOf(const Items& items, Describe describe) {
    std::vector<std::string> described;
    for (const auto& item : items) described.push_back(describe(item));
    return jsonList(described);
}

template <typename T>
std::string_view bytesOf(const std::vector<T>& items) {
    return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

std::string jsonAddress(const void* address) { return std::to_string(reinterpret_cast<uintptr_t>(address)); }

// A file and an offset in it. The offset is 0 for a line of a script.
JsonObject jsonCall(Call call) {
    Dl_info info;
    link_map* module = nullptr;
    char path[PATH_MAX] = "";
    const bool isCode = dladdr1(call.site, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) != 0 &&
                        realpath(module->l_name[0] == '\0' ? "/proc/self/exe" : module->l_name, path) != nullptr;
    JsonObject json;
    json.text("api", call.api == nullptr ? "" : call.api).text("module", path);
    return json.number("offset", isCode ? reinterpret_cast<uintptr_t>(call.site) - module->l_addr : 0);
}

bool isLoaded(const KeptLaunch& launch) {
    return moduleAround(reinterpret_cast<const void*>(launch.codeStart)).code.start == launch.codeStart;
}

std::string jsonLaunch(const KeptLaunch& launch) {
    const auto allocation = [](const auto& entry) {
        const auto& [used, use] = entry;
        const bool isTiling = used->overrun != nullptr && std::strstr(used->overrun, "tiling") != nullptr;
        return JsonObject()
            .raw("start", jsonAddress(used->start))
            .number("bytes", used->bytes)
            .number("writes", int{use.writes})
            .number("was_blank", int{use.wasBlank || (used->overrun != nullptr && !isTiling)})
            .number("is_tiling", int{isTiling})
            .raw("allocated", jsonCall(used->allocated).str())
            .str();
    };
    const auto argument = [](const NamedArgument& each) {
        return jsonList({jsonString(each.name.c_str()), jsonAddress(each.start), std::to_string(each.bytes),
                         listOf(each.shape, [](int64_t length) { return std::to_string(length); })});
    };
    const auto range = [](const auto& each) {
        return jsonList({jsonAddress(each.first), std::to_string(each.second)});
    };
    const auto* words = static_cast<const uint64_t*>(launch.plan.arguments);
    return JsonObject()
        .number("number", launch.number)
        .text("kernel", launch.name)
        .number("blocks", launch.shape.blocks)
        .number("cubes", launch.shape.cubesPerBlock)
        .number("vectors", launch.shape.vectorsPerBlock)
        .number("is_loaded", int{isLoaded(launch)})
        .raw("allocations", listOf(launch.uses, allocation))
        .raw("arguments", listOf(launch.arguments, argument))
        .raw("words", listOf(std::vector(words, words + launch.plan.argumentBytes / sizeof *words),
                             [](uint64_t word) { return std::to_string(word); }))
        .raw("later_host_writes", listOf(launch.laterHostWrites, range))
        .str();
}

class Server {
public:
    explicit Server(int socket) : connection(socket) {}

    // Until it is told to go on with a run that has stopped. The process ends with the connection.
    void serve(const Places& places) {
        for (Request request; receive(request), request.action != Action::GoOn;) answer(request, places);
    }

private:
    void receiveBytes(void* into, size_t bytes) const {
        for (auto* next = static_cast<char*>(into); bytes != 0;) {
            const ssize_t count = TEMP_FAILURE_RETRY(read(connection, next, bytes));
            if (count <= 0) leaveTrialCopy();
            next += count, bytes -= count;
        }
    }

    void receive(Request& request) {
        receiveBytes(&request, sizeof request);
        words.resize(request.wordCount);
        receiveBytes(words.data(), words.size() * sizeof(int64_t));
    }

    void send(const JsonObject& json, std::vector<std::string_view> parts = {}) const {
        const std::string text = json.str();
        parts.insert(parts.begin(), text);
        std::vector<uint64_t> sizes{parts.size()};
        for (const std::string_view part : parts) sizes.push_back(part.size());
        // A small answer goes at once, since each write wakes Python.
        std::string head(bytesOf(sizes));
        size_t joined = 0;
        for (; joined < parts.size() && parts[joined].size() < 65536; ++joined) head += parts[joined];
        bool isSent = sendAll(connection, head);
        for (; joined < parts.size(); ++joined) isSent = isSent && sendAll(connection, parts[joined]);
        if (!isSent) leaveTrialCopy();
    }

    JsonObject withNewSites(const std::set<uint32_t>& sites) {
        std::vector<std::string> fresh;
        for (const uint32_t site : sites) {
            if (sentSites.insert(site).second)
                fresh.push_back(jsonCall(siteWithId(site).call).number("id", site).str());
        }
        return JsonObject().raw("sites", jsonList(fresh));
    }

    void sendLog(Log& log, bool isAtStop) {
        JsonObject json = withNewSites(log.sites);
        json.raw("names", listOf(Log::names(), jsonString))
            .number("is_at_stop", int{isAtStop})
            .number("index", log.counted);
        send(json,
             {bytesOf(log.steps), bytesOf(log.operands), bytesOf(log.runs), bytesOf(log.links), bytesOf(log.values)});
        log.clear();
    }

    void run(const Request& request, Follower& follower) {
        Machine& machine = thisMachine();
        // Until now, what the last run wrote could be read.
        machine.undo.drop(true);
        goBackTo(request.launch);
        const KeptLaunch& kept = keptLaunches()[request.launch];
        LaunchPlan plan = kept.plan;
        plan.rerun = &follower;
        if (const int32_t block = request.block; block >= 0) plan.onlyBlocks = {{block, block}};
        const bool mayDiffer = request.action != Action::Outline && request.action != Action::Log;
        plan.limits = {0, mayDiffer ? (follower.isDry() ? leastDrySeconds : leastSeconds) + 10 * logSeconds : 0};
        if (kept.prepare) kept.prepare();
        machine.useChip(*kept.chip);
        const Observers usual = machine.observers;
        if (follower.isDry()) machine.observers = {};
        machine.observers.add(follower, Observer::Before | Observer::After | Observer::Syncs);
        machine.undo.keep();
        const double start = wallSeconds();
        launch({0, std::vector<uint64_t>(timelinesFollowed, ++taskNumber)}, std::move(plan));
        if (request.action == Action::Log) logSeconds = wallSeconds() - start;
        machine.observers = usual;
    }

    void describe() const {
        const auto type = [](const auto& each) {
            return jsonList({jsonString(each.dumpedName), std::to_string(each.bits)});
        };
        send(JsonObject()
                 .raw("launches", listOf(keptLaunches(), jsonLaunch))
                 .number("is_shared", int{thisMachine().memory.isShared})
                 .raw("operations", listOf(operationNames, jsonString))
                 .raw("vector_operations", listOf(vectorOperationNames, jsonString))
                 .raw("types", listOf(spec::elementTypes, type)));
    }

    void log(const Request& request) {
        Log::Wanted wanted;
        if (request.action == Action::Log) {
            blocks = {words.begin(), words.end()};
            courses.clear();
            wanted.courses = &courses;
        } else if (request.action == Action::Detail) {
            wanted.first = request.first, wanted.end = request.end;
        } else {
            if (request.action == Action::VisitSteps) wanted.end = request.end;
            (request.action == Action::VisitSteps ? wanted.indices : wanted.sites).insert(words.begin(), words.end());
            wanted.visit = [this](Log& stopped) { sendLog(stopped, true), serve(stopped.places); };
        }
        if (request.action != Action::VisitSites) wanted.blocks = blocks;
        wanted.hasDetails = request.action != Action::Log;
        Log listed(std::move(wanted));
        run(request, listed);
        sendLog(listed, false);
    }

    void answer(const Request& request, const Places& places) {
        if (request.action == Action::Describe) return describe();
        if (request.action == Action::Outline) {
            Outline outline(keptLaunches()[request.launch]);
            run(request, outline);
            return send(withNewSites(outline.sites), {bytesOf(outline.accesses)});
        }
        if (request.action == Action::Try) {
            Trial trial(courses[request.core], request.core, request.end, words);
            run(request, trial);
            return send(JsonObject()
                            .number("is_whole", int{trial.hasEnded || trial.wasStopped})
                            .number("scalar", trial.lastScalar),
                        {bytesOf(trial.fates)});
        }
        if (request.action != Action::Read && request.action != Action::Write) return log(request);
        const size_t bytes = request.end - request.first;
        auto* start = reinterpret_cast<char*>(places.addressOf(request.first, bytes));
        if (request.action == Action::Read) return send({}, {{start, start != nullptr ? bytes : 0}});
        if (!onCore()) thisMachine().undo.drop(true);
        if (start != nullptr) std::memcpy(start, words.data(), bytes);
    }

    const int connection;
    std::vector<int64_t> words;
    std::set<uint32_t> sentSites, blocks;
    std::map<uint32_t, Course> courses;
    uint64_t taskNumber = uint64_t{1} << 40;  // After every real task.
    double logSeconds = 0;
};

}  // namespace

int serveInCopy(int connection, int otherEnd) {
    const pid_t copy = fork();
    if (copy != 0) return copy;
    close(otherEnd);
    std::signal(SIGINT, SIG_IGN);
    becomeTrialCopy();
    stopKeeping();
    for (Server server(connection);;) server.serve({});
}

}  // namespace ascsim::replay
