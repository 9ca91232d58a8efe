// The arguments of a custom operator's aclnn functions.
#include <cstring>

#include "operators/custom/invocation.h"

namespace ascsim::operators {
namespace {

constexpr char firstPhase[] = "GetWorkspaceSize";

Operand tensorOperand(Call call, const void* handle, const std::string& name, bool isRead) {
    Operand operand;
    operand.tensor = bindTensor(call, handle, name);
    operand.format = operand.tensor.source->format;
    operand.storage = operand.tensor.source->storage;
    if (isRead) readOnHost(operand);
    return operand;
}

Operand valuesOperand(const std::string& name, Values values, bool isList) {
    Operand operand;
    operand.tensor.name = name;
    operand.tensor.view.type = values.type();
    if (isList) operand.tensor.view.shape = {static_cast<int64_t>(values.size())};
    operand.tensor.view.strides = contiguousStrides(operand.tensor.view.shape);
    operand.values = std::move(values);
    operand.isKnownToHost = true;
    return operand;
}

template <typename Item>
Operand arrayOperand(Call call, const void* handle, const char* name, aclDataType type) {
    const std::vector<Item>& items = argumentOf<ArrayObject<Item>>(call, handle, name)->items;
    Values values(type, items.size());
    values.visit([&](auto& lanes) { std::copy(items.begin(), items.end(), lanes.begin()); });
    Operand operand = valuesOperand(name, std::move(values), true);
    operand.takesAnyType = true;
    return operand;
}

Values scalarValue(Call call, const void* handle, const char* name) {
    const auto scalar = argumentOf<ScalarObject>(call, handle, name);
    if (scalar->value.size() == 0) machine::unsupported(call, format("a scalar of %s", typeName(scalar->type).c_str()));
    return scalar->value;
}

Operand scalarsOperand(Call call, const void* handle, const char* name) {
    Values all;
    for (const aclScalar* member : argumentOf<ScalarList>(call, handle, name)->items) {
        Values value = scalarValue(call, member, name);
        if (all.size() == 0) all.reset(value.type(), 0);
        value.castTo(all.type());
        isReal(all.type()) ? all.reals.push_back(value.reals.front()) : all.integers.push_back(value.integers.front());
    }
    return valuesOperand(name, std::move(all), true);
}

std::vector<Operand> operandsOf(Call call, const Custom& custom, size_t index, const void* handle, bool takesTensors) {
    const PortTable& port = custom.table->ports[index];
    const char* name = port.name;
    if (handle == nullptr && port.presence == PortTable::Optional) return {};
    if (port.form == PortTable::Scalar) return {valuesOperand(name, scalarValue(call, handle, name), false)};
    if (port.form == PortTable::Scalars) return {scalarsOperand(call, handle, name)};
    if (port.form == PortTable::Integers && !takesTensors)
        return {arrayOperand<int64_t>(call, handle, name, ACL_INT64)};
    if (port.form == PortTable::Floats && !takesTensors) return {arrayOperand<float>(call, handle, name, ACL_FLOAT)};
    if (port.form == PortTable::Bools && !takesTensors) return {arrayOperand<bool>(call, handle, name, ACL_BOOL)};
    const bool isRead =
        port.form == PortTable::Tensor && index < 64 && (custom.functions->readInputs >> index & 1) != 0;
    if (port.presence != PortTable::Dynamic) return {tensorOperand(call, handle, name, isRead)};
    std::vector<Operand> operands;
    for (const aclTensor* member : argumentOf<TensorList>(call, handle, name)->items) {
        operands.push_back(tensorOperand(call, member, format("%s[%zu]", name, operands.size()), isRead));
    }
    return operands;
}

template <typename Item, typename Held>
void takeItems(Call call, const void* handle, const char* name, std::vector<Held>& held) {
    const std::vector<Item>& items = argumentOf<ArrayObject<Item>>(call, handle, name)->items;
    held.assign(items.begin(), items.end());
}

AttributeValue attributeOf(Call call, const AttributeTable& attribute, const OperatorArgument& given) {
    const AttributeKind kind = attribute.kind;
    const bool isNumber = kind < AttributeKind::String;
    if (!given.isGiven || (!isNumber && given.handle == nullptr && !attribute.isRequired)) return defaultOf(attribute);
    AttributeValue value{kind, {}, {}, {}};
    if (kind == AttributeKind::Bool || kind == AttributeKind::Int) value.integers = {given.integer};
    if (kind == AttributeKind::Float) value.reals = {static_cast<float>(given.real)};
    if (kind == AttributeKind::String)
        value.text = &resultOf(call, static_cast<const char*>(given.handle), attribute.name);
    if (kind == AttributeKind::ListBool) takeItems<bool>(call, given.handle, attribute.name, value.integers);
    if (kind == AttributeKind::ListInt) takeItems<int64_t>(call, given.handle, attribute.name, value.integers);
    if (kind == AttributeKind::ListFloat) takeItems<float>(call, given.handle, attribute.name, value.reals);
    return value;
}

// Without its outputs. `arguments` is left at them.
Invocation invocationOf(Call call, const PackageTable& package, const char* name, const OperatorArgument*& arguments,
                        bool takesTensors) {
    Invocation invocation{customIn(call, package, name), {}, {}};
    const OperatorTable& table = *invocation.custom.table;
    for (size_t i = 0; i < table.inputCount; ++i, ++arguments) {
        invocation.ports.push_back(arguments->isGiven
                                       ? operandsOf(call, invocation.custom, i, arguments->handle, takesTensors)
                                       : std::vector<Operand>());
    }
    for (size_t i = 0; i < table.attributeCount; ++i) {
        invocation.attributes.push_back(attributeOf(call, table.attributes[i], *arguments++));
    }
    return invocation;
}

}  // namespace

void readOnHost(Operand& operand) {
    const BoundTensor& tensor = operand.tensor;
    const size_t width = aclDataTypeSize(tensor.view.type), bytes = tensor.view.count() * width;
    const uint8_t* start = static_cast<const uint8_t*>(tensor.source->address) + tensor.offset * width;
    const machine::Allocation* allocation = machine::isDeviceAddress(start) ? machine::allocationNear(start) : nullptr;
    if (allocation == nullptr || !allocation->live || !allocation->holds(start, bytes)) return;
    operand.bytes.assign(start, start + bytes);
    operand.isKnownToHost = true;
}

}  // namespace ascsim::operators

