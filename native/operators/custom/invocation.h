// One call of a custom operator, however it was made: by aclnn, or as a single operator.
#pragma once

#include <optional>

#include "operators/custom/package.h"
#include "operators/custom/tiling_layout.h"
#include "operators/executor.h"

namespace ascsim::operators {

struct Operand {
    BoundTensor tensor;  // It has no source if it is values on the host.
    aclFormat format = ACL_FORMAT_ND;
    Shape storage;
    Values values;               // Of a scalar or an array, which take the type of the row.
    std::vector<uint8_t> bytes;  // What the host's functions can read of it.
    bool isKnownToHost = false;
    bool takesAnyType = false;
};

// Copies a tensor's data from the device, for host functions that depend on it.
void readOnHost(Operand& operand);

struct AttributeValue {
    AttributeKind kind = AttributeKind::Other;
    std::vector<int64_t> integers;  // Each list of a list of lists follows its length.
    std::vector<float> reals;
    std::string text;
    std::optional<double> asDouble = {};  // A Float that hand-written aclnn code gave as a double.

    bool operator==(const AttributeValue& other) const {
        return kind == other.kind && integers == other.integers && reals == other.reals && text == other.text &&
               asDouble == other.asDouble;
    }
};

const char* kindName(AttributeKind kind);
AttributeValue defaultOf(const AttributeTable& attribute);

struct Invocation {
    Custom custom;
    std::vector<std::vector<Operand>> ports;  // Inputs first. One that is left out has no operand.
    std::vector<AttributeValue> attributes;
};

// What the tiling function has decided.
struct Tiling {
    uint64_t key = 0;
    uint32_t blocks = 0;
    uint64_t workspaceBytes = 0;
    bool needsAtomic = false, isBatched = false;
    std::vector<uint8_t> data;
    TilingLayout layout;  // It has no fields if the host wrote plain bytes.
    Call function{}, keyAt{}, blocksAt{}, workspaceAt{}, dataAt{};
};

// The row of the definition that has the call's types and formats. Host values are converted to it.
size_t chooseRow(Call call, Invocation& invocation, bool knowsOutputs = true);

// These run the operator's host functions, and refuse the call if one fails.
Tiling tile(Call call, const Invocation& invocation);
// With no row, the outputs keep their types.
void inferOutputs(Call call, Invocation& invocation, std::optional<size_t> row);

// The first phase.
std::shared_ptr<Executor> planCustom(Call call, Invocation invocation);

// The second, on its stream. `variant` is null if there is nothing to compute.
struct Plan {
    Invocation invocation;
    size_t row;
    Tiling tiling;
    const Variant* variant;
};

void runCustom(Call call, runtime::Stream& stream, const Work& work, const Plan& plan);

}  // namespace ascsim::operators
