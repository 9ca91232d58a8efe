// What a graph gives an operator that falls back on its aclnn function. ascsim runs no graphs, so such code compiles
// and is never called.
#pragma once

#include <vector>

#include "ascsim/host/contexts.h"

#define ASCSIM_IN_GRAPHS(Result, name)                                            \
    template <typename... Arguments>                                              \
    ASCSIM_API Result name(Arguments&&...) const {                                \
        ascsim_unsupported(ASCSIM_CALL(#name), "gert::OpExecuteContext::" #name); \
    }

namespace gert {

class OpExecuteContext : public ExtendedKernelContext {
public:
    ASCSIM_IN_GRAPHS(const Tensor*, GetInputTensor)
    ASCSIM_IN_GRAPHS(const Tensor*, GetOptionalInputTensor)
    ASCSIM_IN_GRAPHS(const Tensor*, GetRequiredInputTensor)
    ASCSIM_IN_GRAPHS(const Tensor*, GetDynamicInputTensor)
    ASCSIM_IN_GRAPHS(const Tensor*, GetOutputTensor)
    ASCSIM_IN_GRAPHS(const Tensor*, GetRequiredOutputTensor)
    ASCSIM_IN_GRAPHS(const Tensor*, GetDynamicOutputTensor)
    ASCSIM_IN_GRAPHS(void*, GetStream)
    ASCSIM_IN_GRAPHS(void*, MallocWorkspace)
    ASCSIM_IN_GRAPHS(void, FreeWorkspace)
    ASCSIM_IN_GRAPHS(bool, GetDeterministic)
    ASCSIM_IN_GRAPHS(const char*, GetAllowHf32)
    ASCSIM_IN_GRAPHS(int32_t, GetPrecisionMode)
};

class OpExecutePrepareContext : public OpExecuteContext {
public:
    template <typename T, typename... Arguments>
    ASCSIM_API ge::graphStatus SetOpApiParamsWithDefaultDeleter(Arguments&&...) {
        return SetOpApiParams();
    }
    ASCSIM_IN_GRAPHS(ge::graphStatus, SetOpApiParams)

    ASCSIM_API ge::graphStatus SetWorkspaceSizes(const std::vector<size_t>&) {
        ascsim_unsupported(ASCSIM_CALL("SetWorkspaceSizes"), "gert::OpExecutePrepareContext::SetWorkspaceSizes");
    }
};

class OpExecuteLaunchContext : public OpExecuteContext {
public:
    ASCSIM_IN_GRAPHS(void*, GetOpApiParams)
    ASCSIM_IN_GRAPHS(const TypedContinuousVector<size_t>*, GetWorkspaceSizes)
    ASCSIM_IN_GRAPHS(const TypedContinuousVector<Tensor*>*, GetWorkspaceAddrs)
};

}  // namespace gert

#undef ASCSIM_IN_GRAPHS
