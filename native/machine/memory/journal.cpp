#include "machine/memory/journal.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <cstring>
#include <thread>

#include "machine/scheduler/speculation.h"

namespace ascsim::machine {

namespace {

constexpr size_t mostSparePages = (size_t{256} << 20) / sizeof(SavedPage);

// The copy is hardly ever read, so it goes past the caches.
void copyAway(SavedPage& to, const uint8_t* from, size_t bytes) {
#if defined(__SSE2__) && !defined(__SANITIZE_THREAD__)
    if (bytes == sizeof to.bytes) {
        for (size_t i = 0; i < sizeof to.bytes / sizeof(__m128i); ++i) {
            _mm_stream_si128(reinterpret_cast<__m128i*>(to.bytes) + i,
                             _mm_load_si128(reinterpret_cast<const __m128i*>(from) + i));
        }
        return;
    }
#endif
    std::memcpy(to.bytes, from, bytes);
}

uint64_t bytesOfBits(uint64_t begin, uint64_t end) { return roundUp(end - begin, 64) / 8; }

}  // namespace

void SparePages::take(std::vector<std::shared_ptr<SavedPage>>& into) {
    constexpr size_t pagesAtOnce = 16;
    std::unique_lock guard(mutex);
    for (; into.size() < pagesAtOnce && !pages.empty(); pages.pop_back()) into.push_back(std::move(pages.back()));
    guard.unlock();
    if (into.empty()) into.emplace_back(new SavedPage);
}

void SparePages::giveBack(std::shared_ptr<SavedPage> page) {
    if (page.use_count() == 1 && pages.size() < mostSparePages) pages.push_back(std::move(page));
}

void Journal::savePage(Worker& worker, Allocation& allocation, uint64_t page) {
    // The host may be writing beside the kernel, and that would be undone too.
    if (allocation.isSharedWithHost) needsOneThread();
    const uint32_t attempt = worker.launch->attempt;
    uint32_t& state = allocation.savedIn[page];
    for (uint32_t seen = __atomic_load_n(&state, __ATOMIC_ACQUIRE);
         seen == attempt + 1 || seen == attempt ||
         !__atomic_compare_exchange_n(&state, &seen, attempt + 1, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE);
         seen = __atomic_load_n(&state, __ATOMIC_ACQUIRE)) {
        if (seen == attempt) return;
        // The other worker may have crashed on the page.
        if (worker.speculation->isCalledOff()) worker.scheduler.stop();
        std::this_thread::yield();
    }
    const uint64_t begin = page * Allocation::savedPageBytes;
    const uint64_t end = std::min(begin + Allocation::savedPageBytes, allocation.paddedBytes);
    Entry entry{&allocation, begin, end, nullptr, allocation.written.inWholePages(begin, end)};
    if (!allocation.isBlankBefore(worker.launch->task.firstActor)) {
        if (atHand.empty()) spare.take(atHand);
        entry.copy = std::move(atHand.back());
        atHand.pop_back();
        copyAway(*entry.copy, allocation.start + begin, end - begin);
        if (!entry.wasAllWritten)
            std::memcpy(entry.copy->written, allocation.written.words() + begin / 64, bytesOfBits(begin, end));
    }
    entries.push_back(std::move(entry));
    __atomic_store_n(&state, attempt, __ATOMIC_RELEASE);
}

void Journal::finishSaving() {
#ifdef __SSE2__
    _mm_sfence();
#endif
}

void Journal::restore(bool asWritten) {
    for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
        const auto& [allocation, begin, end, copy, wasAllWritten] = *entry;
        if (allocation == nullptr) continue;
        if (copy != nullptr) {
            std::memcpy(allocation->start + begin, copy->bytes, end - begin);
        } else {
            allocation->makeBlank(begin, end);
        }
        if (asWritten || wasAllWritten) {
            allocation->written.set(begin, end);
            continue;
        }
        allocation->written.reset(begin, end);
        if (copy != nullptr)
            std::memcpy(allocation->written.words() + begin / 64, copy->written, bytesOfBits(begin, end));
    }
}

void Journal::clear() {
    for (Entry& entry : entries) spare.giveBack(std::move(entry.copy));
    entries.clear();
}

void Journal::append(Journal& later) {
    std::move(later.entries.begin(), later.entries.end(), std::back_inserter(entries));
    later.entries.clear();
}

void Journal::forget(const Allocation& allocation) {
    for (Entry& entry : entries) entry.allocation = entry.allocation == &allocation ? nullptr : entry.allocation;
}

void Undo::drop(bool restores) {
    if (restores) kept.restore(true);
    kept.clear();
    keeps = false;
}

}  // namespace ascsim::machine
