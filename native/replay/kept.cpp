#include "replay/kept.h"

#include <algorithm>
#include <cstring>

#include "replay/replay.h"

namespace ascsim::replay {

namespace {

constexpr size_t mostLaunches = 32, mostHostWrites = 1024;
// Of memory that would otherwise be free. The latest launch alone may hold more.
constexpr uint64_t mostBytes = uint64_t{128} << 20, mostBytesOfOne = uint64_t{1} << 30;
// The host is not slowed for more than this. Launches whose input it overwrites at a greater length are let go.
constexpr uint64_t mostBytesSavedForHost = uint64_t{1} << 20;

struct Uses : std::vector<std::pair<Allocation*, Use>> {
    Use& of(Allocation& allocation) {
        for (auto& [known, use] : *this) {
            if (known == &allocation) return use;
        }
        return emplace_back(&allocation, Use{}).second;
    }
};

class Keeper final : public Observer {
public:
    void before(Core& core, const Instruction& instruction) override {
        if (!instruction.touchesGlobal) return;
        for (const Operand& operand : instruction) {
            if (operand.memory != Memory::GM || operand.empty()) continue;
            auto& allocation = static_cast<Allocation&>(*operand.region);
            Use& use = core.worker->state.get<Uses>().of(allocation);
            use.writes |= operand.writes();
            if (!operand.reads() || std::exchange(use.reads, true)) continue;
            allocation.isInput.store(true, std::memory_order_relaxed);
        }
    }

    void workerEnds(Worker& worker) override {
        const Launch& launch = *worker.launch;
        if (launches.empty() || launches.back().number != launch.task.launch) begin(launch);
        KeptLaunch& kept = launches.back();
        for (const auto& [allocation, own] : worker.state.get<Uses>()) {
            if (allocation->isConstant() || !allocation->live || worker.isPrivate(*allocation)) continue;
            const auto [entry, isNew] = kept.uses.try_emplace(allocation);
            allocation->holders += isNew;
            entry->second = {entry->second.reads || own.reads, entry->second.writes || own.writes,
                             allocation->isBlankBefore(launch.task.firstActor)};
        }
        for (const Journal::Entry& entry : worker.journal.saved()) {
            if (kept.uses.count(entry.allocation) != 0 && entry.allocation->isInput)
                kept.overwritten.push_back({entry.allocation, entry.begin, entry.end, entry.copy});
        }
    }

    void launchEnds(Launch&, Worker&, bool) override { trim(); }

    void freeing(Call, Allocation& allocation) override {
        if (allocation.holders == 0) return;
        // Such memory is the host's too, which goes on to unmap or to change it.
        if (allocation.isSharedWithHost) return letGoOfUsers(allocation);
        if (allocation.isInput) trim(allocation.bytes);
    }

    void transfer(Call, TransferSide to, TransferSide, uint64_t bytes) override {
        Allocation* allocation = to.allocation;
        if (allocation == nullptr || allocation->holders == 0) return;
        KeptLaunch& last = launches.back();
        const bool isTooMuch = allocation->isInput && bytes > mostBytesSavedForHost;
        if (isTooMuch || last.laterHostWrites.size() == mostHostWrites) return letGoOfUsers(*allocation);
        last.laterHostWrites.emplace_back(to.address, bytes);
        if (!allocation->isInput) return;
        allocation->clip(to.address, bytes, [&](uint64_t first, uint64_t stop) {
            for (uint64_t begin = first; begin < stop; begin += Allocation::savedPageBytes) {
                const uint64_t end = std::min(begin + Allocation::savedPageBytes, stop);
                if (atHand.empty()) thisMachine().sparePages.take(atHand);
                last.overwritten.push_back({allocation, begin, end, std::move(atHand.back())});
                atHand.pop_back();
                std::memcpy(last.overwritten.back().copy->bytes, allocation->start + begin, end - begin);
            }
        });
    }

    std::deque<KeptLaunch> launches;
    size_t undone = 0;  // In a copy: of how many launches, from the latest, the old bytes are in memory.

private:
    void begin(const Launch& launch) {
        KeptLaunch& kept = launches.emplace_back();
        kept.number = launch.task.launch;
        kept.plan = launch.plan;
        kept.shape = launch.task.shape;
        kept.name = launch.task.kernel;
        kept.argumentBlock.resize(launch.plan.argumentBytes / sizeof(KeptLaunch::Line) + 1);
        std::copy_n(static_cast<const uint8_t*>(launch.plan.arguments), launch.plan.argumentBytes,
                    reinterpret_cast<uint8_t*>(kept.argumentBlock.data()));
        kept.chip = &launch.chip;
        kept.codeStart = launch.habits->module.code.start;
    }

