// An operator's definition. Each call leaves a setting as JSON, and the build makes sense of them all.
#pragma once
#ifdef ASCSIM_SHARES_INLINE_FUNCTIONS
#pragma interface
#endif

#include <deque>
#include <functional>

#include "ascsim/host/settings.h"
#include "graph/operator.h"
#include "register/op_impl_registry.h"

namespace ascsim {

// Naming a parameter again gives the same one.
template <typename T>
class NamedList {
public:
    NamedList();
    NamedList(const NamedList& other);
    NamedList& operator=(const NamedList& other);
    ~NamedList();

    T& operator[](const char* name);
    std::string ascsimJson() const;

private:
    std::deque<T> items;
};

}  // namespace ascsim

namespace optiling {

using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator& op, ge::AscendString& result);
using PARAM_GENERALIZE_FUNC = ge::graphStatus (*)(const ge::Operator& op, const ge::AscendString& config,
                                                  ge::AscendString& result);

#define FUNC_CHECK_SUPPORTED "check_supported"

// Only graphs ask such a function.
struct OpCheckFuncHelper {
    OpCheckFuncHelper(const char*, const char*, OP_CHECK_FUNC) {}
};

}  // namespace optiling

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FormatCheckOption : uint32_t { DEFAULT, STRICT, MAX };
enum class DependScope : uint32_t { ALL, TILING, INVALID_SCOPE };
enum class FollowType : uint32_t { ALL, DTYPE, FORMAT, SHAPE, INVALID_TYPE };
enum class CommentSection : uint32_t { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class ScalarType : uint32_t { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };
enum class HcclServerType : uint32_t { AICPU, AICORE, CCU, MAX };

struct ScalarVar {
    template <typename T>
    ScalarVar(ScalarType type, T number) {
        using Held = typename std::conditional<std::is_integral<T>::value, int64_t, float>::type;
        json = "[" + ascsim::asJson(type) + "," + ascsim::asJson(static_cast<Held>(number)) + "]";
    }

