// Runs a function that launches a kernel. On a device it waits in a queue; here it runs at once.
#pragma once

#include <ATen/ATen.h>

#include <functional>
#include <string>
#include <utility>

#include "torch_npu/csrc/core/npu/DeviceUtils.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace at_npu::native {

using PROC_FUNC = std::function<int()>;

class OpCommand {
public:
    OpCommand& Name(const std::string& given) { return name = given, *this; }
    OpCommand& SetCustomHandler(PROC_FUNC given) { return handler = std::move(given), *this; }
    OpCommand& Sync() { return c10_npu::getCurrentNPUStream().synchronize(), *this; }

    // These describe an operator for the graph engine to compile, which Run then refuses.
    template <typename... Arguments>
    OpCommand& Input(Arguments&&...) {
        return *this;
    }
    template <typename... Arguments>
    OpCommand& Output(Arguments&&...) {
        return *this;
    }
    template <typename... Arguments>
    OpCommand& Attr(Arguments&&...) {
        return *this;
    }

    void Run() {
        TORCH_CHECK_NOT_IMPLEMENTED(handler, "ascsim does not implement OpCommand with no custom handler, for ", name);
        RunOpApi(name, handler);
    }

    static void RunOpApi(const std::string& operatorName, const PROC_FUNC& launch, bool waits = false) {
        c10_npu::current_device();
        const int code = launch();
        TORCH_CHECK(code == 0, operatorName, " failed, error code is ", code, "\n",
                    c10_npu::c10_npu_get_error_message());
        if (waits) c10_npu::getCurrentNPUStream().synchronize();
    }

    static void RunOpApiV2(const std::string& operatorName, const PROC_FUNC& launch, bool waits = false) {
        RunOpApi(operatorName, launch, waits);
    }

private:
    std::string name;
    PROC_FUNC handler;
};

}  // namespace at_npu::native
