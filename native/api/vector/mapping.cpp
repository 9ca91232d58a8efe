// The 950's calls on whole tensors that no instruction of A2 is like. Each element is worked out in double.
#include "ascsim/vector/mapping.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "api/vector/arguments.h"
#include "api/vector/convert.h"
#include "api/vector/mapping.h"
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

// A tensor's elements, or the scalar in its place.
struct Elements {
    Elements(Instruction& instruction, const char* name, const Tensor* tensor, Type type, uint64_t count)
        : stride(tensor == nullptr ? 0 : bytesOfElement(type)),
          start(tensor == nullptr ? reinterpret_cast<const uint8_t*>(&instruction.scalar)
                                  : instruction.read(name, *tensor, count * stride).grain(8 * stride).start) {}

    const uint8_t* at(uint64_t index) const { return start + index * stride; }

    uint64_t stride;
    const uint8_t* start;
};

// Below 0, 0 or above 0; NaN if either is.
double orderOf(Type type, const uint8_t* a, const uint8_t* b) {
    const MappedValue x = valueAt(type, a), y = valueAt(type, b);
    return !isFloating(type) ? static_cast<double>(x.whole - y.whole) : x.real == y.real ? 0 : x.real - y.real;
}

void requirePlain(Call call, Type type) {
    if (type > Type::Float || type == Type::Int4) unsupportedTypes(call, type);
}

}  // namespace

void vector::compareElements(Call call, Type type, AscendC::CMPMODE mode, const Operands& operands, uint64_t count) {
    requirePlain(call, type);
    if (!requireRange(call, "count", count, 0, INT32_MAX) || count == 0) return;
    Instruction compare(call, Op::Compare, Pipe::V, Type::UInt8, type);
    compare.scalar = operands.scalar, compare.variant = indexOf(mode);
    coverElements(compare, count * bytesOfElement(type));
    uint8_t* to = compare.write("dst", *operands.dst.tensor, divideUp(count, 8)).grain(1).start;
    const Elements a(compare, "src0", operands.src0.tensor, type, count),
        b(compare, "src1", operands.src1.tensor, type, count);
    compare.issue([&] {
        uint8_t byte = 0;
        for (uint64_t i = 0; i < count; ++i) {
            const double order = orderOf(type, a.at(i), b.at(i));
            const bool truths[] = {order < 0, order > 0, order == 0, order <= 0, order >= 0, order != 0};
            byte |= truths[indexOf(mode) % std::size(truths)] << i % 8;
            if (i % 8 == 7 || i + 1 == count) to[i / 8] = std::exchange(byte, 0);
        }
    });
}

void vector::selectElements(Call call, Type type, const Tensor& bits, const Operands& operands, uint64_t count) {
    if (!requireRange(call, "count", count, 0, INT32_MAX) || count == 0) return;
    const uint64_t width = bytesOfElement(type);
    Instruction select(call, Op::Select, Pipe::V, type);
    select.scalar = operands.scalar;
    coverElements(select, count * width);
    uint8_t* to = select.write("dst", *operands.dst.tensor, count * width).start;
    const uint8_t* choices = select.read("selMask", bits, divideUp(count, 8)).start;
    const Elements a(select, "src0", operands.src0.tensor, type, count),
        b(select, "src1", operands.src1.tensor, type, count);
    const auto chosen = [&](uint64_t i) -> const Elements& { return (choices[i / 8] >> i % 8 & 1) != 0 ? a : b; };
    select.issue(
        [&] {
            for (uint64_t i = 0; i < count; ++i) std::memmove(to + i * width, chosen(i).at(i), width);
        },
        [&](Link link) {
            for (uint64_t i = 0; i < count; ++i) {
                link(to + i * width, width, choices + i / 8, 1);
                if (chosen(i).stride != 0) link(to + i * width, width, chosen(i).at(i), width);
            }
        });
}

