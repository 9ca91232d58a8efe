#include "runtime/kernels/launch.h"

#include <dlfcn.h>
#include <execinfo.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "ascsim/simt/abi.h"
#include "machine/chip.h"
#include "machine/launch.h"
#include "machine/machine.h"
#include "runtime/memory/memory.h"

using namespace ascsim;
using namespace ascsim::runtime;

namespace {

// The time that a kernel would take on a device is known only roughly while it runs.
constexpr double shortestLimitSeconds = 1;

constexpr uint32_t defaultLimitMilliseconds = 1091000;

// As the program set it; 0 is the default.
uint64_t limitMicroseconds = 0;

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

// Unwinding costs time at every launch, so it goes only as deep as libraries do.
std::vector<Site> callers() {
    void* frames[16];
    return std::vector<Site>(frames, frames + backtrace(frames, std::size(frames)));
}

double atLeastShortest(double seconds) { return seconds == 0 ? 0 : std::max(seconds, shortestLimitSeconds); }

machine::LaunchPlan planOf(Call call, uint32_t timeline, int32_t device, const LaunchRequest& request,
                           const void* arguments) {
    if (logs(LogModule::Runtime, LogLevel::Info)) {
        log(LogModule::Runtime, LogLevel::Info,
            format("kernel %s starts with %u blocks on stream %u", request.kernel.name, request.blocks, timeline));
    }
    const machine::TimeLimits limits{atLeastShortest(*request.limitSeconds), atLeastShortest(request.hostSeconds)};
    machine::LaunchPlan plan{call,   request.kernel, request.blocks, arguments, static_cast<uint32_t>(device),
                             limits, request.callers};
    plan.argumentBytes = request.arguments.bytes.size();
    if (runsOnlyEnds) plan.onlyBlocks = {{0, 0}, {-1, -1}};
    return plan;
}

// The offset is the one by which `msopdump` lists the call.
std::string stoppingInstruction() {
    const Site site = std::exchange(machine::thisMachine().parts.get<machine::StoppingCall>().site, nullptr);
    const std::optional<CodePlace> place = codePlaceOf(site);
    if (!place) return "";
    return format(" It stopped at instruction offset %#lx of %s, which `msopdump` lists.", place->offset,
                  place->file.c_str());
}

Failure failureOf(const Kernel& kernel, const machine::LaunchResult& result) {
    if (result.aclError == ACL_SUCCESS) return {};
    const std::string message =
        format("EZ9999: %s, error code %d: kernel %s stopped on core %s (%s). Run `ascsim explain %s` for more.",
               describe(result.aclError), result.aclError, kernel.name, result.core.c_str(), result.rule.c_str(),
               result.rule.c_str()) +
        stoppingInstruction();
    log(LogModule::Runtime, LogLevel::Error, message);
    return {result.aclError, message};
}

// A program that ends with a kernel still waiting must hear of it.
void endSuspendedLaunches() {
    const std::lock_guard guard(machine::lock());
    while (pressSuspendedLaunch(false) || pressSuspendedLaunch(true)) {
    }
}

void runOnStream(Call call, Stream& on, const LaunchRequest& request, machine::Patience patience) {
    const Arguments& given = request.arguments;
    const auto aligned = std::make_shared<std::vector<ArgumentBlock>>(given.bytes.size() / sizeof(ArgumentBlock) + 1);
    uint8_t* bytes = aligned->front().bytes;
    std::copy(given.bytes.begin(), given.bytes.end(), bytes);
    if (given.onDevice != nullptr) {
        requireOnDevice(call, "argsData", given.onDevice, given.bytes.size());
        machine::transfer(call, on.order, bytes, given.onDevice, given.bytes.size());
    }
    std::vector<const machine::Allocation*> copies;
    for (const auto& [offset, data] : given.placeholders) {
        const auto* copy = copies.emplace_back(&allocate(call, data.size(), Use::Internal, on.context->device));
        machine::transfer(call, on.order, copy->start, data.data(), data.size());
        std::memcpy(bytes + offset, &copy->start, sizeof copy->start);
    }
    machine::Device& device = machine::thisMachine().device(on.context->device);
    machine::Launch& launch =
        device.begin(on.order, planOf(call, on.order.timeline, on.context->device, request, bytes));
    const auto finish = [call, &device, &launch, aligned, copies](Stream& stream, const LaunchRequest& asked) {
        stream.order.follow(launch.order.known);
        const Failure failure = failureOf(asked.kernel, device.end(launch));
        for (const machine::Allocation* copy : copies) giveBack(call, stream.order, *copy);
        if (failure.code == ACL_SUCCESS) return;
        stream.fail(failure);
        deviceState(stream.context->device).kernelFailed = true;
        raiseException(call, stream, failure.code, asked);
    };
    if (launch.run(patience)) return finish(on, request);
    [[maybe_unused]] static const int endsAtExit = std::atexit(endSuspendedLaunches);
    on.suspended.emplace(SuspendedTask{launch, [finish, request, task = *on.running](Stream& stream) {
                                           stream.running = &task;
                                           finish(stream, request);
                                           stream.running = nullptr;
                                       }});
}

// Any 8 bytes of the arguments may be a pointer, so this is only a suspicion.
void checkDevices(Call call, int32_t deviceId, const LaunchRequest& request) {
    const std::vector<uint8_t>& bytes = request.arguments.bytes;
    for (size_t offset = 0; offset + sizeof(void*) <= bytes.size(); offset += sizeof(void*)) {
        void* address;
        std::memcpy(&address, &bytes[offset], sizeof address);
        const int32_t owner = deviceOf(address);
        if (owner < 0 || owner == deviceId || deviceState(deviceId).peers[owner]) continue;
        machine::Finding(call, "invalid-argument/other-device", machine::Outcome::Exception)
            .warning()
            .fact("name", request.kernel.name)
            .fact("device", deviceId)
            .fact("owner", owner)
            .report();
    }
}

// A library that is loaded late cannot choose the chip, and a pass on another architecture would prove nothing.
void checkArchitecture(Call call, const Kernel& kernel) {
    const spec::Chip& chip = machine::chip();
    const auto* body =
        reinterpret_cast<const void*>(kernel.vectorBody != nullptr ? kernel.vectorBody : kernel.cubeBody);
    static auto& fitting = *new std::set<std::pair<const void*, const spec::Chip*>>;
    if (fitting.count({body, &chip}) != 0) return;
    const char* named = std::getenv("ASCSIM_CHIP");
    Dl_info info;
    const bool mayDiffer = (named == nullptr || *named == '\0') && dladdr(body, &info) != 0;
    if (void* library = mayDiffer ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr) {
        const auto* name = static_cast<const char*>(dlsym(library, "ascsim_built_for"));
        const spec::Chip* own = name == nullptr ? nullptr : spec::findChip(name);
        dlclose(library);
        if (own != nullptr && own->npuArch != chip.npuArch) {
            refuse(call, ACL_ERROR_RT_PARAM_INVALID,
                   format("kernel %s does not run: it is built for %s, and this is %s; set ASCSIM_CHIP=%s", kernel.name,
                          own->name, chip.name, own->name));
        }
    }
    fitting.insert({body, &chip});
}

void checkThreads(Call call, const Kernel& kernel) {
    const uint64_t threads = kernel.threads.size(), limit = std::min(kernel.threadLimit, mostThreads);
    if (threads == 0 || threads > limit) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID,
               format("kernel %s does not run: it asks for %lu threads in a block, and the range is 1 to %lu",
                      kernel.name, threads, limit));
    }
    const uint64_t room = machine::chip().memoryBytes[machine::indexOf(Memory::UB)] - threadCacheBytes;
    if (kernel.dynamicBytes > room) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID,
               format("kernel %s does not run: it asks for %lu bytes of dynamic UB, and the most is %lu", kernel.name,
                      kernel.dynamicBytes, room));
    }
}

}  // namespace

