// Kernel launches, and what the host hears when one fails.
#include <algorithm>
#include <cstring>

#include "runtime/memory.h"
#include "runtime/stream.h"

using namespace ascsim;
using namespace ascsim::runtime;

namespace {

constexpr uint32_t maxBlocks = 65535;
// The simulator is slower than a device, so a shorter limit would stop kernels that are on time there.
constexpr double shortestLimitSeconds = 1;

double limitSeconds = 0;

struct alignas(64) ArgumentBlock {
    uint8_t bytes[64];
};

const char* describe(aclError code) {
    switch (code) {
        case ACL_ERROR_RT_VECTOR_CORE_EXCEPTION:
            return "vector core exception";
        case ACL_ERROR_RT_VECTOR_CORE_TIMEOUT:
            return "vector core timeout";
        case ACL_ERROR_RT_AICORE_TIMEOUT:
            return "aicore timeout";
        default:
            return "aicore exception";
    }
}

Failure run(Call call, const device::TaskOrder& order, const Kernel& kernel, uint32_t blocks, const void* arguments) {
    if (logs(LogModule::Runtime, LogLevel::Info)) {
        log(LogModule::Runtime, LogLevel::Info,
            format("kernel %s starts with %u blocks on stream %u", kernel.name, blocks, order.timeline));
    }
    const device::LaunchResult result = device::launch(call, order, kernel, blocks, arguments, limitSeconds);
    if (result.aclError == ACL_SUCCESS) return {};
    const std::string message =
        format("EZ9999: %s, error code %d: kernel %s stopped on core %s (%s). Run `ascsim explain %s` for more.",
               describe(result.aclError), result.aclError, kernel.name, result.core.c_str(), result.rule.c_str(),
               result.rule.c_str());
    log(LogModule::Runtime, LogLevel::Error, message);
    return {result.aclError, message};
}

aclError setLimit(Call call, double seconds) {
    return hostCall(call, [&](Call) { limitSeconds = seconds == 0 ? 0 : std::max(seconds, shortestLimitSeconds); });
}

}  // namespace

int ascsim_launch(Call launchCall, const Kernel* kernel, uint32_t blocks, void* stream, const void* arguments,
                  size_t argumentBytes) {
    return hostCall(launchCall, [&](Call call) {
        if (blocks == 0 || blocks > maxBlocks) {
            refuse(call, ACL_ERROR_RT_PARAM_INVALID,
                   format("kernel %s does not run: it asks for %u blocks, and the range is 1 to %u", kernel->name,
                          blocks, maxBlocks));
        }
        if (stream == nullptr && findCurrentContext() == nullptr && usesGmAlloc()) {
            return deliver(run(call, nextHostTask(), *kernel, blocks, arguments), noTimeLimit, 0);
        }
        std::vector<ArgumentBlock> copy(argumentBytes / sizeof(ArgumentBlock) + 1);
        if (argumentBytes != 0) std::memcpy(copy.data(), arguments, argumentBytes);
        submit(*streamOf(call, stream), {call, [call, kernel = *kernel, blocks, copy = std::move(copy)](Stream& on) {
                                             const Failure failure = run(call, on.order, kernel, blocks, copy.data());
                                             if (failure.code != ACL_SUCCESS) on.fail(failure);
                                         }});
    });
}

aclError aclrtSetOpExecuteTimeOut(uint32_t timeout) { return setLimit(ASCSIM_CALL(__func__), timeout); }

aclError aclrtSetOpExecuteTimeOutWithMs(uint32_t timeout) { return setLimit(ASCSIM_CALL(__func__), timeout / 1000.0); }
