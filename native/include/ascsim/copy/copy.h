// DataCopy, DataCopyPad, their atomic and padding modes, and the filling of global memory.
#pragma once

#include "ascsim/copy/params.h"
#include "ascsim/core/tensor.h"

namespace ascsim {

// Elements on each side of a row. Without `hasValue`, they take the value that SetPadValue gave.
struct Padding {
    int64_t left, right;
    bool hasValue;
    uint64_t bits;
};

// One side of a sliced copy. `shape` is the tensor's, which serves where a slice gives no size.
struct Slices {
    const AscendC::SliceInfo* dimensions;
    uint32_t shape;
};

enum class AtomicSetting : uint8_t { None, Add, Max, Min, TypeOnly };

}  // namespace ascsim

#define ASCSIM_COPY_PARAMETERS \
    ascsim::Call call, ascsim::Type type, const ascsim::Tensor *dst, const ascsim::Tensor *src
ASCSIM_EXPORT void ascsim_copy(ASCSIM_COPY_PARAMETERS, uint64_t bytes);
ASCSIM_EXPORT void ascsim_copy_blocks(ASCSIM_COPY_PARAMETERS, const ascsim::Bursts* bursts);
// `padding` is null for a copy to global memory.
ASCSIM_EXPORT void ascsim_copy_padded(ASCSIM_COPY_PARAMETERS, const ascsim::Bursts* bursts,
                                      const ascsim::Padding* padding);
ASCSIM_EXPORT void ascsim_copy_slices(ASCSIM_COPY_PARAMETERS, ascsim::Slices to, ascsim::Slices from, uint32_t rank);
ASCSIM_EXPORT void ascsim_copy_to_nz(ASCSIM_COPY_PARAMETERS, const AscendC::WideNd2NzParams& params);
// The source holds the matrix column by column.
ASCSIM_EXPORT void ascsim_copy_columns_to_nz(ASCSIM_COPY_PARAMETERS, const AscendC::WideNd2NzParams& params);
ASCSIM_EXPORT void ascsim_copy_l1_to_ub(ASCSIM_COPY_PARAMETERS, const ascsim::Bursts& bursts, uint8_t subBlock);
ASCSIM_EXPORT void ascsim_copy_padded_to_nz(ASCSIM_COPY_PARAMETERS, const ascsim::Bursts* bursts,
                                            const AscendC::WideNd2NzParams& params);
ASCSIM_EXPORT void ascsim_copy_to_nd(ASCSIM_COPY_PARAMETERS, const AscendC::Nz2NdParamsFull* params);
#undef ASCSIM_COPY_PARAMETERS
ASCSIM_EXPORT void ascsim_fill_global(ascsim::Call call, ascsim::Type type, const ascsim::Tensor* dst, uint64_t count,
                                      uint64_t bits, bool waits);
ASCSIM_EXPORT void ascsim_set_pad_value(ascsim::Call call, ascsim::Type type, uint64_t bits);
// A type of None keeps the one that is set.
ASCSIM_EXPORT void ascsim_set_atomic(ascsim::Call call, ascsim::AtomicSetting setting, ascsim::Type type);
ASCSIM_EXPORT uint8_t* ascsim_store_atomic_type(ascsim::Call call);

namespace ascsim {

// A structure of the user's is moved as the unsigned type of its width.
template <typename T>
inline constexpr Type movedAs = typeOf<T> != Type::Other ? typeOf<T>
                                : sizeof(T) == 8         ? Type::UInt64
                                : sizeof(T) == 4         ? Type::UInt32
                                : sizeof(T) == 2         ? Type::UInt16
                                                         : Type::UInt8;

template <typename T, typename Params>
ASCSIM_HELPER void copyBlocks(Call call, const Tensor& dst, const Tensor& src, const Params& params) {
    const Bursts bursts{params.blockCount, params.blockLen, params.srcStride, params.dstStride};
    ascsim_copy_blocks(call, movedAs<AscendC::PrimT<T>>, &dst, &src, &bursts);
}

template <typename T, typename Params>
ASCSIM_HELPER void copyPadded(Call call, const Tensor& dst, const Tensor& src, const Params& params,
                              const Padding* padding, bool isCompact = false) {
    const Bursts bursts{params.blockCount, params.blockLen, params.srcStride, params.dstStride, isCompact};
    ascsim_copy_padded(call, movedAs<AscendC::PrimT<T>>, &dst, &src, &bursts, padding);
}

}  // namespace ascsim

