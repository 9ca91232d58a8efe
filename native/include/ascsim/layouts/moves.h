// The instructions that move matrices from one layout to another.
#pragma once

#include "ascsim/cube/cube_950.h"
#include "ascsim/layouts/views.h"

namespace ascsim::layouts {

// A tensor's layout as plain numbers. Strides count elements, from one row or column of fractals to the next.
struct Matrices {
    uintptr_t address;
    Memory memory;
    bool bypassesL2;
    Type type;
    int64_t bits;
    Order order;
    int64_t count, stride, rows, columns, rowStride, columnStride;

    ASCSIM_HELPER Matrices transposed() const {
        Matrices other = *this;
        other.order = static_cast<Order>(static_cast<uint8_t>(order) ^ 1);
        other.rows = columns, other.columns = rows, other.rowStride = columnStride, other.columnStride = rowStride;
        return other;
    }
    ASCSIM_HELPER bool isByColumns() const { return static_cast<uint8_t>(order) & 1; }
    ASCSIM_HELPER int64_t bytes(int64_t elements) const { return (elements * bits + 7) / 8; }
    ASCSIM_HELPER int64_t blocks(int64_t elements) const { return (bytes(elements) + 31) / 32; }
    ASCSIM_HELPER Tensor at(int64_t index) const {
        const uintptr_t start = address + bytes(index * stride);
        Tensor tensor = rawTensor(reinterpret_cast<void*>(start), memory);
        tensor.bypassesL2 = bypassesL2;
        return tensor;
    }
};

template <typename T>
ASCSIM_HELPER int64_t outerStride(const T& stride) {
    if constexpr (isTuple<T>) {
        return std::get<1>(stride);
    } else {
        return stride;
    }
}

template <typename Viewed>
ASCSIM_HELPER Matrices matricesOf(const Viewed& tensor, Memory memory) {
    using P = Te::GetLayoutPattern<typename Viewed::layoutType>;
    using T = typename Viewed::valueType;
    using std::get;
    const auto shape = tensor.Shape();
    const auto stride = tensor.Stride();
    const auto with = [&](auto count, auto step, const auto& lengths, const auto& steps) ASCSIM_UNCHECKED {
        return Matrices{reinterpret_cast<uintptr_t>(tensor.Data().Get()),
                        memory,
                        tensor.bypassesL2,
                        movedAs<T>,
                        bitsOf<T>,
                        P::order,
                        sizeOf(count),
                        sizeOf(step),
                        sizeOf(get<0>(lengths)),
                        sizeOf(get<1>(lengths)),
                        outerStride(get<0>(steps)),
                        outerStride(get<1>(steps))};
    };
    if constexpr (std::is_same_v<P, Te::NHWCLayoutPtn>) {
        return with(get<0>(shape), get<0>(stride), Te::MakeShape(chosen<1, 2>(shape), get<3>(shape)),
                    chosen<2, 3>(stride));
    } else if constexpr (std::is_same_v<P, Te::NCHWLayoutPtn>) {
        return with(get<0>(shape), get<0>(stride), Te::MakeShape(chosen<2, 3>(shape), get<1>(shape)),
                    chosen<3, 1>(stride));
    } else if constexpr (isImage<P>) {
        return with(get<0>(shape), get<0>(stride), Te::MakeShape(chosen<2, 3>(shape), chosen<1, 4>(shape)),
                    chosen<3, 1>(stride));
    } else if constexpr (isBatch<std::remove_const_t<decltype(shape)>>) {
        return with(get<0>(shape), get<0>(stride), get<1>(shape), get<1>(stride));
    } else {
        return with(1, 0, shape, stride);
    }
}

// The pixels of an image count as one dimension, so its lines must follow one another.
template <typename Viewed>
ASCSIM_HELPER Matrices matricesOf(Call call, const Viewed& tensor, Memory memory) {
    using P = Te::GetLayoutPattern<typename Viewed::layoutType>;
    if constexpr (isImage<P>) {
        constexpr size_t across = std::is_same_v<P, Te::NHWCLayoutPtn> ? 2 : 3;
        const auto& layout = tensor.Layout();
        if (layout.template Capacity<across>() != sizeOf(layout.template Stride<across - 1>()))
            ascsim_unsupported(call, "a copy of a part of an image's width");
    }
    return matricesOf(tensor, memory);
}

// Lines of bytes, whose starts are `pitch` bytes apart.
ASCSIM_HELPER void moveLines(Call call, const Tensor& to, const Tensor& from, int64_t lines, int64_t bytes,
                             int64_t toPitch, int64_t fromPitch) {
    if (lines == 1 || (toPitch == bytes && fromPitch == bytes)) toPitch = fromPitch = bytes *= lines, lines = 1;
    const int64_t blocks = (bytes + 31) / 32;
    const auto gapOf = [&](const Tensor& side, int64_t pitch) ASCSIM_UNCHECKED {
        if (side.memory == Memory::GM) return pitch - bytes;
        if (lines > 1 && pitch % 32 != 0)
            ascsim_unsupported(call, "a copy of rows that do not start on 32 bytes on the chip");
        return (pitch + 31) / 32 - blocks;
    };
    Bursts bursts{lines, bytes, gapOf(from, fromPitch), gapOf(to, toPitch)};
    const Padding none{};
    if (to.memory == Memory::GM || from.memory == Memory::GM)
        return ascsim_copy_padded(call, Type::UInt8, &to, &from, &bursts, to.memory == Memory::GM ? nullptr : &none);
    bursts.length = blocks;
    if (from.memory == Memory::L1) return ascsim_copy_l1_to_ub(call, Type::UInt8, &to, &from, bursts, 0);
    ascsim_copy_blocks(call, Type::UInt8, &to, &from, &bursts);
}

ASCSIM_HELPER AscendC::WideNd2NzParams banding(uint16_t rows, int64_t columns, int64_t pitch, uint16_t bandBlocks) {
    return {1, rows, columns, 0, pitch, bandBlocks, 1, 0};
}

// To or from global memory, or between L1 and UB.
ASCSIM_HELPER void move(Call call, Matrices dst, Matrices src) {
    if (dst.isByColumns()) dst = dst.transposed(), src = src.transposed();
    // What is on the chip may be larger than the data.
    const Matrices& data = dst.memory == Memory::GM ? dst : src;
    const int64_t rows = data.rows, columns = data.columns;
    const bool isByRows = src.order == Order::Rows, isPlain = isByRows || src.order == Order::Columns;
    const int64_t pitch = isByRows ? src.rowStride : src.columnStride;
    if (dst.order == Order::Rows && isByRows && rows == 1)
        return moveLines(call, dst.at(0), src.at(0), data.count, src.bytes(columns), dst.bytes(dst.stride),
                         src.bytes(src.stride));
    for (int64_t i = 0; i < data.count; ++i) {
        const Tensor to = dst.at(i), from = src.at(i);
        if (dst.order == Order::Rows && isByRows) {
            moveLines(call, to, from, rows, src.bytes(columns), dst.bytes(dst.rowStride), src.bytes(src.rowStride));
        } else if (dst.order == Order::Nz && src.order == Order::Nz) {
            moveLines(call, to, from, src.blocks(columns), rows * 32, dst.bytes(dst.columnStride),
                      src.bytes(src.columnStride));
        } else if (dst.order == Order::Zz && src.order == Order::Zz) {
            moveLines(call, to, from, rows / 16, src.bytes(columns * 16), dst.bytes(dst.rowStride),
                      src.bytes(src.rowStride));
        } else if (dst.order == Order::Nz && isPlain && (isByRows || src.bits > 4)) {
            const int64_t together = src.bits == 4 ? 2 : 1;
            (isByRows ? ascsim_copy_to_nz : ascsim_copy_columns_to_nz)(
                call, src.bits == 4 ? Type::UInt8 : src.type, &to, &from,
                banding(rows, (columns + together - 1) / together, pitch / together, dst.blocks(dst.columnStride)));
        } else {
            ascsim_unsupported(call, "Copy between these layouts");
        }
    }
}

// From L1 to L0A or L0B.
ASCSIM_HELPER void loadFactors(Call call, Matrices dst, Matrices src) {
    using AscendC::Std::min;
    if (dst.memory == Memory::L0B) dst = dst.transposed(), src = src.transposed();
    if (dst.order != Order::Nz || (src.order != Order::Nz && src.order != Order::Zn))
        ascsim_unsupported(call, "Copy between these layouts");
    const bool transposes = src.order == Order::Zn;
    const int64_t rows = min(dst.rows, src.rows), columns = min(dst.columns, src.columns), c0 = 256 / src.bits;
    // Only whole squares can be transposed.
    const int64_t square = transposes && c0 > 16 ? c0 : 16;
    const auto up = [](int64_t length, int64_t unit) { return (length + unit - 1) / unit * unit; };
    AscendC::LoadData2DParamsV2 bands;
    bands.mStep = up(transposes ? columns : rows, square) / 16;
    bands.kStep = (transposes ? up(rows, square) : up(columns, c0)) / c0;
    bands.srcStride = src.bytes(transposes ? src.rowStride : src.columnStride) / 512;
    bands.dstStride = dst.bytes(dst.columnStride) / 512;
    bands.ifTranspose = transposes;
    for (int64_t i = 0; i < min(dst.count, src.count); ++i) {
        const Tensor to = dst.at(i), from = src.at(i);
        ascsim_load_bands(call, src.type, &to, &from, bands);
    }
}

// The scales' address is a sixteenth of their factor's.
ASCSIM_HELPER void loadScales(Call call, Matrices dst, Matrices src) {
    using AscendC::Std::min;
    if (dst.memory == Memory::L0B) dst = dst.transposed(), src = src.transposed();
    if (dst.order != Order::Zz || src.order != Order::Zz) ascsim_unsupported(call, "Copy between these layouts");
    dst.address *= 16, dst.stride *= 16;
    const ScaleFractals fractals{
        0, 0, min(dst.rows, src.rows) / 16, min(dst.columns, src.columns) / 2, src.rowStride / 32, dst.rowStride / 32};
    for (int64_t i = 0; i < min(dst.count, src.count); ++i) {
        const Tensor factor = dst.at(i), from = src.at(i);
        ascsim_load_scales(call, &factor, &from, fractals);
    }
}

// From L1 to the bias buffer or the fixpipe buffer.
ASCSIM_HELPER void loadTable(Call call, const Matrices& dst, const Matrices& src) {
    const int64_t unit = dst.memory == Memory::Bias ? 32 : 64;
    const Bursts bursts{1, (src.bytes(src.rows * src.columns) + unit - 1) / unit, 0, 0};
    for (int64_t i = 0; i < AscendC::Std::min(dst.count, src.count); ++i) {
        const Tensor to = dst.at(i), from = src.at(i);
        ascsim_load_table(call, dst.type, &to, src.type, &from, &bursts);
    }
}

// From L0C. `how` lacks only the layouts. `scales` may be null.
ASCSIM_HELPER void unload(Call call, const Matrices& dst, const Matrices& src, const Matrices* scales, Unloading how) {
    using AscendC::CO2Layout, AscendC::Std::min;
    if (src.order != Order::Nz || dst.order > Order::Nz) ascsim_unsupported(call, "Copy between these layouts");
    how.layout = dst.order == Order::Nz ? CO2Layout::NZ
                 : dst.isByColumns()    ? CO2Layout::COLUMN_MAJOR
                                        : CO2Layout::ROW_MAJOR;
    // Each vector core's tensor may describe its own half, or the whole.
    const auto share = [&](Halving way) { return how.halving == static_cast<uint8_t>(way) ? 2 : 1; };
    how.mSize = min(dst.rows * share(Halving::ByRows), src.rows);
    how.nSize = min(dst.columns * share(Halving::ByColumns), src.columns);
    if (dst.rows + 16 > src.rows) how.mSize = min(dst.rows, src.rows);
    if (dst.columns + 16 > src.columns) how.nSize = min(dst.columns, src.columns);
    how.srcStride = src.columnStride / 16;
    how.dstStride = dst.order == Order::Rows ? dst.rowStride : dst.columnStride;
    for (int64_t i = 0; i < min(dst.count, src.count); ++i) {
        const Tensor to = dst.at(i), from = src.at(i), table = scales != nullptr ? scales->at(i) : Tensor{};
        ascsim_unload(call, dst.type, &to, src.type, &from, scales != nullptr ? &table : nullptr, how);
    }
}

// The mode of a conversion with one scale. That for a vector of scales is the one before it.
template <typename To, typename From>
ASCSIM_HELPER constexpr QuantMode_t scalingMode(bool isHybrid) {
    constexpr bool isReal = std::is_same_v<From, float>;
    if (std::is_same_v<To, half>) return isReal ? QF322F16_PRE : DEQF16;
    if (std::is_same_v<To, bfloat16_t>) return isReal ? QF322BF16_PRE : QS322BF16_PRE;
    if (std::is_same_v<To, hifloat8_t>) return isHybrid ? QF322HIF8_PRE_HYBRID : QF322HIF8_PRE;
    if (std::is_same_v<To, fp8_e4m3fn_t>) return QF322FP8_PRE;
    if (std::is_same_v<To, float>) return QF322F32_PRE;
    return isReal ? QF322B8_PRE : REQ8;
}

}  // namespace ascsim::layouts