    std::string ascsimJson() const { return json; }

private:
    std::string json;
};

#define ASCSIM_SETTING(Class, name, Type) \
    Class& name(Type value) { return ascsimSet(#name, value), *this; }
#define ASCSIM_FLAG(Class, name) \
    Class& name() { return ascsimSet(#name, true), *this; }

class OpParamDef : public ascsim::Settings {
public:
    explicit OpParamDef(const char* name) : ascsimName(name) { ascsimSet("name", name); }

    ASCSIM_SETTING(OpParamDef, ParamType, Option)
    ASCSIM_SETTING(OpParamDef, DataType, std::vector<ge::DataType>)
    ASCSIM_SETTING(OpParamDef, DataTypeList, std::vector<ge::DataType>)
    ASCSIM_SETTING(OpParamDef, DataTypeForBinQuery, std::vector<ge::DataType>)
    ASCSIM_SETTING(OpParamDef, Format, std::vector<ge::Format>)
    ASCSIM_SETTING(OpParamDef, FormatList, std::vector<ge::Format>)
    ASCSIM_SETTING(OpParamDef, FormatForBinQuery, std::vector<ge::Format>)
    ASCSIM_SETTING(OpParamDef, UnknownShapeFormat, std::vector<ge::Format>)
    ASCSIM_SETTING(OpParamDef, To, ge::DataType)
    ASCSIM_SETTING(OpParamDef, To, const char*)
    ASCSIM_SETTING(OpParamDef, Version, uint32_t)
    ASCSIM_SETTING(OpParamDef, InitValue, const std::vector<ScalarVar>&)
    ASCSIM_FLAG(OpParamDef, IgnoreContiguous)
    ASCSIM_FLAG(OpParamDef, AutoContiguous)
    ASCSIM_FLAG(OpParamDef, Scalar)
    ASCSIM_FLAG(OpParamDef, ScalarList)
    ASCSIM_FLAG(OpParamDef, OutputShapeDependOnCompute)
    ASCSIM_FOR_GRAPHS(OpParamDef, Comment)

    inline OpParamDef& InitValue(const ScalarVar& value);
    OpParamDef& InitValue(uint64_t value) { return InitValue(ScalarVar(ScalarType::UINT64, value)); }
    OpParamDef& ValueDepend(Option option, DependScope = DependScope::ALL) {
        return ascsimSet("ValueDepend", option), *this;
    }
    OpParamDef& Follow(const char* name, FollowType what = FollowType::ALL) {
        return ascsimSet("Follow", name), ascsimSet("FollowType", what), *this;
    }

    std::string ascsimName;
};

class OpAttrDef : public ascsim::Settings {
public:
    explicit OpAttrDef(const char* name) : ascsimName(name) { ascsimSet("name", name); }

#define ASCSIM_KIND(name, ...)                                    \
    OpAttrDef& name() { return ascsimSet("kind", #name), *this; } \
    OpAttrDef& name(__VA_ARGS__ value) { return ascsimSet("default", value), name(); }
    ASCSIM_KIND(Bool, bool)
    ASCSIM_KIND(Float, float)
    ASCSIM_KIND(Int, int64_t)
    ASCSIM_KIND(String, const char*)
    ASCSIM_KIND(ListBool, std::vector<bool>)
    ASCSIM_KIND(ListFloat, std::vector<float>)
    ASCSIM_KIND(ListInt, std::vector<int64_t>)
    ASCSIM_KIND(ListListInt, std::vector<std::vector<int64_t>>)
#undef ASCSIM_KIND
    ASCSIM_SETTING(OpAttrDef, AttrType, Option)
    ASCSIM_SETTING(OpAttrDef, Version, uint32_t)
    ASCSIM_FOR_GRAPHS(OpAttrDef, Comment)

    std::string ascsimName;
};

class OpAICoreConfig {
public:
    OpAICoreConfig(const char* = nullptr) {}
    ~OpAICoreConfig() {}

    OpParamDef& Input(const char* name) { return inputs[name]; }
    OpParamDef& Output(const char* name) { return outputs[name]; }
    OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value) { return settings.ascsimSet(key, value), *this; }
    ASCSIM_FOR_GRAPHS(OpAICoreConfig, DynamicCompileStaticFlag)
    ASCSIM_FOR_GRAPHS(OpAICoreConfig, DynamicFormatFlag)
    ASCSIM_FOR_GRAPHS(OpAICoreConfig, DynamicRankSupportFlag)
    ASCSIM_FOR_GRAPHS(OpAICoreConfig, DynamicShapeSupportFlag)
    ASCSIM_FOR_GRAPHS(OpAICoreConfig, NeedCheckSupportFlag)
    ASCSIM_FOR_GRAPHS(OpAICoreConfig, PrecisionReduceFlag)

    std::string ascsimJson() const {
        ascsim::Settings all = settings;
        all.ascsimSet("inputs", inputs);
        all.ascsimSet("outputs", outputs);
        return all.ascsimJson();
    }

private:
    ascsim::Settings settings;
    ascsim::NamedList<OpParamDef> inputs, outputs;
};

class OpAICoreDef : public ascsim::Settings {
public:
    OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function) { return tiling = function, *this; }
    gert::OpImplRegisterV2::TilingKernelFunc& GetTiling() { return tiling; }
    OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config = {}) {
        return ascsimConfigs.ascsimSet(soc, config), *this;
    }
    ASCSIM_SETTING(OpAICoreDef, LaunchWithZeroEleOutputTensors, bool)
    OpAICoreDef& SetCheckSupport(optiling::OP_CHECK_FUNC function) { return checkSupport = function, *this; }
    optiling::OP_CHECK_FUNC& GetCheckSupport() { return checkSupport; }
    ASCSIM_FOR_GRAPHS(OpAICoreDef, SetOpSelectFormat)
    ASCSIM_FOR_GRAPHS(OpAICoreDef, SetOpSupportInfo)
    ASCSIM_FOR_GRAPHS(OpAICoreDef, SetOpSpecInfo)
    ASCSIM_FOR_GRAPHS(OpAICoreDef, SetParamGeneralize)

    ascsim::Settings ascsimConfigs;

private:
    gert::OpImplRegisterV2::TilingKernelFunc tiling = nullptr;
    optiling::OP_CHECK_FUNC checkSupport = nullptr;
};

// An operator that has only this kind of kernel is unsupported.
class OpAICPUDef {
public:
    ASCSIM_FOR_GRAPHS(OpAICPUDef, Engine)
    ASCSIM_FOR_GRAPHS(OpAICPUDef, FlagPartial)
    ASCSIM_FOR_GRAPHS(OpAICPUDef, FlagAsync)
    ASCSIM_FOR_GRAPHS(OpAICPUDef, ComputeCost)
    ASCSIM_FOR_GRAPHS(OpAICPUDef, OpKernelLib)
    ASCSIM_FOR_GRAPHS(OpAICPUDef, KernelSo)
    ASCSIM_FOR_GRAPHS(OpAICPUDef, FunctionName)
    ASCSIM_FOR_GRAPHS(OpAICPUDef, UserDefined)
    ASCSIM_FOR_GRAPHS(OpAICPUDef, ExtendCfgInfo)
};

using OpHostCPUDef = OpAICPUDef;

// So is one that communicates between devices.
class OpMC2Def {
public:
    OpMC2Def& HcclGroup(const char*) { return *this; }
    OpMC2Def& HcclGroup(std::vector<const char*>) { return *this; }
    void HcclServerType(enum HcclServerType, const char* = nullptr) {}
};

class OpDef : public ascsim::Settings {
public:
    explicit OpDef(const char* type) { ascsimSet("name", type); }
    // Written out, so that they too can be compiled once for all sources.
    OpDef(const OpDef& other) : Settings(other), ascsimParts(other.ascsimParts) {}
    OpDef& operator=(const OpDef&) = default;
    ~OpDef() {}

    OpParamDef& Input(const char* name) { return ascsimParts.inputs[name]; }
    OpParamDef& Output(const char* name) { return ascsimParts.outputs[name]; }
    OpAttrDef& Attr(const char* name) { return ascsimParts.attributes[name]; }
    OpAICoreDef& AICore() { return ascsimParts.core; }
    OpAICPUDef& AICPU() { return ascsimSet("AICPU", true), ascsimParts.cpu; }
    OpHostCPUDef& HostCPU() { return ascsimSet("HostCPU", true), ascsimParts.cpu; }
    OpMC2Def& MC2() { return ascsimSet("MC2", true), ascsimParts.communication; }

    OpDef& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function) {
        return GetInferShape() = function, *this;
    }
    OpDef& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function) {
        return GetInferDataType() = function, *this;
    }
    gert::OpImplRegisterV2::InferShapeKernelFunc& GetInferShape() { return ascsimParts.functions.inferShape; }
    gert::OpImplRegisterV2::InferDataTypeKernelFunc& GetInferDataType() { return ascsimParts.functions.inferType; }
    ASCSIM_SETTING(OpDef, FormatMatchMode, FormatCheckOption)
    ASCSIM_FOR_GRAPHS(OpDef, SetInferShapeRange)
    ASCSIM_FOR_GRAPHS(OpDef, EnableFallBack)
    ASCSIM_FOR_GRAPHS(OpDef, Comment)

    struct {
        ascsim::NamedList<OpParamDef> inputs, outputs;
        ascsim::NamedList<OpAttrDef> attributes;
        OpAICoreDef core;
        OpAICPUDef cpu;
        OpMC2Def communication;
        ascsim::HostFunctions functions;
    } ascsimParts;
};

#undef ASCSIM_SETTING
#undef ASCSIM_FLAG

}  // namespace ops

namespace ascsim {

// Definitions are made on first use, because they may read variables that another file has yet to initialise.
struct Definitions {
    struct Added {
        const char* name;
        const char* file;
        int line;
        ops::OpDef (*make)(const char* name);
    };
    struct Config {
        std::string name;
        const char* soc;
        ops::OpAICoreConfig (*make)();
    };

