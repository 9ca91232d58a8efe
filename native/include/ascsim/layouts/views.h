// The tensor API's tensors: a pointer and a layout.
#pragma once

#include "ascsim/core/raw.h"
#include "ascsim/layouts/frames.h"

namespace AscendC::Te {

namespace Location {
struct GM {};
struct UB {};
struct L1 {};
struct L0A {};
struct L0B {};
struct L0C {};
struct L0ScaleA {};
struct L0ScaleB {};
struct BIAS {};
struct FIXBUF {};
}  // namespace Location

enum class CacheMode : uint8_t {
    CACHE_MODE_NORMAL = 0,
    CACHE_MODE_DISABLE = 4,
    CACHE_MODE_LAST,
    CACHE_MODE_PERSISTENT
};

// A pointer's type has no address space here. `Where` is then void, and the address tells its memory.
template <typename Where, typename Pointer>
class HardwareMemPtr {
public:
    using Element = Std::remove_pointer_t<Pointer>;

    ASCSIM_HELPER constexpr HardwareMemPtr(Pointer given = nullptr) : pointer(given) {}
    ASCSIM_HELPER constexpr Pointer Get() const { return pointer; }
    ASCSIM_HELPER HardwareMemPtr operator+(int64_t elements) const {
        return reinterpret_cast<Pointer>(reinterpret_cast<uintptr_t>(pointer) +
                                         elements * ascsim::layouts::bitsOf<Element> / 8);
    }
    ASCSIM_HELPER constexpr bool operator==(HardwareMemPtr other) const { return pointer == other.pointer; }
    ASCSIM_HELPER constexpr bool operator!=(HardwareMemPtr other) const { return pointer != other.pointer; }
    ASCSIM_HELPER Element& operator*() const {
        return *(Std::is_same_v<Where, Location::UB> ? ascsim::inUb(pointer) : pointer);
    }
    ASCSIM_HELPER Element& operator[](int64_t index) const { return *(*this + index); }

private:
    Pointer pointer;
};

template <typename Where, typename T, typename Address, typename = Std::enable_if_t<Std::is_integral_v<Address>>>
ASCSIM_HELPER auto MakeMemPtr(Address address) {
    return HardwareMemPtr<Where, T*>(reinterpret_cast<T*>(static_cast<uintptr_t>(address)));
}
template <typename Where = void, typename T>
ASCSIM_HELPER constexpr auto MakeMemPtr(T* pointer) {
    return HardwareMemPtr<Where, T*>(pointer);
}
template <typename Where = void, typename Known, typename Pointer>
ASCSIM_HELPER constexpr auto MakeMemPtr(HardwareMemPtr<Known, Pointer> pointer) {
    return MakeMemPtr<Std::conditional_t<Std::is_void_v<Where>, Known, Where>>(pointer.Get());
}

template <typename Iterator>
class ViewEngine {
public:
    using iterator = Iterator;
    using elementType = typename Iterator::Element;
    using valueType = Std::remove_cv_t<elementType>;
    using reference = elementType&;

    ASCSIM_HELPER constexpr ViewEngine(iterator storage = {}) : start(storage) {}
    ASCSIM_HELPER constexpr const iterator& Begin() const { return start; }
    ASCSIM_HELPER constexpr iterator& Begin() { return start; }

private:
    iterator start;
};

}  // namespace AscendC::Te

namespace ascsim::layouts {

template <typename Shape, typename Coord, typename Lengths>
ASCSIM_HELPER constexpr auto sliceOf(const Shape& shape, const Coord& coord, const Lengths& lengths);

template <typename Shape, typename Coord, typename Lengths, size_t... places>
ASCSIM_HELPER constexpr auto sliceOf(const Shape& shape, const Coord& coord, const Lengths& lengths,
                                     std::index_sequence<places...>) {
    return std::make_tuple(sliceOf(std::get<places>(shape), std::get<places>(coord), std::get<places>(lengths))...);
}

// A slice ends where its tensor does, and keeps whole fractals.
template <typename Shape, typename Coord, typename Lengths>
ASCSIM_HELPER constexpr auto sliceOf(const Shape& shape, const Coord& coord, const Lengths& lengths) {
    if constexpr (isTuple<Coord>) {
        return sliceOf(shape, coord, lengths, PlacesOf<Coord>{});
    } else {
        const int64_t length = AscendC::Std::min(sizeOf(lengths), sizeOf(shape) - static_cast<int64_t>(coord));
        if constexpr (isTuple<Shape>) {
            const int64_t unit = std::get<0>(shape);
            return std::make_tuple(std::get<0>(shape), (length + unit - 1) / unit);
        } else {
            return length;
        }
    }
}

}  // namespace ascsim::layouts

