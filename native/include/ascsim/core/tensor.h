// LocalTensor, GlobalTensor and LocalMemAllocator.
#pragma once

#include <type_traits>

#include "ascsim/core/enums.h"
#include "ascsim/core/scalar_types.h"
#include "ascsim/core/shortcut.h"
#include "ascsim/core/tensor_address.h"

// For elements that are no word of 8 to 64 bits.
ASCSIM_EXPORT void ascsim_get_bits(ascsim::Call call, const ascsim::Tensor* tensor, uint64_t index, uint32_t bits,
                                   void* value);
ASCSIM_EXPORT void ascsim_set_bits(ascsim::Call call, const ascsim::Tensor* tensor, uint64_t index, uint32_t bits,
                                   const void* value);
ASCSIM_EXPORT void* ascsim_element(ascsim::Call call, const ascsim::Tensor* tensor, uint64_t index, uint32_t bytes);

ASCSIM_EXPORT void ascsim_global_tensor(ascsim::Tensor* tensor, const void* address, uint64_t bytes);
ASCSIM_EXPORT void ascsim_size_of_unsized(ascsim::Call call);
ASCSIM_EXPORT void ascsim_begin_allocator(ascsim::Call call, AscendC::TPosition position);
ASCSIM_EXPORT void ascsim_static_tensor(ascsim::Call call, ascsim::Tensor* tensor, AscendC::TPosition position,
                                        uint64_t offset, uint64_t bytes);
// What an array declared in an on-chip memory becomes. One declaration keeps one address.
ASCSIM_EXPORT void* ascsim_local_array(ascsim::Call call, ascsim::Memory memory, uint64_t bytes, uint64_t alignment);
ASCSIM_EXPORT void ascsim_print_tensor(ascsim::Call call, ascsim::Type type, const ascsim::Tensor* tensor,
                                       uint32_t count);
// Returns 0 if the file is written.
ASCSIM_EXPORT int32_t ascsim_save_tensor(ascsim::Call call, const ascsim::Tensor* tensor, const char* path);

namespace ascsim {

// The lease of a GlobalTensor that was given no length.
constexpr uint32_t unsized = 1;

template <typename T, typename = void>
struct ElementOf {
    using type = T;
};
template <typename T>
struct ElementOf<T, std::void_t<typename T::LiteType>> {
    using type = typename T::LiteType;
};

// What a tensor of a TensorTrait holds besides its place.
template <typename T, typename = void>
struct TraitHolder {};
template <typename T>
struct TraitHolder<T, std::void_t<typename T::LiteType>> {
    ASCSIM_HELPER T& GetTensorTrait() { return trait; }
    ASCSIM_HELPER const T& GetTensorTrait() const { return trait; }
    ASCSIM_HELPER void SetTensorTrait(const T& value) { trait = value; }

