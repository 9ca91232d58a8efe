// The operator libraries' questions about the chip.
#pragma once

#include <string>

#include "acl/acl_rt.h"
#include "aclnn/aclnn_base.h"
#include "graph/ascend_string.h"
#include "platform/platform_infos_def.h"
#include "tiling/platform/platform_ascendc.h"

namespace op {

// Code compares these by their order, which is not that of PlatformAscendC's.
enum class SocVersion {
    ASCEND910,
    ASCEND910B,
    ASCEND910_93,
    ASCEND950,
    ASCEND910_95 = ASCEND950,
    ASCEND910E,
    ASCEND310,
    ASCEND310P,
    ASCEND310B,
    ASCEND310C,
    ASCEND610LITE,
    KIRINX90,
    KIRIN9030,
    ASCEND350,
    RESERVED_VERSION = 99999
};

class PlatformInfo {
public:
    // Unlike PlatformAscendC, it tells an A3 from an A2.
    SocVersion GetSocVersion() const {
        if (GetSocLongVersion().find("910_93") != std::string::npos) return SocVersion::ASCEND910_93;
        switch (platform.GetSocVersion()) {
            case platform_ascendc::SocVersion::ASCEND910:
                return SocVersion::ASCEND910;
            case platform_ascendc::SocVersion::ASCEND910B:
                return SocVersion::ASCEND910B;
            case platform_ascendc::SocVersion::ASCEND950:
                return SocVersion::ASCEND950;
            case platform_ascendc::SocVersion::ASCEND310P:
                return SocVersion::ASCEND310P;
            case platform_ascendc::SocVersion::ASCEND310B:
                return SocVersion::ASCEND310B;
            default:
                return SocVersion::RESERVED_VERSION;
        }
    }
    std::string GetSocLongVersion() const { return aclrtGetSocName(); }
    NpuArch GetCurNpuArch() const { return platform.GetCurNpuArch(); }
    uint32_t GetCubeCoreNum() const { return platform.GetCoreNumAic(); }
    uint32_t GetVectorCoreNum() const { return platform.GetCoreNumAiv(); }
    int32_t GetDeviceId() const {
        int32_t device = 0;
        return aclrtGetDevice(&device) == ACL_SUCCESS ? device : -1;
    }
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
