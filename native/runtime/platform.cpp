// What the host can ask about the chip, the runtime and the data types.
#include <cstdio>
#include <string_view>

#include "ascsim/core/scalar_types.h"
#include "machine/chip.h"
#include "runtime/context.h"
#include "tiling/platform/platform_ascendc.h"

using namespace ascsim;
using namespace ascsim::runtime;
using machine::chip;
using platform_ascendc::SocVersion;

namespace {

// The release of the toolkit whose reference the runtime follows.
constexpr int toolkitMajor = 9, toolkitMinor = 2;

uint64_t bytesOf(const spec::Chip& described, Memory memory) { return described.memoryBytes[machine::indexOf(memory)]; }

// A2 and A3 report less than InitBuffer may take, and some tiling functions add the difference back.
uint64_t reportedUbBytes(const spec::Chip& described) {
    return bytesOf(described, Memory::UB) - described.reservedUbBytes;
}

SocVersion socVersionOf(const spec::Chip& described) {
    constexpr std::pair<std::string_view, SocVersion> versions[] = {
        {"ASCEND910", SocVersion::ASCEND910},   {"ASCEND910B", SocVersion::ASCEND910B},
        {"ASCEND310P", SocVersion::ASCEND310P}, {"ASCEND310B", SocVersion::ASCEND310B},
        {"ASCEND950", SocVersion::ASCEND950},   {"KIRINX90", SocVersion::KIRINX90},
        {"KIRIN9030", SocVersion::KIRIN9030}};
    for (const auto& [name, version] : versions) {
        if (name == described.socVersion) return version;
    }
    return SocVersion::RESERVED_VERSION;
}

int64_t attributeOf(Call call, aclrtDevAttr attribute) {
    switch (attribute) {
        case ACL_DEV_ATTR_AICORE_CORE_NUM:
        case ACL_DEV_ATTR_CUBE_CORE_NUM:
            return chip().cubeCores;
        case ACL_DEV_ATTR_VECTOR_CORE_NUM:
            return coresOfChip(ACL_RT_DEV_RES_VECTOR_CORE);
        case ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE:
            return static_cast<int64_t>(bytesOf(chip(), Memory::UB));
        case ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE:
            return static_cast<int64_t>(bytesOf(chip(), Memory::GM));
        case ACL_DEV_ATTR_L2_CACHE_SIZE:
            return static_cast<int64_t>(chip().l2Bytes);
        case ACL_DEV_ATTR_IS_VIRTUAL:
            return 0;
        case ACL_DEV_ATTR_NPU_ARCH:
            return chip().npuArch;
        default:
            machine::unsupported(call, format("%s with attribute %d", call.api, static_cast<int>(attribute)));
    }
}

}  // namespace

bool ascsim_platform(const char* name, Platform* platform) {
    const spec::Chip* found = name == nullptr ? &chip() : spec::findChip(name);
    if (found == nullptr) return false;
    const spec::Chip& described = *found;
    *platform = {
        described.cubeCores,
        described.vectorCores,
        described.extraVectorCores,
        described.systemWorkspaceBytes,
        static_cast<NpuArch>(described.npuArch),
        socVersionOf(described),
        {bytesOf(described, Memory::L0A), bytesOf(described, Memory::L0B), bytesOf(described, Memory::L0C),
         bytesOf(described, Memory::L1), described.l2Bytes, reportedUbBytes(described), bytesOf(described, Memory::GM),
         bytesOf(described, Memory::Fixpipe), bytesOf(described, Memory::Bias)}};
    return true;
}

const char* aclrtGetSocName() { return chip().socName; }

aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attr, int64_t* value) {
    return ACL_CALL([&](Call call) {
        requireDevice(call, deviceId);
        output(call, value, "value") =
            attr == ACL_DEV_ATTR_PHY_CHIP_ID ? visibleDevices()[deviceId] : attributeOf(call, attr);
    });
}

aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo deviceInfo, int64_t* value) {
    return ACL_CALL([&](Call call) {
        constexpr aclrtDevAttr attributes[] = {ACL_DEV_ATTR_AICORE_CORE_NUM, ACL_DEV_ATTR_VECTOR_CORE_NUM,
                                               ACL_DEV_ATTR_L2_CACHE_SIZE};
        requireDevice(call, deviceId);
        if (static_cast<size_t>(deviceInfo) >= std::size(attributes)) {
            refuse(call, ACL_ERROR_INVALID_PARAM, "deviceInfo is not an aclDeviceInfo");
        }
        output(call, value, "value") = attributeOf(call, attributes[deviceInfo]);
    });
}

