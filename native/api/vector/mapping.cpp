// The 950's calls on whole tensors that no instruction of A2 is like. Each element is worked out in double.
#include "ascsim/vector/mapping.h"

#include <cmath>

#include "api/vector/arguments.h"
#include "api/vector/convert.h"
#include "machine/core/core.h"
#include "machine/finding.h"

using namespace ascsim;
using namespace ascsim::machine;
using namespace ascsim::vector;

namespace {

// An element as a real, and as an integer if it is one.
struct MappedValue {
    double real;
    __int128 whole;
};

uint64_t bytesOfElement(Type type) { return widthInBits(type) / 8; }

MappedValue valueAt(Type type, const uint8_t* at) {
    MappedValue value{};
    if (isFloating(type)) {
        float real;
        toFloats(&real, type, at, 1);
        return {real, 0};
    }
    withInteger(type == Type::Bool ? Type::UInt8 : type, [&](auto whole) {
        std::memcpy(&whole, at, sizeof whole);
        value = {static_cast<double>(whole), whole};
    });
    return value;
}

double wholeValue(double x, RoundMode mode) {
    return mode == RoundMode::CAST_FLOOR   ? std::floor(x)
           : mode == RoundMode::CAST_CEIL  ? std::ceil(x)
           : mode == RoundMode::CAST_ROUND ? std::round(x)
           : mode == RoundMode::CAST_TRUNC ? std::trunc(x)
                                           : std::nearbyint(x);
}

MappedValue mappedValue(Mapping mapping, Type type, RoundMode mode, MappedValue a, MappedValue b, MappedValue c) {
    const auto truth = [](bool holds) { return MappedValue{static_cast<double>(holds), holds}; };
    const auto isBelow = [&](MappedValue x, MappedValue y) {
        return isFloating(type) ? x.real < y.real : x.whole < y.whole;
    };
    const bool shiftsAll = b.whole < 0 || b.whole >= widthInBits(type);
    switch (mapping) {
        case Mapping::IsFinite:
            return truth(std::isfinite(a.real));
        case Mapping::IsInf:
            return truth(std::isinf(a.real));
        case Mapping::IsNan:
            return truth(std::isnan(a.real));
        case Mapping::LogicalNot:
            return truth(a.real == 0);
        case Mapping::Whole:
            return {wholeValue(a.real, mode), a.whole};
        case Mapping::Sin:
            return {std::sin(a.real), 0};
        case Mapping::Cos:
            return {std::cos(a.real), 0};
        case Mapping::LogicalAnd:
            return truth(a.real != 0 && b.real != 0);
        case Mapping::LogicalOr:
            return truth(a.real != 0 || b.real != 0);
        case Mapping::LogicalXor:
            return truth((a.real != 0) != (b.real != 0));
        case Mapping::Hypot:
            return {std::hypot(a.real, b.real), 0};
        case Mapping::ExpSub:
            return {std::exp(static_cast<float>(a.real - b.real)), 0};
        case Mapping::Product:
            return {a.real * b.real, a.whole * b.whole};
        case Mapping::HighProduct:
            return {0, a.whole * b.whole >> widthInBits(type)};
        case Mapping::ShiftLeft:
            return {0, shiftsAll ? 0 : static_cast<uint64_t>(a.whole) << static_cast<int>(b.whole)};
        case Mapping::ShiftRight:
            return {0, a.whole >> (shiftsAll ? 64 : static_cast<int>(b.whole))};
        case Mapping::Fma:
            return {std::fmaf(a.real, b.real, c.real), 0};
        case Mapping::Clamp: {
            const MappedValue raised = isBelow(a, b) ? b : a;
            return isBelow(c, raised) ? c : raised;
        }
        case Mapping::Where:
            return c.real != 0 ? a : b;
    }
    return {};
}

// Times an instruction as the passes over registers that it stands for.
void coverElements(Instruction& instruction, uint64_t bytes) { instruction.work = divideUp(bytes, repeatBytes); }

// Moves elements. forEachMove(move) calls move(to, from, bytes).
template <typename ForEachMove>
void issueMoves(Instruction& instruction, ForEachMove forEachMove) {
    instruction.issue(
        [&] { forEachMove([](uint8_t* to, const uint8_t* from, uint64_t bytes) { std::memmove(to, from, bytes); }); },
        [&](Link link) {
            forEachMove([&](uint8_t* to, const uint8_t* from, uint64_t bytes) { link(to, bytes, from, bytes); });
        });
}

}  // namespace

