// The chip as the graph engine describes it.
#pragma once
#ifdef ASCSIM_SHARES_INLINE_FUNCTIONS
#pragma interface
#endif

#include <map>
#include <string>

#include "tiling/platform/platform_ascendc.h"

// The chip's full name, or its series'.
ASCSIM_EXPORT const char* ascsim_soc_name(bool isShort);
ASCSIM_EXPORT uint32_t ascsim_soc_megahertz();

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos {
public:
    static PlatFormInfos* ofChip() {
        static PlatFormInfos instance;
        return &instance;
    }

    bool Init() { return true; }
    uint32_t GetCoreNum() const { return GetCoreNumByType(coreType); }
    uint32_t GetCoreNumWithLock() const { return GetCoreNum(); }
    void SetCoreNumByCoreType(const std::string& type) { coreType = type; }
    uint32_t GetCoreNumByType(const std::string& type) const {
        return type == "VectorCore" || type == "MIX_AIV" || type == "AIV" ? chip().GetCoreNumAiv()
                                                                          : chip().GetCoreNumAic();
    }

    void GetLocalMemSize(const LocalMemType& type, uint64_t& size) const {
        chip().GetCoreMemSize(static_cast<platform_ascendc::CoreMemType>(type), size);
    }
    ASCSIM_API void GetLocalMemBw(const LocalMemType&, uint64_t&) const {
        ascsim_unsupported(ASCSIM_CALL("GetLocalMemBw"), "GetLocalMemBw");
    }

    // False for a figure that ascsim does not have.
    inline bool GetPlatformRes(const std::string& label, const std::string& key, std::string& value) const;
    inline bool GetPlatformRes(const std::string& label, std::map<std::string, std::string>& section) const;

    template <typename... Arguments>
    bool GetPlatformResWithLock(Arguments&&... arguments) const {
        return GetPlatformRes(arguments...);
    }

private:
    static platform_ascendc::PlatformAscendC chip() { return platform_ascendc::PlatformAscendC(nullptr); }

    std::string sizeOf(LocalMemType type) const {
        uint64_t size = 0;
        GetLocalMemSize(type, size);
        return std::to_string(size);
    }

    std::string coreType = "VectorCore";
};

}  // namespace fe

#ifndef ASCSIM_OMITS_BODIES

inline bool fe::PlatFormInfos::GetPlatformRes(const std::string& label, const std::string& key,
                                              std::string& value) const {
    std::map<std::string, std::string> section;
    if (!GetPlatformRes(label, section) || section.count(key) == 0) return false;
    value = section[key];
    return true;
}

inline bool fe::PlatFormInfos::GetPlatformRes(const std::string& label,
                                              std::map<std::string, std::string>& section) const {
    const std::string cubes = std::to_string(chip().GetCoreNumAic());
    const NpuArch arch = chip().GetCurNpuArch();
    const bool isSplit = arch == NpuArch::DAV_2201 || arch == NpuArch::DAV_3510;
    if (label == "version") {
        section = {{"SoC_version", ascsim_soc_name(false)},
                   {"Short_SoC_version", ascsim_soc_name(true)},
                   {"NpuArch", std::to_string(static_cast<uint32_t>(arch))}};
    } else if (label == "SoCInfo") {
        section = {{"ai_core_cnt", cubes},
                   {"cube_core_cnt", cubes},
                   {"cube_vector_combine", isSplit ? "split" : "fuse"},
                   {"vector_core_cnt", std::to_string(chip().GetCoreNumAiv())},
                   {"l2_size", sizeOf(LocalMemType::L2)},
                   {"memory_size", sizeOf(LocalMemType::HBM)}};
    } else if (label == "AICoreSpec") {
        section = {{"ub_size", sizeOf(LocalMemType::UB)},
                   {"l1_size", sizeOf(LocalMemType::L1)},
                   {"l0_a_size", sizeOf(LocalMemType::L0_A)},
                   {"l0_b_size", sizeOf(LocalMemType::L0_B)},
                   {"l0_c_size", sizeOf(LocalMemType::L0_C)},
                   {"ubblock_size", "32"},
                   {"cube_freq", std::to_string(ascsim_soc_megahertz())}};
    } else if (label == "AICoreintrinsicDtypeMap") {
        // Tilings tell the generations apart by the instructions that a chip has, and their types.
        section = {{"Intrinsic_mmad", "s32s8s8,f32f16f16"}};
        if (isSplit || arch == NpuArch::DAV_3002) {
            section["Intrinsic_mmad"] += ",f32bf16bf16,f32f32f32";
            section["Intrinsic_fix_pipe_l0c2out"] = "f32,s32,f16";
            section["Intrinsic_data_move_out2l1_nd2nz"] = "s8,f16,f32";
            section["Intrinsic_data_move_l12bt"] = arch == NpuArch::DAV_3510 ? "f16,f32,s32,bf16" : "f16,f32,s32";
        } else {
            section["Intrinsic_data_move_l0c2ub"] = section["Intrinsic_data_move_l12ub"] = "f16,f32,s32";
        }
    } else {
        return false;
    }
    return true;
}

#endif
