// The standard layouts of matrices and images. C0 is the number of elements in a row of a fractal.
#pragma once

#include "ascsim/core/small_types.h"
#include "ascsim/layouts/layout.h"

namespace ascsim::layouts {

// Each order is followed by that of the transposed matrix.
enum class Order : uint8_t { Rows, Columns, Nz, Zn, Zz, Nn };

// 4-bit elements count one by one, though their type is a pair.
template <typename T>
inline constexpr int64_t bitsOf =
    AscendC::Std::is_one_of_v<std::remove_cv_t<T>, fp4x2_e2m1_t, fp4x2_e1m2_t> ? 4 : 8 * sizeof(T);

template <Order given, size_t c0 = 16>
struct Pattern {
    static constexpr Order order = given;
    static constexpr size_t usualC0 = c0;
};

}  // namespace ascsim::layouts

namespace AscendC::Te {

#define ASCSIM_PATTERN(Name, order, c0) \
    struct Name##LayoutPtn : ascsim::layouts::Pattern<ascsim::layouts::Order::order, c0> {};
ASCSIM_PATTERN(ND, Rows, 16)
ASCSIM_PATTERN(NDExt, Rows, 16)
ASCSIM_PATTERN(DN, Columns, 16)
ASCSIM_PATTERN(DNExt, Columns, 16)
ASCSIM_PATTERN(NZ, Nz, 16)
ASCSIM_PATTERN(ZN, Zn, 16)
ASCSIM_PATTERN(ZZ, Zz, 16)
ASCSIM_PATTERN(NN, Nn, 2)
ASCSIM_PATTERN(ScaleAND, Rows, 2)
ASCSIM_PATTERN(ScaleADN, Columns, 2)
ASCSIM_PATTERN(ScaleBND, Rows, 2)
ASCSIM_PATTERN(ScaleBDN, Columns, 2)
// An image is a matrix with a row for each pixel, and a column for each channel.
ASCSIM_PATTERN(NHWC, Rows, 16)
ASCSIM_PATTERN(NCHW, Columns, 16)
ASCSIM_PATTERN(NC1HWC0, Nz, 16)
#undef ASCSIM_PATTERN

template <typename T>
inline constexpr size_t C0_ELEMENT = Std::is_same_v<T, fp8_e8m0_t> ? 2 : 256 / ascsim::layouts::bitsOf<T>;

template <typename, typename C0>
struct LayoutTrait {
    static constexpr auto C0_ELEMENT = C0{};
};
template <typename T = uint16_t, size_t c0 = C0_ELEMENT<T>>
using LayoutTraitDefault = LayoutTrait<void, Std::Int<c0>>;

}  // namespace AscendC::Te