void ascsim_map(Call call, Mapping mapping, Mapped dst, const Mapped (&sources)[3], int64_t count, RoundMode mode,
                const Tensor* second) {
    if (!requireRange(call, "count", count, 0, INT32_MAX) || count == 0) return;
    const uint64_t width = bytesOfElement(dst.type);
    for (const Type type : {dst.type, sources[0].type, sources[1].type, sources[2].type}) {
        if (type > Type::Float || type == Type::Int4) unsupportedTypes(call, type);
    }
    Instruction map(call, Op::MoveRows, Pipe::V, dst.type, sources[0].type == dst.type ? Type::None : sources[0].type);
    map.pace = Pace::Plain;
    coverElements(map, count * std::max(width, bytesOfElement(sources[0].type)));
    uint8_t* const results[] = {
        map.write("dst", *dst.tensor, count * width).grain(8 * width).start,
        second == nullptr ? nullptr : map.write("dst1", *second, count * width).grain(8 * width).start};
    const uint8_t* starts[3];
    uint64_t strides[3] = {};
    for (int i = 0; i < 3; ++i) {
        starts[i] = reinterpret_cast<const uint8_t*>(&sources[i].bits);
        map.scalar = map.scalar * 31 + sources[i].bits;
        if (sources[i].tensor == nullptr) continue;
        constexpr const char* names[] = {"src0", "src1", "src2"};
        strides[i] = bytesOfElement(sources[i].type);
        starts[i] = map.read(names[i], *sources[i].tensor, count * strides[i]).grain(8 * strides[i]).start;
    }
    const auto source = [&](int which, int64_t i) {
        return sources[which].type == Type::None ? MappedValue{}
                                                 : valueAt(sources[which].type, starts[which] + i * strides[which]);
    };
    const auto body = [&] {
        const Rounding rounding{mapping == Mapping::Whole ? RoundMode::CAST_RINT : mode,
                                core().vector.arithmeticSaturates};
        for (int64_t i = 0; i < count; ++i) {
            const MappedValue a = source(0, i), b = source(1, i), c = source(2, i);
            for (int which = 0; which < 2 && results[which] != nullptr; ++which) {
                const MappedValue value =
                    mappedValue(static_cast<Mapping>(indexOf(mapping) + which), sources[0].type, mode, a, b, c);
                const auto real = static_cast<float>(value.real);
                uint8_t* to = results[which] + i * width;
                isFloating(dst.type) ? fromFloats(dst.type, to, &real, 1, rounding)
                                     : void(std::memcpy(to, &value.whole, width));
            }
        }
    };
    if (mapping != Mapping::Where) return map.issue(body);
    map.issue(body, [&](Link link) {
        for (int64_t i = 0; i < count; ++i) {
            for (const int which : {2, source(2, i).real != 0 ? 0 : 1}) {
                if (strides[which] != 0)
                    link(results[0] + i * width, width, starts[which] + i * strides[which], strides[which]);
            }
        }
    });
}

uint64_t ascsim_first_element(Call call, Type type, const Tensor* tensor) {
    uint64_t bits = 0;
    Instruction load(call, Op::MoveMask, Pipe::V, Type::None);
    load.work = 1;
    const Operand& from = load.read("the scalar", *tensor, bytesOfElement(type)).aligned(bytesOfElement(type));
    load.issue([&] { std::memcpy(&bits, from.start, from.bytes); });
    return bits;
}

void ascsim_interleave(Call call, Type type, bool separates, const Tensor* const (&dst)[2],
                       const Tensor* const (&src)[2], int64_t count) {
    if (!requireRange(call, "count", count, 0, INT32_MAX) || count == 0) return;
    const uint64_t width = bytesOfElement(type), bytes = count * width;
    Instruction shuffle(call, Op::MoveRows, Pipe::V, Type::None);
    coverElements(shuffle, 2 * bytes);
    uint8_t* const to[] = {shuffle.write("dst0", *dst[0], bytes).start, shuffle.write("dst1", *dst[1], bytes).start};
    const uint8_t* first = shuffle.read("src0", *src[0], src[1] == nullptr ? 2 * bytes : bytes).start;
    const uint8_t* const from[] = {first,
                                   src[1] == nullptr ? first + bytes : shuffle.read("src1", *src[1], bytes).start};
    const auto forEachMove = [&](auto&& move) {
        for (int64_t i = 0; i < 2 * count; ++i) {
            const int64_t half = i % 2, inHalf = i / 2 * width, part = i / count, inPart = i % count * width;
            separates ? move(half, inHalf, part, inPart) : move(part, inPart, half, inHalf);
        }
    };
    shuffle.issue(
        [&] {
            // A result may be where a source is.
            const std::vector<uint8_t> kept[] = {{from[0], from[0] + bytes}, {from[1], from[1] + bytes}};
            forEachMove([&](int out, int64_t at, int in, int64_t offset) {
                std::memcpy(to[out] + at, &kept[in][offset], width);
            });
        },
        [&](Link link) {
            forEachMove([&](int out, int64_t at, int in, int64_t offset) {
                link(to[out] + at, width, from[in] + offset, width);
            });
        });
}

