#include "api/vector/overlap.h"

#include <vector>

#include "machine/core/core.h"
#include "machine/finding.h"

namespace ascsim::vector {

namespace {

struct Extent {
    const uint8_t *low, *high;

    bool meets(const Extent& other) const { return low < other.high && other.low < high; }
};

Extent extentOf(const Lanes& lanes, const Layout& layout) {
    // Strides are never negative, so no lane lies before the first block or after the last repeat's last one.
    const uint32_t lastBlock = (lanes.perRepeat - 1) / layout.lanesPerBlock * layout.lanesPerBlock;
    return {layout.start, layout.at(lanes.repeats - 1, lastBlock) - layout.skip + blockBytes};
}

Extent extentOf(const Operand& operand) { return {operand.start + operand.low, operand.start + operand.high}; }

// The bytes written so far, of those that two operands could share.
class SharedBytes {
public:
    SharedBytes(const Extent& a, const Extent& b) : low(std::max(a.low, b.low)), high(std::min(a.high, b.high)) {
        marks.assign(high - low, 0);
    }

    void mark(const uint8_t* address, uint64_t bytes) {
        const Extent part = clip(address, bytes);
        if (part.low < part.high) std::memset(&marks[part.low - low], 1, part.high - part.low);
    }

    bool any(const uint8_t* address, uint64_t bytes) const {
        const Extent part = clip(address, bytes);
        return part.low < part.high && std::memchr(&marks[part.low - low], 1, part.high - part.low) != nullptr;
    }

private:
    struct Room : std::vector<uint8_t> {};

    Extent clip(const uint8_t* address, uint64_t bytes) const {
        return {std::max(address, low), std::min(address + bytes, high)};
    }

    const uint8_t *low, *high;
    std::vector<uint8_t>& marks = workersScratch().get<Room>();
};

bool sameLanes(const Layout& a, const Layout& b, uint64_t repeat) {
    return a.bits == b.bits && a.blockStep == b.blockStep && a.at(repeat, 0) == b.at(repeat, 0);
}

// Whether a block of the repeat is read after an earlier one has been written over it, were they taken in turn.
bool overtakes(const Layout& dst, const Layout& src, uint64_t repeat, uint32_t lanes) {
    for (uint32_t written = 0; written < lanes; written += dst.lanesPerBlock) {
        for (uint32_t read = written + dst.lanesPerBlock; read < lanes; read += dst.lanesPerBlock) {
            if (dst.at(repeat, written) == src.at(repeat, read)) return true;
        }
    }
    return false;
}

Finding overlap(Call call, const char* name, const char* source, int64_t distance) {
    Finding finding(call, name, Outcome::WrongData);
    finding.fact("operand", source).fact("distance", distance < 0 ? -distance : distance);
    return finding;
}

}  // namespace

bool checkOverlap(Call call, const Lanes& lanes, const Layout& dst, const Layout& src, bool accumulates) {
    if (lanes.repeats == 0 || src.tensor == nullptr) return false;
    const Extent written = extentOf(lanes, dst), read = extentOf(lanes, src);
    if (!written.meets(read)) return false;
    if (sameLanes(dst, src, 0) && dst.isPacked(lanes) && src.isPacked(lanes)) return false;

    SharedBytes marks(written, read);
    const auto readsMarked = [&](uint64_t repeat) {
        bool found = false;
        src.forEachSpan(lanes.at(repeat), [&](uint32_t lane, uint32_t count) {
            found = found || marks.any(src.at(repeat, lane), src.bytes(count));
        });
        return found;
    };
    bool inside = false, isOvertaken = false;
    for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
        const bool chained = readsMarked(repeat);
        if (chained && !accumulates) {
            const char* name = dst.bits > src.bits ? "operand-overlap/widening" : "operand-overlap/across-repeats";
            overlap(call, name, src.name, dst.start - src.start).fact("repeat", repeat).report();
            return true;
        }
        dst.forEachSpan(lanes.at(repeat),
                        [&](uint32_t lane, uint32_t count) { marks.mark(dst.at(repeat, lane), dst.bytes(count)); });
        const bool oneBlock =
            lanes.at(repeat) <= firstLanes(dst.lanesPerBlock) && dst.at(repeat, 0) == src.at(repeat, 0);
        if (chained || sameLanes(dst, src, repeat) || oneBlock || !readsMarked(repeat)) continue;
        inside = true;
        isOvertaken = isOvertaken || overtakes(dst, src, repeat, lanes.perRepeat);
    }
    // A repeat is read whole before it is written, which is what conversions in place rely on.
    if (inside && dst.bits == src.bits) {
        // Template libraries fold a row onto its own start, and pass on devices.
        overlap(call, "operand-overlap/partial", src.name, dst.start - src.start).warning(!isOvertaken).report();
    } else if (inside && dst.bits > src.bits && dst.start == src.start) {
        overlap(call, "operand-overlap/widening", src.name, 0).warning().report();
    }
    return true;
}

void checkReductionOverlap(Call call, const Lanes& lanes, const Operand& dst, const Layout& src,
                           FunctionRef<void(uint64_t, Written)> results) {
    if (lanes.repeats < 2 || dst.empty() || !extentOf(dst).meets(extentOf(lanes, src))) return;
    SharedBytes marks(extentOf(dst), extentOf(lanes, src));
    for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
        bool isChained = false;
        src.forEachSpan(lanes.at(repeat), [&](uint32_t lane, uint32_t count) {
            isChained = isChained || marks.any(src.at(repeat, lane), src.bytes(count));
        });
        // Whether the device has read it by then is not documented.
        if (isChained)
            return overlap(call, "operand-overlap/across-repeats", src.name, dst.start - src.start)
                .fact("repeat", repeat)
                .warning()
                .report();
        results(repeat, [&](const uint8_t* address, uint64_t bytes) { marks.mark(address, bytes); });
    }
}

void requireDisjoint(Call call, const Operand& dst, const Operand& src, FunctionRef<bool()> readsOnlySources) {
    if (dst.empty() || src.empty() || !extentOf(dst).meets(extentOf(src))) return;
    SharedBytes marks(extentOf(dst), extentOf(src));
    dst.forEachRun([&](const uint8_t* address, uint64_t bytes) { marks.mark(address, bytes); });
    bool shared = false;
    src.forEachRun([&](const uint8_t* address, uint64_t bytes) { shared = shared || marks.any(address, bytes); });
    if (shared)
        overlap(call, "operand-overlap/forbidden", src.name, dst.start - src.start)
            .warning(readsOnlySources())
            .report();
}

}  // namespace ascsim::vector