using namespace ascsim;
using namespace ascsim::operators;

int ascsim_plan_operator(Call call, const PackageTable* package, const char* name, const OperatorArgument* arguments,
                         bool takesTensors, uint64_t* workspaceSize, aclOpExecutor** executor) {
    return runtime::hostCall(call, [&](Call) {
        uint64_t& bytes = resultOf(call, workspaceSize, "workspaceSize");
        aclOpExecutor*& handle = resultOf(call, executor, "executor");
        Invocation invocation = invocationOf(call, *package, name, arguments, takesTensors);
        const Custom& custom = invocation.custom;
        for (size_t port = custom.table->inputCount; port < custom.portCount(); ++port, ++arguments) {
            const int input = custom.table->ports[port].sameAs;
            invocation.ports.push_back(input >= 0 ? invocation.ports[input]
                                                  : operandsOf(call, custom, port, arguments->handle, true));
        }
        const auto made = planCustom(call, std::move(invocation));
        made->name.assign(call.api,
                          std::strlen(call.api) - std::strlen(firstPhase) - (takesTensors ? std::strlen("Tensor") : 0));
        bytes = made->work.workspaceBytes;
        handle = static_cast<aclOpExecutor*>(made->handle);
    });
}

int ascsim_execute_operator(Call call, void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, void* stream) {
    return execute(call, workspace, workspaceSize, executor, stream);
}

int ascsim_infer_operator(const PackageTable* package, const char* name, const OperatorArgument* arguments,
                          InferredTensor* outputs) {
    return runtime::hostCall(ASCSIM_CALL("InferShape"), [&](Call call) {
        Invocation invocation = invocationOf(call, *package, name, arguments, false);
        const OperatorTable& table = *invocation.custom.table;
        const size_t row = chooseRow(call, invocation, false);
        for (size_t i = 0; i < table.outputCount; ++i) invocation.ports.emplace_back(arguments[i].integer);
        inferOutputs(call, invocation, row);
        for (size_t port = table.inputCount; port < invocation.ports.size(); ++port) {
            for (const Operand& operand : invocation.ports[port]) {
                const View& view = operand.tensor.view;
                *outputs = {view.type, static_cast<uint32_t>(view.rank()), {}};
                std::copy(view.shape.begin(), view.shape.end(), outputs++->shape);
            }
        }
    });
}