namespace AscendC::Te {

template <typename EngineType, typename LayoutType>
struct TensorAttribute {};

template <typename Attribute>
class BaseTensor;

template <typename Attribute>
using GlobalTensor = BaseTensor<Attribute>;
template <typename Attribute>
using LocalTensor = BaseTensor<Attribute>;

template <typename Iterator, typename T, typename U, typename Info>
ASCSIM_HELPER constexpr auto MakeTensor(const Iterator& start, const Layout<T, U, Info>& layout) {
    return BaseTensor<TensorAttribute<ViewEngine<Iterator>, Layout<T, U, Info>>>(start, layout);
}
template <typename Iterator, typename T, typename U>
ASCSIM_HELPER constexpr auto MakeTensor(const Iterator& start, const T& shape, const U& stride) {
    return MakeTensor(start, MakeLayout(shape, stride));
}

template <typename EngineType, typename T, typename U, typename Info>
class BaseTensor<TensorAttribute<EngineType, Layout<T, U, Info>>> {
public:
    using engineType = EngineType;
    using layoutType = Te::Layout<T, U, Info>;
    using iterator = typename EngineType::iterator;
    using valueType = typename EngineType::valueType;
    using elementType = typename EngineType::elementType;
    using reference = typename EngineType::reference;
    static constexpr int rank = layoutType::rank;

    ASCSIM_HELPER constexpr BaseTensor() {}
    ASCSIM_HELPER constexpr BaseTensor(const EngineType& given, const layoutType& layout)
        : engine(given), places(layout) {}

    ASCSIM_HELPER constexpr const BaseTensor& Tensor() const { return *this; }
    ASCSIM_HELPER constexpr const EngineType& Engine() const { return engine; }
    ASCSIM_HELPER constexpr const layoutType& Layout() const { return places; }
    ASCSIM_HELPER constexpr iterator Data() const { return engine.Begin(); }
    ASCSIM_HELPER constexpr T Shape() const { return places.Shape(); }
    ASCSIM_HELPER constexpr U Stride() const { return places.Stride(); }
    ASCSIM_HELPER constexpr int64_t Size() const { return places.Size(); }
    ASCSIM_HELPER constexpr int64_t Capacity() const { return places.Capacity(); }
    ASCSIM_HELPER constexpr void SetL2CacheHint(CacheMode mode) { bypassesL2 = mode == CacheMode::CACHE_MODE_DISABLE; }

    template <typename Place>
    ASCSIM_HELPER reference operator[](const Place& coord) const {
        return Data()[places(coord)];
    }
    template <typename Place, typename Lengths>
    ASCSIM_HELPER auto Slice(const Place& coord, const Lengths& lengths) const {
        if constexpr (Std::is_tuple_v<Lengths>) {
            auto shape = ascsim::layouts::sliceOf(Shape(), coord, lengths);
            auto slice = MakeTensor(Data() + places(coord), Te::Layout<decltype(shape), U, Info>(shape, Stride()));
            slice.bypassesL2 = bypassesL2;
            return slice;
        } else {
            return Slice(coord, lengths.Shape());
        }
    }
    template <typename Place>
    ASCSIM_HELPER auto operator()(const Place& coord) const {
        return Slice(coord, Shape());
    }
    template <typename First, typename Second, typename... Rest>
    ASCSIM_HELPER auto operator()(const First& first, const Second& second, const Rest&... rest) const {
        return (*this)(MakeCoord(first, second, rest...));
    }

    bool bypassesL2 = false;

private:
    EngineType engine;
    layoutType places;
};

template <typename Attribute, typename Place, typename Lengths>
ASCSIM_HELPER auto Slice(const BaseTensor<Attribute>& tensor, const Place& coord, const Lengths& lengths) {
    return tensor.Slice(coord, lengths);
}

}  // namespace AscendC::Te
