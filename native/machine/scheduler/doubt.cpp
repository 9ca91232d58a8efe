#include "machine/scheduler/doubt.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <ctime>
#include <map>
#include <utility>

#include "machine/machine.h"
#include "machine/memory/global_memory.h"
#include "machine/observer.h"
#include "machine/scheduler/watchdog.h"
#include "machine/worker.h"
#include "os/digest.h"

namespace ascsim::machine {

namespace {

constexpr size_t mostDoubtsPerLaunch = 16;
constexpr unsigned substitutes = 2;

// Shared with the copies. The first, which changes no value, fills it, and the others compare themselves with it.
struct Course {
    static constexpr uint64_t stepsKept = 1 << 22;

    uint64_t steps, digest;
    rlim_t seconds;
    Evidence evidence;
    bool isWhole;
    Use outcome;  // Of the last copy. It stays Unknown if that dies.
    Call differsAt;
    uint32_t digests[stepsKept];
};

// Runs in a copy, which it ends.
class Follower final : public Observer {
public:
    // An optimiser may announce a store before it computes the value.
    Follower(Course& shared, bool isFirst) : course(shared), leads(isFirst), callersStore(core().lastPointerStore) {}

private:
    void after(Core& core, const Instruction& instruction) override {
        addCallersStore();
        digest.add(reinterpret_cast<uintptr_t>(instruction.call.site));
        for (const Operand& operand : instruction) {
            digest.add(reinterpret_cast<uintptr_t>(operand.start + operand.low));
            digest.add(reinterpret_cast<uintptr_t>(operand.start + operand.high));
            if (course.evidence == Evidence::Addresses) continue;
            if (operand.memory != Memory::GM || !operand.writes() || operand.empty()) continue;
            if (instruction.callerAccesses) {
                callersStore = core.lastPointerStore;
            } else {
                forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) { digest.add(start, bytes); });
            }
        }
        step(instruction.call);
    }

    void launchEnds(Launch&, Worker&, bool isWhole) override {
        addCallersStore();
        if (leads) {
            course.steps = steps, course.digest = digest.value(), course.isWhole = isWhole;
            course.seconds = std::clock() / CLOCKS_PER_SEC;
        }
        const bool isSame = course.steps == steps && course.digest == digest.value() && course.isWhole == isWhole;
        end(isSame ? Use::Unused : Use::Used, {});
    }

    // A store through a pointer is made after its instruction.
    void addCallersStore() {
        if (callersStore.start == nullptr || course.evidence == Evidence::Addresses) return;
        digest.add(std::exchange(callersStore.start, nullptr), callersStore.bytes);
        step(callersStore.call);
    }

    void step(Call call) {
        const auto brief = static_cast<uint32_t>(digest.value());
        const bool isKept = steps < Course::stepsKept;
        if (leads && isKept) course.digests[steps] = brief;
        if (!leads && (steps >= course.steps || (isKept && course.digests[steps] != brief))) end(Use::Used, call);
        ++steps;
    }

    [[noreturn]] void end(Use outcome, Call at) {
        course.outcome = outcome;
        course.differsAt = at;
        leaveTrialCopy();
    }

    Course& course;
    const bool leads;
    Digest digest;
    uint64_t steps = 0;
    PointerStore callersStore;
};

void becomeCopy(Course& course, bool isFirst) {
    becomeTrialCopy();
    currentLaunch().patience = Patience::Endless;
    const rlimit time{4 * course.seconds + 10, 4 * course.seconds + 11};
    if (!isFirst) setrlimit(RLIMIT_CPU, &time);
    Observer* follower = new Follower(course, isFirst);
    Observers& observers = thisMachine().observers;
    observers.all.insert(observers.all.begin(), follower);
    observers.after.push_back(follower);
    core().worker->watchdog.restartTicks();
}

Doubt tryCopies(Evidence evidence) {
    void* shared = mmap(nullptr, sizeof(Course), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) return {};
    Course& course = *static_cast<Course*>(shared);
    course.evidence = evidence;
    Doubt found{Use::Unused};
    for (unsigned substitute = 0; substitute <= substitutes && found.use == Use::Unused; ++substitute) {
        course.outcome = Use::Unknown;
        const pid_t copy = fork();
        if (copy == 0) {
            becomeCopy(course, substitute == 0);
            return {Use::Unused, {}, substitute};
        }
        int status = 0;
        while (copy > 0 && waitpid(copy, &status, 0) < 0 && errno == EINTR) {
        }
        const bool runsOn = WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU;
        found = {runsOn ? Use::Used : course.outcome, course.differsAt};
    }
    munmap(shared, sizeof(Course));
    return found;
}

}  // namespace

Finding& Doubt::grade(Finding& finding) const { return finding.related("used", usedBy).warning(use == Use::Unused); }

Doubt doubt(Call call, Evidence evidence) {
    needsOneThread();
    if (!options().checks) return {Use::Unused};
    auto& doubts = core().worker->state.get<std::map<Site, Doubt>>();
    if (const auto known = doubts.find(call.site); known != doubts.end()) return known->second;
    if (isTrialCopy) return {Use::Unused};
    // A copy's stores would reach memory that other processes have mapped.
    const Doubt found =
        thisMachine().memory.isShared || doubts.size() >= mostDoubtsPerLaunch ? Doubt{} : tryCopies(evidence);
    // Copies that were cut short differ, whatever became of the value.
    if (!isTrialCopy) core().worker->watchdog.stopIfOverdue(call);
    if (found.use == Use::Unknown) Finding(call, "unchecked/use", Outcome::Harmless).warning().report();
    return doubts[call.site] = found;
}

Doubt doubtLoad(Call call, const Operand& loaded) {
    const Doubt found = doubt(call);
    // As a number of any type, one is large and the other negative or larger.
    constexpr uint8_t fillers[] = {0, 0x47, 0xC7};
    // Of a load that starts inside an allocation and ends outside it, only the end is in doubt.
    const auto* allocation = loaded.memory == Memory::GM ? static_cast<const Allocation*>(loaded.region) : nullptr;
    const uint64_t inside = allocation != nullptr ? allocation->start + allocation->bytes - loaded.start : 0;
    const uint64_t kept = inside < loaded.bytes ? inside : 0;
    if (found.substitute != 0) std::memset(loaded.start + kept, fillers[found.substitute], loaded.bytes - kept);
    return found;
}

}  // namespace ascsim::machine
