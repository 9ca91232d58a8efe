#include "machine/finding.h"

#include <execinfo.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <map>

#include "machine/core/vector_task.h"
#include "machine/machine.h"
#include "machine/profiler_record.h"
#include "machine/scheduler/doubt.h"
#include "machine/worker.h"

namespace ascsim::machine {

namespace {

constexpr int deepestStack = 48;

// The callers of `site`, if it is among those that led here.
std::vector<Site> callersOf(Site site) {
    void* frames[deepestStack];
    void** const end = frames + backtrace(frames, deepestStack);
    // A signal's frame has the faulting instruction itself, and a site is one past it.
    void** frame = std::find_if(frames, end, [&](const void* address) {
        return address == site || static_cast<const char*>(address) + 1 == site;
    });
    return std::vector<Site>(frame == end ? end : frame + 1, end);
}

std::string jsonPlaces(const std::vector<Site>& sites) {
    std::vector<std::string> places;
    std::transform(sites.begin(), sites.end(), std::back_inserter(places), jsonPlace);
    return jsonList(places);
}

}  // namespace

Finding::Finding(Call at, const char* ruleAndVariant, Outcome onDevice)
    : call(at), name(ruleAndVariant), outcome(onDevice) {
    if (onCore() && core().task != nullptr) thread = core().task->runningThread();
}

Finding& Finding::inThread(std::string which) {
    thread = std::move(which);
    return *this;
}

Finding& Finding::warning(bool isOnlySuspected) {
    isError = !isOnlySuspected;
    return *this;
}

Finding& Finding::fact(const char* key, const char* text) {
    facts.text(key, text == nullptr ? "" : text);
    return *this;
}

Finding& Finding::number(const char* key, const std::string& digits) {
    facts.raw(key, digits);
    return *this;
}

Finding& Finding::related(const char* role, Call other, const std::string& detail) {
    if (other.site != nullptr) places.push_back({role, other, detail});
    return *this;
}

Finding& Finding::aclError(int returned) {
    code = returned;
    return *this;
}

Finding& Finding::madeBy(uint32_t maker) {
    actor = maker;
    return *this;
}

Finding& Finding::hold() {
    needsOneThread();
    callers = callersOf(call.site);
    return madeBy(core().actor);
}

Finding& Finding::goesOn() {
    mayStop = false;
    return *this;
}

std::pair<std::string, std::vector<Site>> Finding::key() const {
    std::vector<Site> sites{call.site};
    for (const Related& place : places) sites.push_back(place.call.site);
    return {std::string(name) + (isError ? "" : "?"), std::move(sites)};
}

void Finding::write() {
    const bool stops = onCore() && outcome >= Outcome::Exception && mayStop;
    if (stops) code = stopCode(outcome);
    if (isTrialCopy) return;
    Machine& machine = thisMachine();
    if (onCore()) {
        if (!machine.options.checks && !stops) return;
        if (actor == 0) actor = core().actor;
        if (core().worker->speculation != nullptr) return defer();
    }
    const std::vector<Site> none;
    const std::optional<uint32_t> id = machine.findings.add(*this, 1, onCore() ? currentLaunch().plan.callers : none);
    if (!id) return;
    if (onCore()) {
        for (Observer* observer : machine.observers.all) observer->found(core(), *id, call, isError, stops);
    }
    if (isError && machine.options.breaksAtErrors) raise(SIGTRAP);
}

void Finding::defer() {
    DeferredFindings& deferred = core().worker->deferred;
    if (isError && !deferred.takesErrors) needsOneThread();
    const auto [entry, isNew] = deferred.byActor.try_emplace({actor, key()}, deferred.inOrder.size());
    if (isNew) {
        callers = callersOf(call.site);
        deferred.inOrder.push_back({*this, core().ownBlock->rank, core().ownBlock->turns, 0});
    }
    ++deferred.inOrder[entry->second].count;
}

void DeferredFinding::report(const std::vector<Site>& launchers) {
    thisMachine().findings.add(finding, count, launchers);
}

std::optional<uint32_t> Findings::add(Finding& finding, uint64_t count, const std::vector<Site>& launchers) {
    const Task* task = finding.actor == 0 ? nullptr : taskOf(finding.actor);
    if (task != nullptr && task->kernel == nullptr) task = nullptr;
    const uint32_t coreIndex = task == nullptr ? UINT32_MAX : finding.actor - task->firstActor;

    const uint32_t id = forgotten + static_cast<uint32_t>(byPlaces.size());
    const auto [entry, isNew] = byPlaces.try_emplace(finding.key(), Occurrences{id});
    Occurrences& seen = entry->second;
    if (coreIndex < seen.lowestCore) {
        seen.lowestCore = coreIndex;
        seen.coreName = task->coreName(finding.actor);
    }
    if ((seen.count += count) != seen.countRecorded) repeated[seen.id] = &seen;
    if (!isNew) return {};

    const auto write = [&] {
        std::vector<std::string> others;
        for (const Finding::Related& place : finding.places) {
            others.push_back(JsonObject()
                                 .text("role", place.role)
                                 .text("api", place.call.api == nullptr ? "" : place.call.api)
                                 .text("detail", place.detail)
                                 .place("at", place.call.site)
                                 .str());
        }
        constexpr const char* outcomes[] = {"harmless", "wrong-data", "exception", "hang"};
        const Call call = finding.call;
        record(JsonObject()
                   .text("type", "finding")
                   .number("id", id)
                   .text("name", finding.name)
                   .raw("error", finding.isError ? "true" : "false")
                   .text("on_device", outcomes[indexOf(finding.outcome)])
                   .raw("acl_error", finding.code == 0 ? "null" : std::to_string(finding.code))
                   .text("kernel", task == nullptr ? nullptr : task->kernel)
                   .text("core", task == nullptr ? nullptr : seen.coreName.c_str())
                   .text("thread", finding.thread.empty() ? nullptr : finding.thread.c_str())
                   .raw("launch", task == nullptr ? "null" : std::to_string(task->launch))
                   .text("api", call.api == nullptr ? "" : call.api)
                   .place("at", call.site)
                   .raw("stack", jsonPlaces(finding.callers ? *finding.callers : callersOf(call.site)))
                   .raw("launched_from", jsonPlaces(launchers))
                   .raw("facts", finding.facts.str())
                   .raw("related", jsonList(others)));
    };
    write();
    // A queue that was never set up has no buffer to have events, so the profiler hears of it by its finding.
    if (Record* aside = task != nullptr && finding.isError ? profilersRecord() : nullptr) {
        const Record::Choice choice(*aside);
        write();
    }
    noteNewFinding(finding.isError);
    return id;
}

void Finding::report() {
    if (!mayStop) return write();
    if (onCore() && outcome >= Outcome::Exception && isError) stop();
    const Outcome claimed = outcome;
    // A suspicion stops nothing.
    if (onCore() && claimed >= Outcome::Exception) outcome = Outcome::WrongData;
    write();
}

void Finding::stop() {
    if (outcome < Outcome::Exception) outcome = Outcome::Exception;
    // Earlier scalar accesses may hold the first fault. Their windows cannot be closed in mid-instruction.
    if (onCore() && core().hasOpenWindows && core().issuing == nullptr) closeWindows(core());
    write();
    if (!onCore()) std::exit(1);
    if (core().worker->speculation == nullptr) thisMachine().parts.get<StoppingCall>().site = call.site;
    const size_t ruleLength = std::strcspn(name, "/");
    // The fiber is abandoned, and no destructor on its stack will run.
    facts = {};
    places = std::vector<Related>();
    stopKernel(code, {name, ruleLength});
}

void Findings::recordCounts() {
    for (const auto& [id, seen] : repeated) {
        seen->countRecorded = seen->count;
        record(JsonObject()
                   .text("type", "count")
                   .number("id", seen->id)
                   .number("count", seen->count)
                   .text("core", seen->coreName.empty() ? nullptr : seen->coreName.c_str()));
    }
    repeated.clear();
}

bool Findings::forget() {
    if (byPlaces.empty()) return false;
    recordCounts();
    forgotten += byPlaces.size();
    byPlaces.clear();
    thisMachine().record.hasError = false;
    return true;
}

void reportRange(Call call, const char* parameter, int64_t value, int64_t minimum, int64_t maximum, Outcome outcome) {
    Finding(call, "invalid-argument/range", outcome)
        .fact("parameter", parameter)
        .fact("value", value)
        .fact("minimum", minimum)
        .fact("maximum", maximum)
        .report();
}

void recordUnsupported(Call call, const std::string& name) {
    record(JsonObject()
               .text("type", "unsupported")
               .text("name", name)
               .place("at", call.site)
               .raw("stack", jsonPlaces(callersOf(call.site))));
}

void unsupported(Call call, const std::string& name) {
    if (isTrialCopy) stopKernel(stopCode(Outcome::Exception), "unsupported");
    lock().lock();
    recordUnsupported(call, name);
    if (onUnsupported != nullptr) {
        lock().unlock();
        if (onCore()) stopKernel(stopCode(Outcome::Exception), "unsupported");
        onUnsupported(name);
    }
    leaveProgram(unsupportedStatus);
}

}  // namespace ascsim::machine

void ascsim_unsupported(ascsim::Call call, const char* name) { ascsim::machine::unsupported(call, name); }