    std::vector<Added> added;
    std::vector<Config> configs;
};

ASCSIM_PER_LIBRARY inline Definitions& definitions();
ASCSIM_PER_LIBRARY inline bool addDefinition(const Definitions::Added& added);

}  // namespace ascsim

#define OP_ADD(type, ...)                                                     \
    static const bool ascsimAdded##type VAR_UNUSED = ::ascsim::addDefinition( \
        {#type, __FILE__, __LINE__, [](const char* ascsimName) -> ::ops::OpDef { return type(ascsimName); }})

#define REGISTER_OP_AICORE_CONFIG(type, soc, ...)                                     \
    static const bool ASCSIM_NUMBERED(ascsimConfigOf##type, __COUNTER__) VAR_UNUSED = \
        (::ascsim::definitions().configs.push_back({#type, #soc, __VA_ARGS__}), true)

#ifndef ASCSIM_OMITS_BODIES

inline ops::OpParamDef& ops::OpParamDef::InitValue(const ScalarVar& value) {
    return InitValue(std::vector<ScalarVar>{value});
}

namespace ascsim {

template <typename T>
NamedList<T>::NamedList() = default;
template <typename T>
NamedList<T>::NamedList(const NamedList&) = default;
template <typename T>
NamedList<T>& NamedList<T>::operator=(const NamedList&) = default;
template <typename T>
NamedList<T>::~NamedList() = default;

template <typename T>
T& NamedList<T>::operator[](const char* name) {
    for (T& item : items) {
        if (item.ascsimName == name) return item;
    }
    items.emplace_back(name);
    return items.back();
}

template <typename T>
std::string NamedList<T>::ascsimJson() const {
    return asJson(items);
}

ASCSIM_PER_LIBRARY inline Definitions& definitions() {
    static auto& all = *new Definitions;
    return all;
}

ASCSIM_PER_LIBRARY inline const HostFunctions* definedFunctions(const char* name) {
    static const bool areMerged = [] {
        for (const Definitions::Added& each : definitions().added) {
            ops::OpDef definition = each.make(each.name);
            HostFunctions& functions = hostFunctionsOf(each.name);
            if (definition.AICore().GetTiling() != nullptr) functions.tiling = definition.AICore().GetTiling();
            if (definition.GetInferShape() != nullptr) functions.inferShape = definition.GetInferShape();
            if (definition.GetInferDataType() != nullptr) functions.inferType = definition.GetInferDataType();
        }
        return true;
    }();
    return areMerged ? registeredFunctions(name) : nullptr;
}

ASCSIM_PER_LIBRARY inline std::string describeDefinitions() {
    std::vector<Settings> operators;
    for (const Definitions::Added& each : definitions().added) {
        ops::OpDef definition = each.make(each.name);
        for (const Definitions::Config& config : definitions().configs) {
            if (config.name == each.name) definition.AICore().AddConfig(config.soc, config.make());
        }
        definition.ascsimSet("file", each.file);
        definition.ascsimSet("line", each.line);
        definition.ascsimSet("inputs", definition.ascsimParts.inputs);
        definition.ascsimSet("outputs", definition.ascsimParts.outputs);
        definition.ascsimSet("attributes", definition.ascsimParts.attributes);
        definition.ascsimSet("core", definition.AICore());
        definition.ascsimSet("configs", definition.AICore().ascsimConfigs);
        definition.ascsimSet("tiles", definedFunctions(each.name)->tiling != nullptr);
        operators.push_back(definition);
    }
    return asJson(operators);
}

ASCSIM_PER_LIBRARY inline bool addDefinition(const Definitions::Added& added) {
    definitions().added.push_back(added);
    hostLibrary().definedFunctions = definedFunctions;
    hostLibrary().definitions = describeDefinitions;
    return true;
}

}  // namespace ascsim

#endif
