#include "device/scheduler.h"

#include <sys/mman.h>
#include <ucontext.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include <algorithm>

#include <deque>
#include <map>
#include <utility>

#include "ascsim/system.h"
#include "device/block_locals.h"
#include "device/observer.h"
#include "device/scalar_access.h"

int64_t block_idx = 0;
int64_t block_num = 1;

namespace ascsim::device {

namespace {

constexpr uint64_t stackBytes = uint64_t{8} << 20;
constexpr int vectorException = 507035, vectorTimeout = 507034, coreException = 507015, coreTimeout = 507014;

struct Fiber {
    Core core;
    ucontext_t context;
    bool ended = false;
    bool isStuck = false;
    Call waitsAt{};
    const FunctionRef<bool()>* isReady = nullptr;
    const FunctionRef<bool()>* isSuspect = nullptr;
};

struct Scheduler {
    std::map<const spec::Chip*, std::vector<Fiber*>> idle;  // Their memories have one chip's sizes.
    std::deque<Fiber*> waiting;
    Fiber* running = nullptr;
    uint32_t fibersMade = 0;
    ucontext_t context;

    const Task* task = nullptr;
    const Kernel* kernel = nullptr;
    const void* arguments = nullptr;
    uint32_t started = 0;
    // The cores that have ended, by their last call.
    std::vector<std::pair<Call, std::vector<uint32_t>>> ended;
    RunOutcome outcome;
    int exitStatus = 0;
};

Scheduler& scheduler = *new Scheduler;

Fiber& takeFiber() {
    if (std::vector<Fiber*>& idle = scheduler.idle[&chip()]; !idle.empty()) {
        Fiber* fiber = idle.back();
        idle.pop_back();
        return *fiber;
    }
    auto* low = static_cast<uint8_t*>(mmap(nullptr, stackBytes + 2 * stackGuardBytes, PROT_NONE,
                                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0));
    if (low == MAP_FAILED || mprotect(low + stackGuardBytes, stackBytes, PROT_READ | PROT_WRITE) != 0) {
        fail("there is no memory left for a core's stack");
    }
    madvise(low + stackGuardBytes, stackBytes, MADV_NOHUGEPAGE);
    auto* fiber = new Fiber;
    fiber->core.slot = scheduler.fibersMade++;
    // With the guards: an access there is a crash, not a stray pointer.
    fiber->core.stackLow = low;
    fiber->core.stackBytes = stackBytes + 2 * stackGuardBytes;
    return *fiber;
}

void addTo(std::vector<std::pair<Call, std::vector<uint32_t>>>& groups, Call call, uint32_t core) {
    auto group = std::find_if(groups.begin(), groups.end(), [&](auto& entry) { return entry.first.site == call.site; });
    if (group == groups.end()) group = groups.insert(group, {call, {}});
    group->second.push_back(core);
}

// "aiv0 to aiv2, aiv5".
std::string namesOf(std::vector<uint32_t> cores) {
    constexpr size_t longestList = 120;
    std::sort(cores.begin(), cores.end());
    const auto name = [](uint32_t index) { return scheduler.task->shape.identity(index).name(); };
    std::string names;
    for (size_t first = 0, last = 0; first < cores.size(); first = ++last) {
        if (names.size() > longestList) return names + " and " + std::to_string(cores.size() - first) + " more";
        while (last + 1 < cores.size() && cores[last + 1] == cores[last] + 1) ++last;
        names += (first == 0 ? "" : ", ") + name(cores[first]) + (last == first ? "" : " to " + name(cores[last]));
    }
    return names;
}

void runBody() {
    Fiber& fiber = *scheduler.running;
    Core& current = fiber.core;
    for (Observer* observer : observers.all) observer->coreBegins(current);
    (current.isCube ? scheduler.kernel->cubeBody : scheduler.kernel->vectorBody)(scheduler.arguments);
    if (current.hasOpenWindows) closeWindows(current);
    current.polling.endRepeats();
    for (Observer* observer : observers.all) observer->coreEnds(current);
    addTo(scheduler.ended, current.lastCall, current.index);
    fiber.ended = true;
}

Fiber& startNextCore() {
    Fiber& fiber = takeFiber();
    fiber.core.restart(scheduler.task->shape.identity(scheduler.started++));
    fiber.core.actor = scheduler.task->firstActor + fiber.core.index;
    fiber.core.autoSync = scheduler.kernel->autoSync && !fiber.core.isCube;
    fiber.ended = fiber.isStuck = false;
    fiber.isReady = nullptr;
    fiber.waitsAt = {};
    getcontext(&fiber.context);
    fiber.context.uc_stack = {const_cast<uint8_t*>(fiber.core.stackLow) + stackGuardBytes, 0, stackBytes};
    fiber.context.uc_link = &scheduler.context;
    makecontext(&fiber.context, runBody, 0);
    return fiber;
}

bool mayStartCore(size_t resident) {
    return scheduler.started < scheduler.task->shape.cores() && resident < residentCores();
}

bool mayRun(const Fiber* fiber) { return fiber->isReady == nullptr || (*fiber->isReady)(); }

// If no core can run, the lowest suspect, or else the lowest, is woken to say so.
Fiber& chooseNext() {
    if (mayStartCore(scheduler.waiting.size())) return startNextCore();
    auto next = std::find_if(scheduler.waiting.begin(), scheduler.waiting.end(), mayRun);
    if (next == scheduler.waiting.end()) {
        const auto rank = [](const Fiber* fiber) {
            return std::pair(fiber->isSuspect == nullptr || !(*fiber->isSuspect)(), fiber->core.index);
        };
        next = std::min_element(scheduler.waiting.begin(), scheduler.waiting.end(),
                                [&](Fiber* a, Fiber* b) { return rank(a) < rank(b); });
        (*next)->isStuck = true;
    }
    Fiber* fiber = *next;
    scheduler.waiting.erase(next);
    return *fiber;
}

void retire(Fiber& fiber) {
#ifdef __SANITIZE_ADDRESS__
    // The frames of a core that was stopped never return, so their guards would stay on the stack.
    if (!fiber.ended) ASAN_UNPOISON_MEMORY_REGION(fiber.core.stackLow + stackGuardBytes, stackBytes);
#endif
    scheduler.outcome.instructions += fiber.core.instructions;
    scheduler.idle[&chip()].push_back(&fiber);
}

void suspend() { swapcontext(&scheduler.running->context, &scheduler.context); }

bool isAlone() { return scheduler.waiting.empty() && scheduler.started == scheduler.task->shape.cores(); }

}  // namespace

uint32_t residentCores() {
    const LaunchShape& shape = scheduler.task->shape;
    return shape.cubesPerBlock == 0 ? chip().vectorCores : chip().cubeCores * shape.coresPerBlock();
}

RunOutcome runCores(const Task& task, const Kernel& kernel, const void* arguments) {
    scheduler.task = &task;
    scheduler.kernel = &kernel;
    scheduler.arguments = arguments;
    scheduler.started = 0;
    scheduler.ended.clear();
    scheduler.outcome = {};
    block_num = task.shape.blocks;
    const auto stopped = [] { return scheduler.outcome.result.aclError != 0 || scheduler.exitStatus != 0; };

    while (!stopped() && !isAlone()) {
        Fiber& fiber = chooseNext();
        scheduler.running = &fiber;
        block_idx = fiber.core.block;
        runningCore = &fiber.core;
        loadBlockLocals(fiber.core);
        swapcontext(&scheduler.context, &fiber.context);
        saveBlockLocals(fiber.core, fiber.ended);
        runningCore = nullptr;
        fiber.ended || stopped() ? retire(fiber) : scheduler.waiting.push_back(&fiber);
    }
    for (Fiber* fiber : scheduler.waiting) retire(*fiber);
    scheduler.waiting.clear();
    dropWindows();
    forgetBlockLocals();
    if (scheduler.exitStatus != 0) std::exit(std::exchange(scheduler.exitStatus, 0));
    return scheduler.outcome;
}

void yield() {
    if (!isAlone()) suspend();
}

void spin(Call call) {
    scheduler.running->waitsAt = call;
    yield();
    scheduler.running->waitsAt = {};
}

void waitFor(Call call, FunctionRef<bool()> isReady, const FunctionRef<bool()>* isSuspect) {
    if (isReady()) return;
    Fiber& fiber = *scheduler.running;
    fiber.waitsAt = call;
    fiber.isReady = &isReady;
    fiber.isSuspect = isSuspect;
    suspend();
    fiber.isReady = nullptr;
    fiber.waitsAt = {};
    if (!fiber.isStuck) return;
    const bool lacksCores = scheduler.started < scheduler.task->shape.cores();
    Finding finding(call, lacksCores ? "deadlock/too-many-blocks" : "deadlock/cores", Outcome::Hang);
    relateOtherCores(finding).fact("needed", scheduler.task->shape.cores()).fact("resident", residentCores()).stop();
}

bool anotherCoreMayGoOn(FunctionRef<bool(const Core&)> isStuck) {
    return mayStartCore(scheduler.waiting.size() + 1) ||
           std::any_of(scheduler.waiting.begin(), scheduler.waiting.end(),
                       [&](const Fiber* fiber) { return mayRun(fiber) && !isStuck(fiber->core); });
}

int stopCode(Outcome outcome) {
    const bool isVectorTask = scheduler.task->shape.cubesPerBlock == 0 && !chip().unifiedCore;
    if (outcome == Outcome::Hang) return isVectorTask ? vectorTimeout : coreTimeout;
    return isVectorTask ? vectorException : coreException;
}

void stopKernel(int code, std::string_view rule) {
    scheduler.outcome.result = {code, core().name(), std::string(rule)};
    setcontext(&scheduler.context);
    __builtin_unreachable();
}

void leaveProgram(int status) {
    if (!onCore()) std::exit(status);
    scheduler.exitStatus = status;
    setcontext(&scheduler.context);
    __builtin_unreachable();
}

Finding& relateOtherCores(Finding& finding) {
    std::vector<std::pair<Call, std::vector<uint32_t>>> waiting;
    for (const Fiber* fiber : scheduler.waiting) {
        addTo(waiting, fiber->waitsAt.site != nullptr ? fiber->waitsAt : fiber->core.lastCall, fiber->core.index);
    }
    for (const auto& [call, cores] : waiting) finding.related("waits", call, namesOf(cores));
    std::vector<uint32_t> ended;
    for (const auto& [call, cores] : scheduler.ended) {
        finding.related("ended", call, namesOf(cores));
        ended.insert(ended.end(), cores.begin(), cores.end());
    }
    return finding.fact("self", core().name())
        .fact("ended", ended.empty() ? "" : "; " + namesOf(ended) + (ended.size() == 1 ? " has ended" : " have ended"));
}

}  // namespace ascsim::device