namespace ascsim::layouts {

namespace Te = AscendC::Te;
using AscendC::Std::Int, AscendC::Std::is_one_of_v;

template <typename P>
inline constexpr bool isImage = is_one_of_v<P, Te::NHWCLayoutPtn, Te::NCHWLayoutPtn, Te::NC1HWC0LayoutPtn>;

// A trait is an element type, a number, or a struct that holds the number.
template <typename T, typename = void>
inline constexpr size_t c0Of = Te::C0_ELEMENT<T>;
template <typename T, T c0>
inline constexpr size_t c0Of<AscendC::Std::integral_constant<T, c0>> = c0;
template <typename T>
inline constexpr size_t c0Of<T, std::void_t<decltype(T::C0_ELEMENT)>> = T::C0_ELEMENT;

template <typename P, size_t c0>
ASCSIM_HELPER constexpr auto matrixLayout(int64_t rows, int64_t columns) {
    using Te::MakeLayout, Te::MakeShape;
    constexpr Int<0> none;
    constexpr Int<1> one;
    constexpr Int<2> two;
    constexpr Int<16> side;
    constexpr Int<c0> row;
    constexpr Int<16 * c0> fractal;
    const auto parts = [](int64_t length, int64_t unit) { return (length + unit - 1) / unit; };
    const auto split = [&](int64_t length, auto unit) { return MakeShape(unit, parts(length, unit)); };
    const auto nest = [&](auto down, auto across, auto... strides) {
        const auto [a, b, c, d] = MakeShape(strides...);
        return MakeLayout(MakeShape(split(rows, down), split(columns, across)),
                          MakeShape(MakeShape(a, b), MakeShape(c, d)));
    };
    constexpr int64_t whole = fractal;
    if constexpr (std::is_same_v<P, Te::NDLayoutPtn>) {
        return MakeLayout(MakeShape(rows, columns), MakeShape(columns, one));
    } else if constexpr (std::is_same_v<P, Te::DNLayoutPtn>) {
        return MakeLayout(MakeShape(rows, columns), MakeShape(one, rows));
    } else if constexpr (std::is_same_v<P, Te::ScaleADNLayoutPtn>) {
        return nest(one, two, none, two, one, 2 * rows);
    } else if constexpr (std::is_same_v<P, Te::ScaleBNDLayoutPtn>) {
        return nest(two, one, one, 2 * columns, none, two);
    } else if constexpr (P::order == Order::Rows) {
        return nest(one, one, none, columns, none, one);
    } else if constexpr (P::order == Order::Columns) {
        return nest(one, one, none, one, none, rows);
    } else if constexpr (P::order == Order::Nz) {
        return nest(side, row, row, fractal, one, parts(rows, 16) * whole);
    } else if constexpr (P::order == Order::Zn) {
        return nest(row, side, one, parts(columns, 16) * whole, row, fractal);
    } else if constexpr (P::order == Order::Zz) {
        return nest(side, row, row, parts(columns, c0) * whole, one, fractal);
    } else {
        return nest(row, side, one, fractal, row, parts(rows, c0) * whole);
    }
}

template <typename P, size_t c0, typename... Lengths>
ASCSIM_HELPER constexpr auto frameLayout(Lengths... lengths) {
    if constexpr (isImage<P>) {
        return Te::MakeLayout(Te::MakeShape(lengths...));
    } else if constexpr (sizeof...(lengths) == 2) {
        return matrixLayout<P, c0>(lengths...);
    } else {
        const auto [count, rows, columns] = Te::MakeShape(lengths...);
        const auto each = matrixLayout<P, c0>(rows, columns);
        return Te::MakeLayout(Te::MakeShape(count, each.Shape()), Te::MakeStride(each.Capacity(), each.Stride()));
    }
}

// Whether a shape is that of several matrices: their number, and then the shape of one.
template <typename Shape>
inline constexpr bool isBatch = false;
template <typename Count, typename... Each>
inline constexpr bool isBatch<std::tuple<Count, std::tuple<Each...>>> = !isTuple<Count>;

// The pattern that the types of the strides show.
template <typename Stride>
struct PatternOfStrides {
    using type = std::remove_const_t<decltype(std::ignore)>;
};
template <typename Down, typename Across>
struct PatternOfStrides<std::tuple<Down, Across>> {
    using type = std::conditional_t<
        std::is_same_v<Across, Int<1>>, Te::NDLayoutPtn,
        std::conditional_t<std::is_same_v<Down, Int<1>>, Te::DNLayoutPtn,
                           typename PatternOfStrides<std::conditional_t<isTuple<Down>, void, Across>>::type>>;
};
template <typename A, typename B, typename C, typename D>
struct PatternOfStrides<std::tuple<std::tuple<A, B>, std::tuple<C, D>>> {
    template <typename Step, size_t value, typename Then, typename Else>
    using If = std::conditional_t<std::is_same_v<Step, Int<value>>, Then, Else>;
    using Neither = typename PatternOfStrides<void>::type;
    using Flat = If<D, 1, Te::NDExtLayoutPtn, If<B, 1, Te::DNExtLayoutPtn, Neither>>;
    using Fractal = If<C, 1, std::conditional_t<std::is_empty_v<B>, Te::NZLayoutPtn, Te::ZZLayoutPtn>,
                       If<A, 1, std::conditional_t<std::is_empty_v<D>, Te::ZNLayoutPtn, Te::NNLayoutPtn>, Neither>>;
    using type = If<A, 0, If<C, 0, Flat, Te::ScaleADNLayoutPtn>, If<C, 0, Te::ScaleBNDLayoutPtn, Fractal>>;
};

template <typename L>
struct PatternOf;
template <typename T, typename U, typename Info>
struct PatternOf<Te::Layout<T, U, Info>> : PatternOfStrides<U> {};
template <typename T, typename U, typename P, typename Trait>
struct PatternOf<Te::Layout<T, U, std::tuple<P, Trait>>> {
    using type = P;
};

}  // namespace ascsim::layouts

namespace AscendC::Te {

template <typename L>
using GetLayoutPattern = typename ascsim::layouts::PatternOf<Std::remove_cvref_t<L>>::type;

template <typename Pattern, size_t c0, typename... Lengths>
ASCSIM_HELPER constexpr auto MakeFrameLayout(const Lengths&... lengths) {
    const auto plain = ascsim::layouts::frameLayout<Pattern, c0>(static_cast<int64_t>(lengths)...);
    return MakePatternLayout<Pattern, LayoutTraitDefault<void, c0>>(plain.Shape(), plain.Stride());
}
template <typename Pattern, typename Trait = Std::Int<Pattern::usualC0>, typename... Lengths>
ASCSIM_HELPER constexpr auto MakeFrameLayout(const Lengths&... lengths) {
    return MakeFrameLayout<Pattern, ascsim::layouts::c0Of<Trait>>(lengths...);
}

template <typename Pattern, typename Trait = Std::Int<Pattern::usualC0>>
struct FrameLayoutFormat {
    template <typename... Lengths>
    ASCSIM_HELPER constexpr auto operator()(const Lengths&... lengths) const {
        return MakeFrameLayout<Pattern, Trait>(lengths...);
    }
};

}  // namespace AscendC::Te
