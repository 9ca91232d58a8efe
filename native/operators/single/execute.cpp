// Runs a single operator, custom or built in.
#include <algorithm>

#include "acl/acl_op_compiler.h"
#include "operators/single/descriptions.h"
#include "operators/single/recipes.h"

namespace ascsim::operators {

using runtime::objectOf;
using runtime::output;

namespace {

struct OperatorHandle : runtime::Handle {
    static constexpr runtime::HandleKind kind{"operator's handle", "aclopDestroyHandle"};

    Signature signature;
    std::string package;
};

std::vector<TensorDescription> descriptionsOf(Call call, int count, const aclTensorDesc* const* handles,
                                              const char* name) {
    if (count < 0) refuse(call, ACL_ERROR_INVALID_PARAM, format("%s has %d items", name, count));
    std::vector<TensorDescription> all;
    for (int i = 0; i < count; ++i)
        all.push_back(*objectOf<TensorDescription>(call, (&output(call, handles, name))[i]));
    return all;
}

Signature signatureOf(Call call, const char* type, int inputCount, const aclTensorDesc* const* inputs, int outputCount,
                      const aclTensorDesc* const* outputs, const aclopAttr* attributes) {
    return {&output(call, type, "opType"), descriptionsOf(call, inputCount, inputs, "inputDesc"),
            descriptionsOf(call, outputCount, outputs, "outputDesc"),
            attributes == nullptr ? Attributes() : objectOf<AttributeSet>(call, attributes)->values};
}

// A description alone gives an operand with no address.
Operand operandOf(Call call, const TensorDescription& described, const aclDataBuffer* buffer, const std::string& name) {
    Operand operand;
    operand.tensor.name = name;
    if (described.isAbsent()) return operand;
    const bool isPacked = !isPlain(described.format);
    View& view = operand.tensor.view;
    view.type = described.type;
    view.shape = isPacked ? described.originShape.value_or(described.shape) : described.shape;
    view.strides = contiguousStrides(view.shape);
    operand.format = described.format;
    operand.storage = described.shape;
    void* const address = buffer == nullptr ? nullptr : aclGetDataBufferAddr(buffer);
    const int64_t bytes =
        described.isKnown() ? ge::GetSizeInBytes(countOf(described.shape), static_cast<ge::DataType>(view.type)) : 0;
    const size_t given = described.constant  ? described.constant->size()
                         : buffer == nullptr ? bytes
                                             : aclGetDataBufferSizeV2(buffer);
    if (bytes > static_cast<int64_t>(given)) {
        refuse(
            call, ACL_ERROR_INVALID_PARAM,
            format("`%s` has %zu bytes, and %s needs %ld", name.c_str(), given, described.spelling().c_str(), bytes));
    }
    if (described.constant || (described.isOnHost && address != nullptr)) {
        const auto* start = described.constant ? described.constant->data() : static_cast<const uint8_t*>(address);
        operand.bytes.assign(start, start + std::max<int64_t>(bytes, 0));
        operand.isKnownToHost = true;
        if (!machine::isDeviceAddress(address)) return operand;
    }
    const auto tensor = operand.tensor.source = std::make_shared<TensorObject>();
    tensor->view = view;
    tensor->format = described.format;
    tensor->storage = described.shape;
    tensor->address = address;
    return operand;
}

void addOperands(Call call, std::vector<Operand>& operands, const std::vector<TensorDescription>& described,
                 const aclDataBuffer* const* buffers, const char* name) {
    for (size_t i = 0; i < described.size(); ++i) {
        operands.push_back(
            operandOf(call, described[i], buffers == nullptr ? nullptr : buffers[i], format("%s[%zu]", name, i)));
    }
}

// A list takes the tensors that the other parameters leave. Optional ones at the end need not be given.
void share(Call call, Invocation& invocation, size_t portCount, const Operand* operands, size_t count,
           const char* what) {
    const PortTable* ports = invocation.custom.table->ports + invocation.ports.size();
    const size_t lists = std::count_if(ports, ports + portCount,
                                       [](const PortTable& each) { return each.presence == PortTable::Dynamic; });
    const size_t spare = count + lists >= portCount ? count + lists - portCount : 0;
    if (lists > 1 && spare % lists != 0)
        machine::unsupported(call, "a single operator with lists of different lengths");
    size_t next = 0;
    for (const PortTable* port = ports; port != ports + portCount; ++port) {
        std::vector<Operand>& taken = invocation.ports.emplace_back();
        for (size_t i = port->presence == PortTable::Dynamic ? spare / lists : 1; i > 0 && next < count; --i, ++next) {
            if (operands[next].tensor.view.type != ACL_DT_UNDEFINED) taken.push_back(operands[next]);
        }
        if (taken.empty() && port->presence == PortTable::Required) {
            refuse(call, ACL_ERROR_OP_INPUT_NOT_MATCH,
                   format("the %s `%s` of %s is missing", what, port->name, invocation.custom.name()));
        }
    }
    if (next == count) return;
    refuse(call, ACL_ERROR_OP_INPUT_NOT_MATCH,
           format("%s has %zu %ss, and the call %zu", invocation.custom.name(), portCount, what, count));
}

std::vector<AttributeValue> attributesOf(Call call, const OperatorTable& table, Attributes given) {
    std::vector<AttributeValue> values;
    for (const AttributeTable* each = table.attributes; each != table.attributes + table.attributeCount; ++each) {
        const auto found = given.extract(each->name);
        values.push_back(found ? found.mapped() : defaultOf(*each));
        if ((!found && each->isRequired) || values.back().kind != each->kind) {
            refuse(call, ACL_ERROR_OP_ATTR_NOT_MATCH,
                   format("%s needs the attribute `%s`, of the kind %s", table.name, each->name, kindName(each->kind)));
        }
    }
    if (given.empty()) return values;
    refuse(call, ACL_ERROR_OP_ATTR_NOT_MATCH,
           format("%s has no attribute `%s`", table.name, given.begin()->first.c_str()));
}

// With its inputs alone.
Invocation invocationOf(Call call, const Custom& custom, const Signature& signature,
                        const std::vector<Operand>& operands) {
    Invocation invocation{custom, {}, attributesOf(call, *custom.table, signature.attributes)};
    share(call, invocation, custom.table->inputCount, operands.data(), signature.inputs.size(), "input");
    for (size_t port = 0; port < custom.table->inputCount; ++port) {
        const bool isRead = custom.table->ports[port].form >= PortTable::Integers ||
                            (port < 64 && (custom.functions->readInputs >> port & 1) != 0);
        for (Operand& operand : invocation.ports[port]) {
            if (isRead && !operand.isKnownToHost) readOnHost(operand);
        }
    }
    return invocation;
}

// Nothing if it is built in.
std::optional<Custom> requireOperator(Call call, const std::string& type, const std::string& package) {
    std::string searched;
    const auto custom = findCustom(call, type.c_str(), package, searched);
    if (custom || recipeFor(type) != nullptr) return custom;
    const std::string reason =
        format("the operator %s is not installed, and is not among ascsim's built-in ones; searched %s", type.c_str(),
               searched.c_str());
    machine::Finding finding(call, "invalid-argument/no-operator", machine::Outcome::Harmless);
    refuse(finding.warning().fact("reason", reason), ACL_ERROR_OP_NOT_FOUND, reason);
}

// The package that the model was made from. An operator that is nowhere has no model either, and is the better thing to
// name.
std::string packageOfModel(Call call, const Signature& signature) {
    if (!hasModelOf(signature.type)) requireOperator(call, signature.type, "");
    return modelFor(call, signature).package;
}

void inferInto(Call call, Invocation& invocation, std::vector<TensorDescription>& outputs) {
    std::vector<Operand> blank(outputs.size());
    for (Operand& operand : blank) operand.tensor.view.type = ACL_FLOAT;
    const size_t row = chooseRow(call, invocation, false), first = invocation.ports.size();
    share(call, invocation, invocation.custom.table->outputCount, blank.data(), blank.size(), "output");
    inferOutputs(call, invocation, row);
    auto next = outputs.begin();
    for (size_t port = first; port < invocation.ports.size(); ++port) {
        for (const Operand& operand : invocation.ports[port]) (next++)->shape = operand.tensor.view.shape;
    }
}

void giveShapes(const std::vector<TensorDescription>& outputs) {
    for (const TensorDescription& each : outputs) {
        if (const auto live = runtime::lookUp<TensorDescription>(each.handle)) live->shape = each.shape;
    }
}

// `updates` gives the outputs' descriptions the shapes that they turn out to have.
void executeSingle(Call call, Signature signature, const std::string& package, const aclDataBuffer* const* inputs,
                   const aclDataBuffer* const* outputs, aclrtStream stream, bool updates) {
    if (!signature.inputs.empty()) output(call, inputs, "inputs");
    if (!signature.outputs.empty()) output(call, outputs, "outputs");
    const auto custom = requireOperator(call, signature.type, package);
    const auto isKnown = [](const TensorDescription& each) { return each.isKnown(); };
    if (!std::all_of(signature.inputs.begin(), signature.inputs.end(), isKnown)) {
        refuse(call, ACL_ERROR_INVALID_PARAM, "an input's shape has a negative length");
    }
    std::vector<Operand> operands;
    addOperands(call, operands, signature.inputs, inputs, "inputs");
    if (!std::all_of(signature.outputs.begin(), signature.outputs.end(), isKnown)) {
        if (!custom) machine::unsupported(call, format("%s with an output of unknown shape", signature.type.c_str()));
        Invocation inferred = invocationOf(call, *custom, signature, operands);
        inferInto(call, inferred, signature.outputs);
    }
    addOperands(call, operands, signature.outputs, outputs, "outputs");
    std::shared_ptr<Executor> executor;
    if (custom) {
        Invocation invocation = invocationOf(call, *custom, signature, operands);
        share(call, invocation, custom->table->outputCount, operands.data() + signature.inputs.size(),
              signature.outputs.size(), "output");
        executor = planCustom(call, std::move(invocation));
    } else {
        executor = planBuiltInSingle(call, signature, operands);
    }
    runtime::destroy(*executor);
    executor->work.workspaceBytes = 0;
    submit(call, *executor, nullptr, stream);
    for (size_t i = 0; updates && i < signature.outputs.size(); ++i) {
        const Operand& operand = operands[signature.inputs.size() + i];
        if (operand.tensor.source != nullptr) signature.outputs[i].shape = operand.tensor.source->storage;
    }
    if (updates) giveShapes(signature.outputs);
}

}  // namespace
}  // namespace ascsim::operators

