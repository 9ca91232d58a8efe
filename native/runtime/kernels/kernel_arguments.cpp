// The ways to give a kernel its arguments and launch it by handle.
#include <algorithm>
#include <cstring>

#include "runtime/kernels/binary.h"
#include "runtime/memory/memory.h"

using namespace ascsim;
using namespace ascsim::runtime;

namespace {

// No call frees a list, so only this many of the latest are kept.
constexpr size_t listsKept = 4096;

struct Parameter {
    void* handle;
    std::vector<uint8_t> bytes;
    bool isPlaceholder;
};

struct ArgumentList : Handle {
    static constexpr HandleKind kind{"argument list", ""};

    std::vector<Parameter> parameters;
    bool finalised = false;
};

auto& listsInOrder = *new std::deque<void*>;

void initialise(Call call, aclrtFuncHandle function, void* handle) {
    objectOf<Function>(call, function);
    if (lookUp<ArgumentList>(handle) == nullptr) listsInOrder.push_back(handle);
    (handles<ArgumentList>()[handle] = std::make_shared<ArgumentList>())->handle = handle;
    if (listsInOrder.size() <= listsKept) return;
    handles<ArgumentList>().erase(listsInOrder.front());
    listsInOrder.pop_front();
}

std::vector<uint8_t> copyOfArgument(Call call, const void* data, size_t size) {
    if (data == nullptr || size == 0) refuse(call, ACL_ERROR_INVALID_PARAM, "the parameter is null or empty");
    return {static_cast<const uint8_t*>(data), static_cast<const uint8_t*>(data) + size};
}

void append(Call call, aclrtArgsHandle handle, Parameter parameter, aclrtParamHandle* result) {
    const auto list = objectOf<ArgumentList>(call, handle);
    if (list->finalised) refuse(call, ACL_ERROR_RT_PARAM_INVALID, "the list is already finalised");
    output(call, result, "paramHandle") = parameter.handle;
    list->parameters.push_back(std::move(parameter));
}

Parameter& parameterOf(Call call, ArgumentList& list, aclrtParamHandle handle, bool isPlaceholder) {
    for (Parameter& parameter : list.parameters) {
        if (parameter.handle == handle && parameter.isPlaceholder == isPlaceholder) return parameter;
    }
    refuse(call, ACL_ERROR_RT_PARAM_INVALID,
           format("paramHandle is not a %s of this list", isPlaceholder ? "placeholder" : "value"));
}

// Each value goes where the kernel's next parameter is. One value may hold several parameters.
Arguments layOut(Call call, const ArgumentList& list, const machine::KernelDescription& described) {
    if (!list.finalised) refuse(call, ACL_ERROR_RT_PARAM_INVALID, "call aclrtKernelArgsFinalize first");
    Arguments arguments;
    for (const Parameter& parameter : list.parameters) {
        const size_t end = arguments.bytes.size();
        const size_t next =
            std::lower_bound(described.offsets.begin(), described.offsets.end(), end) - described.offsets.begin();
        const bool endsParameter = next == 0 || described.offsets[next - 1] + described.sizes[next - 1] <= end;
        const size_t offset = endsParameter && next < described.offsets.size() ? described.offsets[next] : end;
        arguments.bytes.resize(offset + (parameter.isPlaceholder ? sizeof(void*) : 0));
        if (!parameter.isPlaceholder) {
            arguments.bytes.insert(arguments.bytes.end(), parameter.bytes.begin(), parameter.bytes.end());
        } else if (parameter.bytes.empty()) {
            refuse(call, ACL_ERROR_RT_PARAM_INVALID,
                   "a placeholder has no data; call aclrtKernelArgsGetPlaceHolderBuffer");
        } else {
            arguments.placeholders.push_back({offset, parameter.bytes});
        }
    }
    return arguments;
}

Arguments fromHost(Call call, const void* data, size_t size, const aclrtPlaceHolderInfo* places, size_t count) {
    Arguments arguments{size == 0 ? std::vector<uint8_t>() : copyOfArgument(call, data, size)};
    if (count != 0) output(call, places, "placeHolderArray");
    for (size_t i = 0; i < count; ++i) {
        if (places[i].addrOffset + sizeof(void*) > size || places[i].dataOffset >= size) {
            refuse(call, ACL_ERROR_RT_PARAM_INVALID, format("placeholder %zu lies outside hostArgs", i));
        }
        arguments.placeholders.push_back(
            {places[i].addrOffset, {arguments.bytes.begin() + places[i].dataOffset, arguments.bytes.end()}});
    }
    return arguments;
}

Arguments fromDevice(Call call, const void* data, size_t size) {
    if (!machine::isDeviceAddress(data)) return fromHost(call, data, size, nullptr, 0);
    requireOwned(call, "argsData", data, size);
    return {std::vector<uint8_t>(size), {}, data};
}

void configure(Call call, LaunchRequest& request, const aclrtLaunchKernelCfg* config) {
    for (size_t i = 0; config != nullptr && i < config->numAttrs; ++i) {
        const auto& [id, value] = (&output(call, config->attrs, "attrs"))[i];
        if (id == ACL_RT_LAUNCH_KERNEL_ATTR_TIMEOUT) {
            request.limitSeconds = value.timeout;
        } else if (id == ACL_RT_LAUNCH_KERNEL_ATTR_TIMEOUT_US) {
            request.limitSeconds = (uint64_t{value.timeoutUs.timeoutHigh} << 32 | value.timeoutUs.timeoutLow) / 1e6;
        } else if (id == ACL_RT_LAUNCH_KERNEL_ATTR_SCHEM_MODE) {
            request.kernel.isBatched = value.schemMode == 1;
        } else if (id == ACL_RT_LAUNCH_KERNEL_ATTR_BLOCKDIM_OFFSET && value.blockDimOffset != 0) {
            machine::unsupported(call, "ACL_RT_LAUNCH_KERNEL_ATTR_BLOCKDIM_OFFSET");
        } else if (id < ACL_RT_LAUNCH_KERNEL_ATTR_SCHEM_MODE || id > ACL_RT_LAUNCH_KERNEL_ATTR_ENABLE_PROFILING) {
            refuse(call, ACL_ERROR_RT_PARAM_INVALID,
                   format("%d is not an attribute of a launch", static_cast<int>(id)));
        }
    }
}

void launchFunction(Call call, const void* handle, uint32_t blocks, aclrtStream stream,
                    const aclrtLaunchKernelCfg* config, Arguments arguments) {
    const auto function = functionOf(call, handle);
    const machine::KernelDescription& described = function->description;
    if (arguments.bytes.size() < described.bytes) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID,
               format("kernel %s takes %zu parameters in %zu bytes, and is given %zu bytes", described.kernel.name,
                      described.sizes.size(), described.bytes, arguments.bytes.size()));
    }
    LaunchRequest request{described.kernel, blocks, std::move(arguments), function->handle};
    configure(call, request, config);
    launch(call, stream, std::move(request));
}

}  // namespace

