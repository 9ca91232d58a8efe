// How much of each allocation the kernels read and wrote, and the outputs, with the type of each byte. The tuner
// compares these, since a variant that skips data, or computes something else, is fast too.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <map>
#include <string_view>
#include <utility>

#include "machine/order/tasks.h"
#include "observers/observers.h"
#include "record/record.h"

namespace ascsim::observers {

using namespace machine;

namespace {

// What a byte holds. tune/outputs.py reads these. A scalar store knows only its width.
enum Held : uint8_t {
    Nothing,
    FromHost,
    Exact,
    Half,
    BFloat,
    Float,
    Double,
    Integer4,
    Integer8,
    Scalar4,
    Scalar8,
    MaybeHalf,
    MaybeBFloat,
};

Held heldAs(Type type) {
    if (type == Type::Half || type == Type::BFloat16) return type == Type::Half ? Half : BFloat;
    if (type == Type::Float || type == Type::Double) return type == Type::Float ? Float : Double;
    return widthInBits(type) == 32 ? Integer4 : widthInBits(type) == 64 ? Integer8 : Exact;
}

struct Use {
    const Allocation* allocation = nullptr;
    std::vector<uint64_t> read, written;  // A bit for each byte.
    std::vector<uint64_t> unseen;         // Written, and not read since by a kernel or the host.
    std::vector<uint8_t> held;            // A Held for each byte, once a kernel has written any.
    std::vector<uint8_t> mapped;          // What the last kernel left in memory that the host may go on to change.
    uint32_t blocks = 0;                  // Of the last launch that wrote it.
    bool isGiven = false;                 // The host has copied data into it,
    bool isReturned = false;              // or out of it.
    bool isDirty = false;                 // The current launch has written it.
    std::string lastReturned;
};

uint64_t countBits(const std::vector<uint64_t>& words) {
    uint64_t count = 0;
    for (const uint64_t word : words) count += __builtin_popcountll(word);
    return count;
}

// Calls visit(begin, end) with the offsets of the part of a run that lies in what was asked for.
template <typename Visit>
void within(const Allocation& allocation, const uint8_t* start, uint64_t bytes, Visit&& visit) {
    allocation.clip(start, bytes, [&](uint64_t begin, uint64_t end) {
        if (begin < allocation.bytes) visit(begin, std::min(end, allocation.bytes));
    });
}

void mark(const Use& use, std::vector<uint64_t>& bits, uint64_t begin, uint64_t end, bool value) {
    bits.resize(use.allocation->bytes / 64 + 1);
    assignBits(bits.data(), begin, end, value);
}

std::vector<uint8_t>& heldIn(Use& use) {
    use.held.resize(use.allocation->bytes, FromHost);
    return use.held;
}

bool writeAll(int file, const uint8_t* data, size_t bytes) {
    for (ssize_t count = 0; bytes != 0; data += count, bytes -= count) {
        if ((count = write(file, data, bytes)) <= 0) return false;
    }
    return true;
}

// Appends values to a file beside the record, and then a Held for each of their bytes.
void save(const Use& use, const char* role, const uint8_t* values, uint64_t begin, uint64_t end, bool onlyUnseen) {
    std::vector<uint8_t> held(end - begin, FromHost);
    if (!use.held.empty()) std::copy(use.held.data() + begin, use.held.data() + end, held.begin());
    const auto forget = [&](uint64_t first, uint64_t last) {
        std::fill_n(&held[first - begin], last - first, Nothing);
    };
    if (!use.allocation->hostVisible) forEachBitRange(use.allocation->written.words(), begin, end, false, forget);
    if (onlyUnseen) forEachBitRange(use.unseen.data(), begin, end, false, forget);
    const std::string name = std::to_string(getpid()) + ".values";
    const int file = open((recordDirectory() + "/" + name).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    const int64_t at = lseek(file, 0, SEEK_END);
    const bool isWhole = writeAll(file, values + begin, held.size()) && writeAll(file, held.data(), held.size());
    const bool isUnmapped = !isWhole && errno == EFAULT;
    close(file);
    if (isUnmapped) return;
    record(JsonObject()
               .text("type", "output")
               .text("role", role)
               .number("allocation", use.allocation->id)
               .number("blocks", use.blocks)
               .text("file", name)
               .number("at", isWhole ? at : -1)
               .number("bytes", held.size()));
}

class Work : public Observer {
public:
    void after(Core&, const Instruction& instruction) override {
        if (instruction.type != Type::None) lastTyped = heldAs(instruction.type);
        if (lastTyped == Half || lastTyped == BFloat) twoBytes = lastTyped == Half ? MaybeHalf : MaybeBFloat;
        for (const Operand& operand : instruction) {
            if (operand.empty() || !isDeviceAddress(operand.region->start)) continue;
            Use& use = useOf(*static_cast<const Allocation*>(operand.region));
            const Held held = operand.writes() ? heldAfter(instruction, operand) : Nothing;
            forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) {
                within(*use.allocation, start, bytes, [&](uint64_t begin, uint64_t end) {
                    if (operand.reads()) mark(use, use.read, begin, end, true);
                    mark(use, use.unseen, begin, end, operand.writes());
                    if (!operand.writes()) return;
                    mark(use, use.written, begin, end, true);
                    std::fill_n(&heldIn(use)[begin], end - begin, held);
                    use.blocks = currentTask().shape.blocks;
                    if (use.allocation->hostVisible && !std::exchange(use.isDirty, true)) dirty.push_back(&use);
                });
            });
        }
    }