void ascsim_sort_values(Call call, Mapped dst, Mapped dstIndices, Mapped src, Mapped srcIndices, int64_t count,
                        bool descends) {
    requirePlain(call, src.type);
    if (!requireRange(call, "calCount", count, 0, INT32_MAX) || count == 0) return;
    const uint64_t width = bytesOfElement(src.type), indexWidth = bytesOfElement(dstIndices.type);
    Instruction sort(call, Op::HighLevelSort, Pipe::V, Type::None);
    coverElements(sort, count * width);
    sort.passes = 8 * width;
    uint8_t* to = sort.write("dstTensor", *dst.tensor, count * width).start;
    uint8_t* toIndices =
        indexWidth == 0 ? nullptr : sort.write("dstIndexTensor", *dstIndices.tensor, count * indexWidth).start;
    const Elements values(sort, "srcTensor", src.tensor, src.type, count),
        indices(sort, "srcIndexTensor", srcIndices.tensor, dstIndices.type, count);
    const auto ranks = [&] {
        std::vector<uint64_t> order(count);
        std::iota(order.begin(), order.end(), 0);
        const auto isNan = [&](uint64_t i) { return orderOf(src.type, values.at(i), values.at(i)) != 0; };
        std::stable_sort(order.begin(), order.end(), [&](uint64_t a, uint64_t b) {
            if (descends) std::swap(a, b);
            return isNan(b) ? !isNan(a) : orderOf(src.type, values.at(a), values.at(b)) < 0;
        });
        return order;
    };
    sort.issue(
        [&] {
            std::vector<uint8_t> sorted, sortedIndices;
            for (const uint64_t i : ranks()) {
                const uint8_t* index = indices.stride == 0 ? reinterpret_cast<const uint8_t*>(&i) : indices.at(i);
                sorted.insert(sorted.end(), values.at(i), values.at(i) + width);
                sortedIndices.insert(sortedIndices.end(), index, index + indexWidth);
            }
            std::copy(sorted.begin(), sorted.end(), to);
            std::copy(sortedIndices.begin(), sortedIndices.end(), toIndices);
        },
        [&](Link link) {
            uint64_t place = 0;
            for (const uint64_t i : ranks()) {
                link(to + place * width, width, values.at(i), width);
                if (indices.stride != 0) link(toIndices + place * indexWidth, indexWidth, indices.at(i), indexWidth);
                ++place;
            }
        });
}

void ascsim_map(Call call, Mapping mapping, Mapped dst, const Mapped (&sources)[3], int64_t count, RoundMode mode,
                const Tensor* second) {
    if (!requireRange(call, "count", count, 0, INT32_MAX) || count == 0) return;
    const uint64_t width = bytesOfElement(dst.type);
    for (const Type type : {dst.type, sources[0].type, sources[1].type, sources[2].type}) requirePlain(call, type);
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

void ascsim_scale(Call call, Mapped dst, Mapped src, const Scaling& p) {
    if (p.rows == 0 || p.columns == 0) return;
    if (!requireRange(call, "groupSize", std::min(p.groupRows, p.groupColumns), 1, UINT32_MAX)) return;
    for (const Type type : {dst.type, src.type}) {
        if (!isConvertible(type)) unsupportedTypes(call, type);
    }
    const uint64_t count = uint64_t{p.rows} * p.columns, groupsPerRow = divideUp(p.columns, p.groupColumns);
    const auto bytesOf = [](Type type, uint64_t elements) { return divideUp(elements * widthInBits(type), 8); };
    Instruction scaling(call, Op::MoveRows, Pipe::V, Type::None);
    scaling.pace = Pace::Plain;
    coverElements(scaling, count * sizeof(float));
    uint8_t* to = scaling.write("dstTensor", *dst.tensor, bytesOf(dst.type, count)).start;
    const uint8_t* from = scaling.read("srcTensor", *src.tensor, bytesOf(src.type, count)).start;
    const auto tableOf = [&](const char* name, const Mapped& of) -> const uint8_t* {
        if (of.tensor == nullptr) return nullptr;
        return scaling.read(name, *of.tensor, bytesOf(of.type, divideUp(p.rows, p.groupRows) * groupsPerRow)).start;
    };
    const uint8_t *scales = tableOf("scale", p.scale), *offsets = tableOf("offset", p.offset);
    const auto groupOf = [&](uint64_t i) {
        return i / p.columns / p.groupRows * groupsPerRow + i % p.columns / p.groupColumns;
    };
    const auto factor = [&](const Mapped& of, const uint8_t* table, uint64_t i) {
        float value = 0;
        const void* at = table == nullptr ? static_cast<const void*>(&of.bits) : table + bytesOf(of.type, groupOf(i));
        // A scale of 64 bits has a float in its low half.
        if (of.type != Type::None) toFloats(&value, of.type == Type::UInt64 ? Type::Float : of.type, at, 1);
        return value;
    };
    scaling.issue(
        [&] {
            float values[chunkElements];
            for (uint64_t done = 0; done < count; done += chunkElements) {
                const uint64_t some = std::min<uint64_t>(count - done, chunkElements);
                toFloats(values, src.type, from + bytesOf(src.type, done), some);
                for (uint64_t i = 0; i < some; ++i) {
                    const float scale = factor(p.scale, scales, done + i), offset = factor(p.offset, offsets, done + i);
                    values[i] = p.offsetsFirst ? (values[i] + offset) * scale : values[i] * scale + offset;
                }
                fromFloats(dst.type, to + bytesOf(dst.type, done), values, some, {p.mode, isSmallReal(dst.type)});
            }
        },
        [&](Link link) {
            for (uint64_t i = 0; i < count; ++i) {
                const auto on = [&](const uint8_t* start, Type type, uint64_t index) {
                    if (start != nullptr)
                        link(to + i * widthInBits(dst.type) / 8, bytesOf(dst.type, 1),
                             start + index * widthInBits(type) / 8, bytesOf(type, 1));
                };
                on(from, src.type, i), on(scales, p.scale.type, groupOf(i)), on(offsets, p.offset.type, groupOf(i));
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
