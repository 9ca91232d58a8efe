// The methods of aclTensor, aclScalar and the arrays, and the objects that an executor makes.
#include <cstring>

#include "operators/handwritten/sequence.h"

namespace ascsim::operators {
namespace {

// A method of a bad handle has no code to return. It is reported, and sees an empty object.
template <typename T>
std::shared_ptr<T> objectOrEmpty(Call call, const void* handle) {
    auto object = runtime::lookUp<T>(handle);
    if (object != nullptr) return object;
    runtime::hostCall(call, [&](Call) {
        machine::Finding finding(call, "invalid-argument/host-call", machine::Outcome::Harmless);
        const std::string reason = format("its %s is null, or has been destroyed", T::kind.noun);
        refuse(finding.fact("reason", reason), ACLNN_ERR_PARAM_NULLPTR, reason);
    });
    static const auto& empty = *new std::shared_ptr<T>(std::make_shared<T>());
    return empty;
}

void adopt(TensorObject& tensor, const TensorFacts& facts) {
    tensor.view.type = facts.type == ge::DT_UNDEFINED ? ACL_DT_UNDEFINED : static_cast<aclDataType>(facts.type);
    tensor.view.shape = lengthsOf(facts.viewShape);
    tensor.view.strides.assign(facts.strides.begin(), facts.strides.end());
    tensor.view.strides.resize(tensor.view.rank(), 1);
    tensor.offset = facts.offset;
    tensor.format = static_cast<aclFormat>(facts.storageFormat);
    // From then on it describes the view to kernels, and no longer bounds it.
    if (tensor.storage != lengthsOf(facts.storageShape)) tensor.hasStorageShape = false;
    tensor.storage = lengthsOf(facts.storageShape);
}

template <typename Array>
ObjectItems itemsOf(Call call, const void* handle) {
    auto& items = objectOrEmpty<Array>(call, handle)->items;
    return {items.data(), items.size(), ge::DT_UNDEFINED};
}

template <typename Item>
void* newArray(Sequence& sequence, ObjectItems items) {
    const auto array = sequence.own<ArrayObject<Item>>();
    array->items.assign(static_cast<Item*>(items.data), static_cast<Item*>(items.data) + items.count);
    return array->handle;
}

void* newScalar(Sequence& sequence, ObjectItems item) {
    const auto scalar = sequence.own<ScalarObject>();
    scalar->type = static_cast<aclDataType>(item.type);
    std::memcpy(scalar->bytes, item.data, std::min(aclDataTypeSize(scalar->type), sizeof scalar->bytes));
    if (contains(computedTypes, scalar->type)) {
        scalar->value.reset(scalar->type, 1);
        scalar->value.load(0, 1, scalar->bytes, 1);
    }
    return scalar->handle;
}

// The real type of a complex one's parts.
ge::DataType partOf(ge::DataType type) {
    return type == ge::DT_COMPLEX32    ? ge::DT_FLOAT16
           : type == ge::DT_COMPLEX64  ? ge::DT_FLOAT
           : type == ge::DT_COMPLEX128 ? ge::DT_DOUBLE
                                       : type;
}

}  // namespace

Shape lengthsOf(const gert::Shape& shape) { return Shape(&shape[0], &shape[0] + shape.GetDimNum()); }

gert::Shape shapeFrom(const Shape& lengths) {
    gert::Shape shape;
    for (const int64_t length : lengths) shape.AppendDim(length);
    return shape;
}

TensorDetails& detailsOf(TensorObject& tensor) {
    const bool isNew = tensor.details == nullptr;
    if (isNew) tensor.details = std::make_shared<TensorDetails>();
    TensorFacts& facts = tensor.details->facts;
    facts.type = tensor.view.type == ACL_DT_UNDEFINED ? ge::DT_UNDEFINED : static_cast<ge::DataType>(tensor.view.type);
    facts.viewShape = shapeFrom(tensor.view.shape);
    facts.storageShape = shapeFrom(tensor.storage);
    facts.storageFormat = static_cast<ge::Format>(tensor.format);
    facts.strides.assign(tensor.view.strides.begin(), tensor.view.strides.end());
    facts.offset = tensor.offset;
    if (isNew) facts.originalShape = facts.viewShape, facts.viewFormat = facts.originalFormat = facts.storageFormat;
    TensorObject& owner = tensor.details->base == nullptr ? tensor : *tensor.details->base;
    facts.address = tensor.address = owner.address;
    facts.storage = &owner;
    return *tensor.details;
}

std::shared_ptr<TensorObject> ownerOf(const std::shared_ptr<TensorObject>& tensor) {
    return tensor->details == nullptr || tensor->details->base == nullptr ? tensor : tensor->details->base;
}

std::shared_ptr<TensorObject> Sequence::newTensor(const TensorFacts& facts, const std::shared_ptr<TensorObject>& base) {
    const auto tensor = own<TensorObject>();
    tensor->details = std::make_shared<TensorDetails>();
    tensor->details->facts = facts;
    adopt(*tensor, facts);
    if (base != nullptr) {
        tensor->details->base = ownerOf(base);
    } else if (facts.isOnHost) {
        std::vector<uint8_t>& bytes = tensor->details->hostBytes;
        bytes.resize(std::max<int64_t>(ge::GetSizeInBytes(countOf(tensor->storage), facts.type), 0));
        tensor->address = bytes.data();
    }
    return tensor;
}

}  // namespace ascsim::operators

