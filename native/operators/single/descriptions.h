// What a program says of a single operator's call: its tensors and its attributes.
#pragma once

#include <array>
#include <map>

#include "operators/custom/invocation.h"

namespace ascsim::operators {

struct TensorDescription : runtime::Handle {
    static constexpr runtime::HandleKind kind{"tensor description", "aclDestroyTensorDesc"};

    aclDataType type = ACL_DT_UNDEFINED;
    aclFormat format = ACL_FORMAT_UNDEFINED;
    Shape shape;  // As it is stored. -1 is any length, and {-2} any shape.
    std::optional<Shape> originShape;
    std::vector<std::array<int64_t, 2>> ranges;
    std::string name;
    std::optional<std::vector<uint8_t>> constant;
    bool isOnHost = false;

    // This is how an optional tensor is left out.
    bool isAbsent() const { return type == ACL_DT_UNDEFINED; }
    bool isKnown() const;
    // Such as "ACL_FLOAT16 [8, 2048]".
    std::string spelling() const;
};

using Attributes = std::map<std::string, AttributeValue>;

struct AttributeSet : runtime::Handle {
    static constexpr runtime::HandleKind kind{"set of attributes", "aclopDestroyAttr"};

    Attributes values;
};

struct Signature {
    std::string type;
    std::vector<TensorDescription> inputs, outputs;
    Attributes attributes;
};

// What atc has made of one item of its JSON file.
struct SingleModel : Signature {
    std::string path, package;
};

void addModel(SingleModel model);
bool hasModelOf(const std::string& type);
// Refuses the call unless a loaded model serves it.
const SingleModel& modelFor(Call call, const Signature& signature);

// The tensors are the inputs and then the outputs. Null if the operator is not among the built-in ones.
std::shared_ptr<Executor> planBuiltInSingle(Call call, const Signature& signature,
                                            const std::vector<Operand>& operands);

}  // namespace ascsim::operators
