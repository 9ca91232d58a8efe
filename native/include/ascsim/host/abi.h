// What a package of custom operators gives the library.
#pragma once

#include "ascsim/host/contexts.h"
#include "ascsim/host/tables.h"

namespace ascsim {

struct HostFunctions {
    uint32_t (*tiling)(gert::TilingContext*) = nullptr;
    uint32_t (*inferShape)(gert::InferShapeContext*) = nullptr;
    uint32_t (*inferType)(gert::InferDataTypeContext*) = nullptr;
    uint32_t (*parse)(gert::TilingParseContext*) = nullptr;
    void* (*newCompileInfo)() = nullptr;
    uint64_t readInputs = 0;  // A bit for each input whose data they read.
    bool typeOfFirstInput = false;
};

struct InferredTensor {
    int32_t type;
    uint32_t rank;
    int64_t shape[gert::Shape::kMaxDimNum];
};

}  // namespace ascsim

// The arguments of ascsim_plan_operator, but for each output the number of its tensors.
ASCSIM_EXPORT int ascsim_infer_operator(const ascsim::PackageTable* package, const char* name,
                                        const ascsim::OperatorArgument* arguments, ascsim::InferredTensor* outputs);
// The functions of an operator in any package that is loaded, or null.
ASCSIM_EXPORT const ascsim::HostFunctions* ascsim_operator_functions(const char* name);