using namespace ascsim;
using namespace ascsim::operators;

TensorFacts* ascsim_tensor_facts(const char* api, const aclTensor* handle) {
    const std::lock_guard guard(machine::lock());
    return &detailsOf(*objectOrEmpty<TensorObject>(ASCSIM_CALL(api), handle)).facts;
}

void ascsim_tensor_changed(const char*, const aclTensor* handle) {
    const std::lock_guard guard(machine::lock());
    const auto tensor = runtime::lookUp<TensorObject>(handle);
    if (tensor == nullptr) return;
    const TensorFacts facts = tensor->details->facts;
    adopt(*tensor, facts);
    TensorObject& owner = *ownerOf(tensor);
    TensorDetails& stored = detailsOf(owner);
    if (stored.isPlaced && !stored.facts.isOnHost && (!facts.isInWorkspace || facts.address != nullptr)) {
        stored.facts.isMoved = tensor->details->facts.isMoved = true;
        stored.facts.isInWorkspace = true;
        return;
    }
    owner.address = facts.address;
    stored.facts.isInWorkspace = facts.isInWorkspace;
}

ObjectItems ascsim_object_items(const char* api, const void* handle, ObjectKind kind) {
    const std::lock_guard guard(machine::lock());
    const Call call = ASCSIM_CALL(api);
    if (kind == ObjectKind::Integers) return itemsOf<IntArray>(call, handle);
    if (kind == ObjectKind::Floats) return itemsOf<FloatArray>(call, handle);
    if (kind == ObjectKind::Tensors) return itemsOf<TensorList>(call, handle);
    if (kind == ObjectKind::Scalars) return itemsOf<ScalarList>(call, handle);
    if (kind == ObjectKind::Bools) {
        const auto array = objectOrEmpty<BoolArray>(call, handle);
        array->flags.assign(array->items.begin(), array->items.end());
        return {array->flags.data(), array->flags.size(), ge::DT_UNDEFINED};
    }
    const auto scalar = objectOrEmpty<ScalarObject>(call, handle);
    return {scalar->bytes, 1,
            scalar->type == ACL_DT_UNDEFINED ? ge::DT_FLOAT : static_cast<ge::DataType>(scalar->type)};
}

void ascsim_convert_items(void* to, ge::DataType toType, const void* from, ge::DataType fromType, uint64_t count) {
    if (count == 0) return;
    if (toType == fromType && bitsOfElement(toType) != 0)
        return static_cast<void>(std::memcpy(to, from, ge::GetSizeInBytes(count, toType)));
    const auto wanted = static_cast<aclDataType>(toType), given = static_cast<aclDataType>(fromType);
    if (!contains(computedTypes, wanted) || !contains(computedTypes, given)) {
        ascsim_unsupported(
            ASCSIM_CALL("ConvertToTensor"),
            format("a conversion from %s to %s", nameOfElement(fromType), nameOfElement(toType)).c_str());
    }
    Values values(given, count);
    values.load(0, count, static_cast<const uint8_t*>(from), 1);
    values.castTo(wanted);
    values.store(0, count, static_cast<uint8_t*>(to), 1);
}

ge::DataType ascsim_promoted_type(ge::DataType left, ge::DataType right) {
    if (left == right) return left;
    const auto first = static_cast<aclDataType>(partOf(left)), second = static_cast<aclDataType>(partOf(right));
    if (!contains(computedTypes, first) || !contains(computedTypes, second)) return ge::DT_UNDEFINED;
    const aclDataType both = promote(first, second);
    if (both == ACL_DT_UNDEFINED) return ge::DT_UNDEFINED;
    if (partOf(left) == left && partOf(right) == right) return static_cast<ge::DataType>(both);
    return both == ACL_DOUBLE ? ge::DT_COMPLEX128 : both == ACL_FLOAT16 ? ge::DT_COMPLEX32 : ge::DT_COMPLEX64;
}

aclTensor* ascsim_new_tensor(aclOpExecutor* executor, const TensorFacts* facts, const aclTensor* base) {
    return runtime::hostValue<aclTensor*>(ASCSIM_CALL(base == nullptr ? "AllocTensor" : "CreateView"), [&](Call call) {
        const auto viewed = base == nullptr ? nullptr : argumentOf<TensorObject>(call, base, "tensor");
        return sequenceOf(call, executor).newTensor(*facts, viewed)->handle;
    });
}

void* ascsim_new_object(aclOpExecutor* executor, ObjectKind kind, ObjectItems items) {
    return runtime::hostValue<void*>(ASCSIM_CALL("aclOpExecutor"), [&](Call call) {
        Sequence& sequence = sequenceOf(call, executor);
        if (items.count != 0) resultOf(call, static_cast<char*>(items.data), "value");
        switch (kind) {
            case ObjectKind::Integers:
                return newArray<int64_t>(sequence, items);
            case ObjectKind::Floats:
                return newArray<float>(sequence, items);
            case ObjectKind::Bools:
                return newArray<bool>(sequence, items);
            case ObjectKind::Tensors:
                return newArray<const aclTensor*>(sequence, items);
            case ObjectKind::Scalars:
                return newArray<const aclScalar*>(sequence, items);
            default:
                return newScalar(sequence, items);
        }
    });
}
