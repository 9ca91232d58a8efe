#include "machine/order/tasks.h"

#include <algorithm>

#include "machine/machine.h"

namespace ascsim::machine {

namespace {

constexpr size_t tasksRemembered = 1 << 18;
// A finding may come to light after the task that caused it has ended, and names its kernel.
constexpr size_t endedTasksRemembered = 2048;

}  // namespace

CoreIdentity LaunchShape::identity(uint32_t index) const {
    const uint32_t block = index / coresPerBlock(), rank = index % coresPerBlock();
    if (rank < cubesPerBlock) return {index, block, block, 0, 1, true};
    const uint32_t subBlock = rank - cubesPerBlock;
    return {index, block, block * vectorsPerBlock + subBlock, subBlock, vectorsPerBlock, false};
}

void TaskOrder::follow(const std::vector<uint64_t>& news) {
    if (known.size() < news.size()) known.resize(news.size());
    for (size_t i = 0; i < news.size(); ++i) known[i] = std::max(known[i], news[i]);
}

const char* Tasks::keptName(const char* name) {
    const auto found = kernelNames.find(name);
    return (found != kernelNames.end() ? found : kernelNames.emplace(name).first)->c_str();
}

const Task& Tasks::begin(Call call, const TaskOrder& order, const char* kernel, const LaunchShape& shape) {
    if (tasks.size() == tasksRemembered) {
        dropped[tasks.front().timeline] = tasks.front().number;
        tasks.pop_front();
    }
    if (std::any_of(dropped.begin(), dropped.end(),
                    [&](const auto& last) { return last.second > order.knownOf(last.first); })) {
        Finding(call, "unchecked/tasks", Outcome::Harmless).warning().fact("limit", tasksRemembered).report();
    }
    const uint32_t actors = kernel == nullptr ? 1 : shape.cores();
    if (actors >= UINT32_MAX - nextActor) fail("the program has launched more than 4 billion blocks");
    tasks.push_back({nextActor, order.timeline, order.knownOf(order.timeline), call,
                     kernel == nullptr ? nullptr : keptName(kernel), launches, shape, order.mayWait});
    nextActor += actors;
    launches += kernel != nullptr;
    ++changes;
    resume(tasks.back(), order);
    return current;
}

void Tasks::resume(const Task& task, const TaskOrder& order) {
    current = task;
    currentOrder = order;
}

void Tasks::forgetBefore(const std::vector<uint64_t>& known) {
    horizon = known;
    while (tasks.size() > endedTasksRemembered && tasks.front().number <= followedByAll(tasks.front().timeline))
        tasks.pop_front();
}

const Task* Tasks::of(uint32_t actor) const {
    const auto next = std::upper_bound(tasks.begin(), tasks.end(), actor,
                                       [](uint32_t wanted, const Task& task) { return wanted < task.firstActor; });
    return next == tasks.begin() ? nullptr : &*std::prev(next);
}

const Task& currentTask() { return thisMachine().tasks.current; }

const Task* taskOf(uint32_t actor) { return thisMachine().tasks.of(actor); }

}  // namespace ascsim::machine
