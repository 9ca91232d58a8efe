// Lowers gathers, Scatter and Brcb.
#include "ascsim/vector/gather.h"
#include "api/vector/moves.h"
#include "api/vector/overlap.h"
#include "ascsim/vector/reduce.h"
#include "machine/constraint.h"
#include "machine/core/core.h"
#include "machine/finding.h"
#include "machine/memory/definedness.h"
#include "machine/rerun.h"

namespace ascsim::vector {

namespace {

// A tensor of byte offsets, which an instruction must see before it knows its other operands.
class Offsets {
public:
    Offsets(Call call, const char* name, const Tensor& tensor, uint64_t count, uint32_t unit)
        : call(call), name(name), unit(unit), start(peek(call, name, tensor, count * sizeof(uint32_t))) {}

    // One that was never written is reported as that, and not for where it would lead.
    uint32_t operator[](uint64_t index) const {
        const auto offset = loadAs<uint32_t>(address(index));
        return offset == unwrittenWord && !isDefined(core(call).memory(Memory::UB), address(index), sizeof offset)
                   ? 0
                   : offset;
    }
    const uint8_t* address(uint64_t index) const { return start + index * sizeof(uint32_t); }

    // Reports the first offset that does not point at the start of an element.
    uint32_t checked(uint64_t index) {
        const uint32_t offset = (*this)[index];
        if (offset % unit != 0 && !reported) {
            reported = true;
            Finding(call, "misaligned/gather-offset", Outcome::WrongData)
                .fact("operand", name)
                .fact("index", index)
                .fact("offset", offset)
                .fact("unit", unit)
                .report();
        }
        return offset;
    }

    // An offset with no value is an address with none, so it matters whatever becomes of the element.
    void requireWritten(uint64_t index) {
        const Region& ub = core(call).memory(Memory::UB);
        bool isWritten = true, isOnlyStale = true;
        ub.clip(address(index), sizeof(uint32_t), [&](uint64_t begin, uint64_t end) {
            isWritten = ub.written.all(begin, end);
            if (isWritten) return;
            forEachOrigin(ub, begin, end,
                          [&](const Origin& origin, uint64_t, uint64_t) { isOnlyStale &= origin.isStale; });
        });
        if (isWritten || reportedUnwritten) return;
        reportedUnwritten = true;
        Finding(call, "uninitialized-read/offset", Outcome::WrongData)
            .warning(isOnlyStale)
            .fact("operand", name)
            .fact("index", index)
            .report();
    }

private:
    Call call;
    const char* name;
    uint32_t unit;
    const uint8_t* start;
    bool reported = false;
    bool reportedUnwritten = false;
};

void lowerIndexed(Call call, bool gathers, Type type, const Strided& walked, const Tensor& table,
                  const Tensor& offsetTensor, uint32_t base, const Sweep& sweep) {
    const uint32_t size = movedBytes(call, type);
    const Lanes lanes = Lanes::of(call, sweep, lanesPerRepeat(8 * size));
    Layout layout(call, gathers ? "dst" : "src", walked, 8 * size, lanes.perRepeat, sweep.form);
    const auto forEachLane = [&](auto visit) {
        for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
            layout.forEachSpan(lanes.at(repeat), [&](uint32_t first, uint32_t count) {
                const int64_t place = layout.offset(repeat, first);
                for (uint32_t i = 0; i < count; ++i) visit(repeat * lanes.perRepeat + first + i, place + i * size);
            });
        }
    };
    if (base % size != 0)
        Finding(call, "misaligned/gather-base", Outcome::WrongData).fact("offset", base).fact("unit", size).report();
    uint64_t needed = 0;
    forEachLane([&](uint64_t index, int64_t) { needed = index + 1; });
    const char* offsetName = gathers ? "srcOffset" : "dstOffset";
    Offsets offsets(call, offsetName, offsetTensor, needed, size);

