// Kernel launches, and what the host hears when one fails.
#pragma once

#include "runtime/streams/stream.h"

namespace ascsim::runtime {

constexpr uint32_t maxBlocks = 65535;

// A kernel's parameters, laid out as the members of a struct.
struct Arguments {
    // Host data that goes to the device with the launch. The pointer at `offset` is set to its copy.
    struct Placeholder {
        size_t offset;
        std::vector<uint8_t> data;
    };

    std::vector<uint8_t> bytes;
    std::vector<Placeholder> placeholders = {};
    const void* onDevice = nullptr;  // If set, the bytes are read from there when the kernel starts.
};

struct LaunchRequest {
    Kernel kernel;
    uint32_t blocks;
    Arguments arguments;
    aclrtFuncHandle function = nullptr;
    std::optional<double> limitSeconds = {};  // On a device.
    double hostSeconds = 0;
    std::vector<Site> callers = {};
};

// How long the simulation of a launch may take, if it is not 0.
inline double ownLimitSeconds = 0;
// Whether a launch runs only its first and its last block.
inline bool runsOnlyEnds = false;

void launch(Call call, aclrtStream stream, LaunchRequest request);
// The same from inside a task that the stream is running.
void launchNow(Call call, Stream& stream, LaunchRequest request);

// Tells the exception callbacks, and holds the stream until they have returned.
void raiseException(Call call, Stream& stream, aclError code, const LaunchRequest& request);

// Calls the function that aclrtBinarySetExceptionCallback has set for the kernel's binary. Null if there is none.
std::function<void(aclrtExceptionInfo*)> exceptionCallbackOf(aclrtFuncHandle function);
// A handle for a kernel that was launched without one.
aclrtFuncHandle handleOf(const Kernel& kernel);

}  // namespace ascsim::runtime
