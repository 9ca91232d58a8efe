// INFER_SHAPE and ADD_TO_LAUNCHER_LIST_AICORE: an operator by its name, with its arguments in the definition's order.
#include <sstream>

#include "operators/custom/installed_table.h"
#include "operators/custom/invocation.h"
#include "operators/handwritten/sequence.h"
#include "operators/single/descriptions.h"
#include "operators/single/recipes.h"

namespace ascsim::operators {
namespace {

using Is = LaunchArgument;
using Arguments = std::vector<LaunchArgument>;

const std::optional<Custom>& packaged(Call call, const char* name) {
    static auto& known = *new std::map<std::string, std::optional<Custom>>;
    if (const auto found = known.find(name); found != known.end()) return found->second;
    std::string searched;
    const std::optional<Custom> custom = findCustom(call, name, "", searched);
    return known[name] = custom ? custom : findInstalledTable(call, name);
}

Custom customNamed(Call call, const char* name) {
    const std::optional<Custom>& custom = packaged(call, name);
    // The vendor's toolkit has over a thousand, so this need not be the user's fault.
    if (!custom) machine::unsupported(call, format("the operator %s, which no package defines for this chip", name));
    return *custom;
}

Arguments withRole(const Arguments& all, Is::Role role) {
    Arguments chosen;
    std::copy_if(all.begin(), all.end(), std::back_inserter(chosen), [&](const Is& each) { return each.role == role; });
    return chosen;
}

Operand operandOf(Call call, const void* handle, const std::string& name) {
    Operand operand;
    operand.tensor = bindTensor(call, handle, name);
    const TensorFacts& facts = detailsOf(*operand.tensor.source).facts;
    operand.format = static_cast<aclFormat>(ge::GetPrimaryFormat(facts.storageFormat));
    operand.storage = operand.tensor.source->storage;
    operand.isKnownToHost = facts.isOnHost;
    if (facts.isOnHost) {
        const std::vector<uint8_t>& bytes = ownerOf(operand.tensor.source)->details->hostBytes;
        const size_t skipped = std::min<size_t>(ge::GetSizeInBytes(facts.offset, facts.type), bytes.size());
        operand.bytes.assign(bytes.begin() + skipped, bytes.end());
    }
    return operand;
}

std::vector<Operand> operandsOf(Call call, const PortTable& port, const LaunchArgument& given) {
    if (given.handle == nullptr && port.presence != PortTable::Required) return {};
    if (given.kind != Is::Tensors) return {operandOf(call, given.handle, port.name)};
    std::vector<Operand> operands;
    for (const aclTensor* member : argumentOf<TensorList>(call, given.handle, port.name)->items) {
        if (member != nullptr)
            operands.push_back(operandOf(call, member, format("%s[%zu]", port.name, operands.size())));
    }
    return operands;
}

template <typename Held>
void takeItems(Call call, const char* name, const LaunchArgument& given, std::vector<Held>& held) {
    const auto take = [&](const auto& array) { held.assign(array->items.begin(), array->items.end()); };
    if (given.kind == Is::Floats) return take(argumentOf<FloatArray>(call, given.handle, name));
    if (given.kind == Is::Bools) return take(argumentOf<BoolArray>(call, given.handle, name));
    take(argumentOf<IntArray>(call, given.handle, name));
}

AttributeValue attributeOf(Call call, const AttributeTable& attribute, const LaunchArgument& given) {
    const bool isNumber = given.kind == Is::Integer || given.kind == Is::Real;
    if (!isNumber && given.handle == nullptr) return defaultOf(attribute);
    const AttributeKind kind = attribute.kind;
    if (isNumber != (kind < AttributeKind::String) || (given.kind == Is::Text) != (kind == AttributeKind::String) ||
        kind >= AttributeKind::ListListInt) {
        machine::unsupported(
            call, format("OP_ATTR with a value of another kind for `%s`, which is %s", attribute.name, kindName(kind)));
    }
    AttributeValue value{kind, {}, {}, {}};
    const double real = given.kind == Is::Real ? given.real : static_cast<double>(given.integer);
    const bool isWhole = given.kind == Is::Integer || given.integer != 0;
    if (kind == AttributeKind::Bool) value.integers = {real != 0};
    if (kind == AttributeKind::Int) value.integers = {isWhole ? given.integer : static_cast<int64_t>(real)};
    if (kind == AttributeKind::Float) value.reals = {static_cast<float>(real)};
    if (kind == AttributeKind::Float && given.isDouble) value.asDouble = real;
    if (kind == AttributeKind::String) value.text = static_cast<const char*>(given.handle);
    if (kind == AttributeKind::ListFloat) takeItems(call, attribute.name, given, value.reals);
    if (kind == AttributeKind::ListInt || kind == AttributeKind::ListBool)
        takeItems(call, attribute.name, given, value.integers);
    return value;
}

// An attribute that no definition describes has the kind of its argument.
AttributeValue undeclaredAttribute(Call call, const char* name, const LaunchArgument& given) {
    AttributeTable attribute{};
    attribute.name = name;
    attribute.kind = given.kind == Is::Integer  ? AttributeKind::Int
                     : given.kind == Is::Real   ? AttributeKind::Float
                     : given.kind == Is::Text   ? AttributeKind::String
                     : given.kind == Is::Floats ? AttributeKind::ListFloat
                     : given.kind == Is::Bools  ? AttributeKind::ListBool
                                                : AttributeKind::ListInt;
    if (given.kind != Is::Integer && given.kind != Is::Real && given.handle == nullptr)
        return {attribute.kind, {}, {}, {}};
    return attributeOf(call, attribute, given);
}

// Those at the end may be left out.
Arguments padded(Call call, const char* name, Arguments given, size_t count, const char* macro) {
    if (given.size() > count) {
        machine::unsupported(
            call, format("%s with %zu items, where the definition of %s has %zu", macro, given.size(), name, count));
    }
    given.resize(count);
    return given;
}

Invocation invocationOf(Call call, const char* name, const Arguments& all) {
    Invocation invocation{customNamed(call, name), {}, {}};
    const OperatorTable& table = *invocation.custom.table;
    for (const Is& given : padded(call, name, withRole(all, Is::Input), table.inputCount, "OP_INPUT")) {
        invocation.ports.push_back(operandsOf(call, table.ports[invocation.ports.size()], given));
    }
    for (const Is& given : padded(call, name, withRole(all, Is::Output), table.outputCount, "OP_OUTPUT")) {
        const PortTable& port = table.ports[invocation.ports.size()];
        const bool isInput = given.handle == nullptr && port.sameAs >= 0;
        invocation.ports.push_back(isInput ? invocation.ports[port.sameAs] : operandsOf(call, port, given));
    }
    // A definition may leave its attributes to the toolkit's prototype of the same name.
    Arguments attributes = withRole(all, Is::Attribute);
    attributes.resize(std::max<size_t>(attributes.size(), table.attributeCount));
    for (const Is& given : attributes) {
        const size_t index = invocation.attributes.size();
        invocation.attributes.push_back(index < table.attributeCount ? attributeOf(call, table.attributes[index], given)
                                                                     : undeclaredAttribute(call, "OP_ATTR", given));
    }
    return invocation;
}

// One of the toolkit's own, which is computed on the host. Its attributes come in the order of its recipe.
std::shared_ptr<Executor> planBuiltInLaunch(Call call, const Recipe& recipe, const Arguments& all) {
    Signature signature{recipe.type, {}, {}, {}};
    std::vector<Operand> operands;
    for (const auto role : {Is::Input, Is::Output}) {
        for (const Is& given : withRole(all, role)) {
            PortTable port{};
            port.name = role == Is::Input ? "an input" : "an output";
            port.presence = PortTable::Optional;
            for (const Operand& operand : operandsOf(call, port, given)) {
                (role == Is::Input ? signature.inputs : signature.outputs).emplace_back().type =
                    operand.tensor.view.type;
                operands.push_back(operand);
            }
        }
    }
    std::istringstream names(recipe.attributes);
    for (const Is& given : withRole(all, Is::Attribute)) {
        std::string name;
        if (!(names >> name)) machine::unsupported(call, format("%s with this many attributes", recipe.type));
        name = name.substr(0, name.find('='));
        if (given.kind != Is::Absent) signature.attributes[name] = undeclaredAttribute(call, name.c_str(), given);
    }
    return planBuiltInSingle(call, signature, operands);
}

// A step that follows was planned with the shapes of the first phase.
void requireKnownShapes(Call call, const Invocation& invocation, bool hasOutShape) {
    bool computesShapes = false;
    for (size_t port = 0; port < invocation.ports.size(); ++port) {
        if (!invocation.custom.table->ports[port].hasComputedShape) continue;
        computesShapes = true;
        for (const Operand& operand : invocation.ports[port]) {
            const auto& tensor = operand.tensor.source;
            if (ownerOf(tensor) != tensor || tensor->details->facts.isInWorkspace)
                machine::unsupported(call, "a shape that a kernel computes for an intermediate tensor");
        }
    }
    if (hasOutShape && !computesShapes) machine::unsupported(call, "OP_OUTSHAPE without OutputShapeDependOnCompute");
}

}  // namespace
}  // namespace ascsim::operators

