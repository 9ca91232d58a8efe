// Makes a device or a stream the current one for a scope.
#pragma once

#include <optional>

#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace c10_npu {

class OptionalNPUGuard {
public:
    OptionalNPUGuard() = default;
    explicit OptionalNPUGuard(std::optional<c10::Device> device) {
        if (device) set_device(*device);
    }
    explicit OptionalNPUGuard(std::optional<c10::DeviceIndex> device) {
        if (device) set_index(*device);
    }
    OptionalNPUGuard(const OptionalNPUGuard&) = delete;
    OptionalNPUGuard& operator=(const OptionalNPUGuard&) = delete;
    ~OptionalNPUGuard() { reset(); }

    void set_index(c10::DeviceIndex device) {
        const int previous = device < 0 ? ascsim_current_device() : ExchangeDevice(device);
        if (original < 0) original = previous;
    }

    void set_device(c10::Device device) {
        TORCH_CHECK(device.is_privateuseone(), "expected an npu device, not ", device);
        set_index(device.index());
    }

    void reset_device(c10::Device device) { set_device(device); }

    void reset() {
        if (original >= 0) ascsim_exchange_device(original);
        original = -1;
    }

private:
    int original = -1;
};

class NPUGuard : public OptionalNPUGuard {
public:
    explicit NPUGuard(c10::DeviceIndex device) { set_index(device); }
    explicit NPUGuard(c10::Device device) { set_device(device); }
};

class NPUStreamGuard {
public:
    explicit NPUStreamGuard(NPUStream stream)
        : device(stream.device_index()), original(getCurrentNPUStream(stream.device_index())) {
        setCurrentNPUStream(stream);
    }
    explicit NPUStreamGuard(c10::Stream stream) : NPUStreamGuard(NPUStream(stream)) {}
    ~NPUStreamGuard() { setCurrentNPUStream(original); }

    NPUStream original_stream() const { return original; }
    NPUStream current_stream() const { return getCurrentNPUStream(original.device_index()); }

private:
    NPUGuard device;
    NPUStream original;
};

}  // namespace c10_npu
