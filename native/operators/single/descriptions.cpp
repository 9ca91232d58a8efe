#include "operators/single/descriptions.h"

#include <algorithm>

namespace ascsim::operators {

using runtime::objectOf;
using runtime::output;

namespace {

constexpr int mostItems = 1 << 24;

template <typename Item>
std::vector<Item> itemsOf(Call call, const Item* items, int64_t count, const char* name) {
    if (count < 0 || count > mostItems) refuse(call, ACL_ERROR_INVALID_PARAM, format("%s has %ld items", name, count));
    return count == 0 ? std::vector<Item>() : std::vector<Item>(&output(call, items, name), items + count);
}

TensorDescription& described(Call call, const aclTensorDesc* handle) {
    return *objectOf<TensorDescription>(call, handle);
}

size_t axisOf(Call call, const TensorDescription& tensor, size_t index) {
    if (index < tensor.shape.size()) return index;
    refuse(call, ACL_ERROR_INVALID_PARAM,
           format("index is %zu, and the tensor has %zu dimensions", index, tensor.shape.size()));
}

template <typename Fill>
aclError setAttribute(Call call, aclopAttr* handle, const char* name, AttributeKind kind, Fill&& fill) {
    return runtime::hostCall(call, [&](Call) {
        const auto set = objectOf<AttributeSet>(call, handle);
        AttributeValue value{kind, {}, {}, {}};
        fill(call, value);
        set->values[&output(call, name, "attrName")] = value;
    });
}

}  // namespace

bool TensorDescription::isKnown() const {
    return std::all_of(shape.begin(), shape.end(), [](int64_t length) { return length >= 0; });
}

std::string TensorDescription::spelling() const {
    if (isAbsent()) return "left out";
    return typeName(type) + " " + describe(shape) +
           (format == ACL_FORMAT_ND ? "" : std::string(" in ") + nameOfFormat(format));
}

}  // namespace ascsim::operators

using namespace ascsim;
using namespace ascsim::operators;

aclTensorDesc* aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t* dims, aclFormat layout) {
    return ACL_VALUE(aclTensorDesc*, [&](Call call) {
        const Shape shape = itemsOf(call, dims, numDims, "dims");
        const auto tensor = runtime::create<TensorDescription>(call);
        tensor->type = dataType;
        tensor->format = layout;
        tensor->shape = shape;
        return tensor->handle;
    });
}

void aclDestroyTensorDesc(const aclTensorDesc* desc) {
    if (desc != nullptr) ACL_CALL([&](Call call) { runtime::destroy(described(call, desc)); });
}

aclDataType aclGetTensorDescType(const aclTensorDesc* desc) {
    aclDataType type = ACL_DT_UNDEFINED;
    ACL_CALL([&](Call call) { type = described(call, desc).type; });
    return type;
}

aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc) {
    aclFormat layout = ACL_FORMAT_UNDEFINED;
    ACL_CALL([&](Call call) { layout = described(call, desc).format; });
    return layout;
}

size_t aclGetTensorDescElementCount(const aclTensorDesc* desc) {
    return ACL_VALUE(size_t, [&](Call call) {
        const TensorDescription& tensor = described(call, desc);
        return tensor.isKnown() ? countOf(tensor.shape) : 0;
    });
}

size_t aclGetTensorDescSize(const aclTensorDesc* desc) {
    return ACL_VALUE(size_t, [&](Call call) {
        const TensorDescription& tensor = described(call, desc);
        const int64_t count = tensor.isKnown() ? countOf(tensor.shape) : 0;
        return std::max<int64_t>(ge::GetSizeInBytes(count, static_cast<ge::DataType>(tensor.type)), 0);
    });
}

size_t aclGetTensorDescNumDims(const aclTensorDesc* desc) {
    return ACL_VALUE(size_t, [&](Call call) {
        const Shape& shape = described(call, desc).shape;
        return shape == Shape{ge::UNKNOWN_DIM_NUM} ? ACL_UNKNOWN_RANK : shape.size();
    });
}

int64_t aclGetTensorDescDim(const aclTensorDesc* desc, size_t index) {
    int64_t length = -1;
    ACL_CALL([&](Call call) { length = described(call, desc).shape[axisOf(call, described(call, desc), index)]; });
    return length;
}

aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t index, int64_t* dimSize) {
    return ACL_CALL([&](Call call) {
        const TensorDescription& tensor = described(call, desc);
        output(call, dimSize, "dimSize") = tensor.shape[axisOf(call, tensor, index)];
    });
}

aclError aclGetTensorDescDimRange(const aclTensorDesc* desc, size_t index, size_t dimRangeNum, int64_t* dimRange) {
    return ACL_CALL([&](Call call) {
        const TensorDescription& tensor = described(call, desc);
        if (index >= tensor.ranges.size() || dimRangeNum < ACL_TENSOR_SHAPE_RANGE_NUM) {
            refuse(call, ACL_ERROR_INVALID_PARAM, format("there is no range %zu, or no room for its two ends", index));
        }
        std::copy_n(tensor.ranges[index].begin(), ACL_TENSOR_SHAPE_RANGE_NUM, &output(call, dimRange, "dimRange"));
    });
}

aclError aclSetTensorShapeRange(aclTensorDesc* desc, size_t dimsCount,
                                int64_t dimsRange[][ACL_TENSOR_SHAPE_RANGE_NUM]) {
    return ACL_CALL([&](Call call) {
        TensorDescription& tensor = described(call, desc);
        if (dimsCount != 0) output(call, dimsRange, "dimsRange");
        tensor.ranges.clear();
        for (size_t i = 0; i < dimsCount; ++i) tensor.ranges.push_back({dimsRange[i][0], dimsRange[i][1]});
    });
}