void ascsim_broadcast_shapes(Call call, Type type, const Tensor* dst, const Tensor* src, uint32_t rank,
                             const uint32_t* dstShape, const uint32_t* srcShape) {
    constexpr uint32_t maxRank = 9;
    if (!requireRange(call, "rank", rank, 1, maxRank)) return;
    const uint64_t width = bytesOfElement(type);
    uint64_t bytes = width, sourceBytes = width, strides[maxRank];
    for (uint32_t axis = rank; axis-- > 0;) {
        if (srcShape[axis] != 1 && !requireRange(call, "srcShape", srcShape[axis], dstShape[axis], dstShape[axis]))
            return;
        strides[axis] = srcShape[axis] == 1 ? 0 : sourceBytes;
        bytes = std::min<uint64_t>(bytes * dstShape[axis], UINT32_MAX);
        sourceBytes = std::min<uint64_t>(sourceBytes * srcShape[axis], UINT32_MAX);
    }
    if (bytes == 0) return;
    Instruction broadcast(call, Op::MoveRows, Pipe::V, Type::None);
    coverElements(broadcast, bytes);
    uint8_t* to = broadcast.write("dst", *dst, bytes).start;
    const uint8_t* from = broadcast.read("src", *src, sourceBytes).start;
    const uint64_t columns = dstShape[rank - 1], rowBytes = columns * width;
    issueMoves(broadcast, [&](auto&& move) {
        for (uint64_t row = 0; row < bytes / rowBytes; ++row) {
            uint64_t offset = 0;
            for (uint64_t axis = rank - 1, rest = row; axis-- > 0; rest /= dstShape[axis])
                offset += rest % dstShape[axis] * strides[axis];
            const uint64_t piece = strides[rank - 1] == 0 ? width : rowBytes;
            for (uint64_t done = 0; done < rowBytes; done += piece)
                move(to + row * rowBytes + done, from + offset, piece);
        }
    });
}

// Philox 4x32, of Salmon and others (2011). Each step of the counter gives four numbers.
void ascsim_philox(Call call, Type type, const Tensor* dst, const Philox& philox) {
    if (type != Type::Float && type != Type::Int32 && type != Type::UInt32) unsupportedTypes(call, type);
    Instruction draw(call, Op::Indices, Pipe::V, type);
    const uint64_t count = uint64_t{philox.rows} * philox.columns;
    coverElements(draw, count * philox.rounds);
    uint8_t* to = draw.write("dstLocal", *dst, count * 4).holds(Content::Separate).start;
    draw.issue([&] {
        unsigned __int128 first;
        std::memcpy(&first, philox.counter, sizeof first);
        for (uint64_t i = 0; i < count; ++i) {
            const uint64_t place = i / philox.columns * philox.stride + i % philox.columns;
            const unsigned __int128 counter = first + place / 4;
            uint32_t words[4], key[] = {philox.key[0], philox.key[1]};
            std::memcpy(words, &counter, sizeof words);
            for (uint32_t round = 0; round < philox.rounds; ++round, key[0] += 0x9E3779B9, key[1] += 0xBB67AE85) {
                const uint64_t low = uint64_t{0xD2511F53} * words[0], high = uint64_t{0xCD9E8D57} * words[2];
                words[0] = high >> 32 ^ words[1] ^ key[0], words[1] = high;
                words[2] = low >> 32 ^ words[3] ^ key[1], words[3] = low;
            }
            uint32_t bits = words[place % 4];
            if (type == Type::Float) bits = toBits(fromBits<float>(0x3F800000 | (bits & 0x7FFFFF)) - 1);
            std::memcpy(to + i * 4, &bits, 4);
        }
    });
}
