#include "runtime/transfer/in_flight.h"

#include <sys/mman.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "runtime/memory/page_faults.h"
#include "runtime/memory/pinned_memory.h"
#include "runtime/memory/shared_file.h"

namespace ascsim::runtime {

using machine::Finding;
using machine::Outcome;

namespace {

// Bounds the work of each copy in a program that never synchronises.
constexpr size_t maxCopiesInFlight = 1024;

struct Span {
    const char* begin = nullptr;
    const char* end = nullptr;

    bool empty() const { return begin >= end; }
    bool overlaps(const Span& other) const { return std::max(begin, other.begin) < std::min(end, other.end); }
    void protect(int access) const { mprotect(const_cast<char*>(begin), end - begin, access); }
};

struct Copy {
    Call call;
    uint32_t timeline;
    uint64_t task;
    Span bytes;
    bool writes;
    // The pages that hold nothing else of the program's. A digest watches the bytes outside them.
    Span guarded;
    size_t contents;

    bool endsBefore(const Clock& clock) const { return timeline < clock.size() && task <= clock[timeline]; }
};

auto& inFlight = *new std::deque<Copy>;

void protectAgain(Span span) {
    for (const bool writes : {false, true}) {
        for (const Copy& copy : inFlight) {
            if (copy.writes == writes && copy.guarded.overlaps(span))
                copy.guarded.protect(writes ? PROT_NONE : PROT_READ);
        }
    }
}

// Lets the runtime itself at the bytes.
void unguarded(Span span, FunctionRef<void()> body) {
    Span opened = span;
    bool any = false;
    for (const Copy& copy : inFlight) {
        if (!copy.guarded.overlaps(span)) continue;
        copy.guarded.protect(PROT_READ | PROT_WRITE);
        opened = {std::min(opened.begin, copy.guarded.begin), std::max(opened.end, copy.guarded.end)};
        any = true;
    }
    body();
    if (any) protectAgain(opened);
}

size_t digest(const Copy& copy) {
    const Span guarded = copy.guarded.empty() ? Span{copy.bytes.end, copy.bytes.end} : copy.guarded;
    size_t sum = 0;
    for (const Span part : {Span{copy.bytes.begin, guarded.begin}, Span{guarded.end, copy.bytes.end}}) {
        if (part.empty()) continue;
        unguarded(part,
                  [&] { sum = 31 * sum + std::hash<std::string_view>()({part.begin, size_t(part.end - part.begin)}); });
    }
    return sum;
}

template <typename Predicate>
void forget(Predicate&& isDone) {
    if (std::none_of(inFlight.begin(), inFlight.end(), isDone)) return;
    const auto first = std::stable_partition(inFlight.begin(), inFlight.end(), std::not_fn(isDone));
    const std::vector<Copy> done(first, inFlight.end());
    inFlight.erase(first, inFlight.end());
    for (const Copy& copy : done) {
        if (copy.guarded.empty()) continue;
        copy.guarded.protect(PROT_READ | PROT_WRITE);
        protectAgain(copy.guarded);
    }
    for (const Copy& copy : done) {
        if (digest(copy) != copy.contents) Finding(copy.call, "stream-race/host-store", Outcome::WrongData).report();
    }
}

// False if the fault is none of ours.
bool reportEarlyAccess(const char* address, Site site) {
    const std::lock_guard guard(machine::lock());
    const auto guards = [&](const Copy& copy) { return copy.guarded.overlaps({address, address + 1}); };
    const Copy* culprit = nullptr;
    for (const Copy& copy : inFlight) {
        if (guards(copy) && (culprit == nullptr || copy.writes)) culprit = &copy;
    }
    if (culprit == nullptr) {
        // Another thread may have lifted the protection since. If not, the access faults again.
        static const char* retried = nullptr;
        return endOfOwnPages(address) != nullptr && std::exchange(retried, address) != address;
    }
    Finding({site, "the host"}, culprit->writes ? "stream-race/early-use" : "stream-race/early-store",
            Outcome::WrongData)
        .related("other", culprit->call)
        .report();
    forget(guards);
    return true;
}

Span guardablePages(Span bytes) {
    const char* ownEnd = endOfOwnPages(bytes.begin);
    if (ownEnd == nullptr) return {};
    watchFaults(reportEarlyAccess);
    const auto down = [](const char* address) { return address - reinterpret_cast<uintptr_t>(address) % pageBytes(); };
    return {down(bytes.begin + pageBytes() - 1), down(bytes.end == ownEnd ? ownEnd + pageBytes() - 1 : bytes.end)};
}

}  // namespace

void accessHostMemory(Call call, const machine::TaskOrder& order, const void* address, uint64_t bytes, bool writes,
                      FunctionRef<void()> access) {
    if (!isPinned(address)) return access();
    const Span span{static_cast<const char*>(address), static_cast<const char*>(address) + bytes};
    for (const Copy& copy : inFlight) {
        if (copy.bytes.overlaps(span) && (writes || copy.writes) && !copy.endsBefore(order.known)) {
            Finding(call, "stream-race/host-memory", Outcome::WrongData).related("other", copy.call).report();
        }
    }
    forget([&](const Copy& copy) {
        const bool repeats = !copy.writes && copy.timeline == order.timeline && copy.bytes.begin == span.begin &&
                             copy.bytes.end == span.end;
        return repeats || (writes && copy.bytes.overlaps(span));
    });
    unguarded(span, access);
    if (order.timeline == 0) return;
    if (inFlight.size() == maxCopiesInFlight) {
        Finding(inFlight.front().call, "unchecked/copies", Outcome::Harmless)
            .warning()
            .fact("limit", maxCopiesInFlight)
            .report();
        forget([oldest = inFlight.front().bytes](const Copy& copy) { return copy.bytes.begin == oldest.begin; });
    }
    Copy copy{call, order.timeline, order.known[order.timeline], span, writes, guardablePages(span), 0};
    copy.contents = digest(copy);
    inFlight.push_back(copy);
    if (!copy.guarded.empty()) protectAgain(copy.guarded);
}

void settlePinnedCopies() {
    forget([](const Copy& copy) { return copy.endsBefore(hostClock()); });
}

}  // namespace ascsim::runtime
