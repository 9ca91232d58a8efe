// The graph engine's names for element types, formats and outcomes.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ascsim/host/type_names.h"

#define VAR_UNUSED __attribute__((unused))

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;
using graphStatus = uint32_t;
using Status = uint32_t;

constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_NOT_CHANGED = 1343242304;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = 50331644;
constexpr graphStatus GRAPH_NULL_PTR = 50331538;
constexpr Status SUCCESS = 0;
constexpr Status FAILED = 0xFFFFFFFF;
constexpr Status PARAM_INVALID = 1343225857;

constexpr int64_t SHAPE_RANGE_LOWER_LIMIT = 0;
constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;
static const std::vector<int64_t> UNKNOWN_SHAPE VAR_UNUSED = {UNKNOWN_DIM};
static const std::vector<int64_t> UNKNOWN_RANK VAR_UNUSED = {UNKNOWN_DIM_NUM};

// A type narrower than a byte gives this plus its bits.
constexpr int32_t kDataTypeSizeBitOffset = 1000;
constexpr uint32_t kBitNumOfOneByte = 8;

ASCSIM_CONSTEXPR14 int GetSizeByDataType(DataType type) {
    const int bits = ascsim::bitsOfElement(type);
    return bits == 0 ? -1 : bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

// -1 if it cannot be known.
inline int64_t GetSizeInBytes(int64_t elementCount, DataType type) {
    int64_t bits = ascsim::bitsOfElement(type);
    if (elementCount < 0 || bits == 0 || __builtin_mul_overflow(bits, elementCount, &bits)) return -1;
    return bits / 8 + (bits % 8 != 0);
}

// The bits above a format's lowest byte hold a sub-format and the size of C0.
inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
inline int32_t GetSubFormat(int32_t format) { return format >> 8 & 0xffff; }
inline int32_t GetC0Format(int32_t format) { return format >> 24 & 0xf; }
inline bool HasSubFormat(int32_t format) { return GetSubFormat(format) > 0; }
inline bool HasC0Format(int32_t format) { return GetC0Format(format) > 0; }
inline int64_t GetC0Value(int32_t format) { return HasC0Format(format) ? int64_t{1} << (GetC0Format(format) - 1) : -1; }
inline int32_t GetFormatFromSub(int32_t primary, int32_t sub) { return (primary & 0xff) | (sub & 0xffff) << 8; }
inline const char_t* GetFormatName(Format format) { return ascsim::nameOfFormat(GetPrimaryFormat(format)); }

}  // namespace ge