void aclSetTensorDescName(aclTensorDesc* desc, const char* name) {
    ACL_CALL([&](Call call) { described(call, desc).name = &output(call, name, "name"); });
}

const char* aclGetTensorDescName(aclTensorDesc* desc) {
    return ACL_VALUE(const char*, [&](Call call) { return described(call, desc).name.c_str(); });
}

aclError aclSetTensorFormat(aclTensorDesc* desc, aclFormat layout) {
    return ACL_CALL([&](Call call) { described(call, desc).format = layout; });
}

aclError aclSetTensorStorageFormat(aclTensorDesc* desc, aclFormat layout) { return aclSetTensorFormat(desc, layout); }

// The shape that it was made with becomes the original one.
aclError aclSetTensorShape(aclTensorDesc* desc, int numDims, const int64_t* dims) {
    return ACL_CALL([&](Call call) {
        TensorDescription& tensor = described(call, desc);
        const Shape shape = itemsOf(call, dims, numDims, "dims");
        if (!tensor.originShape) tensor.originShape = tensor.shape;
        tensor.shape = shape;
    });
}

aclError aclSetTensorStorageShape(aclTensorDesc* desc, int numDims, const int64_t* dims) {
    return aclSetTensorShape(desc, numDims, dims);
}

// Tiling functions see a packed tensor's original format as ND.
aclError aclSetTensorOriginFormat(aclTensorDesc* desc, aclFormat) {
    return ACL_CALL([&](Call call) { described(call, desc); });
}

aclError aclSetTensorOriginShape(aclTensorDesc* desc, int numDims, const int64_t* dims) {
    return ACL_CALL([&](Call call) { described(call, desc).originShape = itemsOf(call, dims, numDims, "dims"); });
}

aclError aclSetTensorConst(aclTensorDesc* desc, void* dataBuffer, size_t length) {
    return ACL_CALL([&](Call call) {
        described(call, desc).constant = itemsOf(call, static_cast<const uint8_t*>(dataBuffer), length, "dataBuffer");
    });
}

aclError aclSetTensorPlaceMent(aclTensorDesc* desc, aclMemType memType) {
    return ACL_CALL([&](Call call) { described(call, desc).isOnHost = memType != ACL_MEMTYPE_DEVICE; });
}

aclopAttr* aclopCreateAttr() {
    return ACL_VALUE(aclopAttr*, [&](Call call) { return runtime::create<AttributeSet>(call)->handle; });
}

void aclopDestroyAttr(const aclopAttr* attr) {
    if (attr != nullptr) ACL_CALL([&](Call call) { runtime::destroy(*objectOf<AttributeSet>(call, attr)); });
}

#define SET_ATTRIBUTE(kind, ...)                                                    \
    return setAttribute(ASCSIM_CALL(__func__), attr, attrName, AttributeKind::kind, \
                        [&]([[maybe_unused]] Call call, AttributeValue& value) { __VA_ARGS__; })

aclError aclopSetAttrBool(aclopAttr* attr, const char* attrName, uint8_t attrValue) {
    SET_ATTRIBUTE(Bool, value.integers.push_back(attrValue != 0));
}

aclError aclopSetAttrInt(aclopAttr* attr, const char* attrName, int64_t attrValue) {
    SET_ATTRIBUTE(Int, value.integers.push_back(attrValue));
}

aclError aclopSetAttrDataType(aclopAttr* attr, const char* attrName, aclDataType attrValue) {
    SET_ATTRIBUTE(Int, value.integers.push_back(attrValue));
}

aclError aclopSetAttrFloat(aclopAttr* attr, const char* attrName, float attrValue) {
    SET_ATTRIBUTE(Float, value.reals.push_back(attrValue));
}

aclError aclopSetAttrString(aclopAttr* attr, const char* attrName, const char* attrValue) {
    SET_ATTRIBUTE(String, value.text = &output(call, attrValue, "attrValue"));
}

aclError aclopSetAttrListBool(aclopAttr* attr, const char* attrName, int numValues, const uint8_t* values) {
    SET_ATTRIBUTE(ListBool, for (const uint8_t each : itemsOf(call, values, numValues, "values"))
                                value.integers.push_back(each != 0));
}

aclError aclopSetAttrListInt(aclopAttr* attr, const char* attrName, int numValues, const int64_t* values) {
    SET_ATTRIBUTE(ListInt, value.integers = itemsOf(call, values, numValues, "values"));
}

aclError aclopSetAttrListFloat(aclopAttr* attr, const char* attrName, int numValues, const float* values) {
    SET_ATTRIBUTE(ListFloat, value.reals = itemsOf(call, values, numValues, "values"));
}

aclError aclopSetAttrListListInt(aclopAttr* attr, const char* attrName, int numLists, const int* numValues,
                                 const int64_t* const values[]) {
    const auto fill = [&](Call call, AttributeValue& value) {
        const std::vector<int> counts = itemsOf(call, numValues, numLists, "numValues");
        for (size_t i = 0; i < counts.size(); ++i) {
            const Shape list = itemsOf(call, (&output(call, values, "values"))[i], counts[i], "values");
            value.integers.push_back(counts[i]);
            value.integers.insert(value.integers.end(), list.begin(), list.end());
        }
    };
    return setAttribute(ASCSIM_CALL(__func__), attr, attrName, AttributeKind::ListListInt, fill);
}