aclError aclrtKernelArgsInit(aclrtFuncHandle funcHandle, aclrtArgsHandle* argsHandle) {
    return ACL_CALL([&](Call call) {
        aclrtArgsHandle& result = output(call, argsHandle, "argsHandle");
        void* handle = newHandle();
        initialise(call, funcHandle, handle);
        result = handle;
    });
}

// The list is kept here, and the caller's memory only names it.
aclError aclrtKernelArgsInitByUserMem(aclrtFuncHandle funcHandle, aclrtArgsHandle argsHandle, void* userHostMem,
                                      size_t) {
    return ACL_CALL([&](Call call) {
        if (argsHandle == nullptr || userHostMem == nullptr)
            refuse(call, ACL_ERROR_INVALID_PARAM, "the memory is null");
        initialise(call, funcHandle, argsHandle);
    });
}

aclError aclrtKernelArgsGetHandleMemSize(aclrtFuncHandle funcHandle, size_t* memSize) {
    return ACL_CALL([&](Call call) {
        objectOf<Function>(call, funcHandle);
        output(call, memSize, "memSize") = sizeof(void*);
    });
}

aclError aclrtKernelArgsGetMemSize(aclrtFuncHandle funcHandle, size_t userArgsSize, size_t* actualArgsSize) {
    return ACL_CALL([&](Call call) {
        objectOf<Function>(call, funcHandle);
        output(call, actualArgsSize, "actualArgsSize") = userArgsSize;
    });
}

aclError aclrtKernelArgsAppend(aclrtArgsHandle argsHandle, void* param, size_t paramSize,
                               aclrtParamHandle* paramHandle) {
    return ACL_CALL([&](Call call) {
        append(call, argsHandle, {newHandle(), copyOfArgument(call, param, paramSize), false}, paramHandle);
    });
}

