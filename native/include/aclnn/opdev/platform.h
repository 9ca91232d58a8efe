// The operator libraries' questions about the chip.
#pragma once

#include <string>

#include "acl/acl_base.h"
#include "aclnn/aclnn_base.h"
#include "graph/ascend_string.h"
#include "platform/platform_infos_def.h"
#include "tiling/platform/platform_ascendc.h"

namespace op {

using platform_ascendc::SocVersion;

class PlatformInfo {
public:
    // Unlike PlatformAscendC, it tells an A3 from an A2.
    SocVersion GetSocVersion() const {
        return GetSocLongVersion().find("910_93") == std::string::npos ? platform.GetSocVersion()
                                                                       : SocVersion::ASCEND910_93;
    }
    std::string GetSocLongVersion() const { return aclrtGetSocName(); }
    NpuArch GetCurNpuArch() const { return platform.GetCurNpuArch(); }
    uint32_t GetCubeCoreNum() const { return platform.GetCoreNumAic(); }
    uint32_t GetVectorCoreNum() const { return platform.GetCoreNumAiv(); }
    bool Valid() const { return true; }
    int64_t GetBlockSize() const { return 32; }

private:
    platform_ascendc::PlatformAscendC platform{nullptr};
};

inline const PlatformInfo& GetCurrentPlatformInfo() {
    static const PlatformInfo info;
    return info;
}

inline ge::AscendString ToString(SocVersion version) {
    switch (version) {
        case SocVersion::ASCEND910:
            return "Ascend910";
        case SocVersion::ASCEND910B:
            return "Ascend910B";
        case SocVersion::ASCEND910_93:
            return "Ascend910_93";
        case SocVersion::ASCEND950:
            return "Ascend950";
        case SocVersion::ASCEND310P:
            return "Ascend310P";
        case SocVersion::ASCEND310B:
            return "Ascend310B";
        default:
            return "UnknownSocVersion";
    }
}

}  // namespace op
