// The loads and stores of one core's threads. Each costs a test of bounds, and mostly a step of its site's stripe.
#pragma once

#include <deque>

#include "api/simt/stripes.h"
#include "machine/core/core.h"
#include "machine/rerun.h"

namespace ascsim::simt {

class ThreadAccesses {
public:
    // For the thread that is about to run. Its phase may not change before stop().
    void start(uint32_t number, const Phase& now) {
        thread = number, phase = now;
        locksteps.running = now == Phase{} ? number : Locksteps::nobody;
    }
    void stop() {
        if (!touched.empty()) closeTouched();
    }

    void add(const TaskAccess& access, Access kind) {
        for (Track* track = buckets[bucketOf(access.call.site)]; track != nullptr; track = track->next) {
            if (track->call.site == access.call.site && uint64_t(access.address - track->begin) < track->starts &&
                track->access == kind && track->width == access.bytes) {
                return addTo(*track, access);
            }
        }
        addSlowly(access, kind);
    }

    // For a load that races with nothing.
    void checkOnly(const TaskAccess& access);

    // Only this tells whether their stores changed anything, so it comes before any store that is ordered after them.
    void endLocksteps();
    // Tells the machine of the accesses so far, so that they are checked against other pipes and cores.
    void announce();
    // At a barrier, and at the end.
    void settle(FunctionRef<bool(uint32_t, const Phase&, uint32_t, const Phase&)> precedes,
                FunctionRef<std::string(uint32_t)> nameOfThread);
    void forgetSites();

    bool isCrowded() const { return stripeCount > mostStripes; }

    bool staysInBuffers = false;                            // All of UB that the threads may use has been declared.
    const bool isFollowed = followerOf(core()) != nullptr;  // Each access is then an instruction of its own.
    uint64_t count = 0, threadCount = 1;
    Locksteps locksteps;

private:
    static constexpr size_t mostStripes = 1 << 22;

    static size_t bucketOf(Site site) { return reinterpret_cast<uintptr_t>(site) / 4 % 256; }

    void addTo(Track& track, const TaskAccess& access) {
        if (track.region == nullptr) return;
        if (track.lockstep != nullptr) endLockstep(track);
        if ((reinterpret_cast<uintptr_t>(access.address) & (access.alignment - 1)) != 0)
            announceAlone(track.tensor, access);
        const bool loads = track.access != Access::Write && !(access.isVolatile && access.stores);
        if (loads && !track.isKnownWritten) checkWritten(track, access);
        track.access == Access::Read ? note(track, access.address, true) : store(track, access.address);
    }

    void note(Track& track, const uint8_t* address, bool changes) {
        Track::Open& open = track.open[changes];
        if (address != open.next) return turn(track, address, changes);
        open.next += open.stride, ++open.count;
    }

    void addSlowly(const TaskAccess& access, Access kind);
    void checkWritten(Track& track, const TaskAccess& access);
    void store(Track& track, const uint8_t* address);
    void noteLastStore(Track& track);
    void touch(Track& track);
    void turn(Track& track, const uint8_t* address, bool changes);
    void close(Track& track, bool changes);
    void closeTouched();
    void startLockstep(Track& track, const uint8_t* last, int64_t step);
    void endLockstep(Track& track);

    Core& owner = core();
    uint32_t thread = 0;
    Phase phase;
    Track* buckets[256] = {};
    std::deque<Track> tracks;
    std::vector<Track*> touched;  // By the running thread.
    std::vector<Run> runs;
    size_t stripeCount = 0;
};

}  // namespace ascsim::simt