    void launchEnds(Launch&, Worker&, bool) override {
        for (Use* use : std::exchange(dirty, {})) {
            use->mapped.assign(use->allocation->start, use->allocation->start + use->allocation->bytes);
            use->isDirty = false;
        }
    }

    void transfer(Call, TransferSide to, TransferSide from, uint64_t bytes) override {
        if (to.allocation != nullptr) copyTypes(to, from, bytes);
        if (from.allocation != nullptr) {
            Use& source = useOf(*from.allocation);
            within(*from.allocation, from.address, bytes, [&](uint64_t begin, uint64_t end) {
                // Kernels write whole blocks, whose rest is padding.
                mark(source, source.unseen, begin, std::min(roundUp(end, blockBytes), from.allocation->bytes), false);
                if (to.address != nullptr && (to.allocation == nullptr || to.allocation->hostVisible))
                    giveBack(source, begin, end);
            });
        }
        if (to.address == nullptr || from.address == nullptr) return;
        if (to.allocation != nullptr) useOf(*to.allocation).isGiven = true;
        if (from.allocation != nullptr) useOf(*from.allocation).isReturned = true;
    }

    void freeing(Call, Allocation& allocation) override {
        if (const auto node = uses.extract(&allocation); node && !allocation.isInternal) report(node.mapped());
    }

    void reportLive() const {
        for (const auto& [allocation, use] : uses) report(use);
    }

private:
    Use& useOf(const Allocation& allocation) {
        Use& use = uses[&allocation];
        use.allocation = &allocation;
        return use;
    }

    Held heldAfter(const Instruction& instruction, const Operand& operand) {
        // A library's copy that names no type moves what the instruction before it made.
        if (instruction.kind != Kind::ScalarAccess) return lastTyped;
        const uint64_t width = instruction.isBatch ? instruction.variant : operand.bytes;
        return width == 2 ? twoBytes : width == 4 ? Scalar4 : width == 8 ? Scalar8 : Exact;
    }

    void copyTypes(TransferSide to, TransferSide from, uint64_t bytes) {
        Use& target = useOf(*to.allocation);
        // An operator's workspace is copied back to its caller's, and is no output.
        const bool isResult = from.allocation != nullptr && from.allocation->overrun == nullptr;
        const Use* source = isResult ? &useOf(*from.allocation) : nullptr;
        within(*to.allocation, to.address, bytes, [&](uint64_t begin, uint64_t end) {
            const bool isTyped = source != nullptr && !source->held.empty();
            const uint64_t first = isTyped ? from.allocation->offsetOf(from.address) : 0;
            if (isTyped && first < source->held.size()) {
                const uint64_t count = std::min(end - begin, source->held.size() - first);
                std::memmove(&heldIn(target)[begin], &source->held[first], count);
                mark(target, target.unseen, begin, end, true);
                target.blocks = source->blocks;
            } else if (!target.held.empty()) {
                std::fill_n(&target.held[begin], end - begin, FromHost);
                mark(target, target.unseen, begin, end, false);
            }
        });
    }

    static void giveBack(Use& use, uint64_t begin, uint64_t end) {
        const std::string_view data(reinterpret_cast<const char*>(use.allocation->start + begin), end - begin);
        const size_t digest = std::hash<std::string_view>{}(data);
        record(JsonObject().text("type", "returned").number("digest", digest));
        // A loop that times a kernel gets the same again and again.
        const bool isWhole = data.size() == use.allocation->bytes;
        const std::string what = std::to_string(begin) + " " + std::to_string(digest);
        if (std::exchange(use.lastReturned, what) != what || !isWhole || data.size() < repeatedBytes)
            save(use, "returned", use.allocation->start, begin, end, false);
    }

    static void report(const Use& use) {
        const Allocation& allocation = *use.allocation;
        record(JsonObject()
                   .text("type", "work")
                   .number("bytes", allocation.bytes)
                   .number("read", countBits(use.read))
                   .number("written", countBits(use.written))
                   .number("given", int{use.isGiven})
                   .number("returned", int{use.isReturned}));
        if (use.held.empty() || allocation.isInternal || allocation.overrun != nullptr) return;
        // What kernels wrote and then read is a workspace, unless the program has no other output.
        const bool isScratch = !use.isGiven && !use.read.empty() && countBits(use.unseen) < countBits(use.written);
        if (!use.mapped.empty() && !use.isReturned) {
            save(use, isScratch ? "scratch" : "mapped", use.mapped.data(), 0, allocation.bytes, false);
        } else if (!isScratch && countBits(use.unseen) != 0) {
            save(use, "left", allocation.start, 0, allocation.bytes, true);
        } else if (!use.isReturned) {
            save(use, "scratch", allocation.start, 0, allocation.bytes, false);
        }
    }

    static constexpr size_t repeatedBytes = 1 << 20;

    std::map<const Allocation*, Use> uses;
    std::vector<Use*> dirty;
    Held lastTyped = Exact, twoBytes = Exact;
};

__attribute__((destructor(1001))) void reportAtExit() {
    if (const Work* work = processMachine == nullptr ? nullptr : processMachine->parts.find<Work>()) work->reportLive();
}

}  // namespace

void recordWork(Machine& machine) { machine.observers.add(machine.parts.get<Work>(), Observer::After); }

}  // namespace ascsim::observers
