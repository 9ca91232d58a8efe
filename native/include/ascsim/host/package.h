// What the build adds to an operator's host code: printing the definitions, and finding the functions.
#pragma once

#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"

namespace ascsim {

inline const HostFunctions* functionsOf(const char* name) {
    static const bool areMerged = [] {
        for (const Definitions::Added& each : definitions().added) {
            ops::OpDef definition = each.make(each.name);
            HostFunctions& functions = hostFunctions()[each.name];
            if (definition.AICore().GetTiling() != nullptr) functions.tiling = definition.AICore().GetTiling();
            if (definition.GetInferShape() != nullptr) functions.inferShape = definition.GetInferShape();
            if (definition.GetInferDataType() != nullptr) functions.inferType = definition.GetInferDataType();
        }
        return true;
    }();
    const auto found = hostFunctions().find(name);
    return areMerged && found != hostFunctions().end() ? &found->second : nullptr;
}

inline Settings describeTilingClass(const optiling::TilingDef& tiling) {
    std::vector<Settings> fields;
    for (const DefinedField& each : tiling.ascsimFields()) {
        Settings& field = fields.emplace_back();
        field.ascsimSet("name", each.field.name);
        field.ascsimSet("kind", std::string(1, each.field.kind).c_str());
        field.ascsimSet("width", each.field.width);
        field.ascsimSet("count", each.field.count);
        if (each.field.kind == 's') field.ascsimSet("struct", describeTilingClass(optiling::TilingDef::nested(each)));
    }
    Settings described;
    described.ascsimSet("name", tiling.ascsimName());
    described.ascsimSet("fields", fields);
    return described;
}

inline std::string describeDefinitions() {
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
        definition.ascsimSet("tiles", functionsOf(each.name)->tiling != nullptr);
        operators.push_back(definition);
    }
    Settings tilings, all;
    for (const auto& [name, make] : optiling::CTilingDataClassFactory::GetInstance().registered) {
        tilings.ascsimSet(name.c_str(), describeTilingClass(*make()));
    }
    all.ascsimSet("operators", operators);
    all.ascsimSet("tilings", tilings);
    return all.ascsimJson();
}

}  // namespace ascsim