    T trait{};
};

template <typename T>
inline constexpr bool isWord = bitsOf<T> == 8 || bitsOf<T> == 16 || bitsOf<T> == 32 || bitsOf<T> == 64;

template <typename T>
ASCSIM_API T getAnyValue(const Tensor* tensor, uint64_t index) {
    T value;
    ascsim_get_bits(ASCSIM_CALL("GetValue"), tensor, index, bitsOf<T>, &value);
    return value;
}

template <typename T>
ASCSIM_API void setAnyValue(const Tensor* tensor, uint64_t index, T value) {
    ascsim_set_bits(ASCSIM_CALL("SetValue"), tensor, index, bitsOf<T>, &value);
}

template <typename T>
ASCSIM_INLINE T getValue(const Tensor* tensor, uint64_t index) {
    if constexpr (!isWord<T> || !std::is_trivially_copyable_v<T>) {
        return getAnyValue<T>(tensor, index);
    } else if constexpr (std::is_same_v<T, bool>) {
        return getWord8(tensor, index) != 0;
    } else if constexpr (sizeof(T) == 1) {
        return __builtin_bit_cast(T, getWord8(tensor, index));
    } else if constexpr (sizeof(T) == 2) {
        return __builtin_bit_cast(T, getWord16(tensor, index));
    } else if constexpr (sizeof(T) == 4) {
        return __builtin_bit_cast(T, getWord32(tensor, index));
    } else {
        return __builtin_bit_cast(T, getWord64(tensor, index));
    }
}

template <typename T>
ASCSIM_INLINE void setValue(const Tensor* tensor, uint64_t index, T value) {
    if constexpr (!isWord<T> || !std::is_trivially_copyable_v<T>) {
        setAnyValue<T>(tensor, index, value);
    } else if constexpr (sizeof(T) == 1) {
        setWord8(tensor, index, __builtin_bit_cast(uint8_t, value));
    } else if constexpr (sizeof(T) == 2) {
        setWord16(tensor, index, __builtin_bit_cast(uint16_t, value));
    } else if constexpr (sizeof(T) == 4) {
        setWord32(tensor, index, __builtin_bit_cast(uint32_t, value));
    } else {
        setWord64(tensor, index, __builtin_bit_cast(uint64_t, value));
    }
}

template <typename T>
ASCSIM_INLINE constexpr int64_t bytesOf(int64_t elements) {
    return bitsOf<T> == 4 ? elements / 2 : static_cast<int64_t>(static_cast<uint64_t>(elements) * sizeof(T));
}

// In integers, since the tensor may have no address yet.
ASCSIM_INLINE void advance(Tensor& tensor, int64_t bytes) {
    const uint64_t step = static_cast<uint64_t>(bytes);
    tensor.address = reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(tensor.address) + step);
    tensor.bytes = tensor.bytes > step ? tensor.bytes - step : 0;
}

}  // namespace ascsim

namespace AscendC {

template <typename T>
using PrimT = typename ascsim::ElementOf<T>::type;

using TTagType = int32_t;

constexpr int32_t K_MAX_DIM = 8;
constexpr int32_t K_MAX_SHAPE_DIM = 8;

struct ShapeInfo {
    ShapeInfo() = default;
    ASCSIM_HELPER ShapeInfo(uint8_t rank, const uint32_t sizes[], uint8_t originalRank, const uint32_t originalSizes[],
                            DataFormat format)
        : shapeDim(rank), originalShapeDim(originalRank), dataFormat(format) {
        for (int i = 0; i < K_MAX_SHAPE_DIM; ++i) {
            shape[i] = i < rank ? sizes[i] : 0;
            originalShape[i] = i < originalRank ? originalSizes[i] : 0;
        }
    }
    ASCSIM_HELPER ShapeInfo(uint8_t rank, const uint32_t sizes[], DataFormat format = DataFormat::ND)
        : ShapeInfo(rank, sizes, rank, sizes, format) {}

    uint8_t shapeDim;
    uint8_t originalShapeDim;
    uint32_t shape[K_MAX_SHAPE_DIM];
    uint32_t originalShape[K_MAX_SHAPE_DIM];
    DataFormat dataFormat;
};

ASCSIM_HELPER uint64_t GetShapeSize(const ShapeInfo& info) {
    uint64_t size = 1;
    for (int i = 0; i < info.shapeDim && i < K_MAX_SHAPE_DIM; ++i) size *= info.shape[i];
    return size;
}

}  // namespace AscendC

// Shapes and tags are rare, so a tensor holds only an index into the core's table of them. Index 0 is the empty shape.
ASCSIM_EXPORT uint32_t ascsim_keep_shape(const AscendC::ShapeInfo* shape);
ASCSIM_EXPORT void ascsim_shape(uint32_t index, AscendC::ShapeInfo* shape);
ASCSIM_EXPORT AscendC::TTagType* ascsim_user_tag(ascsim::Call call, const ascsim::Tensor* tensor);

namespace ascsim {

template <typename T, typename Address>
struct TensorBase : TraitHolder<T> {
    using PrimType = AscendC::PrimT<T>;

