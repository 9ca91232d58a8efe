// The tensor API's layouts: a shape and its strides, both tuples that may be nested.
#pragma once

#include "ascsim/core/traits.h"

namespace ascsim::layouts {

template <typename T>
inline constexpr bool isTuple = AscendC::Std::is_tuple_v<T>;

template <size_t first, size_t... rest, typename T>
ASCSIM_HELPER constexpr auto nested(const T& tuple) {
    if constexpr (sizeof...(rest) == 0) {
        return std::get<first>(tuple);
    } else {
        return nested<rest...>(std::get<first>(tuple));
    }
}

// All of a tuple, one member, or a tuple of several.
template <size_t... places, typename T>
ASCSIM_HELPER constexpr auto chosen(const T& tuple) {
    if constexpr (sizeof...(places) == 0) {
        return tuple;
    } else if constexpr (sizeof...(places) == 1) {
        return std::get<places...>(tuple);
    } else {
        return std::make_tuple(std::get<places>(tuple)...);
    }
}

template <typename T>
ASCSIM_HELPER constexpr auto asTuple(const T& value) {
    if constexpr (isTuple<T>) {
        return value;
    } else {
        return std::make_tuple(value);
    }
}

template <typename T>
inline constexpr size_t depthOf = 0;
template <typename First, typename... Rest>
inline constexpr size_t depthOf<std::tuple<First, Rest...>> =
    AscendC::Std::max(1 + depthOf<First>, depthOf<std::tuple<Rest...>>);

template <typename T>
using PlacesOf = std::make_index_sequence<std::tuple_size_v<T>>;

// Calls visit(length, stride) for each innermost dimension, from the first.
template <typename Shape, typename Stride, typename Visit>
ASCSIM_HELPER constexpr void forEachAxis(const Shape& shape, const Stride& stride, Visit&& visit);

template <typename Shape, typename Stride, typename Visit, size_t... places>
ASCSIM_HELPER constexpr void forEachAxis(const Shape& shape, const Stride& stride, Visit& visit,
                                         std::index_sequence<places...>) {
    (forEachAxis(std::get<places>(shape), std::get<places>(stride), visit), ...);
}

template <typename Shape, typename Stride, typename Visit>
ASCSIM_HELPER constexpr void forEachAxis(const Shape& shape, const Stride& stride, Visit&& visit) {
    if constexpr (isTuple<Shape>) {
        forEachAxis(shape, stride, visit, PlacesOf<Shape>{});
    } else {
        visit(static_cast<int64_t>(shape), static_cast<int64_t>(stride));
    }
}

template <typename Shape>
ASCSIM_HELPER constexpr int64_t sizeOf(const Shape& shape) {
    int64_t size = 1;
    forEachAxis(shape, shape, [&](int64_t length, int64_t) { size *= length; });
    return size;
}

template <typename Coord, typename Shape, typename Stride>
ASCSIM_HELPER constexpr int64_t indexOf(const Coord& coord, const Shape& shape, const Stride& stride);

template <typename Coord, typename Shape, typename Stride, size_t... places>
ASCSIM_HELPER constexpr int64_t indexOf(const Coord& coord, const Shape& shape, const Stride& stride,
                                        std::index_sequence<places...>) {
    return (indexOf(std::get<places>(coord), std::get<places>(shape), std::get<places>(stride)) + ...);
}

// One number for a nested dimension counts along its first part fastest.
template <typename Coord, typename Shape, typename Stride>
ASCSIM_HELPER constexpr int64_t indexOf(const Coord& coord, const Shape& shape, const Stride& stride) {
    if constexpr (isTuple<Coord>) {
        return indexOf(coord, shape, stride, PlacesOf<Coord>{});
    } else {
        int64_t rest = coord, index = 0, lastLength = 1, lastStride = 0;
        forEachAxis(shape, stride, [&](int64_t length, int64_t step) {
            if (lastLength != 0) index += rest % lastLength * lastStride, rest /= lastLength;
            lastLength = length, lastStride = step;
        });
        return index + rest * lastStride;
    }
}

// The last dimension is the densest.
template <typename Shape, size_t... places>
ASCSIM_HELPER constexpr auto denseStrides(const Shape& shape, std::index_sequence<places...>) {
    static_assert(depthOf<Shape> == 1, "unsupported: MakeLayout of a nested shape without strides");
    const int64_t lengths[] = {static_cast<int64_t>(std::get<places + 1>(shape))..., 1};
    const auto strideOf = [&](size_t place) {
        int64_t stride = 1;
        while (place < sizeof...(places)) stride *= lengths[place++];
        return stride;
    };
    return std::make_tuple(strideOf(places)..., AscendC::Std::Int<1>{});
}

}  // namespace ascsim::layouts

namespace AscendC::Te {

using _0 = Std::Int<0>;
using _1 = Std::Int<1>;
using _2 = Std::Int<2>;
using _4 = Std::Int<4>;
using _8 = Std::Int<8>;
using _16 = Std::Int<16>;
using _32 = Std::Int<32>;
using _64 = Std::Int<64>;
using _128 = Std::Int<128>;
using _256 = Std::Int<256>;

#define ASCSIM_TUPLE(Name)                                         \
    template <typename... T>                                       \
    using Name = Std::tuple<T...>;                                 \
    template <typename... T>                                       \
    ASCSIM_HELPER constexpr Name<T...> Make##Name(const T&... t) { \
        return {t...};                                             \
    }
