// What PyTorch asks of a device's guard: torch.Stream, torch.Event, torch.accelerator, and c10's guards and events.
// guard.py compiles this against the PyTorch that is installed, and does all but the quickest things itself.
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include "ascsim/embedding.h"

extern "C" int Py_IsInitialized();

namespace {

using c10::Device, c10::DeviceIndex, c10::Stream;

// False if Python has raised. The device is that of the stream, if there is one.
using Perform = bool (*)(const char* request, int device, int64_t stream, void* event, void* other, double* result);

class Guard final : public c10::impl::DeviceGuardImplInterface {
public:
    Guard(Perform inPython, DeviceIndex devices) : perform(inPython), count(devices) {}

    c10::DeviceType type() const override { return c10::DeviceType::PrivateUse1; }
    DeviceIndex deviceCount() const noexcept override { return count; }
    Device getDevice() const override { return at(ascsim_current_device()); }
    void setDevice(Device device) const override { exchangeDevice(device); }
    void uncheckedSetDevice(Device device) const noexcept override { ascsim_exchange_device(device.index()); }
    Device exchangeDevice(Device device) const override { return at(ascsim_exchange_device(indexOf(device))); }

    Stream getStream(Device device) const override { return find(device, ascsim_current_stream); }
    Stream getDefaultStream(Device device) const override { return find(device, ascsim_default_stream); }
    Stream getNewStream(Device device, int) const override { return find(device, ascsim_pooled_stream); }
    Stream getStreamFromGlobalPool(Device device, bool) const override { return find(device, ascsim_pooled_stream); }

    void* getStreamNativeHandle(const Stream stream) const override {
        return stream.id() == 0 ? ascsim_default_stream(indexOf(stream.device()))
                                : reinterpret_cast<void*>(stream.id());
    }

    Stream exchangeStream(Stream stream) const override {
        const Stream previous = getStream(stream.device());
        ascsim_set_current_stream(previous.device_index(), getStreamNativeHandle(stream));
        return previous;
    }

    bool queryStream(const Stream& stream) const override { return ask("query_stream", stream) != 0; }
    void synchronizeStream(const Stream& stream) const override { ask("synchronize_stream", stream); }
    void synchronizeDevice(DeviceIndex device) const override { ask("synchronize_device", getStream(at(device))); }

    void record(void** event, const Stream& stream, DeviceIndex device, c10::EventFlag flag) const override {
        TORCH_CHECK(device == -1 || device == stream.device_index(), "an event of npu:", static_cast<int>(device),
                    " cannot be recorded on a stream of ", stream.device());
        if (*event == nullptr) {
            const char* request = flag == c10::EventFlag::BACKEND_DEFAULT ? "create_timed_event" : "create_event";
            *event = reinterpret_cast<void*>(static_cast<uintptr_t>(ask(request, stream)));
        }
        ask("record_event", stream, *event);
    }

    void block(void* event, const Stream& stream) const override {
        if (event != nullptr) ask("wait_event", stream, event);
    }

    bool queryEvent(void* event) const override { return event == nullptr || askOf("query_event", event) != 0; }

    void synchronizeEvent(void* event) const override {
        if (event != nullptr) askOf("synchronize_event", event);
    }

    double elapsedTime(void* first, void* last, DeviceIndex) const override { return askOf("time", first, last); }

    void destroyEvent(void* event, DeviceIndex) const noexcept override {
        double result;
        if (event != nullptr && Py_IsInitialized()) perform("destroy_event", 0, 0, event, nullptr, &result);
    }

private:
    Device at(int index) const { return {type(), static_cast<DeviceIndex>(index)}; }

    int indexOf(Device device) const {
        TORCH_CHECK(device.type() == type() && device.index() < count, "there is no device ", device, "; there are ",
                    static_cast<int>(count), ", from 0");
        return device.index() < 0 ? ascsim_current_device() : device.index();
    }

    // The default stream's id is 0, as PyTorch expects. Any other's is its handle.
    Stream find(Device device, void* (*streamOn)(int32_t)) const {
        const int index = indexOf(device);
        void* const handle = streamOn(index);
        const bool isDefault = handle == ascsim_default_stream(index);
        return Stream(Stream::UNSAFE, at(index), isDefault ? 0 : reinterpret_cast<c10::StreamId>(handle));
    }

    double askOf(const char* request, void* event, void* other = nullptr) const {
        return ask(request, Stream(Stream::DEFAULT, getDevice()), event, other);
    }

    double ask(const char* request, const Stream& stream, void* event = nullptr, void* other = nullptr) const {
        double result = 0;
        // ctypes cannot carry an exception through C++. PyTorch's guard for Python can, and its type() raises ours.
        if (!perform(request, indexOf(stream.device()), stream.id(), event, other, &result)) ofPython->type();
        return result;
    }

    const DeviceGuardImplInterface* const ofPython = c10::impl::getDeviceGuardImpl(c10::DeviceType::PrivateUse1);
    const Perform perform;
    const DeviceIndex count;
};

}  // namespace

extern "C" void ascsim_register_guard(Perform perform, int devices) {
    c10::impl::registerDeviceGuard(c10::DeviceType::PrivateUse1, new Guard(perform, static_cast<DeviceIndex>(devices)));
}