    Instruction instruction(call, Op::Gather, Pipe::V, type);
    instruction.work = lanes.repeats;
    Operand& walk = layout.declare(instruction, gathers ? Access::Write : Access::Read, lanes);
    Operand& indexed = instruction.use(gathers ? "src" : "dst", table, gathers ? Access::Read : Access::Write);
    Operand& indices = instruction.read(offsetName, offsetTensor);
    // Addresses have 32 bits, so an offset that has wrapped steps back.
    const auto target = [&](uint32_t offset) { return static_cast<int32_t>(base + offset); };
    forEachLane([&](uint64_t index, int64_t) {
        offsets.requireWritten(index);
        indexed.add(target(offsets.checked(index)), size);
        indices.add(index * sizeof(uint32_t), sizeof(uint32_t));
    });
    const auto forEachMove = [&](auto move) {
        forEachLane([&](uint64_t index, int64_t place) {
            uint8_t *lane = layout.start + place, *element = indexed.start + target(offsets[index]);
            gathers ? move(lane, element, size) : move(element, lane, size);
        });
    };
    const auto choices = [&](AllLinks& links) {
        forEachLane([&](uint64_t index, int64_t place) {
            const uint8_t* result = gathers ? layout.start + place : indexed.start + target(offsets[index]);
            links.chosen({result, size}, offsets.address(index), 0, 32);
        });
    };
    const auto checkOverlap = [&] {
        if (!gathers) return requireDisjoint(call, indexed, walk);
        // The reference forbids it, but operators that ship swap neighbours in place.
        requireDisjoint(call, walk, indexed, [&] {
            bool readsResult = false;
            forEachLane([&](uint64_t index, int64_t) {
                const int64_t source = indexed.start + target(offsets[index]) - layout.start;
                readsResult |= source >= 0 && source < layout.offset(index / lanes.perRepeat, 0);
            });
            return !readsResult && (lanes.repeats == 1 || layout.offset(1, 0) >= lanes.perRepeat * size);
        });
    };
    issueMoves(instruction, forEachMove, checkOverlap, choices);
}

// The destination of the instructions that write eight whole blocks in each repeat.
Layout blockLayout(Call call, Strided dst) {
    if (dst.block == 0) dst.block = 1;
    return Layout(call, "dst", dst, 8 * blockBytes, blocksPerRepeat, Form::Masked);
}

// GatherMask's choice of elements: a built-in pattern, or bits in memory.
struct Pattern {
    const uint8_t* bits;
    int64_t repeatStep;
    uint8_t builtIn;

    bool keeps(uint64_t repeat, uint64_t lane) const {
        const uint8_t byte = bits == nullptr ? builtIn : bits[repeat * repeatStep + lane / 8];
        return ((byte >> lane % 8) & 1) != 0;
    }
};

}  // namespace

}  // namespace ascsim::vector

using namespace ascsim;
using namespace ascsim::vector;

void ascsim_gather(Call call, Type type, const Strided& lanes, const Tensor* table, const Tensor* offsets,
                   uint32_t base, const Sweep& sweep) {
    lowerIndexed(call, true, type, lanes, *table, *offsets, base, sweep);
}

void ascsim_scatter(Call call, Type type, const Strided& lanes, const Tensor* table, const Tensor* offsets,
                    uint32_t base, const Sweep& sweep) {
    lowerIndexed(call, false, type, lanes, *table, *offsets, base, sweep);
}

void ascsim_gather_blocks(Call call, Type type, const Strided& strided, const Tensor* src, const Tensor* offsetTensor,
                          int64_t repeats) {
    const Lanes blocks = Lanes::whole(blocksPerRepeat, narrowed(call, "repeatTime", repeats, maxRepeats));
    Layout dst = blockLayout(call, strided);
    Offsets offsets(call, "offset", *offsetTensor, blocks.count(), blockBytes);

    Instruction instruction(call, Op::GatherBlocks, Pipe::V, type);
    instruction.work = blocks.repeats;
    Operand& to = dst.declare(instruction, Access::Write, blocks);
    Operand& from = instruction.read("src", *src);
    instruction.read("offset", *offsetTensor, blocks.count() * sizeof(uint32_t));
    for (uint64_t i = 0; i < blocks.count(); ++i) from.add(static_cast<int32_t>(offsets.checked(i)), blockBytes);
    const auto forEachMove = [&](auto move) {
        for (uint64_t i = 0; i < blocks.count(); ++i)
            move(dst.at(i / blocksPerRepeat, i % blocksPerRepeat), from.start + static_cast<int32_t>(offsets[i]),
                 blockBytes);
    };
    const auto choices = [&](AllLinks& links) {
        for (uint64_t i = 0; i < blocks.count(); ++i)
            links.chosen({dst.at(i / blocksPerRepeat, i % blocksPerRepeat), blockBytes}, offsets.address(i), 0, 32);
    };
    issueMoves(instruction, forEachMove, [&] { requireDisjoint(call, to, from); }, choices);
}

void ascsim_broadcast_blocks(Call call, Type type, const Strided& strided, const Tensor* src, int64_t repeats) {
    const uint32_t size = movedBytes(call, type);
    const Lanes blocks = Lanes::whole(blocksPerRepeat, narrowed(call, "repeatTime", repeats, maxRepeats));
    if (blocks.repeats != 0) checkConstraints(call, constraints::Brcb{.dstBlkStride = strided.block});
    Layout dst = blockLayout(call, strided);

    Instruction instruction(call, Op::SpreadToBlocks, Pipe::V, type);
    instruction.work = blocks.repeats;
    Operand& to = dst.declare(instruction, Access::Write, blocks);
    Operand& from = instruction.read("src", *src, blocks.count() * size).grain(8 * size);
    instruction.issue([&] {
        requireDisjoint(call, to, from);
        for (uint64_t repeat = 0; repeat < blocks.repeats; ++repeat) {
            uint8_t elements[blocksPerRepeat * sizeof(uint64_t)];
            std::memcpy(elements, from.start + repeat * blocksPerRepeat * size, blocksPerRepeat * size);
            for (uint32_t block = 0; block < blocksPerRepeat; ++block) {
                uint8_t* start = dst.at(repeat, block);
                for (uint32_t at = 0; at < blockBytes; at += size) copyWord(start + at, elements + block * size, size);
            }
        }
    });
}

