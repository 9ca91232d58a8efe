// The user's functions that the runtime calls: from a stream, on an exception, and when a stream or device changes.
#pragma once

#include "runtime/streams/stream.h"

namespace ascsim::runtime {

void tellStreamState(aclrtStream stream, aclrtStreamState state);
void tellDeviceState(int32_t deviceId, aclrtDeviceState state);

// Ends the thread that runs the stream's host functions.
void dismissWorker(Stream& stream);

// Runs the user's code on a thread of the runtime's own. The stream goes on when it has returned.
void interrupt(Stream& stream, std::function<void()> body);

}  // namespace ascsim::runtime