using namespace ascsim;
using namespace ascsim::operators;

aclnnStatus ascsim_infer_shapes(const char* name, const LaunchArgument* arguments, size_t count) {
    return runtime::hostCall(ASCSIM_CALL("INFER_SHAPE"), [&](Call call) {
        Invocation invocation = invocationOf(call, name, {arguments, arguments + count});
        inferOutputs(call, invocation, std::nullopt);
        for (size_t port = invocation.custom.table->inputCount; port < invocation.ports.size(); ++port) {
            for (const Operand& operand : invocation.ports[port]) {
                TensorObject& tensor = *operand.tensor.source;
                const Shape& shape = operand.tensor.view.shape;
                tensor.details->facts.originalShape = shapeFrom(shape);
                if (tensor.view.shape == shape) continue;
                tensor.view.strides = contiguousStrides(tensor.storage = tensor.view.shape = shape);
            }
        }
    });
}

aclnnStatus ascsim_add_launch(aclOpExecutor* executor, const char* name, const LaunchArgument* arguments,
                              size_t count) {
    return runtime::hostCall(ASCSIM_CALL("ADD_TO_LAUNCHER_LIST_AICORE"), [&](Call call) {
        Sequence& sequence = sequenceOf(call, executor);
        const Arguments all(arguments, arguments + count);
        try {
            if (!withRole(all, Is::Workspace).empty()) machine::unsupported(call, "OP_WORKSPACE");
            if (const Recipe* recipe = recipeFor(name); recipe != nullptr && !packaged(call, name))
                return sequence.add(call, *planBuiltInLaunch(call, *recipe, all));
            Invocation invocation = invocationOf(call, name, all);
            requireKnownShapes(call, invocation, !withRole(all, Is::OutShape).empty());
            sequence.add(call, *planCustom(call, std::move(invocation)));
        } catch (const runtime::Failure& failure) {
            // Much shipped code drops the status. Its call must not seem to work.
            sequence.add(call, {}, [failure](Call, runtime::Stream&, const Work&) { throw failure; });
            throw;
        }
    });
}
