// For Python: arrays of gigabytes that hold zeros, of which a launch's first and last block touch only a part. They
// take little memory, because bytes count as written only once they are read, and nothing is kept for long.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "machine/worker.h"
#include "observers/observers.h"

namespace ascsim::observers {

using namespace machine;

namespace {

constexpr uint64_t mostBytesTouched = uint64_t{64} << 20;

void advise(const Allocation& allocation, int advice) {
    const uintptr_t page = getpagesize(), start = reinterpret_cast<uintptr_t>(allocation.start);
    const uintptr_t first = start / page * page;
    madvise(reinterpret_cast<void*>(first), roundUp(start + allocation.paddedBytes, page) - first, advice);
}

class Zeros final : public Observer {
public:
    void before(Core&, const Instruction& instruction) override {
        for (const Operand& operand : instruction) {
            const auto touched = operand.empty() ? bytesTouched.end() : bytesTouched.find(operand.region);
            if (touched == bytesTouched.end()) continue;
            auto& allocation = static_cast<Allocation&>(*operand.region);
            // Open windows point into the bits.
            if (touched->second > mostBytesTouched && instruction.kind != Kind::ScalarAccess) {
                advise(allocation, MADV_DONTNEED);
                allocation.written = {};
                if (!allocation.written.reserve(allocation.paddedBytes)) fail("there is no memory left for an array");
                touched->second = 0;
            }
            forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) {
                touched->second += roundUp(bytes, getpagesize());
                allocation.clip(start, bytes, [&](uint64_t begin, uint64_t end) {
                    if (operand.reads() && begin < allocation.bytes)
                        allocation.written.set(begin, std::min(end, allocation.bytes));
                });
            });
        }
    }

    std::map<const Region*, uint64_t> bytesTouched;  // Since each was last cleared.
};

}  // namespace

void holdZeros(Machine& machine, Allocation& allocation) {
    Zeros& zeros = machine.parts.get<Zeros>();
    if (zeros.bytesTouched.empty()) {
        machine.observers.add(zeros, 0);
        // The checks must find the bytes written.
        machine.observers.before.insert(machine.observers.before.begin(), &zeros);
    }
    zeros.bytesTouched[&allocation] = allocation.spoiledAtEachEnd = 0;
    advise(allocation, MADV_NOHUGEPAGE);
    advise(allocation, MADV_DONTNEED);
}

void holdNoZeros(Machine& machine) {
    Zeros& zeros = machine.parts.get<Zeros>();
    machine.observers.remove(zeros);
    zeros.bytesTouched.clear();
}

}  // namespace ascsim::observers
