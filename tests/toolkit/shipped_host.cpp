// Host code as the operator libraries write it, with declarations of its own beside the toolkit's.
#include <cstdint>
#include <cstdio>

extern "C" int32_t CheckLogLevel(int32_t moduleId, int32_t logLevel);

namespace optiling {}
using namespace optiling;

#include "acl/acl.h"
#include "base/alog_pub.h"
#include "common/util/error_manager/error_manager.h"
#include "log/log.h"
#include "platform/platform_info.h"
#include "register/register_types.h"
#include "runtime/rt.h"
#include "tiling/tiling_api.h"
#include "toolchain/slog.h"

static_assert(OP == 63 && static_cast<int>(NpuArch::DAV_5102) == 5102, "");
static_assert(AscendC::BLOCK_CUBE == 16 && AscendC::ONE_BLK_SIZE == 32 && sizeof(matmul_tiling::half) == 8, "");

class FMK_FUNC_HOST_VISIBILITY Registry {
public:
    int size;
};

// No standard header of these is included here.
map<string, vector<std::unique_lock<std::mutex>>> locks;
std::atomic<int> users;

using namespace AscendC;
using namespace matmul_tiling;
static_assert(TPosition::GM == matmul_tiling::TPosition::GM, "the kernels' TPosition would make this ambiguous");

int main() {
    fe::PlatformInfo platform;
    fe::OptionalInfo optional;
    if (fe::PlatformInfoManager::Instance().GetPlatformInfoWithOutSocVersion(platform, optional) != 0) return 1;
    std::printf("%s %s %u\n", platform.str_info.short_soc_version.c_str(), optional.soc_version.c_str(),
                platform.soc_info.vector_core_cnt);
    std::printf("%d %d\n", CheckLogLevel(OP, DLOG_ERROR), AlogCheckDebugLevel(OP, DLOG_DEBUG));

    OpLogSub(OP, DLOG_ERROR, "Mine", "first %d", 1);
    AlogRecord(OP, DLOG_TYPE_DEBUG, DLOG_ERROR, "second %d", 2);
    dlog_error(OP, "third %d", 3);
    REPORT_INPUT_ERROR("E1", std::vector<std::string>({"fourth"}), std::vector<std::string>({"4"}));
    REPORT_PREDEFINED_ERR_MSG("E2", {"fifth"}, {"5"});
    dlog_debug(OP, "unwanted");
    DlogFlush();

    uint64_t address = 0;
    uint32_t bytes = 0;
    void* same = nullptr;
    aclInit(nullptr), aclrtSetDevice(0), aclrtGetHardwareSyncAddr(&same);
    const bool isFound = rtGetC2cCtrlAddr(&address, &bytes) == RT_ERROR_NONE;
    std::printf("%d\n", isFound && address != 0 && address == reinterpret_cast<uint64_t>(same));
    aclrtResetDevice(0), aclFinalize();
}
