// The vector unit's control registers: mask, saturation and dequantisation.
#pragma once

#include "ascsim/vector/abi.h"

namespace AscendC {

enum class MaskMode : uint8_t { NORMAL, COUNTER };
enum class SaturationMode : uint8_t { FLOAT, CAST };

constexpr int32_t VDEQ_TENSOR_SIZE = 16;

struct VdeqInfo {
    ASCSIM_HELPER VdeqInfo() {}
    ASCSIM_HELPER VdeqInfo(const float scales[], const int16_t offsets[], const bool signModes[]) {
        __builtin_memcpy(vdeqScale, scales, sizeof vdeqScale);
        __builtin_memcpy(vdeqOffset, offsets, sizeof vdeqOffset);
        __builtin_memcpy(vdeqSignMode, signModes, sizeof vdeqSignMode);
    }

    float vdeqScale[VDEQ_TENSOR_SIZE] = {};
    int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
    bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

}  // namespace AscendC

ASCSIM_EXPORT void ascsim_set_mask(ascsim::Call call, uint64_t high, uint64_t low);
ASCSIM_EXPORT void ascsim_set_mask_lanes(ascsim::Call call, int64_t lanes);
ASCSIM_EXPORT void ascsim_set_counter_mode(ascsim::Call call, bool on);
ASCSIM_EXPORT void ascsim_set_saturation(ascsim::Call call, AscendC::SaturationMode mode, bool on);
ASCSIM_EXPORT bool ascsim_saturation(ascsim::Call call, AscendC::SaturationMode mode);
ASCSIM_EXPORT uint64_t ascsim_control(ascsim::Call call);
// What ResetCtrlSpr gives.
ASCSIM_EXPORT uint64_t ascsim_reset_control();
ASCSIM_EXPORT void ascsim_set_control(ascsim::Call call, uint64_t bits);
ASCSIM_EXPORT void ascsim_set_deq_register(ascsim::Call call, uint64_t bits);
ASCSIM_EXPORT void ascsim_set_deq_half(ascsim::Call call, uint64_t bits);
ASCSIM_EXPORT void ascsim_set_deq_scale(ascsim::Call call, float scale, int16_t offset, bool isSigned);
ASCSIM_EXPORT void ascsim_set_deq_table(ascsim::Call call, const ascsim::Tensor* table, const AscendC::VdeqInfo& info);

namespace ascsim {

// Of the control register.
constexpr uint64_t controlBits(int first, int last) { return (~uint64_t{0} >> (63 - last + first)) << first; }

ASCSIM_HELPER void setControlBits(Call call, uint64_t which, uint64_t bits) {
    ascsim_set_control(call, (ascsim_control(call) & ~which) | (bits & which));
}

}  // namespace ascsim

namespace AscendC {

ASCSIM_API void SetMaskCount() { ascsim_set_counter_mode(ASCSIM_CALL("SetMaskCount"), true); }
ASCSIM_API void SetMaskNorm() { ascsim_set_counter_mode(ASCSIM_CALL("SetMaskNorm"), false); }
ASCSIM_API void ResetMask() { ascsim_set_mask(ASCSIM_CALL("ResetMask"), UINT64_MAX, UINT64_MAX); }

template <typename T, MaskMode mode = MaskMode::NORMAL>
ASCSIM_API void SetVectorMask(uint64_t maskHigh, uint64_t maskLow) {
    ascsim_set_mask(ASCSIM_CALL("SetVectorMask"), maskHigh, maskLow);
}
template <typename T, MaskMode mode = MaskMode::NORMAL>
ASCSIM_API void SetVectorMask(int64_t len) {
    if constexpr (mode == MaskMode::COUNTER) {
        ascsim_set_mask(ASCSIM_CALL("SetVectorMask"), 0, static_cast<uint64_t>(len));
    } else {
        ascsim_set_mask_lanes(ASCSIM_CALL("SetVectorMask"), len);
    }
}

template <SaturationMode mode>
ASCSIM_API void SetSaturationFlag(bool enableSat) {
    ascsim_set_saturation(ASCSIM_CALL("SetSaturationFlag"), mode, enableSat);
}
template <SaturationMode mode>
ASCSIM_API bool GetSaturationFlag() {
    return ascsim_saturation(ASCSIM_CALL("GetSaturationFlag"), mode);
}

template <int8_t startBit, int8_t endBit>
ASCSIM_API void SetCtrlSpr(int64_t value) {
    ascsim::setControlBits(ASCSIM_CALL("SetCtrlSpr"), ascsim::controlBits(startBit, endBit),
                           uint64_t(value) << startBit);
}
template <int8_t startBit, int8_t endBit>
ASCSIM_API int64_t GetCtrlSpr() {
    return (ascsim_control(ASCSIM_CALL("GetCtrlSpr")) & ascsim::controlBits(startBit, endBit)) >> startBit;
}
template <int8_t startBit, int8_t endBit>
ASCSIM_API void ResetCtrlSpr() {
    ascsim::setControlBits(ASCSIM_CALL("ResetCtrlSpr"), ascsim::controlBits(startBit, endBit), ascsim_reset_control());
}

// The library's own spellings, which kernels borrow.
struct AscendCUtils {
    template <typename T, bool isSetMask = true>
    static ASCSIM_API void SetMask(uint64_t maskHigh, uint64_t maskLow) {
        if constexpr (isSetMask) ascsim_set_mask(ASCSIM_CALL("SetVectorMask"), maskHigh, maskLow);
    }
    template <typename T, bool isSetMask = true>
    static ASCSIM_API void SetMask(int64_t len) {
        if constexpr (isSetMask) ascsim_set_mask_lanes(ASCSIM_CALL("SetVectorMask"), len);
    }
    template <typename T>
    static ASCSIM_API void SetMaskCount() {
        ascsim_set_counter_mode(ASCSIM_CALL("SetMaskCount"), true);
    }
    template <typename T>
    static ASCSIM_API void SetMaskNorm() {
        ascsim_set_counter_mode(ASCSIM_CALL("SetMaskNorm"), false);
    }
    static constexpr int32_t GetBitSize(int32_t byteSize) { return byteSize * 8; }
    static constexpr int32_t GetC0Size() { return 32; }
    static constexpr int32_t GetC0Count(int32_t dtypeSize) { return GetC0Size() / dtypeSize; }
    static ASCSIM_API void ResetMask() { ascsim_set_mask(ASCSIM_CALL("ResetMask"), UINT64_MAX, UINT64_MAX); }
    static ASCSIM_API int64_t GetRsvdCnt() {
        return ascsim_vector_result(ASCSIM_CALL("GetRsvdCnt"), ascsim::VectorResult::Gathered);
    }
    static ASCSIM_API void SetOverflow(uint64_t keepsInfinity) {
        ascsim_set_saturation(ASCSIM_CALL("SetOverflow"), SaturationMode::FLOAT, keepsInfinity == 0);
    }
};

ASCSIM_API void SetDeqScale(half scale) { ascsim_set_deq_half(ASCSIM_CALL("SetDeqScale"), ascsim::toBits(scale)); }
ASCSIM_API void SetDeqScale(float scale, int16_t offset, bool signMode) {
    ascsim_set_deq_scale(ASCSIM_CALL("SetDeqScale"), scale, offset, signMode);
}
template <typename T>
ASCSIM_API void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& vdeqInfo) {
    ascsim_set_deq_table(ASCSIM_CALL("SetDeqScale"), &vdeq.view, vdeqInfo);
}

}  // namespace AscendC