    ASCSIM_HELPER void SetShapeInfo(const AscendC::ShapeInfo& info) { shape = ascsim_keep_shape(&info); }
    ASCSIM_HELPER AscendC::ShapeInfo GetShapeInfo() const {
        AscendC::ShapeInfo info;
        ascsim_shape(shape, &info);
        return info;
    }

    union {
        Tensor view;
        Address address_;
    };
    uint32_t shape;
};

}  // namespace ascsim

namespace AscendC {

template <typename T>
class LocalTensor : public ascsim::TensorBase<T, ascsim::LocalAddress> {
public:
    using PrimType = PrimT<T>;

    ASCSIM_HELPER LocalTensor() {
        // Unoptimised, a copy of a constant is much faster than one of a temporary.
        static constexpr ascsim::Tensor nowhere{nullptr, 0, 0, 0, ascsim::Memory::UB, 0, false, false};
        this->view = nowhere;
        this->shape = 0;
    }
    ASCSIM_API LocalTensor(TPosition position, uint32_t address, uint32_t elements) {
        this->shape = 0;
        ascsim_static_tensor(ASCSIM_CALL("LocalTensor"), &this->view, position, address,
                             ascsim::bytesOf<PrimType>(elements));
    }
    template <typename Trait = T, typename = typename Trait::LiteType>
    ASCSIM_API LocalTensor(uint32_t address) {
        place(ASCSIM_CALL("LocalTensor"), address);
    }
    template <typename Layout, typename Trait = T, typename = typename Trait::LiteType>
    ASCSIM_API LocalTensor(uint32_t address, const Layout& layout) {
        this->trait.SetLayout(layout);
        place(ASCSIM_CALL("LocalTensor"), address);
    }

    ASCSIM_HELPER uint64_t GetPhyAddr(uint32_t offset = 0) const {
        return reinterpret_cast<uint64_t>(this->view.address) + ascsim::bytesOf<PrimType>(offset);
    }
    ASCSIM_INLINE PrimType GetValue(uint32_t index) const { return ascsim::getValue<PrimType>(&this->view, index); }
    template <typename S>
    ASCSIM_INLINE void SetValue(uint32_t index, S value) const {
        ascsim::setValue<PrimType>(&this->view, index, static_cast<PrimType>(value));
    }
    ASCSIM_API PrimType& operator()(uint32_t index) const {
        return *static_cast<PrimType*>(ascsim_element(ASCSIM_CALL("operator()"), &this->view, index, sizeof(PrimType)));
    }

    // On-chip addresses have 32 bits, so an offset that has wrapped steps back.
    ASCSIM_HELPER LocalTensor operator[](uint32_t offset) const {
        LocalTensor part = *this;
        ascsim::advance(part.view, ascsim::bytesOf<PrimType>(static_cast<int32_t>(offset)));
        return part;
    }
    template <typename U>
    ASCSIM_HELPER LocalTensor<U> ReinterpretCast() const {
        LocalTensor<U> other;
        other.view = this->view;
        return other;
    }
    template <typename S>
    ASCSIM_HELPER void SetAddrWithOffset(const LocalTensor<S>& source, uint32_t offset) {
        this->view = source[offset].view;
    }

    ASCSIM_HELPER void SetAddr(const ascsim::LocalAddress& address) {
        this->address_ = address;
        this->view.raw = this->view.bypassesL2 = false;
    }
    ASCSIM_HELPER void InitBuffer(uint32_t offsetBytes, uint32_t elements) {
        TBuffAddr address;
        address.bufferAddr = offsetBytes;
        address.dataLen = ascsim::bytesOf<PrimType>(elements);
        if (this->view.position != 0) address.logicPos = this->view.position;
        SetAddr(address);
    }