    static uint64_t bytesHeldBy(const KeptLaunch& launch) {
        uint64_t bytes = launch.overwritten.size() * sizeof(SavedPage);
        for (const auto& [allocation, use] : launch.uses)
            bytes += !allocation->live && allocation->isInput ? allocation->bytes : 0;
        return bytes;
    }

    void trim(uint64_t coming = 0) {
        const GlobalMemory& memory = thisMachine().memory;
        size_t kept = 0;
        for (uint64_t bytes = coming; kept < std::min(launches.size(), mostLaunches) && memory.isRoomy(); ++kept) {
            bytes += bytesHeldBy(launches[launches.size() - 1 - kept]);
            if (bytes > (kept == 0 ? mostBytesOfOne : mostBytes)) break;
        }
        while (launches.size() > kept) letGoOfOldest();
    }

    // An earlier launch cannot stay, since going back to it takes the later ones' old bytes.
    void letGoOfUsers(const Allocation& allocation) {
        while (allocation.holders != 0) letGoOfOldest();
    }

    void letGoOfOldest() {
        Machine& machine = thisMachine();
        for (OldBytes& old : launches.front().overwritten) machine.sparePages.giveBack(std::move(old.copy));
        for (const auto& [allocation, use] : launches.front().uses) {
            // Later launches may have the host's writes to it.
            for (size_t later = 1; allocation->holders == 1 && allocation->isInput && later < launches.size();
                 ++later) {
                auto& all = launches[later].overwritten;
                const auto isOfIt = [target = allocation](const OldBytes& old) { return old.allocation == target; };
                all.erase(std::remove_if(all.begin(), all.end(), isOfIt), all.end());
            }
            machine.memory.letGo(*allocation);
        }
        launches.pop_front();
    }

    std::vector<std::shared_ptr<SavedPage>> atHand;
};

// Doing it twice changes nothing.
void exchange(OldBytes& old) {
    uint8_t* bytes = old.allocation->start + old.begin;
    if (old.copy != nullptr) return void(std::swap_ranges(bytes, bytes + (old.end - old.begin), old.copy->bytes));
    old.copy = std::make_shared<SavedPage>();
    std::memcpy(old.copy->bytes, bytes, old.end - old.begin);
    old.allocation->makeBlank(old.begin, old.end);
}

}  // namespace

void keepLaunches(Machine& machine) {
    if (std::exchange(machine.undo.keepsInputs, true)) return;
    machine.observers.add(machine.parts.get<Keeper>(), Observer::Before | Observer::AnyThread);
}

std::deque<KeptLaunch>& keptLaunches() { return thisMachine().parts.get<Keeper>().launches; }

KeptLaunch* launchJustEnded() {
    Machine& machine = thisMachine();
    if (!machine.undo.keepsInputs || keptLaunches().empty()) return nullptr;
    KeptLaunch& last = keptLaunches().back();
    return last.number + 1 == machine.tasks.launchCount() ? &last : nullptr;
}

void stopKeeping() {
    Machine& machine = thisMachine();
    machine.observers.remove(machine.parts.get<Keeper>());
    machine.undo.drop(false);
    for (KeptLaunch& launch : keptLaunches()) {
        launch.plan.arguments = launch.argumentBlock.data();
        launch.plan.kernel.name = launch.name.c_str();
        for (const auto& [allocation, use] : launch.uses) {
            if (std::exchange(allocation->live, true)) continue;
            if (!allocation->written.reserve(allocation->paddedBytes)) fail("there is no memory left for a replay");
            allocation->written.set(0, allocation->paddedBytes);
            allocation->savedIn.resize(allocation->paddedBytes / Allocation::savedPageBytes + 1);
        }
    }
}

void goBackTo(size_t launch) {
    Keeper& keeper = thisMachine().parts.get<Keeper>();
    const size_t count = keeper.launches.size();
    for (; keeper.undone < count - launch; ++keeper.undone) {
        std::vector<OldBytes>& all = keeper.launches[count - 1 - keeper.undone].overwritten;
        std::for_each(all.rbegin(), all.rend(), exchange);
    }
    for (; keeper.undone > count - launch; --keeper.undone) {
        std::vector<OldBytes>& all = keeper.launches[count - keeper.undone].overwritten;
        std::for_each(all.begin(), all.end(), exchange);
    }
}

}  // namespace ascsim::replay
