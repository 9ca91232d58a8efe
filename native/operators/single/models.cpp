// The models of single operators that atc writes, and which of them serves a call.
#include <algorithm>
#include <deque>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "operators/single/descriptions.h"

namespace ascsim::operators {

namespace fs = std::filesystem;

namespace {

// ascsim/operators/single.py writes the format.
constexpr char firstLine[] = "ascsim single-operator model 1";
constexpr int deepestFolder = 3;
constexpr size_t mostItemsInFile = 1 << 20;

auto& models = *new std::deque<SingleModel>;
auto& modelFolder = *new std::optional<std::string>;

template <typename Item>
void readList(std::istream& words, std::vector<Item>& items) {
    size_t count = 0;
    if (!(words >> count) || count > mostItemsInFile) return words.setstate(std::ios::failbit);
    items.resize(count);
    for (Item& item : items) words >> item;
}

std::string readText(std::istream& words) {
    std::vector<int> letters;
    readList(words, letters);
    return {letters.begin(), letters.end()};
}

void readTensor(std::istream& words, TensorDescription& tensor) {
    int type = 0, layout = 0;
    Shape ends;
    words >> type >> layout;
    readList(words, tensor.shape);
    readList(words, ends);
    tensor.type = static_cast<aclDataType>(type);
    tensor.format = static_cast<aclFormat>(layout);
    for (size_t i = 0; i + 1 < ends.size(); i += 2) tensor.ranges.push_back({ends[i], ends[i + 1]});
}

void readAttribute(std::istream& words, Attributes& attributes) {
    AttributeValue& value = attributes[readText(words)];
    unsigned kind = 0;
    std::vector<uint32_t> bits;
    words >> kind;
    value.kind = static_cast<AttributeKind>(std::min(kind, static_cast<unsigned>(AttributeKind::Other)));
    readList(words, value.integers);
    readList(words, bits);
    for (const uint32_t each : bits) value.reals.push_back(__builtin_bit_cast(float, each));
    value.text = readText(words);
}

SingleModel readModel(Call call, std::istream& words, const std::string& path) {
    SingleModel model;
    model.path = path;
    std::string word;
    if (!std::getline(words, word) || word != firstLine) {
        refuse(call, ACL_ERROR_PARSE_MODEL,
               format("%s is not a model of this version of ascsim; run its atc", path.c_str()));
    }
    while (words >> word && word != "end") {
        if (word == "operator") words >> model.type;
        if (word == "package") model.package = readText(words);
        if (word == "input") readTensor(words, model.inputs.emplace_back());
        if (word == "output") readTensor(words, model.outputs.emplace_back());
        if (word == "attribute") readAttribute(words, model.attributes);
    }
    if (!words) refuse(call, ACL_ERROR_PARSE_MODEL, format("%s is damaged; run atc again", path.c_str()));
    return model;
}

bool serves(const TensorDescription& model, const TensorDescription& given) {
    if (model.isAbsent() || given.isAbsent()) return model.isAbsent() && given.isAbsent();
    if (model.type != given.type || model.format != given.format) return false;
    if (model.shape == Shape{ge::UNKNOWN_DIM_NUM}) return true;
    if (model.shape.size() != given.shape.size()) return false;
    // There is a range for each dimension, or for each that is not fixed.
    const bool hasAllRanges = model.ranges.size() == model.shape.size();
    for (size_t axis = 0, open = 0; axis < model.shape.size(); ++axis) {
        const int64_t length = given.shape[axis];
        const size_t range = hasAllRanges ? axis : open;
        open += model.shape[axis] < 0;
        if (model.shape[axis] >= 0 && length != model.shape[axis]) return false;
        if (model.shape[axis] >= 0 || length < 0 || range >= model.ranges.size()) continue;
        if (length < model.ranges[range][0] || (model.ranges[range][1] >= 0 && length > model.ranges[range][1]))
            return false;
    }
    return true;
}

std::string difference(const char* what, const std::vector<TensorDescription>& model,
                       const std::vector<TensorDescription>& given) {
    if (model.size() != given.size()) return format("has %zu %ss, and the call %zu", model.size(), what, given.size());
    for (size_t i = 0; i < model.size(); ++i) {
        if (serves(model[i], given[i])) continue;
        return format("has %s %zu as %s%s, and the call as %s", what, i, model[i].spelling().c_str(),
                      model[i].ranges.empty() ? "" : " within its shape_range", given[i].spelling().c_str());
    }
    return "";
}

// Empty if the model serves the call.
std::string difference(const Signature& model, const Signature& given) {
    std::string found = difference("input", model.inputs, given.inputs);
    if (found.empty()) found = difference("output", model.outputs, given.outputs);
    if (!found.empty()) return found;
    for (const auto& [name, value] : model.attributes) {
        const auto other = given.attributes.find(name);
        if (other == given.attributes.end())
            return format("has the attribute `%s`, and the call lacks it", name.c_str());
        if (!(other->second == value)) return format("has another value or type of the attribute `%s`", name.c_str());
    }
    for (const auto& [name, value] : given.attributes) {
        if (model.attributes.count(name) == 0) return format("lacks the attribute `%s`", name.c_str());
    }
    return "";
}

}  // namespace

void addModel(SingleModel model) { models.push_back(std::move(model)); }

bool hasModelOf(const std::string& type) {
    return std::any_of(models.begin(), models.end(), [&](const SingleModel& each) { return each.type == type; });
}

const SingleModel& modelFor(Call call, const Signature& signature) {
    std::string reason;
    for (const SingleModel& model : models) {
        if (model.type != signature.type) continue;
        const std::string found = difference(model, signature);
        if (found.empty()) return model;
        if (reason.empty())
            reason = format("no model of %s fits: %s %s", model.type.c_str(), model.path.c_str(), found.c_str());
    }
    if (reason.empty()) {
        reason = "there is no model of " + signature.type +
                 (modelFolder ? " in " + *modelFolder : ", and aclopSetModelDir has not been called");
    }
    machine::Finding finding(call, "invalid-argument/no-model", machine::Outcome::Harmless);
    refuse(finding.warning().fact("reason", reason), ACL_ERROR_OP_NOT_FOUND, reason);
}

}  // namespace ascsim::operators

using namespace ascsim;
using namespace ascsim::operators;

aclError aclopSetModelDir(const char* modelDir) {
    return ACL_CALL([&](Call call) {
        std::error_code error;
        const fs::path folder =
            fs::weakly_canonical(fs::absolute(&runtime::output(call, modelDir, "modelDir"), error), error);
        if (modelFolder) refuse(call, ACL_ERROR_REPEAT_INITIALIZE, "the models' folder is already " + *modelFolder);
        std::vector<fs::path> paths;
        fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
        if (error) refuse(call, ACL_ERROR_READ_MODEL_FAILURE, format("%s: %s", modelDir, error.message().c_str()));
        for (; entry != fs::end(entry); entry.increment(error)) {
            if (entry.depth() + 1 >= deepestFolder) entry.disable_recursion_pending();
            if (entry->path().extension() == ".om" && entry->is_regular_file(error)) paths.push_back(entry->path());
        }
        std::sort(paths.begin(), paths.end());
        for (const fs::path& path : paths) {
            std::ifstream file(path);
            models.push_back(readModel(call, file, path));
        }
        modelFolder = folder;
    });
}

aclError aclopLoad(const void* model, size_t modelSize) {
    return ACL_CALL([&](Call call) {
        std::istringstream text(
            std::string(&runtime::output(call, static_cast<const char*>(model), "model"), modelSize));
        models.push_back(readModel(call, text, "the model given to aclopLoad"));
    });
}
