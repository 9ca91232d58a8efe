// What the host can ask about the chip, the runtime and the data types.
#include <string_view>

#include "ascsim/scalar_types.h"
#include "device/chip.h"
#include "runtime/context.h"
#include "tiling/platform/platform_ascendc.h"

using namespace ascsim;
using namespace ascsim::runtime;
using device::chip;
using platform_ascendc::SocVersion;

namespace {

uint64_t bytesOf(const spec::Chip& described, Memory memory) { return described.memoryBytes[device::indexOf(memory)]; }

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

uint32_t separateVectorCores() { return chip().extraVectorCores != 0 ? chip().extraVectorCores : chip().vectorCores; }

int64_t attributeOf(Call call, aclrtDevAttr attribute) {
    switch (attribute) {
        case ACL_DEV_ATTR_AICORE_CORE_NUM:
        case ACL_DEV_ATTR_CUBE_CORE_NUM:
            return chip().cubeCores;
        case ACL_DEV_ATTR_VECTOR_CORE_NUM:
            return separateVectorCores();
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
            device::unsupported(call, format("%s with attribute %d", call.api, static_cast<int>(attribute)));
    }
}

uint32_t coresOf(aclrtDevResLimitType type) {
    return type == ACL_RT_DEV_RES_CUBE_CORE ? chip().cubeCores : separateVectorCores();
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
        device::systemWorkspaceBytes(described),
        static_cast<NpuArch>(described.npuArch),
        socVersionOf(described),
        {bytesOf(described, Memory::L0A), bytesOf(described, Memory::L0B), bytesOf(described, Memory::L0C),
         bytesOf(described, Memory::L1), described.l2Bytes, bytesOf(described, Memory::UB),
         bytesOf(described, Memory::GM), bytesOf(described, Memory::Fixpipe), bytesOf(described, Memory::Bias)}};
    return true;
}

const char* aclrtGetSocName() { return chip().socName; }

aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attr, int64_t* value) {
    return ACL_CALL([&](Call call) {
        requireDevice(call, deviceId);
        output(call, value, "value") = attributeOf(call, attr);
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

aclError aclrtGetDeviceResLimit(int32_t deviceId, aclrtDevResLimitType type, uint32_t* value) {
    return ACL_CALL([&](Call call) {
        requireDevice(call, deviceId);
        output(call, value, "value") = coresOf(type);
    });
}

aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t* value) {
    return ACL_CALL([&](Call call) { output(call, value, "value") = coresOf(type); });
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
