// For Python: arrays of gigabytes that hold zeros, of which a launch's first and last block touch only a part. They
// take little memory, because nothing is noted of bytes until they are read, and results are not kept for long.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "machine/worker.h"
#include "observers/observers.h"

namespace ascsim::observers {

using namespace machine;

namespace {

constexpr uint64_t mostBytesKept = uint64_t{64} << 20;

class Zeros final : public Observer {
public:
    void before(Core&, const Instruction& instruction) override {
        for (const Operand& operand : instruction) {
            const auto found = operand.empty() ? bytesWritten.end() : bytesWritten.find(operand.region);
            if (found == bytesWritten.end()) continue;
            auto& allocation = static_cast<Allocation&>(*operand.region);
            forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) {
                if (operand.writes()) found->second += bytes;
                allocation.clip(start, bytes, [&](uint64_t begin, uint64_t end) {
                    if (operand.reads() && begin < allocation.bytes)
                        allocation.written.set(begin, std::min(end, allocation.bytes));
                });
            });
            if (found->second > mostBytesKept) forget(allocation), found->second = 0;
        }
    }

    static void forget(Allocation& allocation) {
        const uintptr_t page = getpagesize(), start = reinterpret_cast<uintptr_t>(allocation.start) / page * page;
        madvise(reinterpret_cast<void*>(start),
                roundUp(reinterpret_cast<uintptr_t>(allocation.start) + allocation.bytes - start, page), MADV_DONTNEED);
    }

    std::map<const Region*, uint64_t> bytesWritten;  // Since each was last forgotten.
};

}  // namespace

void holdZeros(Machine& machine, Allocation& allocation) {
    Zeros& zeros = machine.parts.get<Zeros>();
    machine.observers.remove(zeros);
    machine.observers.add(zeros, 0);
    // The checks must find the bytes written.
    machine.observers.before.insert(machine.observers.before.begin(), &zeros);
    zeros.bytesWritten[&allocation] = 0;
    allocation.spoiledAtEachEnd = 0;
    Zeros::forget(allocation);
}

void holdNoZeros(Machine& machine) {
    machine.observers.remove(machine.parts.get<Zeros>());
    machine.parts.get<Zeros>().bytesWritten.clear();
}

}  // namespace ascsim::observers
