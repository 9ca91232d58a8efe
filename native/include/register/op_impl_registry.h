// Registers an operator's host functions apart from its definition.
#pragma once
#ifdef ASCSIM_SHARES_INLINE_FUNCTIONS
#pragma interface
#endif

#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "ascsim/host/abi.h"
#include "ascsim/host/library.h"
#include "graph/ascend_string.h"

namespace ascsim {

ASCSIM_PER_LIBRARY inline const HostFunctions* registeredFunctions(const char* name);
ASCSIM_PER_LIBRARY inline HostFunctions& hostFunctionsOf(const char* name);

}  // namespace ascsim

// A setting that only graphs, or the device's own toolchain, act on.
#define ASCSIM_FOR_GRAPHS(Class, name) \
    template <typename... Arguments>   \
    Class& name(Arguments&&...) {      \
        return *this;                  \
    }

namespace gert {

enum TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2 {
public:
    using InferShapeKernelFunc = UINT32 (*)(InferShapeContext*);
    using InferShapeRangeKernelFunc = UINT32 (*)(InferShapeRangeContext*);
    using InferDataTypeKernelFunc = UINT32 (*)(InferDataTypeContext*);
    using TilingKernelFunc = UINT32 (*)(TilingContext*);
    using TilingParseFunc = UINT32 (*)(TilingParseContext*);
    using KernelFunc = UINT32 (*)(KernelContext*);

    ASCSIM_PER_LIBRARY explicit OpImplRegisterV2(const ge::char_t* type) : functions(&ascsim::hostFunctionsOf(type)) {}

    OpImplRegisterV2& InferShape(InferShapeKernelFunc function) { return functions->inferShape = function, *this; }
    OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc function) { return functions->inferType = function, *this; }
    OpImplRegisterV2& InferOutDataTypeSameWithFirstInput() { return functions->typeOfFirstInput = true, *this; }
    OpImplRegisterV2& Tiling(TilingKernelFunc function, size_t = 0) { return functions->tiling = function, *this; }

    template <typename T>
    OpImplRegisterV2& TilingParse(TilingParseFunc function) {
        functions->parse = function;
        functions->newCompileInfo = []() -> void* { return new T(); };
        return *this;
    }
    template <typename T>
    OpImplRegisterV2& TilingParse(KernelFunc function) {
        return TilingParse<T>(reinterpret_cast<TilingParseFunc>(reinterpret_cast<void (*)()>(function)));
    }

    OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> inputs) {
        for (const int32_t input : inputs) functions->readInputs |= uint64_t{1} << (input & 63);
        return *this;
    }
    OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> inputs,
                                                 std::initializer_list<TilingPlacement> = {}) {
        return InputsDataDependency(inputs);
    }

    OpImplRegisterV2& HostInputs(std::initializer_list<int32_t>) { return *this; }
    OpImplRegisterV2& NullableOutputs(std::initializer_list<int32_t>) { return *this; }
    OpImplRegisterV2& OutputShapeDependOnCompute(std::initializer_list<int32_t>) { return *this; }
    ASCSIM_FOR_GRAPHS(OpImplRegisterV2, InferShapeRange)
    ASCSIM_FOR_GRAPHS(OpImplRegisterV2, InferFormat)
    ASCSIM_FOR_GRAPHS(OpImplRegisterV2, GenSimplifiedKey)
    ASCSIM_FOR_GRAPHS(OpImplRegisterV2, PrivateAttr)
    ASCSIM_FOR_GRAPHS(OpImplRegisterV2, CheckSupport)
    ASCSIM_FOR_GRAPHS(OpImplRegisterV2, OpSelectFormat)
    ASCSIM_FOR_GRAPHS(OpImplRegisterV2, ExceptionDumpParseFunc)
    ASCSIM_FOR_GRAPHS(OpImplRegisterV2, OpExecuteFunc)
    ASCSIM_FOR_GRAPHS(OpImplRegisterV2, Op2StageExecuteFuncs)

private:
    ascsim::HostFunctions* functions;
};

}  // namespace gert

namespace optiling {

// A graph may run its tiling on the device. A single operator is always tiled on the host.
class DeviceOpImplRegister {
public:
    DeviceOpImplRegister(const char*) {}
    ASCSIM_FOR_GRAPHS(DeviceOpImplRegister, Tiling)
};

}  // namespace optiling

#define ASCSIM_JOINED(left, right) left##right
#define ASCSIM_NUMBERED(name, number) ASCSIM_JOINED(name, number)

#define IMPL_OP(type)                                                                                \
    static gert::OpImplRegisterV2 VAR_UNUSED ASCSIM_NUMBERED(ascsimFunctionsOf##type, __COUNTER__) = \
        gert::OpImplRegisterV2(#type)
#define IMPL_OP_INFERSHAPE(type) IMPL_OP(type)
#define IMPL_OP_OPTILING(type) IMPL_OP(type)
#define DEVICE_IMPL_OP_OPTILING(type) \
    static optiling::DeviceOpImplRegister VAR_UNUSED ascsimDeviceTilingOf##type = optiling::DeviceOpImplRegister(#type)

#ifndef ASCSIM_OMITS_BODIES

namespace ascsim {

ASCSIM_PER_LIBRARY inline std::map<std::string, HostFunctions>& hostFunctions() {
    static auto& all = *new std::map<std::string, HostFunctions>;
    hostLibrary().registeredFunctions = registeredFunctions;
    return all;
}

inline HostFunctions& hostFunctionsOf(const char* name) { return hostFunctions()[name]; }

inline const HostFunctions* registeredFunctions(const char* name) {
    const auto found = hostFunctions().find(name);
    return found == hostFunctions().end() ? nullptr : &found->second;
}

}  // namespace ascsim

#endif