using namespace ascsim;
using namespace ascsim::operators;

#define SIGNATURE signatureOf(call, opType, numInputs, inputDesc, numOutputs, outputDesc, attr)

aclError aclopExecute(const char* opType, int numInputs, const aclTensorDesc* const inputDesc[],
                      const aclDataBuffer* const inputs[], int numOutputs, const aclTensorDesc* const outputDesc[],
                      aclDataBuffer* const outputs[], const aclopAttr* attr, aclrtStream stream) {
    return ACL_LAUNCH([&](Call call) {
        executeSingle(call, SIGNATURE, packageOfModel(call, SIGNATURE), inputs, outputs, stream, false);
    });
}

aclError aclopExecuteV2(const char* opType, int numInputs, aclTensorDesc* inputDesc[], aclDataBuffer* inputs[],
                        int numOutputs, aclTensorDesc* outputDesc[], aclDataBuffer* outputs[], aclopAttr* attr,
                        aclrtStream stream) {
    return ACL_LAUNCH([&](Call call) {
        executeSingle(call, SIGNATURE, packageOfModel(call, SIGNATURE), inputs, outputs, stream, true);
    });
}

aclError aclopCompileAndExecute(const char* opType, int numInputs, const aclTensorDesc* const inputDesc[],
                                const aclDataBuffer* const inputs[], int numOutputs,
                                const aclTensorDesc* const outputDesc[], aclDataBuffer* const outputs[],
                                const aclopAttr* attr, aclopEngineType, aclopCompileType, const char*,
                                aclrtStream stream) {
    return ACL_LAUNCH([&](Call call) { executeSingle(call, SIGNATURE, "", inputs, outputs, stream, false); });
}

