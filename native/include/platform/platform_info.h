// The chip as inference functions ask for it, which have no platform in their context.
#pragma once

#include "platform/platform_infos_def.h"

namespace fe {

// These have only the figures that ascsim knows, so that no other reads as zero.
struct StrInfo {
    std::string short_soc_version;
};

struct SoCInfo {
    uint32_t ai_core_cnt, vector_core_cnt;
    uint64_t memory_size, l2_size;
};

struct AiCoreSpec {
    uint64_t l0_a_size, l0_b_size, l0_c_size, l1_size, ub_size, ubblock_size;
};

struct PlatformInfo {
    StrInfo str_info;
    SoCInfo soc_info;
    AiCoreSpec ai_core_spec;
};

struct OptionalInfo {
    std::string soc_version;
    uint32_t ai_core_num;
};

class OptionalInfos {
public:
    bool Init() { return true; }
    std::string GetSocVersion() const { return ascsim_soc_name(false); }
    uint32_t GetAICoreNum() const { return PlatFormInfos().GetCoreNumByType("AiCore"); }
};

class PlatformInfoManager {
public:
    static PlatformInfoManager& Instance() {
        static PlatformInfoManager instance;
        return instance;
    }
    static PlatformInfoManager& GeInstance() { return Instance(); }

    uint32_t InitializePlatformInfo() { return 0; }

    uint32_t GetPlatformInfoWithOutSocVersion(PlatFormInfos& platform, OptionalInfos&) {
        platform = PlatFormInfos();
        return 0;
    }

    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& platform, OptionalInfo& optional) {
        const PlatFormInfos chip;
        const auto bytes = [&](LocalMemType type) -> uint64_t {
            uint64_t size = 0;
            chip.GetLocalMemSize(type, size);
            return size;
        };
        platform.str_info = {ascsim_soc_name(true)};
        platform.soc_info = {chip.GetCoreNumByType("AiCore"), chip.GetCoreNumByType("VectorCore"),
                             bytes(LocalMemType::HBM), bytes(LocalMemType::L2)};
        platform.ai_core_spec = {bytes(LocalMemType::L0_A), bytes(LocalMemType::L0_B), bytes(LocalMemType::L0_C),
                                 bytes(LocalMemType::L1),   bytes(LocalMemType::UB),   32};
        optional = {ascsim_soc_name(false), platform.soc_info.ai_core_cnt};
        return 0;
    }
};

}  // namespace fe
