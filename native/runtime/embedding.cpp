// The library inside a Python process, which reads the record as it grows and outlives its kernels' faults.
#include "ascsim/embedding.h"

#include <pthread.h>

#include <cstdio>
#include <cstdlib>
#include <new>

#include "machine/chip.h"
#include "machine/description.h"
#include "machine/sites.h"
#include "observers/observers.h"
#include "replay/replay.h"
#include "runtime/kernels/launch.h"
#include "runtime/streams/stream.h"
#include "timing/profiler.h"

using namespace ascsim;
using namespace ascsim::runtime;

namespace {

void refuseUnsupported(const std::string& name) {
    if (isInHostCall()) throw Failure{ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "ascsim does not implement " + name + "."};
    std::fprintf(stderr, "ascsim: unsupported: ascsim does not implement %s\n", name.c_str());
}

machine::KernelDescription describe(void (*entry)()) {
    machine::KernelDescription description;
    machine::wantedDescription = &description;
    entry();
    machine::wantedDescription = nullptr;
    return description;
}

// The child gets the device as it is between two calls. Its thread has a new id, and so cannot unlock the old lock.
void holdLockOverFork() {
    pthread_atfork([] { machine::lock().lock(); }, [] { machine::lock().unlock(); },
                   [] { new (&machine::lock()) std::recursive_mutex; });
}

}  // namespace

void ascsim_embed(const char* folder) {
    const std::lock_guard guard(machine::lock());
    if (!isEmbedded()) holdLockOverFork();
    keepRecord(folder);
    machine::onUnsupported = refuseUnsupported;
    observers::recordWriters(machine::thisMachine());
    replay::keepLaunches(machine::thisMachine());
}

void ascsim_use_chip(const char* name) {
    const std::lock_guard guard(machine::lock());
    machine::thisMachine().useChip(*spec::findChip(name));
    machine::thisMachine().sites.checkAgain();
}

const char* ascsim_take_record() {
    const std::lock_guard guard(machine::lock());
    static auto& text = *new std::string;
    if (machine::thisMachine().findings.forget()) machine::thisMachine().sites.checkAgain();
    text = takeRecord();
    return text.empty() ? nullptr : text.c_str();
}

int ascsim_recover() {
    const std::lock_guard guard(machine::lock());
    aclError code = ACL_SUCCESS;
    for (const auto& stream : allStreams()) {
        code = std::max(code, std::exchange(stream->held, {}).code);
        deviceState(stream->context->device).kernelFailed = false;
    }
    return code;
}

void ascsim_fail_at_exit(int status) {
    static int failure;
    failure = status;
    // The C library goes on with the remaining handlers, and takes the later status.
    on_exit([](int given, void*) { (given & 0xff) == 0 ? std::exit(failure) : void(); }, nullptr);
}

void ascsim_set_timing(bool predicts, bool describes) {
    const std::lock_guard guard(machine::lock());
    timing::setTiming(machine::thisMachine(), predicts, describes);
}

const Call* ascsim_place(const char* file, uint32_t line, const char* api) {
    const std::lock_guard guard(machine::lock());
    return namePlace(file, line, api);
}

void ascsim_call_from(const Call* place) { callFrom(place); }

size_t ascsim_describe_entry(void (*entry)(), size_t* offsets, size_t capacity) {
    const machine::KernelDescription description = describe(entry);
    std::copy_n(description.offsets.begin(), std::min(capacity, description.offsets.size()), offsets);
    return description.bytes;
}

int ascsim_launch_entry(void (*entry)(), uint32_t blocks, int32_t deviceId, const void* arguments) {
    const machine::KernelDescription description = describe(entry);
    const auto* bytes = static_cast<const uint8_t*>(arguments);
    LaunchRequest request{description.kernel, blocks, {std::vector<uint8_t>(bytes, bytes + description.bytes)}};
    return ACL_CALL([&](Call call) {
        const auto stream = objectOf<Stream>(call, ascsim_current_stream(deviceId));
        waitUntil(call, [&] { return stream->idle(); }, noTimeLimit, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
        const Failure earlier = std::exchange(stream->held, {});
        launch(call, stream->handle, std::move(request));
        if (const Failure failure = std::exchange(stream->held, earlier); failure.code != ACL_SUCCESS) throw failure;
    });
}

uint64_t ascsim_launch_count() {
    const std::lock_guard guard(machine::lock());
    return machine::thisMachine().tasks.launchCount();
}

int ascsim_serve_replays(int connection, int otherEnd) {
    const std::lock_guard guard(machine::lock());
    return replay::serveInCopy(connection, otherEnd);
}

void ascsim_choose_ends(bool only) {
    const std::lock_guard guard(machine::lock());
    runsOnlyEnds = only;
    if (!only) observers::holdNoZeros(machine::thisMachine());
}

void ascsim_hold_zeros(const void* address) {
    const std::lock_guard guard(machine::lock());
    observers::holdZeros(machine::thisMachine(), *machine::allocationNear(address));
}

void ascsim_begin_launch(double limitSeconds, bool keeps) {
    const std::lock_guard guard(machine::lock());
    ownLimitSeconds = limitSeconds;
    if (!keeps) return;
    machine::thisMachine().undo.keep();
    observers::beginRound(machine::thisMachine());
}

void ascsim_end_launch(bool restores) {
    const std::lock_guard guard(machine::lock());
    ownLimitSeconds = 0;
    if (restores && machine::thisMachine().undo.isKept()) observers::forgetRound(machine::thisMachine());
    machine::thisMachine().undo.drop(restores);
}
