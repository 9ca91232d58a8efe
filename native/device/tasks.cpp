#include "device/tasks.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

namespace ascsim::device {

namespace {

constexpr size_t tasksRemembered = 1 << 18;
// A finding may come to light after the task that caused it has ended, and names its kernel.
constexpr size_t endedTasksRemembered = 2048;

struct History {
    std::deque<Task> tasks;
    // For each timeline, the number and the first actor of its remembered tasks.
    std::vector<std::deque<std::pair<uint64_t, uint32_t>>> timelines;
    std::set<std::string, std::less<>> kernelNames;  // A kernel's library may be unloaded.
    std::vector<uint64_t> known;
    std::map<uint32_t, uint64_t> dropped;  // By timeline, the last task that was forgotten for lack of room.
    uint32_t nextActor = 1;
    uint32_t firstUnsettled = 1;
    uint64_t launches = 0;
};

History& history = *new History;

uint64_t knownOf(size_t timeline) { return timeline < history.known.size() ? history.known[timeline] : 0; }

const char* keptName(const char* name) {
    const auto found = history.kernelNames.find(name);
    return (found != history.kernelNames.end() ? found : history.kernelNames.emplace(name).first)->c_str();
}

void forgetOldest() {
    history.timelines[history.tasks.front().timeline].pop_front();
    history.tasks.pop_front();
}

}  // namespace

CoreIdentity LaunchShape::identity(uint32_t index) const {
    const uint32_t block = index / coresPerBlock(), rank = index % coresPerBlock();
    if (rank < cubesPerBlock) return {index, block, block, 0, 1, true};
    const uint32_t subBlock = rank - cubesPerBlock;
    return {index, block, block * vectorsPerBlock + subBlock, subBlock, vectorsPerBlock, false};
}

const Task& beginTask(Call call, const TaskOrder& order, const char* kernel, const LaunchShape& shape) {
    if (history.tasks.size() == tasksRemembered) {
        history.dropped[history.tasks.front().timeline] = history.tasks.front().number;
        forgetOldest();
    }
    history.known = order.known;
    if (std::any_of(history.dropped.begin(), history.dropped.end(),
                    [](const auto& last) { return last.second > knownOf(last.first); })) {
        Finding(call, "unchecked/tasks", Outcome::Harmless).warning().fact("limit", tasksRemembered).report();
    }
    history.firstUnsettled = history.nextActor;
    for (size_t timeline = 0; timeline < history.timelines.size(); ++timeline) {
        const auto& tasks = history.timelines[timeline];
        if (tasks.empty() || tasks.back().first <= knownOf(timeline)) continue;
        const auto first = std::upper_bound(tasks.begin(), tasks.end(), std::pair{knownOf(timeline), UINT32_MAX});
        history.firstUnsettled = std::min(history.firstUnsettled, first->second);
    }

    const uint32_t actors = kernel == nullptr ? 1 : shape.cores();
    if (actors > UINT32_MAX - history.nextActor) fail("the program has launched more than 4 billion blocks");
    const uint64_t number = knownOf(order.timeline);
    if (order.timeline >= history.timelines.size()) history.timelines.resize(order.timeline + 1);
    history.timelines[order.timeline].emplace_back(number, history.nextActor);
    history.tasks.push_back({history.nextActor, order.timeline, number, call,
                             kernel == nullptr ? nullptr : keptName(kernel), history.launches, shape, order.mayWait});
    history.nextActor += actors;
    history.launches += kernel != nullptr;
    return history.tasks.back();
}

void forgetTasksBefore(const std::vector<uint64_t>& known) {
    while (history.tasks.size() > endedTasksRemembered) {
        const Task& oldest = history.tasks.front();
        if (oldest.timeline >= known.size() || oldest.number > known[oldest.timeline]) return;
        forgetOldest();
    }
}

const Task& currentTask() { return history.tasks.back(); }

const Task* taskOf(uint32_t actor) {
    const auto next = std::upper_bound(history.tasks.begin(), history.tasks.end(), actor,
                                       [](uint32_t wanted, const Task& task) { return wanted < task.firstActor; });
    return next == history.tasks.begin() ? nullptr : &*std::prev(next);
}

uint32_t firstUnsettledActor() { return history.firstUnsettled; }

bool endsBeforeCurrentTask(const Task& task) { return task.number <= knownOf(task.timeline); }

}  // namespace ascsim::device