aclError aclopCompileAndExecuteV2(const char* opType, int numInputs, aclTensorDesc* inputDesc[],
                                  aclDataBuffer* inputs[], int numOutputs, aclTensorDesc* outputDesc[],
                                  aclDataBuffer* outputs[], aclopAttr* attr, aclopEngineType, aclopCompileType,
                                  const char*, aclrtStream stream) {
    return ACL_LAUNCH([&](Call call) { executeSingle(call, SIGNATURE, "", inputs, outputs, stream, true); });
}

aclError aclopCompile(const char* opType, int numInputs, const aclTensorDesc* const inputDesc[], int numOutputs,
                      const aclTensorDesc* const outputDesc[], const aclopAttr* attr, aclopEngineType, aclopCompileType,
                      const char*) {
    return ACL_CALL([&](Call call) {
        const Signature signature = SIGNATURE;
        requireOperator(call, signature.type, "");
        addModel({signature, "the model of aclopCompile", ""});
    });
}

aclError aclopCreateHandle(const char* opType, int numInputs, const aclTensorDesc* const inputDesc[], int numOutputs,
                           const aclTensorDesc* const outputDesc[], const aclopAttr* attr, aclopHandle** handle) {
    return ACL_CALL([&](Call call) {
        aclopHandle*& result = runtime::output(call, handle, "handle");
        const std::string package = packageOfModel(call, SIGNATURE);
        const auto made = runtime::create<OperatorHandle>(call);
        made->signature = SIGNATURE;
        made->package = package;
        result = static_cast<aclopHandle*>(made->handle);
    });
}