aclError aclrtKernelArgsAppendPlaceHolder(aclrtArgsHandle argsHandle, aclrtParamHandle* paramHandle) {
    return ACL_CALL([&](Call call) { append(call, argsHandle, {newHandle(), {}, true}, paramHandle); });
}

aclError aclrtKernelArgsGetPlaceHolderBuffer(aclrtArgsHandle argsHandle, aclrtParamHandle paramHandle, size_t dataSize,
                                             void** bufferAddr) {
    return ACL_CALL([&](Call call) {
        constexpr size_t mostBytes = 64 << 20;
        Parameter& parameter = parameterOf(call, *objectOf<ArgumentList>(call, argsHandle), paramHandle, true);
        if (dataSize - 1 >= mostBytes)
            refuse(call, ACL_ERROR_INVALID_PARAM, format("dataSize must be 1 to %zu", mostBytes));
        parameter.bytes.resize(dataSize);
        output(call, bufferAddr, "bufferAddr") = parameter.bytes.data();
    });
}

aclError aclrtKernelArgsParaUpdate(aclrtArgsHandle argsHandle, aclrtParamHandle paramHandle, void* param,
                                   size_t paramSize) {
    return ACL_CALL([&](Call call) {
        Parameter& parameter = parameterOf(call, *objectOf<ArgumentList>(call, argsHandle), paramHandle, false);
        if (paramSize != parameter.bytes.size()) {
            refuse(call, ACL_ERROR_RT_PARAM_INVALID, format("the parameter has %zu bytes", parameter.bytes.size()));
        }
        parameter.bytes = copyOfArgument(call, param, paramSize);
    });
}

aclError aclrtKernelArgsFinalize(aclrtArgsHandle argsHandle) {
    return ACL_CALL([&](Call call) { objectOf<ArgumentList>(call, argsHandle)->finalised = true; });
}

aclError aclrtLaunchKernelWithConfig(aclrtFuncHandle funcHandle, uint32_t numBlocks, aclrtStream stream,
                                     aclrtLaunchKernelCfg* cfg, aclrtArgsHandle argsHandle, void* reserve) {
    return ACL_LAUNCH([&](Call call) {
        if (reserve != nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "reserve must be null");
        const auto function = functionOf(call, funcHandle);
        launchFunction(call, funcHandle, numBlocks, stream, cfg,
                       layOut(call, *objectOf<ArgumentList>(call, argsHandle), function->description));
    });
}

aclError aclrtLaunchKernel(aclrtFuncHandle funcHandle, uint32_t numBlocks, const void* argsData, size_t argsSize,
                           aclrtStream stream) {
    return ACL_LAUNCH([&](Call call) {
        launchFunction(call, funcHandle, numBlocks, stream, nullptr, fromDevice(call, argsData, argsSize));
    });
}

aclError aclrtLaunchKernelV2(aclrtFuncHandle funcHandle, uint32_t numBlocks, const void* argsData, size_t argsSize,
                             aclrtLaunchKernelCfg* cfg, aclrtStream stream) {
    return ACL_LAUNCH([&](Call call) {
        launchFunction(call, funcHandle, numBlocks, stream, cfg, fromDevice(call, argsData, argsSize));
    });
}

aclError aclrtLaunchKernelWithHostArgs(aclrtFuncHandle funcHandle, uint32_t numBlocks, aclrtStream stream,
                                       aclrtLaunchKernelCfg* cfg, void* hostArgs, size_t argsSize,
                                       aclrtPlaceHolderInfo* placeHolderArray, size_t placeHolderNum) {
    return ACL_LAUNCH([&](Call call) {
        launchFunction(call, funcHandle, numBlocks, stream, cfg,
                       fromHost(call, hostArgs, argsSize, placeHolderArray, placeHolderNum));
    });
}

aclError aclrtLaunchKernelWithArgsArray(void* func, uint32_t numBlocks, aclrtStream stream, aclrtLaunchKernelCfg* cfg,
                                        void** args) {
    return ACL_LAUNCH([&](Call call) {
        const machine::KernelDescription& described = functionOf(call, func)->description;
        Arguments arguments{std::vector<uint8_t>(described.bytes)};
        for (size_t i = 0; i < described.sizes.size(); ++i) {
            if (args == nullptr || args[i] == nullptr)
                refuse(call, ACL_ERROR_INVALID_PARAM, format("args[%zu] is null", i));
            std::memcpy(&arguments.bytes[described.offsets[i]], args[i], described.sizes[i]);
        }
        launchFunction(call, func, numBlocks, stream, cfg, std::move(arguments));
    });
}
