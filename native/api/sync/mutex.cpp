// A mutex holds a pipe until the work of its last holder has ended.
#include "ascsim/core/mutex.h"

#include <optional>

#include "api/sync/pipes.h"
#include "machine/finding.h"
#include "machine/observer.h"

using namespace ascsim;
using namespace ascsim::machine;

namespace {

constexpr int64_t mutexCount = 32, usersMutexCount = 28;

struct Mutexes {
    struct Each {
        std::optional<Pipe> holder, lastHolder;
        Call locked{};
        Clocks ended;
    } all[mutexCount];
    uint32_t taken = 0;
};

// A call for a pipe of the other kind of core does nothing.
Mutexes::Each* findMutex(Call call, Pipe pipe, int64_t id) {
    Core& current = enterIfSupported(call);
    if (!existsOn(current, {pipe, pipe}) || !requireRange(call, "id", id, 0, mutexCount - 1, Outcome::Exception))
        return nullptr;
    return &current.parts.get<Mutexes>().all[id];
}

}  // namespace

void ascsim_lock(Call call, Pipe pipe, int64_t id) {
    Mutexes::Each* mutex = findMutex(call, pipe, id);
    if (mutex == nullptr) return;
    if (mutex->holder)
        Finding(call, "flag-misuse/locked-twice", Outcome::Hang)
            .goesOn()
            .fact("id", id)
            .related("first", mutex->locked)
            .report();
    mutex->holder = pipe, mutex->locked = call;
    if (!mutex->lastHolder) return;
    // It does not make a pipe wait for itself.
    Clocks ended = mutex->ended;
    if (mutex->lastHolder == pipe) ended[pipe] = 0;
    core().order.acquire(pipe, ended);
    tell(core(), {call, SyncEvent::Action::Wait, {*mutex->lastHolder, pipe}, -1, mutex});
}

void ascsim_unlock(Call call, Pipe pipe, int64_t id) {
    Mutexes::Each* mutex = findMutex(call, pipe, id);
    if (mutex == nullptr) return;
    const std::optional<Pipe> holder = std::exchange(mutex->holder, {});
    if (!holder) {
        Finding finding(call, "flag-misuse/not-locked", Outcome::Hang);
        finding.goesOn().fact("id", id).fact("pipe", pipe).related("first", mutex->locked).report();
    } else if (holder != pipe) {
        // A published kernel does this. What it leaves unordered is for the race check to find.
        Finding finding(call, "flag-misuse/unlocked-by-another", Outcome::Harmless);
        finding.warning().fact("id", id).fact("pipe", pipe).fact("holder", *holder);
        finding.related("first", mutex->locked).report();
    }
    mutex->lastHolder = pipe;
    core().order.release(pipe, mutex->ended);
    tell(core(), {call, SyncEvent::Action::Set, {pipe, pipe}, -1, mutex});
}

uint8_t ascsim_take_mutex(Call call) {
    uint32_t& taken = enterIfSupported(call).parts.get<Mutexes>().taken;
    const int id = __builtin_ctz(~taken);
    if (id >= usersMutexCount)
        Finding(call, "flag-misuse/no-mutex-left", Outcome::Exception).fact("count", usersMutexCount).stop();
    taken |= 1u << id;
    return id;
}

void ascsim_release_mutex(Call call, int64_t id) {
    if (requireRange(call, "id", id, 0, usersMutexCount - 1))
        enterIfSupported(call).parts.get<Mutexes>().taken &= ~(1u << id);
}