namespace AscendC {

// The enhanced parameters take effect only on the cube's paths.
#define ASCSIM_DATA_COPY(To, From)                                                                 \
    template <typename T>                                                                          \
    ASCSIM_API void DataCopy(const To<T>& dst, const From<T>& src, uint32_t count) {               \
        ascsim_copy(ASCSIM_CALL("DataCopy"), ascsim::movedAs<PrimT<T>>, &dst.view, &src.view,      \
                    uint64_t{count} * ascsim::bitsOf<PrimT<T>> / 8);                               \
    }                                                                                              \
    template <typename T>                                                                          \
    ASCSIM_API void DataCopy(const To<T>& dst, const From<T>& src, const DataCopyParams& params) { \
        ascsim::copyBlocks<T>(ASCSIM_CALL("DataCopy"), dst.view, src.view, params);                \
    }                                                                                              \
    template <typename T>                                                                          \
    ASCSIM_API void DataCopy(const To<T>& dst, const From<T>& src, const DataCopyParams& params,   \
                             const DataCopyEnhancedParams&) {                                      \
        ascsim::copyBlocks<T>(ASCSIM_CALL("DataCopy"), dst.view, src.view, params);                \
    }
ASCSIM_DATA_COPY(LocalTensor, GlobalTensor)
ASCSIM_DATA_COPY(GlobalTensor, LocalTensor)
ASCSIM_DATA_COPY(LocalTensor, LocalTensor)
#undef ASCSIM_DATA_COPY

template <typename T>
ASCSIM_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const SliceInfo dstSliceInfo[],
                         const SliceInfo srcSliceInfo[], uint32_t dimValue = 1) {
    ascsim_copy_slices(ASCSIM_CALL("DataCopy"), ascsim::movedAs<PrimT<T>>, &dst.view, &src.view,
                       {dstSliceInfo, dst.shape}, {srcSliceInfo, src.shape}, dimValue);
}

template <typename T>
ASCSIM_API void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const SliceInfo dstSliceInfo[],
                         const SliceInfo srcSliceInfo[], uint32_t dimValue = 1) {
    ascsim_copy_slices(ASCSIM_CALL("DataCopy"), ascsim::movedAs<PrimT<T>>, &dst.view, &src.view,
                       {dstSliceInfo, dst.shape}, {srcSliceInfo, src.shape}, dimValue);
}

template <typename T>
ASCSIM_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params) {
    ascsim_copy_to_nz(ASCSIM_CALL("DataCopy"), ascsim::movedAs<PrimT<T>>, &dst.view, &src.view, params.wide());
}

template <typename T>
ASCSIM_API void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params) {
    ascsim_copy_to_nd(ASCSIM_CALL("DataCopy"), ascsim::movedAs<PrimT<T>>, &dst.view, &src.view, &params);
}

template <typename T>
ASCSIM_API void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                            const DataCopyPadParams& pad) {
    const ascsim::Padding padding{pad.leftPadding, pad.rightPadding, pad.isPad, pad.paddingValue};
    ascsim::copyPadded<T>(ASCSIM_CALL("DataCopyPad"), dst.view, src.view, params, &padding);
}

template <typename T, typename = PrimT<T>>
ASCSIM_API void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                            const DataCopyPadExtParams<PrimT<T>>& pad) {
    const ascsim::Padding padding{pad.leftPadding, pad.rightPadding, pad.isPad, ascsim::toBits(pad.paddingValue)};
    ascsim::copyPadded<T>(ASCSIM_CALL("DataCopyPad"), dst.view, src.view, params, &padding);
}

template <typename T>
ASCSIM_API void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params) {
    ascsim::copyPadded<T>(ASCSIM_CALL("DataCopyPad"), dst.view, src.view, params, nullptr);
}

template <typename T>
ASCSIM_API void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params) {
    ascsim::copyPadded<T>(ASCSIM_CALL("DataCopyPad"), dst.view, src.view, params, nullptr);
}