void runtime::launch(Call call, aclrtStream handle, LaunchRequest request) {
    if (request.blocks == 0 || request.blocks > maxBlocks) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID,
               format("kernel %s does not run: it asks for %u blocks, and the range is 1 to %u", request.kernel.name,
                      request.blocks, maxBlocks));
    }
    checkArchitecture(call, request.kernel);
    if (request.kernel.threadLimit != 0) checkThreads(call, request.kernel);
    if (!request.limitSeconds) request.limitSeconds = limitMicroseconds / 1e6;
    request.hostSeconds = ownLimitSeconds;
    if (handle == nullptr && findCurrentContext() == nullptr && usesGmAlloc()) {
        const auto result =
            machine::launch(nextHostTask(), planOf(call, 0, 0, request, request.arguments.bytes.data()));
        return deliver(failureOf(request.kernel, result), noTimeLimit, 0);
    }
    const auto stream = streamOf(call, handle);
    checkDevices(call, stream->context->device, request);
    // Python reads a tensor as soon as its launch has returned.
    const auto patience = isEmbedded() ? machine::Patience::Endless : machine::Patience::Brief;
    submit(*stream,
           {call, [=, request = std::move(request)](Stream& on) { runOnStream(call, on, request, patience); }});
}

void runtime::launchNow(Call call, Stream& stream, LaunchRequest request) {
    request.limitSeconds = limitMicroseconds / 1e6;
    runOnStream(call, stream, request, machine::Patience::Endless);
}

int ascsim_launch(Call launchCall, const Kernel* kernel, uint32_t blocks, void* stream, const void* arguments,
                  size_t argumentBytes) {
    const auto* bytes = static_cast<const uint8_t*>(arguments);
    return launchingCall(launchCall, [&](Call call) {
        LaunchRequest request{*kernel, blocks, {std::vector<uint8_t>(bytes, bytes + argumentBytes)}};
        request.callers = callers();
        launch(call, stream, std::move(request));
    });
}

aclError aclrtSetOpExecuteTimeOut(uint32_t timeout) {
    return ACL_CALL([&](Call) { limitMicroseconds = uint64_t{timeout} * 1000000; });
}

aclError aclrtSetOpExecuteTimeOutWithMs(uint32_t timeout) {
    return ACL_CALL([&](Call call) {
        checkOnSmallChip(call);
        limitMicroseconds = uint64_t{timeout} * 1000;
    });
}

aclError aclrtSetOpExecuteTimeOutV2(uint64_t timeout, uint64_t* actualTimeout) {
    return ACL_CALL([&](Call call) {
        output(call, actualTimeout, "actualTimeout") =
            timeout != 0 ? timeout : uint64_t{defaultLimitMilliseconds} * 1000;
        limitMicroseconds = timeout;
    });
}

aclError aclrtGetOpExecuteTimeout(uint32_t* const timeoutMs) {
    return ACL_CALL([&](Call call) {
        output(call, timeoutMs, "timeoutMs") = limitMicroseconds == 0
                                                   ? defaultLimitMilliseconds
                                                   : std::min<uint64_t>(limitMicroseconds / 1000, UINT32_MAX);
    });
}