void aclopDestroyHandle(aclopHandle* handle) {
    if (handle != nullptr)
        ACL_CALL([&](Call call) { runtime::destroy(*runtime::objectOf<OperatorHandle>(call, handle)); });
}

aclError aclopExecWithHandle(aclopHandle* handle, int numInputs, const aclDataBuffer* const inputs[], int numOutputs,
                             aclDataBuffer* const outputs[], aclrtStream stream) {
    return ACL_LAUNCH([&](Call call) {
        const auto held = runtime::objectOf<OperatorHandle>(call, handle);
        const size_t inputCount = held->signature.inputs.size(), outputCount = held->signature.outputs.size();
        if (static_cast<size_t>(numInputs) != inputCount || static_cast<size_t>(numOutputs) != outputCount) {
            refuse(call, ACL_ERROR_OP_INPUT_NOT_MATCH,
                   format("the handle has %zu inputs and %zu outputs", inputCount, outputCount));
        }
        executeSingle(call, held->signature, held->package, inputs, outputs, stream, false);
    });
}

aclError aclopInferShape(const char* opType, int numInputs, aclTensorDesc* inputDesc[], aclDataBuffer* inputs[],
                         int numOutputs, aclTensorDesc* outputDesc[], aclopAttr* attr) {
    return ACL_CALL([&](Call call) {
        Signature signature = SIGNATURE;
        const auto custom = requireOperator(call, signature.type, "");
        if (!custom) machine::unsupported(call, "aclopInferShape of a built-in operator");
        std::vector<Operand> operands;
        addOperands(call, operands, signature.inputs, inputs, "inputs");
        Invocation invocation = invocationOf(call, *custom, signature, operands);
        inferInto(call, invocation, signature.outputs);
        giveShapes(signature.outputs);
    });
}
