// The first phase: chooses the row of types, runs the tiling function, and finds the kernel.
#include <algorithm>

#include "machine/chip.h"
#include "operators/custom/invocation.h"

namespace ascsim::operators {

using machine::Finding;
using machine::Outcome;

namespace {

constexpr uint32_t mostBlocks = 65535;
constexpr size_t mostRowsShown = 12;

aclFormat compared(const OperatorTable& table, int format) {
    const auto given = static_cast<aclFormat>(format);
    return !table.isStrictOnFormats && isPlain(given) ? ACL_FORMAT_ND : given;
}

// The type that an operand has once the framework has converted it.
int convertedType(const Invocation& invocation, size_t port, const Operand& operand) {
    const PortTable& table = invocation.custom.table->ports[port];
    if (table.convertedTo >= 0) return table.convertedTo;
    const bool follows = table.typeOf >= 0 && !invocation.ports[table.typeOf].empty();
    return (follows ? invocation.ports[table.typeOf].front() : operand).tensor.view.type;
}

// -1 if the row does not take the call. Otherwise how much has to be converted, or taken as ND.
int distance(const Invocation& invocation, size_t row, size_t portCount) {
    const OperatorTable& table = *invocation.custom.table;
    int total = 0;
    for (size_t port = 0; port < portCount; ++port) {
        if (invocation.ports[port].empty()) continue;
        const Operand& operand = invocation.ports[port].front();
        const int format = table.ports[port].formats[row];
        const bool hasType = convertedType(invocation, port, operand) == table.ports[port].types[row];
        if (!(hasType || operand.takesAnyType) || compared(table, format) != compared(table, operand.format)) return -1;
        total += !hasType + (format != compared(table, operand.format));
    }
    return total;
}

std::string spell(int type, int format) {
    const std::string name = nameOfElement(type);
    return format == ACL_FORMAT_ND ? name : name + " in " + nameOfFormat(format);
}

void addOnce(std::vector<std::string>& items, const std::string& item) {
    if (std::find(items.begin(), items.end(), item) == items.end()) items.push_back(item);
}

std::string joined(const std::vector<std::string>& items) {
    std::string text;
    for (size_t i = 0; i < std::min(items.size(), mostRowsShown); ++i) text += (i == 0 ? "" : ", ") + items[i];
    return items.size() > mostRowsShown ? text + format(" and %zu more", items.size() - mostRowsShown) : text;
}

// Blames one operand if no row has its type or its format, and else the combination.
std::string whyNoRow(const Invocation& invocation, size_t portCount) {
    const OperatorTable& table = *invocation.custom.table;
    std::vector<std::string> given, rows;
    std::vector<std::vector<std::string>> items(table.rowCount);
    for (size_t port = 0; port < portCount; ++port) {
        if (invocation.ports[port].empty()) continue;
        const PortTable& defined = table.ports[port];
        const Operand& operand = invocation.ports[port].front();
        const int type = convertedType(invocation, port, operand);
        std::vector<std::string> types, formats;
        bool hasType = operand.takesAnyType, hasFormat = false;
        for (size_t row = 0; row < table.rowCount; ++row) {
            hasType |= defined.types[row] == type;
            hasFormat |= compared(table, defined.formats[row]) == compared(table, operand.format);
            addOnce(types, nameOfElement(defined.types[row]));
            addOnce(formats, nameOfFormat(defined.formats[row]));
            items[row].push_back(spell(defined.types[row], defined.formats[row]));
        }
        if (!hasType || !hasFormat) {
            return format("`%s` has the %s %s, and the definition of %s has only %s", defined.name,
                          hasType ? "format" : "type", hasType ? nameOfFormat(operand.format) : nameOfElement(type),
                          table.name, joined(hasType ? formats : types).c_str());
        }
        given.push_back(format("`%s` %s", defined.name, spell(type, operand.format).c_str()));
    }
    for (const auto& row : items) addOnce(rows, "(" + joined(row) + ")");
    return format("the definition of %s lacks the combination %s; it has %s", table.name, joined(given).c_str(),
                  joined(rows).c_str());
}

void convertValues(Call call, Operand& operand, aclDataType type) {
    if (!contains(computedTypes, type)) machine::unsupported(call, format("a scalar of %s", typeName(type).c_str()));
    operand.values.castTo(operand.tensor.view.type = type);
    operand.bytes.resize(operand.values.size() * aclDataTypeSize(type));
    operand.values.store(0, operand.values.size(), operand.bytes.data(), 1);
}

bool hasNothingToCompute(const Invocation& invocation) {
    const OperatorTable& table = *invocation.custom.table;
    bool hasOutput = false;
    for (size_t port = table.inputCount; port < invocation.ports.size(); ++port) {
        for (const Operand& operand : invocation.ports[port]) {
            if (operand.tensor.view.count() != 0) return false;
            hasOutput = true;
        }
    }
    return hasOutput && !table.runsWhenEmpty;
}

[[noreturn]] void refuseTiling(Call call, const Plan& plan, Call at, const char* finding, aclnnStatus code,
                               const std::string& reason) {
    const char* name = plan.invocation.custom.name();
    Finding found(at, finding, Outcome::Exception);
    refuse(found.fact("name", name).fact("reason", reason).related("called", call), code,
           format("the tiling function of %s %s", name, reason.c_str()));
}

const Variant& checkedVariant(Call call, const Plan& plan) {
    const Tiling& tiling = plan.tiling;
    const Custom& custom = plan.invocation.custom;
    if (tiling.blocks == 0 || tiling.blocks > mostBlocks) {
        refuseTiling(call, plan, tiling.blocksAt, "invalid-argument/tiling-blocks", ACLNN_ERR_INNER_TILING_ERROR,
                     format("chooses %u blocks, and the range is 1 to %u", tiling.blocks, mostBlocks));
    }
    if (tiling.workspaceBytes > machine::chip().memoryBytes[machine::indexOf(Memory::GM)]) {
        refuseTiling(
            call, plan, tiling.workspaceAt, "out-of-memory/workspace", ACLNN_ERR_INNER_TILING_ERROR,
            format("asks for a workspace of %lu bytes, which is more than the device has", tiling.workspaceBytes));
    }
    const Variant& variant = variantOf(call, custom, plan.row, tiling.key);
    if (!variant.refusal.empty()) {
        refuseTiling(call, plan, tiling.keyAt, "invalid-argument/tiling-key", ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
                     format("picks the key %lu, which no kernel handles: %s", tiling.key, variant.refusal.c_str()));
    }
    if (variant.ignoresKey && tiling.key != 0) {
        Finding(tiling.keyAt, "invalid-argument/unused-key", Outcome::Exception)
            .warning()
            .fact("name", custom.name())
            .fact("key", tiling.key)
            .report();
    }
    const uint64_t reserved = machine::chip().systemWorkspaceBytes;
    if (variant.servesMatmul && tiling.workspaceBytes < reserved) {
        Finding(tiling.workspaceAt, "out-of-bounds/system-workspace", Outcome::Exception)
            .fact("name", custom.name())
            .fact("asked", tiling.workspaceBytes)
            .fact("reserved", reserved)
            .related("called", call)
            .report();
    }
    return variant;
}

void checkOperands(Call call, const PortTable& port, const std::vector<Operand>& operands) {
    for (const Operand& operand : operands) {
        const View& view = operand.tensor.view;
        const char* name = operand.tensor.name.c_str();
        if (view.rank() > gert::Shape::kMaxDimNum) {
            refuse(call, ACLNN_ERR_PARAM_INVALID,
                   format("`%s` has %zu dimensions, and the limit is %zu", name, view.rank(), gert::Shape::kMaxDimNum));
        }
        if (port.strided == PortTable::Suspect && isPlain(operand.format) && !view.isContiguous() &&
            view.count() != 0) {
            Finding(call, "invalid-argument/strided-tensor", Outcome::WrongData)
                .warning()
                .fact("operand", name)
                .report();
        }
    }
}

}  // namespace

const char* kindName(AttributeKind kind) {
    constexpr const char* names[] = {"Bool",      "Float",   "Int",         "String",      "ListBool",
                                     "ListFloat", "ListInt", "ListListInt", "another kind"};
    return names[static_cast<size_t>(kind)];
}

AttributeValue defaultOf(const AttributeTable& attribute) {
    AttributeValue value{attribute.kind, {}, {}, attribute.text};
    if (attribute.integers != nullptr) value.integers.assign(attribute.integers, attribute.integers + attribute.count);
    if (attribute.reals != nullptr) value.reals.assign(attribute.reals, attribute.reals + attribute.count);
    return value;
}

size_t chooseRow(Call call, Invocation& invocation, bool knowsOutputs) {
    const OperatorTable& table = *invocation.custom.table;
    const size_t portCount = knowsOutputs ? invocation.ports.size() : table.inputCount;
    size_t best = 0;
    int least = -1;
    for (size_t row = 0; row < table.rowCount && least != 0; ++row) {
        const int found = distance(invocation, row, portCount);
        if (found >= 0 && (least < 0 || found < least)) best = row, least = found;
    }
    if (least < 0) {
        const std::string reason = whyNoRow(invocation, portCount);
        Finding finding(call, "invalid-argument/operator-types", Outcome::Harmless);
        refuse(finding.warning().fact("reason", reason), ACLNN_ERR_PARAM_INVALID, reason);
    }
    for (size_t port = 0; port < portCount; ++port) {
        for (Operand& operand : invocation.ports[port]) {
            operand.format = compared(table, operand.format);
            const bool isValues = operand.tensor.source == nullptr && operand.bytes.empty();
            if (isValues) convertValues(call, operand, static_cast<aclDataType>(table.ports[port].types[best]));
        }
    }
    return best;
}

std::shared_ptr<Executor> planCustom(Call call, Invocation invocation) {
    const auto plan = std::make_shared<Plan>(Plan{std::move(invocation), 0, {}, nullptr});
    const OperatorTable& table = *plan->invocation.custom.table;
    plan->row = chooseRow(call, plan->invocation);
    Work work;
    for (size_t port = 0; port < plan->invocation.ports.size(); ++port) {
        const std::vector<Operand>& operands = plan->invocation.ports[port];
        checkOperands(call, table.ports[port], operands);
        const size_t first = work.tensors.size();
        for (const Operand& operand : operands) work.tensors.push_back(operand.tensor);
        if (operands.empty()) work.tensors.push_back({table.ports[port].name, nullptr, {}});
        for (size_t i = first; i < work.tensors.size(); ++i) {
            work.tensors[i].isOutput = port >= table.inputCount;
            work.tensors[i].parameter = port;
        }
    }
    if (!hasNothingToCompute(plan->invocation)) {
        plan->tiling = tile(call, plan->invocation);
        plan->variant = &checkedVariant(call, *plan);
        work.workspaceBytes = machine::roundUp(plan->tiling.workspaceBytes, machine::blockBytes);
    }
    const auto made = runtime::create<Executor>(call);
    made->created = call;
    made->work = std::move(work);
    made->mayBeDestroyedWhenSpent = true;
    made->isInPlace = std::any_of(table.ports + table.inputCount, table.ports + table.inputCount + table.outputCount,
                                  [](const PortTable& each) { return each.sameAs >= 0; });
    made->run = [plan](Call at, runtime::Stream& stream, const Work& given) { runCustom(at, stream, given, *plan); };
    return made;
}

}  // namespace ascsim::operators
