// Kinds of element types, and which may become which.
#pragma once

#include "aclnn/opdev/common_types.h"

namespace op {

constexpr uint32_t kDataTypeSizeBitOffset = ge::kDataTypeSizeBitOffset;

inline bool CheckType(DataType type, const std::initializer_list<DataType>& types) {
    return std::find(types.begin(), types.end(), type) != types.end();
}

inline bool IsComplexType(DataType type) {
    return CheckType(type, {ge::DT_COMPLEX32, ge::DT_COMPLEX64, ge::DT_COMPLEX128});
}

inline bool IsFloatingType(DataType type) {
    return CheckType(type, {ge::DT_DOUBLE, ge::DT_BF16, ge::DT_HIFLOAT8}) ||
           std::strncmp(ascsim::nameOfElement(type), "DT_FLOAT", std::strlen("DT_FLOAT")) == 0;
}

inline bool IsIntegralType(DataType type, bool includesBool = false) {
    return (includesBool && type == ge::DT_BOOL) ||
           CheckType(type, {ge::DT_INT8, ge::DT_INT16, ge::DT_INT32, ge::DT_INT64, ge::DT_UINT8, ge::DT_UINT16,
                            ge::DT_UINT32, ge::DT_UINT64});
}

inline bool IsRealNumberType(DataType type) { return IsFloatingType(type) || IsIntegralType(type); }

inline bool IsNumberType(DataType type) {
    return IsRealNumberType(type) ||
           CheckType(type, {ge::DT_COMPLEX64, ge::DT_COMPLEX128, ge::DT_QINT8, ge::DT_QUINT8, ge::DT_QINT32});
}

inline bool IsBasicType(DataType type) {
    return CheckType(type, {ge::DT_QINT16, ge::DT_QUINT16}) ||
           (IsNumberType(type) && !(IsFloatingType(type) && ascsim::bitsOfElement(type) < 16));
}

// Not to a lower kind: complex, then real, then integer, then bool.
inline bool CanCast(DataType from, DataType to) {
    if (to == ge::DT_BOOL) return from == ge::DT_BOOL;
    return IsComplexType(from) ? IsComplexType(to) : !(IsFloatingType(from) && IsIntegralType(to));
}

inline DataType PromoteType(DataType left, DataType right) { return ascsim_promoted_type(left, right); }

constexpr DataType ToOpDataType(aclDataType type) {
    return type == ACL_DT_UNDEFINED ? ge::DT_UNDEFINED : static_cast<DataType>(type);
}

inline aclDataType ToAclDataType(DataType type) {
    return type == ge::DT_UNDEFINED ? ACL_DT_UNDEFINED : static_cast<aclDataType>(type);
}

inline DataType ToDataType(const std::string& name) { return ge::TypeUtils::SerialStringToDataType(name); }

inline ge::AscendString ToString(const std::initializer_list<DataType>& types) {
    std::string text;
    for (const DataType type : types) text += (text.empty() ? "" : ", ") + std::string(ToString(type).GetString());
    return ("[" + text + "]").c_str();
}

}  // namespace op
