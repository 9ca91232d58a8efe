// Calls a built-in operator by the graph engine's name, as single_operators.toml describes.
#include <cstring>
#include <sstream>

#include "operators/handwritten/sequence.h"
#include "operators/single/descriptions.h"
#include "operators/single/recipes.h"

namespace ascsim::operators {
namespace {

class Cook {
public:
    Cook(Call by, const Recipe& chosen, const Signature& given, const std::vector<Operand>& tensors)
        : call(by), recipe(chosen), signature(given), operands(tensors) {}
    Cook(const Cook&) = delete;
    ~Cook() {
        for (const auto& destroy : made) destroy();
    }

    std::shared_ptr<Executor> plan() {
        const size_t inputs = signature.inputs.size(), outputs = signature.outputs.size();
        if ((recipe.inputCount == 0 ? inputs == 0 : inputs < recipe.inputCount) || outputs != recipe.outputCount) {
            refuse(call, ACL_ERROR_OP_INPUT_NOT_MATCH,
                   format("%s does not take %zu inputs and %zu outputs", recipe.type, inputs, outputs));
        }
        for (size_t i = recipe.inputCount; recipe.inputCount != 0 && i < inputs; ++i) {
            if (!signature.inputs[i].isAbsent())
                machine::unsupported(call, format("%s with input %zu", recipe.type, i));
        }
        for (const auto& [name, value] : signature.attributes) requireKnown(name, value);
        std::istringstream words(recipe.arguments);
        std::vector<Given> given;
        for (std::string word; words >> word;)
            given.push_back(argument(word, recipe.definition->parameters[given.size()]));
        return planBuiltIn(call, *recipe.definition, given.data());
    }

private:
    template <typename T>
    T& make() {
        const auto object = runtime::create<T>();
        made.push_back([object] { runtime::destroy(*object); });
        return *object;
    }

    static Values valuesOf(const AttributeValue& value) {
        Values values(value.reals.empty() ? ACL_INT64 : ACL_DOUBLE, 0);
        values.integers.assign(value.integers.begin(), value.integers.end());
        values.reals.assign(value.reals.begin(), value.reals.end());
        return values;
    }

    static Values constant(const std::string& text) {
        const bool isReal = text.find('.') != std::string::npos;
        return isReal ? Values::ofReal(std::stod(text)) : Values::ofInteger(std::stoll(text));
    }

    static double firstOf(const Values& values) {
        return isReal(values.type()) ? values.reals.front() : static_cast<double>(values.integers.front());
    }

    void requireKnown(const std::string& name, const AttributeValue& value) const {
        if (std::strstr(recipe.attributes, (" " + name + " ").c_str()) != nullptr) return;
        const char* only = std::strstr(recipe.attributes, (" " + name + "=").c_str());
        const Values values = valuesOf(value);
        if (only != nullptr && values.size() == 1 && firstOf(values) == std::atof(only + name.size() + 2)) return;
        machine::unsupported(
            call, format("%s with %sthe attribute %s", recipe.type, only ? "this value of " : "", name.c_str()));
    }

    Values attribute(const std::string& word) const {
        const size_t equals = word.find('=');
        const std::string name = word.substr(0, equals);
        const auto found = signature.attributes.find(name);
        if (found != signature.attributes.end()) return valuesOf(found->second);
        if (equals != std::string::npos) return constant(word.substr(equals + 1));
        refuse(call, ACL_ERROR_OP_ATTR_NOT_MATCH, format("%s needs the attribute `%s`", recipe.type, name.c_str()));
    }

    Values contents(size_t index) const {
        Operand operand = operands[index];
        if (!operand.isKnownToHost && operand.tensor.source != nullptr) readOnHost(operand);
        const View& view = operand.tensor.view;
        if (!operand.isKnownToHost || !contains(computedTypes, view.type)) {
            refuse(call, ACL_ERROR_OP_INPUT_NOT_MATCH,
                   format("input %zu of %s has no numbers to read", index, recipe.type));
        }
        Values values(view.type, view.count());
        values.load(0, values.size(), operand.bytes.data(), 1);
        return values;
    }

    void* tensor(size_t index, bool isTransposed) {
        const BoundTensor& bound = operands[index].tensor;
        if (bound.source == nullptr && !operands[index].isKnownToHost) return nullptr;
        if (bound.source == nullptr) machine::unsupported(call, format("%s of a tensor in host memory", recipe.type));
        TensorObject& object = make<TensorObject>();
        void* const handle = object.handle;
        object = *bound.source;
        object.handle = handle;
        if (object.details != nullptr) {
            object.details = std::make_shared<TensorDetails>(*object.details);
            object.details->base = ownerOf(bound.source);
        }
        if (isTransposed && object.view.rank() >= 2) {
            std::swap(object.view.shape.back(), object.view.shape.end()[-2]);
            std::swap(object.view.strides.back(), object.view.strides.end()[-2]);
        }
        return handle;
    }

    Given argument(const std::string& word, const Parameter& parameter) {
        if (word == "xs") {
            TensorList& list = make<TensorList>();
            for (size_t i = 0; i < signature.inputs.size(); ++i)
                list.items.push_back(static_cast<aclTensor*>(tensor(i, false)));
            return list.handle;
        }
        if (word[0] == 'y') return tensor(signature.inputs.size() + (word[1] - '0'), false);
        if (word[0] == 'x')
            return tensor(word[1] - '0', word.size() > 2 && firstOf(attribute(word.substr(3) + "=0")) != 0);
        if (word == "type") return signature.outputs.front().type;
        Values values = word[0] == '@'   ? attribute(word.substr(1))
                        : word[0] == '#' ? contents(word[1] - '0')
                                         : constant(word);
        if (parameter.kind == Parameter::Kind::Integers) {
            values.castTo(ACL_INT64);
            IntArray& array = make<IntArray>();
            array.items.assign(values.integers.begin(), values.integers.end());
            return array.handle;
        }
        if (values.size() != 1)
            machine::unsupported(call, format("%s with %zu values for %s", recipe.type, values.size(), parameter.name));
        if (parameter.kind == Parameter::Kind::Number) {
            return isReal(values.type()) ? Given(values.reals.front())
                                         : Given(static_cast<int64_t>(values.integers.front()));
        }
        ScalarObject& scalar = make<ScalarObject>();
        scalar.type = values.type();
        scalar.value = values;
        return scalar.handle;
    }

    Call call;
    const Recipe& recipe;
    const Signature& signature;
    const std::vector<Operand>& operands;
    std::vector<std::function<void()>> made;
};

}  // namespace

std::shared_ptr<Executor> planBuiltInSingle(Call call, const Signature& signature,
                                            const std::vector<Operand>& operands) {
    const Recipe* recipe = recipeFor(signature.type);
    return recipe == nullptr ? nullptr : Cook(call, *recipe, signature, operands).plan();
}

}  // namespace ascsim::operators