aclError aclrtGetDeviceCapability(int32_t deviceId, aclrtDevFeatureType devFeatureType, int32_t* value) {
    return ACL_CALL([&](Call call) {
        requireDevice(call, deviceId);
        if (devFeatureType != ACL_FEATURE_TSCPU_TASK_UPDATE_SUPPORT_AIC_AIV &&
            devFeatureType != ACL_FEATURE_SYSTEM_MEMQ_EVENT_CROSS_DEV) {
            refuse(call, ACL_ERROR_INVALID_PARAM, "devFeatureType is not an aclrtDevFeatureType");
        }
        // The simulated device has neither, so a program that asks takes its other path.
        output(call, value, "value") = ACL_DEV_FEATURE_NOT_SUPPORT;
    });
}

aclError aclrtCheckArchCompatibility(const char* socVersion, int32_t* canCompatible) {
    return ACL_CALL([&](Call call) {
        const spec::Chip* other = spec::findChip(&output(call, socVersion, "socVersion"));
        if (other == nullptr) refuse(call, ACL_ERROR_RT_PARAM_INVALID, format("%s is not a chip", socVersion));
        output(call, canCompatible, "canCompatible") = other->npuArch == chip().npuArch;
    });
}

aclError aclGetCannAttributeList(const aclCannAttr** cannAttrList, size_t* num) {
    static constexpr aclCannAttr all[] = {ACL_CANN_ATTR_INF_NAN, ACL_CANN_ATTR_BF16, ACL_CANN_ATTR_JIT_COMPILE};
    return ACL_CALL([&](Call call) {
        output(call, cannAttrList, "cannAttrList") = all;
        output(call, num, "num") = std::size(all);
    });
}

aclError aclGetCannAttribute(aclCannAttr cannAttr, int32_t* value) {
    return ACL_CALL([&](Call call) {
        // Operators are never compiled on the fly.
        const bool values[] = {true, !chip().unifiedCore, false};
        if (static_cast<size_t>(cannAttr) >= std::size(values)) {
            refuse(call, ACL_ERROR_INVALID_PARAM, "cannAttr is not an aclCannAttr");
        }
        output(call, value, "value") = values[cannAttr];
    });
}

aclError aclsysGetVersionStr(char* pkgName, char* versionStr) {
    return ACL_CALL([&](Call call) {
        output(call, pkgName, "pkgName");
        std::snprintf(&output(call, versionStr, "versionStr"), ACL_PKG_VERSION_MAX_SIZE, "%d.%d.0", toolkitMajor,
                      toolkitMinor);
    });
}

aclError aclsysGetVersionNum(char* pkgName, int32_t* versionNum) {
    return ACL_CALL([&](Call call) {
        output(call, pkgName, "pkgName");
        output(call, versionNum, "versionNum") = toolkitMajor * 10000000 + toolkitMinor * 100000;
    });
}

aclError aclsysGetCANNVersion(aclCANNPackageName, aclCANNPackageVersion* version) {
    return ACL_CALL([&](Call call) {
        aclCANNPackageVersion& parts = output(call, version, "version") = {};
        std::snprintf(parts.version, sizeof parts.version, "%d.%d.0", toolkitMajor, toolkitMinor);
        std::snprintf(parts.majorVersion, sizeof parts.majorVersion, "%d", toolkitMajor);
        std::snprintf(parts.minorVersion, sizeof parts.minorVersion, "%d", toolkitMinor);
        parts.releaseVersion[0] = '0';
    });
}

aclError aclrtGetRunMode(aclrtRunMode* runMode) {
    return ACL_CALL([&](Call call) { output(call, runMode, "runMode") = ACL_HOST; });
}

aclError aclrtGetVersion(int32_t* majorVersion, int32_t* minorVersion, int32_t* patchVersion) {
    return ACL_CALL([&](Call call) {
        output(call, majorVersion, "majorVersion") = ACL_MAJOR_VERSION;
        output(call, minorVersion, "minorVersion") = ACL_MINOR_VERSION;
        output(call, patchVersion, "patchVersion") = ACL_PATCH_VERSION;
    });
}

float aclFloat16ToFloat(aclFloat16 value) { return static_cast<float>(fromBits<half>(value)); }

aclFloat16 aclFloatToFloat16(float value) { return static_cast<aclFloat16>(toBits(static_cast<half>(value))); }

size_t aclDataTypeSize(aclDataType dataType) {
    switch (dataType) {
        case ACL_DT_UNDEFINED:
        case ACL_STRING:
            return 0;
        case ACL_FLOAT16:
        case ACL_BF16:
        case ACL_INT16:
        case ACL_UINT16:
            return 2;
        case ACL_FLOAT:
        case ACL_INT32:
        case ACL_UINT32:
        case ACL_COMPLEX32:
            return 4;
        case ACL_DOUBLE:
        case ACL_INT64:
        case ACL_UINT64:
        case ACL_COMPLEX64:
            return 8;
        case ACL_COMPLEX128:
            return 16;
        default:
            return 1;
    }
}