uint64_t ascsim_gather_mask(Call call, Type type, const Operands& operands, const Sweep& sweep) {
    constexpr uint8_t builtIn[] = {0x00, 0x55, 0xAA, 0x11, 0x22, 0x44, 0x88, 0xFF};
    const uint32_t size = movedBytes(call, type), perRepeat = repeatBytes / size;
    VectorRegisters& registers = core(call).vector;
    const bool isRaw = sweep.form == Form::Register;
    const uint64_t width = sweep.form == Form::Count        ? sweep.mask.lanes
                           : isRaw && registers.counterMode ? registers.mask[0] & UINT32_MAX
                                                            : perRepeat;
    if (width == 0) checkConstraints(call, constraints::GatherMask{.mask = 0, .overwritesLaterSource = false});
    const uint64_t repeats = width == 0 ? 0 : narrowed(call, "repeatTimes", sweep.repeats, maxWideRepeats);
    requireRange(call, "mask", static_cast<int64_t>(width * repeats), 0, maxWideRepeats * perRepeat,
                 Outcome::Exception);
    Layout src(call, "src0", operands.src0, 8 * size, perRepeat, Form::Masked);
    const Layout bits(call, "src1Pattern", operands.src1, 8, perRepeat, Form::Masked);

    Pattern pattern{nullptr, bits.repeatStep, builtIn[operands.scalar % std::size(builtIn)]};
    const uint64_t patternBytes = (width + 7) / 8;
    if (bits.tensor == nullptr) {
        requireRange(call, "src1Pattern", operands.scalar, 1, std::size(builtIn) - 1);
    } else if (repeats != 0) {
        pattern.bits = peek(call, bits.name, *bits.tensor, (repeats - 1) * bits.repeatStep + patternBytes);
    }
    const auto forEachKept = [&](auto visit) {
        for (uint64_t repeat = 0; repeat < repeats; ++repeat) {
            for (uint64_t lane = 0; lane < width; ++lane) {
                if (pattern.keeps(repeat, lane)) visit(src.offset(repeat, lane));
            }
        }
    };

    Instruction instruction(call, Op::GatherByMask, Pipe::V, type);
    instruction.work = repeats * ((width + perRepeat - 1) / perRepeat);
    uint64_t kept = 0;
    Operand& from = instruction.read(src.name, *src.tensor);
    forEachKept([&](int64_t offset) {
        from.add(offset, size);
        ++kept;
    });
    uint8_t* to = instruction.write("dst", *operands.dst.tensor, kept * size).start;
    if (pattern.bits != nullptr)
        instruction.read(bits.name, *bits.tensor, patternBytes).strided(repeats, bits.repeatStep);
    const auto forEachMove = [&](auto move) {
        uint8_t* next = to;
        forEachKept([&](int64_t offset) {
            move(next, from.start + offset, size);
            next += size;
        });
    };
    // Each bit up to an element's own decides which element lands in its place.
    const auto choices = [&](AllLinks& links) {
        uint64_t done = 0;
        for (uint64_t repeat = 0; repeat < repeats && pattern.bits != nullptr; ++repeat) {
            const uint8_t* own = pattern.bits + repeat * pattern.repeatStep;
            for (uint64_t lane = 0; lane < width; ++lane) {
                if (pattern.keeps(repeat, lane)) links.chosen({to + done++ * size, size}, own, 0, lane + 1);
            }
            if (done < kept) links.chosen({to + done * size, (kept - done) * size}, own, 0, width);
        }
    };
    const auto check = [&] {
        // Results that start no later than the source never catch up with it.
        const uint8_t* first = from.start;
        if (kept != 0 && to > first && to < first + from.high) {
            bool overwrites = false;
            forEachMove([&](const uint8_t* out, const uint8_t* in, uint32_t) { overwrites |= in >= to && in < out; });
            checkConstraints(call, constraints::GatherMask{.mask = static_cast<int64_t>(width),
                                                           .overwritesLaterSource = overwrites});
        }
    };
    issueMoves(instruction, forEachMove, check, choices);

    if (!isRaw) registers.resetMask();
    registers.results[indexOf(VectorResult::Gathered)] = kept;
    return readRegister(call, registers.results[indexOf(VectorResult::Gathered)]);
}