template <typename T>
ASCSIM_API void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params) {
    ascsim_copy_to_nz(ASCSIM_CALL("DataCopy"), ascsim::movedAs<PrimT<T>>, &dst.view, &src.view, params.wide());
}

template <typename T, typename Params>
ASCSIM_API void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& params,
                            const Nd2NzParams& layout) {
    const ascsim::Bursts bursts{params.blockCount, params.blockLen, params.srcStride, params.dstStride};
    ascsim_copy_padded_to_nz(ASCSIM_CALL("DataCopyPad"), ascsim::movedAs<PrimT<T>>, &dst.view, &src.view, &bursts,
                             layout.wide());
}

template <typename T, TPosition = TPosition::MAX>
ASCSIM_API void SetPadValue(T paddingValue) {
    ascsim_set_pad_value(ASCSIM_CALL("SetPadValue"), ascsim::typeOf<T>, ascsim::toBits(paddingValue));
}

#define ASCSIM_SET_ATOMIC(name, setting)                                                          \
    template <typename T>                                                                         \
    ASCSIM_API void name() {                                                                      \
        ascsim_set_atomic(ASCSIM_CALL(#name), ascsim::AtomicSetting::setting, ascsim::typeOf<T>); \
    }
ASCSIM_SET_ATOMIC(SetAtomicAdd, Add)
ASCSIM_SET_ATOMIC(SetAtomicMax, Max)
ASCSIM_SET_ATOMIC(SetAtomicMin, Min)
ASCSIM_SET_ATOMIC(SetAtomicType, TypeOnly)
#undef ASCSIM_SET_ATOMIC

#define ASCSIM_ATOMIC_MODE(name, setting, type)                                                    \
    ASCSIM_API void name() {                                                                       \
        ascsim_set_atomic(ASCSIM_CALL(#name), ascsim::AtomicSetting::setting, ascsim::Type::type); \
    }
ASCSIM_ATOMIC_MODE(DisableDmaAtomic, None, None)
ASCSIM_ATOMIC_MODE(SetAtomicNone, None, None)

enum class AtomicDtype { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum class AtomicOp { ATOMIC_SUM };

// This register is for the scalar unit's atomic store, and leaves copies and plain stores as they are.
template <AtomicDtype type, AtomicOp>
ASCSIM_API void SetStoreAtomicConfig() {
    *ascsim_store_atomic_type(ASCSIM_CALL("SetStoreAtomicConfig")) = static_cast<uint8_t>(type);
}

ASCSIM_API void GetStoreAtomicConfig(uint16_t& atomicType, uint16_t& atomicOp) {
    atomicType = *ascsim_store_atomic_type(ASCSIM_CALL("GetStoreAtomicConfig"));
    atomicOp = static_cast<uint16_t>(AtomicOp::ATOMIC_SUM);
}

template <typename T>
ASCSIM_API void Fill(const GlobalTensor<T>& gmWorkspaceAddr, uint64_t size, T value) {
    ascsim_fill_global(ASCSIM_CALL("Fill"), ascsim::typeOf<T>, &gmWorkspaceAddr.view, size, ascsim::toBits(value),
                       true);
}

template <typename T>
ASCSIM_API void InitGlobalMemory(const GlobalTensor<T>& gmWorkspaceAddr, uint64_t size, T value) {
    ascsim_fill_global(ASCSIM_CALL("InitGlobalMemory"), ascsim::typeOf<T>, &gmWorkspaceAddr.view, size,
                       ascsim::toBits(value), true);
}

template <typename T>
ASCSIM_API void InitOutput(const GlobalTensor<T>& gmWorkspaceAddr, uint32_t size, T value = T()) {
    ascsim_fill_global(ASCSIM_CALL("InitOutput"), ascsim::typeOf<T>, &gmWorkspaceAddr.view, size, ascsim::toBits(value),
                       false);
}

}  // namespace AscendC

// The compiler's own intrinsics, on bare pointers.
ASCSIM_ATOMIC_MODE(set_atomic_none, None, None)
ASCSIM_ATOMIC_MODE(set_atomic_add, Add, None)
ASCSIM_ATOMIC_MODE(set_atomic_max, Max, None)
ASCSIM_ATOMIC_MODE(set_atomic_min, Min, None)
ASCSIM_ATOMIC_MODE(set_atomic_s8, TypeOnly, Int8)
ASCSIM_ATOMIC_MODE(set_atomic_s16, TypeOnly, Int16)
ASCSIM_ATOMIC_MODE(set_atomic_s32, TypeOnly, Int32)
ASCSIM_ATOMIC_MODE(set_atomic_f16, TypeOnly, Half)
ASCSIM_ATOMIC_MODE(set_atomic_bf16, TypeOnly, BFloat16)
ASCSIM_ATOMIC_MODE(set_atomic_f32, TypeOnly, Float)
#undef ASCSIM_ATOMIC_MODE

ASCSIM_API void set_mov_pad_val(uint64_t bits) {
    ascsim_set_pad_value(ASCSIM_CALL("set_mov_pad_val"), ascsim::Type::None, bits);
}

#define ASCSIM_RAW_COPY(name, To, From)                                                                           \
    ASCSIM_API void name(volatile void* dst, const volatile void* src, uint8_t, int64_t nBurst, int64_t lenBurst, \
                         int64_t srcGap, int64_t dstGap) {                                                        \
        const ascsim::Tensor to = ascsim::rawTensor(dst, ascsim::Memory::To);                                     \
        const ascsim::Tensor from = ascsim::rawTensor(src, ascsim::Memory::From);                                 \
        const ascsim::Bursts bursts{nBurst, lenBurst, srcGap, dstGap};                                            \
        ascsim_copy_blocks(ASCSIM_CALL(#name), ascsim::Type::UInt8, &to, &from, &bursts);                         \
    }
ASCSIM_RAW_COPY(copy_gm_to_ubuf, UB, GM)
ASCSIM_RAW_COPY(copy_ubuf_to_gm, GM, UB)
ASCSIM_RAW_COPY(copy_ubuf_to_ubuf, UB, UB)
#undef ASCSIM_RAW_COPY

#define ASCSIM_RAW_COPY(name, To, From, type)                                                                     \
    ASCSIM_API void name(volatile void* dst, const volatile void* src, uint8_t, int64_t nBurst, int64_t lenBurst, \
                         int64_t leftPadding, int64_t rightPadding, int64_t srcGap, int64_t dstGap) {             \
        const ascsim::Tensor to = ascsim::rawTensor(dst, ascsim::Memory::To);                                     \
        const ascsim::Tensor from = ascsim::rawTensor(src, ascsim::Memory::From);                                 \
        const ascsim::Bursts bursts{nBurst, lenBurst, srcGap, dstGap};                                            \
        const ascsim::Padding padding{leftPadding, rightPadding, false, 0};                                       \
        ascsim_copy_padded(ASCSIM_CALL(#name), ascsim::Type::type, &to, &from, &bursts, &padding);                \
    }
ASCSIM_RAW_COPY(copy_gm_to_ubuf_align_b8, UB, GM, UInt8)
ASCSIM_RAW_COPY(copy_gm_to_ubuf_align_b16, UB, GM, UInt16)
ASCSIM_RAW_COPY(copy_gm_to_ubuf_align_b32, UB, GM, UInt32)
ASCSIM_RAW_COPY(copy_ubuf_to_gm_align_b8, GM, UB, UInt8)
ASCSIM_RAW_COPY(copy_ubuf_to_gm_align_b16, GM, UB, UInt16)
ASCSIM_RAW_COPY(copy_ubuf_to_gm_align_b32, GM, UB, UInt32)
#undef ASCSIM_RAW_COPY

enum atomic_type_t { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum atomic_op_t { ATOMIC_SUM };

ASCSIM_API void set_st_atomic_cfg(atomic_type_t type, atomic_op_t) {
    *ascsim_store_atomic_type(ASCSIM_CALL("set_st_atomic_cfg")) = static_cast<uint8_t>(type);
}

// Libraries name it in helpers that few kernels call.
template <typename T>
ASCSIM_API void st_atomic(T, T*) {
    ascsim_unsupported(ASCSIM_CALL("st_atomic"), "st_atomic");
}