ASCSIM_TUPLE(Shape)
ASCSIM_TUPLE(Stride)
ASCSIM_TUPLE(Tile)
ASCSIM_TUPLE(Coord)
#undef ASCSIM_TUPLE

// `Info` is a tuple of the pattern and its trait, if the layout has them.
template <typename T, typename U, typename Info = std::remove_const_t<decltype(std::ignore)>>
struct Layout {
    static constexpr auto depth = ascsim::layouts::depthOf<T>;
    static constexpr auto rank = Std::tuple_size_v<T>;

    ASCSIM_HELPER constexpr Layout(const T& shape = {}, const U& stride = {}) : lengths(shape), steps(stride) {}

    ASCSIM_HELPER constexpr const Layout& layout() const { return *this; }
    template <size_t... I>
    ASCSIM_HELPER constexpr auto Shape() const {
        return ascsim::layouts::chosen<I...>(lengths);
    }
    template <size_t... I>
    ASCSIM_HELPER constexpr auto Stride() const {
        return ascsim::layouts::chosen<I...>(steps);
    }
    template <size_t... I>
    ASCSIM_HELPER constexpr auto Get() const {
        return ascsim::layouts::nested<I...>(std::make_tuple(lengths, steps));
    }
    template <size_t... I>
    ASCSIM_HELPER constexpr size_t Rank() const {
        return Std::tuple_size_v<decltype(ascsim::layouts::asTuple(Shape<I...>()))>;
    }
    template <size_t... I>
    ASCSIM_HELPER constexpr int64_t Size() const {
        return ascsim::layouts::sizeOf(Shape<I...>());
    }
    template <size_t... I>
    ASCSIM_HELPER constexpr int64_t Capacity() const {
        int64_t most = 0;
        ascsim::layouts::forEachAxis(Shape<I...>(), Stride<I...>(),
                                     [&](int64_t length, int64_t step) { most = Std::max(most, length * step); });
        return most;
    }
    template <typename Place>
    ASCSIM_HELPER constexpr int64_t operator()(const Place& coord) const {
        return ascsim::layouts::indexOf(coord, lengths, steps);
    }

private:
    T lengths;
    U steps;
};

template <typename T, typename U>
ASCSIM_HELPER constexpr auto MakeLayout(const T& shape, const U& stride) {
    return Layout<T, U>(shape, stride);
}
template <typename T>
ASCSIM_HELPER constexpr auto MakeLayout(const T& shape) {
    return MakeLayout(shape,
                      ascsim::layouts::denseStrides(shape, std::make_index_sequence<Std::tuple_size_v<T> - 1>{}));
}
template <typename Pattern, typename Trait, typename T, typename U>
ASCSIM_HELPER constexpr auto MakePatternLayout(const T& shape, const U& stride) {
    return Layout<T, U, Std::tuple<Pattern, Trait>>(shape, stride);
}

template <typename Place, typename T, typename U>
ASCSIM_HELPER constexpr int64_t Crd2Idx(const Place& coord, const T& shape, const U& stride) {
    return ascsim::layouts::indexOf(coord, shape, stride);
}

template <size_t... I, typename... T>
ASCSIM_HELPER constexpr auto Get(const Std::tuple<T...>& tuple) {
    if constexpr (sizeof...(I) == 0) {
        return tuple;
    } else {
        return ascsim::layouts::nested<I...>(tuple);
    }
}

#define ASCSIM_OF_LAYOUT(Name, ...)                                       \
    template <size_t... I, typename T, typename U, typename Info>         \
    ASCSIM_HELPER constexpr auto Name(const Layout<T, U, Info>& layout) { \
        using namespace ascsim::layouts;                                  \
        return __VA_ARGS__;                                               \
    }
ASCSIM_OF_LAYOUT(GetShape, layout.template Shape<I...>())
ASCSIM_OF_LAYOUT(GetStride, layout.template Stride<I...>())
ASCSIM_OF_LAYOUT(Rank, layout.template Rank<I...>())
ASCSIM_OF_LAYOUT(Size, layout.template Size<I...>())
ASCSIM_OF_LAYOUT(Capacity, layout.template Capacity<I...>())
ASCSIM_OF_LAYOUT(Cosize, 1 + indexOf(Size<I...>(layout) - 1, GetShape<I...>(layout), GetStride<I...>(layout)))
ASCSIM_OF_LAYOUT(Coshape, Cosize<I...>(layout))
ASCSIM_OF_LAYOUT(Get, MakeLayout(asTuple(Get<I...>(layout.Shape())), asTuple(Get<I...>(layout.Stride()))))
ASCSIM_OF_LAYOUT(Select, MakeLayout(asTuple(GetShape<I...>(layout)), asTuple(GetStride<I...>(layout))))
#undef ASCSIM_OF_LAYOUT

}  // namespace AscendC::Te
