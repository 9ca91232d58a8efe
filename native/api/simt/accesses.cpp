#include "api/simt/accesses.h"

#include <algorithm>
#include <utility>

#include "ascsim/core/system.h"
#include "ascsim/simt/abi.h"
#include "machine/memory/placement.h"
#include "machine/memory/program_memory.h"
#include "machine/worker.h"

namespace ascsim::simt {

namespace {

constexpr uint32_t mostLooksAtUnwritten = 4;
constexpr uint64_t pageBytes = 4096;

// How many of the first stores have changed their values, or with no `changes` how many have not.
uint32_t countAlike(const uint8_t* address, int64_t step, uint32_t width, const uint64_t* overwritten, uint32_t stores,
                    bool changes) {
    const auto count = [&](auto bytes) {
        uint32_t alike = 0;
        for (; alike < stores && (valueAt(address, bytes) != overwritten[alike]) == changes; address += step) ++alike;
        return alike;
    };
    return width == 4 ? count(std::integral_constant<uint32_t, 4>{}) : count(width);
}

}  // namespace

void ThreadAccesses::addSlowly(const TaskAccess& access, Access kind) {
    const void* variable = access.address;
    if (variable == &block_idx || variable == &block_num) return;
    const uint8_t *begin, *end;
    Region* region = nullptr;
    Tensor tensor = rawTensor(access.address, Memory::GM);
    Region& ub = owner.memory(Memory::UB);
    if (ub.offsetOf(access.address) + onChipReach < 2 * onChipReach) {
        const UbStretch stretch(owner, access.address);
        tensor = stretch.tensorAt(access.address);
        begin = stretch.begin, end = stretch.end, region = &ub;
        if (staysInBuffers && stretch.buffer == nullptr && ub.holds(access.address, access.bytes)) {
            Finding(access.call, "out-of-bounds/shared-memory", Outcome::WrongData)
                .fact("verb", access.stores ? "writes" : "reads")
                .fact("offset", ub.offsetOf(access.address))
                .report();
        }
        ub.usedBytes = std::max<uint64_t>(ub.usedBytes, end - ub.start);
        if (Buffer* buffer = stretch.buffer; buffer != nullptr && owner.worker->checks && buffer->keptFrom != INT64_MAX)
            owner.worker->definedness.markStale(owner, ub, *buffer);
    } else if (!owner.globalMemory->holds(access.address) && isProgramData(access.address, access.bytes)) {
        if (access.stores) needsOneThread();
        begin = access.address - reinterpret_cast<uintptr_t>(access.address) % pageBytes, end = begin + pageBytes;
        if (access.address + access.bytes > end) return;
    } else {
        Allocation* allocation = owner.globalMemory->holds(access.address) ? allocationNear(access.address) : nullptr;
        if (allocation == nullptr || !allocation->live) return announceAlone(tensor, access);
        begin = allocation->start, end = begin + allocation->bytes, region = allocation;
        if (access.stores) allocation->noteWriter(owner.actor - owner.index);
    }
    if (access.address < begin || access.address + access.bytes > end) return announceAlone(tensor, access);
    if (isFollowed) return region == nullptr ? void() : announceAlone(tensor, access);
    Track*& first = buckets[bucketOf(access.call.site)];
    const auto width = static_cast<uint32_t>(access.bytes);
    Track& track =
        tracks.emplace_back(Track{access.call, begin, uint64_t(end - begin - width + 1), first, width, kind});
    first = &track;
    track.region = region;
    track.tensor = tensor, track.tensor.address = const_cast<uint8_t*>(begin);
    track.isKnownWritten = region == nullptr || !owner.worker->checks ||
                           region->written.isKnownWritten(region->offsetOf(begin), region->offsetOf(end));
    addTo(track, access);
}

void ThreadAccesses::checkOnly(const TaskAccess& access) {
    const bool isGlobal = owner.globalMemory->holds(access.address);
    const Allocation* allocation = isGlobal ? allocationNear(access.address) : nullptr;
    const bool isInside = allocation != nullptr && allocation->live && allocation->holds(access.address, access.bytes);
    if (isFollowed || (!isInside && !owner.memory(Memory::UB).holds(access.address, access.bytes)))
        add(access, Access::Read);
}

void ThreadAccesses::checkWritten(Track& track, const TaskAccess& access) {
    const uint64_t begin = track.region->offsetOf(access.address);
    if (track.region->written.all(begin, begin + track.width) || track.looksAtUnwritten++ >= mostLooksAtUnwritten)
        return;
    TaskAccess load = access;
    load.stores = false;
    announceAlone(track.tensor, load);
}

void ThreadAccesses::store(Track& track, const uint8_t* address) {
    Region& region = *track.region;
    Worker& worker = *owner.worker;
    const uint64_t begin = region.offsetOf(address), end = begin + track.width;
    if (region.isGlobal && (worker.keepsJournal || worker.keepsInputs))
        worker.journal.save(worker, static_cast<Allocation&>(region), begin, end, worker.launch->attempt);
    if (worker.checks && !track.isKnownWritten) {
        uint64_t& word = region.written.words()[begin / 64];
        // Two blocks that store to one line are run again on one thread.
        if (begin / 64 == (end - 1) / 64)
            __atomic_store_n(&word, sharedWord(word) | (allBits >> (64 - track.width)) << begin % 64, __ATOMIC_RELAXED);
        else
            region.written.set<true>(begin, end);
    }
    if (track.access == Access::Atomic) return note(track, address, true);
    // The store is yet to be made, so only the next one can tell whether it changed anything.
    track.lastStore != nullptr ? noteLastStore(track) : touch(track);
    track.lastStore = address, track.lastOld = valueAt(address, track.width);
}

inline void ThreadAccesses::noteLastStore(Track& track) {
    note(track, track.lastStore, valueAt(track.lastStore, track.width) != track.lastOld);
}

inline void ThreadAccesses::touch(Track& track) {
    if (!std::exchange(track.isTouched, true)) touched.push_back(&track);
}

void ThreadAccesses::turn(Track& track, const uint8_t* address, bool changes) {
    Track::Open& open = track.open[changes];
    if (open.count == 1) {
        open.stride = address - open.start, open.next = address + open.stride, open.count = 2;
        return;
    }
    open.count != 0 ? close(track, changes) : touch(track);
    open = {address, nullptr, 0, 1};
}

void ThreadAccesses::close(Track& track, bool changes) {
    const Track::Open open = std::exchange(track.open[changes], {});
    count += open.count;
    if (track.closed == track.ofLastThread.size()) track.ofLastThread.push_back(UINT32_MAX);
    uint32_t& index = track.ofLastThread[track.closed++];
    if (index != UINT32_MAX) {
        Stripe& last = track.stripes[index];
        const int64_t distance = open.start - last.start;
        if (last.firstThread + last.threads == thread && last.count == open.count && last.stride == open.stride &&
            last.phase == phase && last.changes == changes &&
            (last.threads == 1 || distance == last.threadStep * last.threads)) {
            if (last.threads++ == 1) last.threadStep = distance;
            return;
        }
    }
    index = track.stripes.size();
    track.stripes.push_back({open.start, open.stride, 0, open.count, static_cast<uint16_t>(thread), 1, phase, changes});
    ++stripeCount;
}

void ThreadAccesses::closeTouched() {
    for (Track* track : touched) {
        if (track->lastStore != nullptr) noteLastStore(*track), track->lastStore = nullptr;
        for (const bool changes : {false, true}) {
            if (track->open[changes].count != 0) close(*track, changes);
        }
        if (track->closed == 1 && locksteps.running == thread) {
            const Stripe& stripe = track->stripes[track->ofLastThread.front()];
            if (stripe.count == 1 && stripe.threads > 1)
                startLockstep(*track, stripe.start + (stripe.threads - 1) * stripe.threadStep, stripe.threadStep);
        }
        track->isTouched = false, track->closed = 0;
    }
    touched.clear();
}

// `last` is the running thread's address.
void ThreadAccesses::startLockstep(Track& track, const uint8_t* last, int64_t step) {
    const bool stores = track.access == Access::Write;
    const uint32_t width = track.width;
    Lockstep& lockstep = locksteps.at(track.call.site);
    Region& region = *track.region;
    const uint64_t offset = region.offsetOf(last);
    if (lockstep.site != nullptr || track.access == Access::Atomic || (stores && step == 0) ||
        width > Locksteps::widest || ((width | offset | reinterpret_cast<uintptr_t>(last) | step) & (width - 1)) != 0) {
        return;
    }
    uint64_t before = last - track.begin, after = track.starts - 1 - before;
    if (stores && region.isGlobal) {
        // The journal has this page already.
        const uint64_t inPage = offset % Allocation::savedPageBytes;
        before = std::min(before, inPage), after = std::min(after, Allocation::savedPageBytes - width - inPage);
    }
    const uint64_t room = step == 0 ? mostThreads : step > 0 ? after / step : before / -step;
    const bool watchesWritten =
        owner.worker->checks && !track.isKnownWritten && (stores || track.looksAtUnwritten < mostLooksAtUnwritten);
    if (stores && track.overwritten == nullptr) track.overwritten.reset(new uint64_t[mostThreads]);
    lockstep = {track.call.site,
                last + step,
                step,
                thread + 1,
                static_cast<uint32_t>(std::min<uint64_t>(thread + 1 + room, mostThreads)),
                watchesWritten ? region.written.words() : nullptr,
                region.start,
                track.overwritten.get()};
    track.lockstep = &lockstep;
}

void ThreadAccesses::endLockstep(Track& track) {
    const Lockstep ended = std::exchange(*std::exchange(track.lockstep, nullptr), {});
    uint32_t& index = track.ofLastThread.front();
    Stripe* stripe = &track.stripes[index];
    const uint32_t first = stripe->firstThread + stripe->threads;
    count += ended.thread - first;
    if (track.access != Access::Write) return void(stripe->threads += ended.thread - first);
    const uint8_t* address = stripe->start + stripe->threads * ended.step;
    for (uint32_t each = first; each < ended.thread;) {
        const uint32_t alike = countAlike(address, ended.step, track.width, ended.overwritten + each,
                                          ended.thread - each, stripe->changes);
        stripe->threads += alike, each += alike, address += alike * ended.step;
        if (each == ended.thread) break;
        const Stripe other{address, 0, ended.step, 1, static_cast<uint16_t>(each), 0, {}, !stripe->changes};
        index = track.stripes.size(), ++stripeCount;
        stripe = &track.stripes.emplace_back(other);
    }
}

void ThreadAccesses::endLocksteps() {
    for (Track& track : tracks) {
        if (track.lockstep != nullptr) endLockstep(track);
    }
}

void ThreadAccesses::announce() {
    endLocksteps();
    const auto loadsGlobal = [](const Track& each) {
        return each.access == Access::Read && !each.stripes.empty() && each.region->isGlobal;
    };
    const uint64_t loadingSites = std::count_if(tracks.begin(), tracks.end(), loadsGlobal);
    for (Track& track : tracks) {
        for (const bool changes : {true, false}) {
            runs.clear();
            for (size_t i = track.announced; i < track.stripes.size(); ++i) {
                if (track.stripes[i].changes != changes) continue;
                forEachRow(track.stripes[i], track.width, [&](const Row& row) {
                    runs.push_back({row.begin - track.begin, static_cast<uint64_t>(row.end - row.begin)});
                });
            }
            joinRuns(runs);
            // A thread asks for the loads of one turn of its loop together. What is loaded again is in its cache.
            uint64_t bytes = 0;
            for (const Run& run : runs) bytes += run.bytes;
            const uint64_t waits =
                loadsGlobal(track) ? partsOfWait * bytes / (track.width * threadCount * loadingSites) : 0;
            announceBatch(track.call, Op::ThreadAccess, track.tensor, track.access, runs, changes, waits);
        }
        track.announced = track.stripes.size();
        track.ofLastThread.clear();
    }
}

void ThreadAccesses::settle(FunctionRef<bool(uint32_t, const Phase&, uint32_t, const Phase&)> precedes,
                            FunctionRef<std::string(uint32_t)> nameOfThread) {
    std::vector<const Region*> written;
    for (const Track& track : tracks) {
        const bool isNew = std::find(written.begin(), written.end(), track.region) == written.end();
        if (track.access == Access::Write && !track.stripes.empty() && isNew) written.push_back(track.region);
    }
    for (const Region* region : written) {
        std::vector<const Track*> own;
        for (const Track& track : tracks) {
            if (track.region == region) own.push_back(&track);
        }
        if (owner.worker->checks) reportRaces(own, precedes, nameOfThread);
    }
    announce();
    for (Track& track : tracks) track.stripes.clear(), track.announced = 0;
    stripeCount = 0;
}

void ThreadAccesses::forgetSites() {
    tracks.clear();
    std::fill(std::begin(buckets), std::end(buckets), nullptr);
}

}  // namespace ascsim::simt
