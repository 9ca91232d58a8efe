// What Python, the PyTorch device and torch_npu's headers ask of the library, beside ACL.
#pragma once

#include "ascsim/abi.h"

// From here on the record is kept for ascsim_take_record, a kernel that meets something unsupported or Ctrl-C stops
// without ending the process, and leaks are not reported. `folder` is for files; a child of fork() names its own.
ASCSIM_EXPORT void ascsim_embed(const char* folder);
ASCSIM_EXPORT void ascsim_use_chip(const char* name);
// The lines since the last call, or null. A fault that comes again after that is a new finding.
ASCSIM_EXPORT const char* ascsim_take_record();
// Drops the errors that streams hold for their next synchronisation, and returns one of them or 0.
ASCSIM_EXPORT int ascsim_recover();
// Makes the process end with this status, if it would have ended with 0.
ASCSIM_EXPORT void ascsim_fail_at_exit(int status);
// Whether to predict each launch's time, which events then give, and to record its details.
ASCSIM_EXPORT void ascsim_set_timing(bool predicts, bool describes);

// A site that stands for a line of a script. `api` may be null.
ASCSIM_EXPORT const ascsim::Call* ascsim_place(const char* file, uint32_t line, const char* api);
// This thread's next host call is made from there.
ASCSIM_EXPORT void ascsim_call_from(const ascsim::Call* place);

// Each thread has a current device, at first 0, and a current stream on each device, at first the default one.
ASCSIM_EXPORT int32_t ascsim_current_device();
// Returns the device that was current, or -1 if there is no such device.
ASCSIM_EXPORT int32_t ascsim_exchange_device(int32_t device);
ASCSIM_EXPORT void* ascsim_default_stream(int32_t device);
ASCSIM_EXPORT void* ascsim_current_stream(int32_t device);
// As on a device, a framework's streams come from a pool, and are never destroyed.
ASCSIM_EXPORT void* ascsim_pooled_stream(int32_t device);
ASCSIM_EXPORT void ascsim_set_current_stream(int32_t device, void* stream);

// -1 for an address in no live allocation.
ASCSIM_EXPORT int32_t ascsim_device_of(const void* address);

ASCSIM_EXPORT bool ascsim_is_pinned(const void* address);

// A framework's memory. Null if there is not enough.
ASCSIM_EXPORT void* ascsim_storage_allocate(int32_t device, uint64_t bytes);
// Gives it a second owner, such as a captured graph. Each owner releases it.
ASCSIM_EXPORT void ascsim_storage_retain(void* address);
// Code that is written for a caching allocator lets go of a workspace before its launch, so the memory lingers for a
// while. It no longer counts against the device's capacity.
ASCSIM_EXPORT void ascsim_storage_release(void* address);
ASCSIM_EXPORT void ascsim_storage_collect();
// The bytes in use, and the most that there have been.
ASCSIM_EXPORT uint64_t ascsim_storage_bytes(int32_t device, bool peak);
ASCSIM_EXPORT void ascsim_storage_reset_peak(int32_t device);

// Announces an operator that the host computes, as a task of the device's current stream. Each of its tensors is listed
// as: 1 if it is written, its address, the bytes of an element, a count of axes, their lengths, and their strides.
ASCSIM_EXPORT int ascsim_host_operator(int32_t device, const int64_t* tensors, size_t words);

// Waits for the current stream's tasks, without ordering the host after them.
ASCSIM_EXPORT int ascsim_wait_idle(int32_t device);

namespace ascsim {

// A closure that launches something. If `run` fails, it returns a code and writes why.
struct Handler {
    void* closure;
    size_t bytes;
    int (*run)(void* closure, char* message, size_t capacity);
    void (*destroy)(void* closure);
};

}  // namespace ascsim

// The handler runs at the next call of the runtime, on the stream that is current now. Its failure is that stream's.
ASCSIM_EXPORT void ascsim_queue_handler(ascsim::Call call, const char* name, ascsim::Handler handler);
ASCSIM_EXPORT void ascsim_run_handlers();
// Where it is called from.
ASCSIM_EXPORT ascsim::Site ascsim_site();

// `entry` calls a kernel with zeros. This gives the offset of each parameter, and returns their size together.
ASCSIM_EXPORT size_t ascsim_describe_entry(void (*entry)(), size_t* offsets, size_t capacity);
// Launches on the device's current stream, and returns the kernel's outcome without ordering the host after it.
ASCSIM_EXPORT int ascsim_launch_entry(void (*entry)(), uint32_t blocks, int32_t device, const void* arguments);

// Between these two, kernels have this time limit if it is not 0, and what they overwrite is kept if that is asked for.
ASCSIM_EXPORT void ascsim_begin_launch(double limitSeconds, bool keeps);
ASCSIM_EXPORT void ascsim_end_launch(bool restores);
// Whether a kernel has written to this allocation since the ascsim_begin_launch that keeps.
ASCSIM_EXPORT bool ascsim_is_overwritten(const void* address);
// As JSON, [begin, end, place] for the ranges of these bytes that a kernel was the last to write.
ASCSIM_EXPORT const char* ascsim_writers(const void* address, uint64_t bytes);
// Whether a kernel has read what a kernel wrote in this allocation, as it does in a workspace.
ASCSIM_EXPORT bool ascsim_is_reread(const void* address);
// The allocation may be a workspace, so it is only a warning if bytes with no value go from it to the host.
ASCSIM_EXPORT void ascsim_take_as_scratch(const void* address);

ASCSIM_EXPORT uint64_t ascsim_launch_count();
// Forks a process that runs the latest launches again, as it is asked to on this socket. Returns its id, or -1.
ASCSIM_EXPORT int ascsim_serve_replays(int connection, int otherEnd);
// While this is set, each launch runs only its first and its last block.
ASCSIM_EXPORT void ascsim_choose_ends(bool only);
// Until that is unset, this fresh allocation holds zeros, and loses what is written to it. It may be huge.
ASCSIM_EXPORT void ascsim_hold_zeros(const void* address);
