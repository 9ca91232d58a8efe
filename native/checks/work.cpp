// How much of each allocation the kernels read and wrote, and what the host got back. The tuner compares these, since a
// variant that skips data is fast too.
#include <cstdlib>
#include <map>
#include <string_view>

#include "checks/checks.h"
#include "device/record.h"

namespace ascsim::checks {

using namespace device;

namespace {

struct Use {
    uint64_t bytes = 0;
    std::vector<uint64_t> read, written;  // A bit for each byte.
    bool isGiven = false;                 // The host has copied data into it,
    bool isReturned = false;              // or out of it.
};

uint64_t countBits(const std::vector<uint64_t>& words) {
    uint64_t count = 0;
    for (const uint64_t word : words) count += __builtin_popcountll(word);
    return count;
}

class Work : public Observer {
public:
    void after(Core&, const Instruction& instruction) override {
        for (const Operand& operand : instruction) {
            if (operand.empty() || !isDeviceAddress(operand.region->start)) continue;
            Use& use = useOf(*static_cast<const Allocation*>(operand.region));
            if (operand.reads()) mark(operand, use.bytes, use.read);
            if (operand.writes()) mark(operand, use.bytes, use.written);
        }
    }

    void transfer(Call, TransferSide to, TransferSide from, uint64_t bytes) override {
        if (to.address == nullptr || from.address == nullptr) return;
        if (to.allocation != nullptr) {
            useOf(*to.allocation).isGiven = true;
            if (from.allocation != nullptr) useOf(*from.allocation).isReturned = true;
            return;
        }
        useOf(*from.allocation).isReturned = true;
        const std::string_view data(reinterpret_cast<const char*>(from.address), bytes);
        record(JsonObject().text("type", "returned").number("digest", std::hash<std::string_view>{}(data)));
    }

    void freeing(Call, Allocation& allocation) override {
        if (const auto node = uses.extract(&allocation)) report(node.mapped());
    }

    void reportLive() const {
        for (const auto& [allocation, use] : uses) report(use);
    }

private:
    Use& useOf(const Allocation& allocation) {
        Use& use = uses[&allocation];
        use.bytes = allocation.bytes;
        return use;
    }

    static void mark(const Operand& operand, uint64_t size, std::vector<uint64_t>& bits) {
        bits.resize(size / 64 + 1);
        forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) {
            operand.region->clip(start, bytes, [&](uint64_t begin, uint64_t end) {
                if (begin < size) assignBits(bits.data(), begin, std::min(end, size), true);
            });
        });
    }

    static void report(const Use& use) {
        record(JsonObject()
                   .text("type", "work")
                   .number("bytes", use.bytes)
                   .number("read", countBits(use.read))
                   .number("written", countBits(use.written))
                   .number("given", int{use.isGiven})
                   .number("returned", int{use.isReturned}));
    }

    std::map<const Allocation*, Use> uses;
};

Work* work = nullptr;

__attribute__((destructor(1001))) void reportAtExit() {
    if (work != nullptr) work->reportLive();
}

}  // namespace

void recordWork() {
    if (std::getenv("ASCSIM_WORK") != nullptr) observe(work = new Work, Observer::After);
}

}  // namespace ascsim::checks