    ASCSIM_HELPER uint8_t* GetBufferHandle() const { return this->view.address; }
    ASCSIM_HELPER int32_t GetPosition() const { return this->view.position; }
    ASCSIM_HELPER uint32_t GetSize() const {
        return static_cast<uint32_t>(this->view.bytes * 8 / ascsim::bitsOf<PrimType>);
    }
    ASCSIM_HELPER uint32_t GetLength() const { return static_cast<uint32_t>(this->view.bytes); }
    ASCSIM_HELPER void SetSize(uint32_t elements) { this->view.bytes = ascsim::bytesOf<PrimType>(elements); }
    ASCSIM_HELPER void SetBufferLen(uint32_t elements) { SetSize(elements); }
    ASCSIM_API void SetUserTag(TTagType tag) { *ascsim_user_tag(ASCSIM_CALL("SetUserTag"), &this->view) = tag; }
    ASCSIM_API TTagType GetUserTag() const { return *ascsim_user_tag(ASCSIM_CALL("GetUserTag"), &this->view); }

    // `dst = a + b`, over the whole tensor.
    template <typename Expression, typename = typename Expression::IsTensorExpression>
    ASCSIM_API void operator=(const Expression& expression) {
        expression.assignTo(ASCSIM_CALL(Expression::api), *this);
    }

    // These exist only in the vendor's CPU debug build.
    ASCSIM_API void Print() const {
        ascsim_print_tensor(ASCSIM_CALL("Print"), ascsim::typeOf<PrimType>, &this->view, GetSize());
    }
    ASCSIM_API void Print(uint32_t len) const {
        ascsim_print_tensor(ASCSIM_CALL("Print"), ascsim::typeOf<PrimType>, &this->view, len);
    }
    ASCSIM_API int32_t ToFile(const char* fileName) const {
        return ascsim_save_tensor(ASCSIM_CALL("ToFile"), &this->view, fileName);
    }
    template <typename String>
    ASCSIM_API auto ToFile(const String& fileName) const -> decltype(fileName.c_str(), int32_t()) {
        return ascsim_save_tensor(ASCSIM_CALL("ToFile"), &this->view, fileName.c_str());
    }

private:
    ASCSIM_HELPER void place(ascsim::Call call, uint32_t address) {
        this->shape = 0;
        ascsim_static_tensor(call, &this->view, T::tPos, address,
                             ascsim::bytesOf<PrimType>(this->trait.GetLayout().GetSize()));
    }
};

template <typename T>
class GlobalTensor : public ascsim::TensorBase<T, PrimT<T>*> {
public:
    using PrimType = PrimT<T>;

    ASCSIM_HELPER GlobalTensor() {
        this->view = {nullptr, 0, 0, 0, ascsim::Memory::GM, 0, false, false};
        this->shape = 0;
    }

    ASCSIM_HELPER void SetGlobalBuffer(PrimType* buffer) {
        ascsim_global_tensor(&this->view, buffer, 0);
        this->view.lease = ascsim::unsized;
    }
    ASCSIM_HELPER void SetGlobalBuffer(PrimType* buffer, uint64_t elements) {
        ascsim_global_tensor(&this->view, buffer, ascsim::bytesOf<PrimType>(static_cast<int64_t>(elements)));
        this->view.lease = 0;
    }
    ASCSIM_HELPER const PrimType* GetPhyAddr() const { return reinterpret_cast<PrimType*>(this->view.address); }
    ASCSIM_HELPER PrimType* GetPhyAddr(uint64_t offset) const {
        return reinterpret_cast<PrimType*>((*this)[offset].view.address);
    }
    ASCSIM_INLINE PrimType GetValue(uint64_t index) const {
        return ascsim::getValue<std::remove_const_t<PrimType>>(&this->view, index);
    }
    ASCSIM_INLINE void SetValue(uint64_t index, PrimType value) {
        ascsim::setValue<PrimType>(&this->view, index, value);
    }
    ASCSIM_API PrimType& operator()(uint64_t index) const {
        return *static_cast<PrimType*>(ascsim_element(ASCSIM_CALL("operator()"), &this->view, index, sizeof(PrimType)));
    }

