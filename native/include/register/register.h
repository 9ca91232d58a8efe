// How a framework's operator maps to one of the graph engine. ascsim runs no graphs, so a plugin compiles and is never
// loaded.
#pragma once

#include "graph/operator.h"
#include "register/op_impl_registry.h"
#include "register/register_types.h"

namespace domi {

using Status = uint32_t;
constexpr Status SUCCESS = 0, FAILED = 0xFFFFFFFF, PARAM_INVALID = 50331649;

enum FrameworkType { CAFFE = 0, MINDSPORE = 1, TENSORFLOW = 3, ANDROID_NN, ONNX, FRAMEWORK_RESERVED };

ASCSIM_API Status AutoMappingByOpFn(const ge::Operator&, ge::Operator&) {
    ascsim_unsupported(ASCSIM_CALL("AutoMappingByOpFn"), "domi::AutoMappingByOpFn");
}

class OpRegistrationData {
public:
    OpRegistrationData(const char*) {}

    OpRegistrationData& FrameworkType(const domi::FrameworkType&) { return *this; }
    OpRegistrationData& ImplyType(const domi::ImplyType&) { return *this; }
    OpRegistrationData& OriginOpType(const char*) { return *this; }
    OpRegistrationData& OriginOpType(const std::string&) { return *this; }
    OpRegistrationData& OriginOpType(const std::vector<ge::AscendString>&) { return *this; }
    OpRegistrationData& OriginOpType(const std::initializer_list<std::string>&) { return *this; }
    ASCSIM_FOR_GRAPHS(OpRegistrationData, ParseParamsFn)
    ASCSIM_FOR_GRAPHS(OpRegistrationData, ParseParamsByOperatorFn)
    ASCSIM_FOR_GRAPHS(OpRegistrationData, FusionParseParamsFn)
    ASCSIM_FOR_GRAPHS(OpRegistrationData, ParseSubgraphPostFn)
    ASCSIM_FOR_GRAPHS(OpRegistrationData, ParseOpToGraphFn)
    ASCSIM_FOR_GRAPHS(OpRegistrationData, DelInputWithCond)
    ASCSIM_FOR_GRAPHS(OpRegistrationData, DelInputWithOriginalType)
    ASCSIM_FOR_GRAPHS(OpRegistrationData, InputReorderVector)
};

}  // namespace domi

#define REGISTER_CUSTOM_OP(name)                                                                       \
    static const ::domi::OpRegistrationData VAR_UNUSED ASCSIM_NUMBERED(ascsimMappingOf, __COUNTER__) = \
        ::domi::OpRegistrationData(name)
