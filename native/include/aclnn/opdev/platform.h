// The operator libraries' questions about the chip.
#pragma once

#include <string>

#include "acl/acl_base.h"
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
    int64_t GetBlockSize() const { return 32; }

private:
    platform_ascendc::PlatformAscendC platform{nullptr};
};

inline const PlatformInfo& GetCurrentPlatformInfo() {
    static const PlatformInfo info;
    return info;
}

}  // namespace op