    ASCSIM_HELPER GlobalTensor operator[](uint64_t offset) const {
        GlobalTensor part = *this;
        ascsim::advance(part.view, ascsim::bytesOf<PrimType>(static_cast<int64_t>(offset)));
        return part;
    }
    template <typename U>
    ASCSIM_HELPER GlobalTensor<U> ReinterpretCast() const {
        GlobalTensor<U> other;
        other.view = this->view;
        return other;
    }

    ASCSIM_API uint64_t GetSize() const {
        if (this->view.lease == ascsim::unsized) ascsim_size_of_unsized(ASCSIM_CALL("GetSize"));
        return this->view.bytes * 8 / ascsim::bitsOf<PrimType>;
    }
    template <CacheRwMode = CacheRwMode::RW>
    ASCSIM_HELPER void SetL2CacheHint(CacheMode mode) {
        this->view.bypassesL2 = mode == CacheMode::CACHE_MODE_DISABLE;
    }
};

template <Hardware memory = Hardware::UB>
class LocalMemAllocator {
public:
    ASCSIM_HELPER uint32_t GetCurAddr() const { return next; }

    template <TPosition position, typename T, uint32_t elements>
    ASCSIM_API LocalTensor<T> Alloc() {
        static_assert(std::is_same_v<T, PrimT<T>>, "with a number of elements, the type may not be a TensorTrait");
        return take<position, T>(ASCSIM_CALL("Alloc"), elements);
    }
    template <TPosition position, typename T>
    ASCSIM_API LocalTensor<T> Alloc(uint32_t elements) {
        return take<position, T>(ASCSIM_CALL("Alloc"), elements);
    }
    template <typename T, uint32_t elements>
    ASCSIM_API LocalTensor<T> Alloc() {
        static_assert(std::is_same_v<T, PrimT<T>>, "with a number of elements, the type may not be a TensorTrait");
        return take<usualPosition, T>(ASCSIM_CALL("Alloc"), elements);
    }
    template <typename T>
    ASCSIM_API LocalTensor<T> Alloc(uint32_t elements) {
        return take<usualPosition, T>(ASCSIM_CALL("Alloc"), elements);
    }
    template <typename Trait>
    ASCSIM_API LocalTensor<Trait> Alloc() {
        return take<Trait::tPos, Trait>(ASCSIM_CALL("Alloc"), Trait{}.GetLayout().GetSize());
    }
    template <typename Trait, typename Layout, typename = std::enable_if_t<std::is_class_v<Layout>>>
    ASCSIM_API LocalTensor<Trait> Alloc(const Layout& layout) {
        LocalTensor<Trait> tensor = take<Trait::tPos, Trait>(ASCSIM_CALL("Alloc"), layout.GetSize());
        tensor.trait.SetLayout(layout);
        return tensor;
    }

private:
    static constexpr TPosition usualPosition = [] {
        constexpr TPosition positions[] = {TPosition::GM, TPosition::VECCALC, TPosition::A1, TPosition::A2,
                                           TPosition::B2, TPosition::CO1,     TPosition::C2, TPosition::C2PIPE2GM};
        return positions[static_cast<int>(memory)];
    }();

    template <TPosition position, typename T>
    ASCSIM_HELPER LocalTensor<T> take(ascsim::Call call, uint32_t elements) {
        static_assert(GetPhyType(position) == memory, "the position is not in this allocator's memory");
        const uint64_t bytes = ascsim::bytesOf<PrimT<T>>(elements);
        LocalTensor<T> tensor;
        if (next == 0 && bytes != 0) ascsim_begin_allocator(call, position);
        ascsim_static_tensor(call, &tensor.view, position, next, bytes);
        next += static_cast<uint32_t>((bytes + 31) / 32 * 32);
        return tensor;
    }

    uint32_t next = 0;
};

}  // namespace AscendC
