// Layouts, which map coordinates to indices, and TensorTrait, which gives one to a tensor's type.
#pragma once

#include "ascsim/core/enums.h"
#include "ascsim/core/traits.h"

namespace ascsim {

template <typename Shape>
constexpr size_t sizeOfShape(const Shape& shape) {
    if constexpr (AscendC::Std::is_tuple_v<Shape>) {
        return std::apply([](const auto&... parts) { return (size_t{1} * ... * sizeOfShape(parts)); }, shape);
    } else {
        return static_cast<size_t>(shape);
    }
}

// One number may stand for several dimensions, the first of which varies fastest.
template <size_t mode = 0, typename Coord, typename Shape, typename Stride>
constexpr size_t indexOfCoord(const Coord& coord, [[maybe_unused]] const Shape& shape, const Stride& stride) {
    if constexpr (!AscendC::Std::is_tuple_v<Shape>) {
        return static_cast<size_t>(coord) * static_cast<size_t>(stride);
    } else if constexpr (mode == std::tuple_size_v<Shape>) {
        return 0;
    } else if constexpr (AscendC::Std::is_tuple_v<Coord>) {
        return indexOfCoord(std::get<mode>(coord), std::get<mode>(shape), std::get<mode>(stride)) +
               indexOfCoord<mode + 1>(coord, shape, stride);
    } else {
        const size_t whole = static_cast<size_t>(coord), size = sizeOfShape(std::get<mode>(shape));
        const size_t part = mode + 1 == std::tuple_size_v<Shape> ? whole : whole % size;
        return indexOfCoord(part, std::get<mode>(shape), std::get<mode>(stride)) +
               indexOfCoord<mode + 1>(whole / size, shape, stride);
    }
}

}  // namespace ascsim

namespace AscendC {

#define ASCSIM_TUPLE(Name)                                \
    template <typename... T>                              \
    using Name = Std::tuple<T...>;                        \
    template <typename... T>                              \
    constexpr Name<T...> Make##Name(const T&... values) { \
        return {values...};                               \
    }
ASCSIM_TUPLE(Shape)
ASCSIM_TUPLE(Stride)
ASCSIM_TUPLE(Coord)
#undef ASCSIM_TUPLE

template <typename ShapeType, typename StrideType>
struct Layout {
    constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {}) : sizes(shape), steps(stride) {}

    constexpr Layout& layout() { return *this; }
    constexpr const Layout& layout() const { return *this; }
    constexpr ShapeType& GetShape() { return sizes; }
    constexpr const ShapeType& GetShape() const { return sizes; }
    constexpr StrideType& GetStride() { return steps; }
    constexpr const StrideType& GetStride() const { return steps; }
    constexpr uint32_t GetSize() const { return static_cast<uint32_t>(ascsim::sizeOfShape(sizes)); }

    template <typename CoordType>
    constexpr size_t operator()(const CoordType& coord) const {
        return ascsim::indexOfCoord(coord, sizes, steps);
    }

private:
    ShapeType sizes;
    StrideType steps;
};

template <typename ShapeType, typename StrideType>
constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape, const StrideType& stride) {
    return {shape, stride};
}

template <typename CoordType, typename ShapeType, typename StrideType>
constexpr size_t Crd2Idx(const CoordType& coord, const Layout<ShapeType, StrideType>& layout) {
    return layout(coord);
}

template <typename CoordType, typename ShapeType, typename StrideType>
constexpr size_t Crd2Idx(const CoordType& coord, const ShapeType& shape, const StrideType& stride) {
    return ascsim::indexOfCoord(coord, shape, stride);
}

template <typename T, TPosition pos = TPosition::GM, typename LayoutType = Layout<Shape<>, Stride<>>>
struct TensorTrait {
    using LiteType = T;
    using LiteLayoutType = LayoutType;
    static constexpr TPosition tPos = pos;

    constexpr TensorTrait(const LayoutType& layout = {}) : held(layout) {}

    constexpr LayoutType& GetLayout() { return held; }
    constexpr const LayoutType& GetLayout() const { return held; }
    constexpr decltype(auto) GetShape() const { return held.GetShape(); }
    constexpr decltype(auto) GetStride() const { return held.GetStride(); }
    void SetLayout(const LayoutType& layout) { held = layout; }

private:
    LayoutType held;
};

template <typename T, TPosition pos, typename LayoutType>
constexpr TensorTrait<T, pos, LayoutType> MakeTensorTrait(const LayoutType& layout) {
    return {layout};
}

template <typename T>
struct is_layout : Std::false_type {};
template <typename ShapeType, typename StrideType>
struct is_layout<Layout<ShapeType, StrideType>> : Std::true_type {};
template <typename T>
inline constexpr bool is_layout_v = is_layout<T>::value;

template <typename T>
struct is_tensorTrait : Std::false_type {};
template <typename T, TPosition pos, typename LayoutType>
struct is_tensorTrait<TensorTrait<T, pos, LayoutType>> : Std::true_type {};
template <typename T>
inline constexpr bool is_tensorTrait_v = is_tensorTrait<T>::value;

}  // namespace AscendC
