// Formats, as ACL and the graph engine spell them.
#pragma once

#include "aclnn/opdev/common_types.h"

namespace op {

using ge::GetPrimaryFormat;
using ge::GetSubFormat;
using ge::HasC0Format;
using ge::HasSubFormat;

inline Format GetPrimaryFormat(Format format) { return static_cast<Format>(ge::GetPrimaryFormat(format)); }
inline Format GetFormatFromSub(int32_t primary, int32_t sub) {
    return static_cast<Format>(ge::GetFormatFromSub(primary, sub));
}
inline Format ToFormat(const std::string& name) { return ge::TypeUtils::SerialStringToFormat(name); }
inline ge::AscendString ToString(Format format) { return ge::GetFormatName(format); }

inline Format ToOpFormat(aclFormat format) {
    return format == ACL_FORMAT_UNDEFINED ? ge::FORMAT_MAX : static_cast<Format>(format);
}
inline aclFormat ToAclFormat(Format format) {
    return format == ge::FORMAT_MAX ? ACL_FORMAT_UNDEFINED : static_cast<aclFormat>(format);
}

// Whether it stores elements in blocks, where the others only name the axes.
inline bool IsPrivateFormat(Format format) {
    const std::string name = ge::GetFormatName(format);
    return name.find("FRACTAL") != std::string::npos || name.find("C1") != std::string::npos;
}

}  // namespace op
