#include "operators/objects.h"

#include <algorithm>

namespace ascsim::operators {

bool isPlain(aclFormat layout) {
    for (const aclFormat plain : {ACL_FORMAT_ND, ACL_FORMAT_NCHW, ACL_FORMAT_NHWC, ACL_FORMAT_HWCN, ACL_FORMAT_NDHWC,
                                  ACL_FORMAT_NCDHW, ACL_FORMAT_NC, ACL_FORMAT_NCL}) {
        if (layout == plain) return true;
    }
    return false;
}

namespace {

constexpr uint64_t mostDimensions = 32;
constexpr uint64_t mostItems = uint64_t{1} << 28;

template <typename T>
std::vector<T> itemsOf(Call call, const T* items, uint64_t count, uint64_t most, const char* parameter) {
    if (count > most) {
        refuse(call, ACLNN_ERR_PARAM_INVALID,
               format("`%s` has %lu items, and the limit is %lu", parameter, count, most));
    }
    if (count == 0) return {};
    return std::vector<T>(&resultOf(call, items, parameter), items + count);
}

Shape lengthsOf(Call call, const int64_t* lengths, uint64_t count, const char* parameter) {
    const Shape shape = itemsOf(call, lengths, count, mostDimensions, parameter);
    if (std::any_of(shape.begin(), shape.end(), [](int64_t length) { return length < 0; })) {
        refuse(call, ACLNN_ERR_PARAM_INVALID,
               format("`%s` is %s: none may be negative", parameter, describe(shape).c_str()));
    }
    return shape;
}

TensorObject described(Call call, const int64_t* viewDims, uint64_t rank, aclDataType type, const int64_t* stride,
                       int64_t offset, aclFormat layout, const int64_t* storageDims, uint64_t storageRank, void* data) {
    if (offset < 0) refuse(call, ACLNN_ERR_PARAM_INVALID, format("`offset` is negative: %ld", offset));
    TensorObject tensor;
    tensor.view.type = type;
    tensor.view.shape = lengthsOf(call, viewDims, rank, "viewDims");
    tensor.view.strides =
        stride == nullptr ? contiguousStrides(tensor.view.shape) : lengthsOf(call, stride, rank, "stride");
    tensor.offset = offset;
    tensor.format = layout;
    tensor.hasStorageShape = storageRank != 0;
    tensor.storage =
        tensor.hasStorageShape ? lengthsOf(call, storageDims, storageRank, "storageDims") : tensor.view.shape;
    tensor.address = data;
    return tensor;
}

// For the calls that return a handle, or null if they fail.
template <typename Handle, typename T, typename Make>
Handle* created(Call call, Make&& make) {
    void* handle = nullptr;
    runtime::hostCall(call, [&](Call) {
        T made = make();
        const auto object = runtime::create<T>(call);
        static_cast<runtime::Handle&>(made) = *object;
        *object = std::move(made);
        handle = object->handle;
    });
    return static_cast<Handle*>(handle);
}

template <typename Handle, typename Item>
Handle* createdArray(Call call, const Item* items, uint64_t count) {
    return created<Handle, ArrayObject<Item>>(
        call, [&] { return ArrayObject<Item>{{}, itemsOf(call, items, count, mostItems, "value")}; });
}

template <typename T>
aclnnStatus destroy(Call call, const void* handle, const char* parameter) {
    return runtime::hostCall(call, [&](Call) {
        if (handle != nullptr) runtime::destroy(*argumentOf<T>(call, handle, parameter));
    });
}

template <typename List, typename Member>
aclnnStatus destroyList(Call call, const void* handle) {
    return runtime::hostCall(call, [&](Call) {
        if (handle == nullptr) return;
        const auto list = argumentOf<List>(call, handle, "array");
        runtime::destroy(*list);
        for (const void* member : list->items) {
            if (const auto live = runtime::lookUp<Member>(member)) runtime::destroy(*live);
        }
    });
}

template <typename T, typename Value, typename Get>
aclnnStatus query(Call call, const void* handle, const char* parameter, Value* result, Get&& get) {
    return runtime::hostCall(call, [&](Call) {
        const auto object = argumentOf<T>(call, handle, parameter);
        resultOf(call, result, "the result's pointer") = get(*object);
    });
}

template <typename Get>
aclnnStatus queryShape(Call call, const aclTensor* handle, int64_t** lengths, uint64_t* count, Get&& get) {
    return query<TensorObject>(call, handle, "tensor", count, [&](const TensorObject& tensor) {
        resultOf(call, count, "the count's pointer");
        int64_t*& copy = resultOf(call, lengths, "the array's pointer");
        const Shape& shape = get(tensor);
        std::copy(shape.begin(), shape.end(), copy = new int64_t[shape.size()]);
        return shape.size();
    });
}

}  // namespace
}  // namespace ascsim::operators

using namespace ascsim;
using namespace ascsim::operators;

#define HERE ASCSIM_CALL(__func__)

aclnnStatus aclnnInit(const char* configPath) {
    if (configPath != nullptr && *configPath != '\0') machine::unsupported(HERE, "aclnnInit with a configuration file");
    return OK;
}

aclnnStatus aclnnFinalize() { return OK; }

aclnnStatus aclDumpOpTensors(const char*, const char*, aclTensor**, size_t, size_t, aclrtStream) {
    machine::unsupported(HERE, __func__);
}

aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType, const int64_t* stride,
                           int64_t offset, aclFormat format, const int64_t* storageDims, uint64_t storageDimsNum,
                           void* tensorData) {
    const Call call = HERE;
    return created<aclTensor, TensorObject>(call, [&] {
        return described(call, viewDims, viewDimsNum, dataType, stride, offset, format, storageDims, storageDimsNum,
                         tensorData);
    });
}

aclnnStatus aclInitTensor(aclTensor* tensor, const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                          const int64_t* stride, int64_t offset, aclFormat format, const int64_t* storageDims,
                          uint64_t storageDimsNum, void* tensorData) {
    return ACL_CALL([&](Call call) {
        TensorObject& object = *argumentOf<TensorObject>(call, tensor, "tensor");
        TensorObject fresh = described(call, viewDims, viewDimsNum, dataType, stride, offset, format, storageDims,
                                       storageDimsNum, tensorData);
        static_cast<runtime::Handle&>(fresh) = object;
        object = std::move(fresh);
    });
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return destroy<TensorObject>(HERE, tensor, "tensor"); }

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** viewDims, uint64_t* count) {
    return queryShape(HERE, tensor, viewDims, count, [](const TensorObject& it) { return it.view.shape; });
}

aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** storageDims, uint64_t* count) {
    return queryShape(HERE, tensor, storageDims, count, [](const TensorObject& it) { return it.storage; });
}

aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** strides, uint64_t* count) {
    return queryShape(HERE, tensor, strides, count, [](const TensorObject& it) { return it.view.strides; });
}

aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset) {
    return query<TensorObject>(HERE, tensor, "tensor", offset, [](const TensorObject& it) { return it.offset; });
}

aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) {
    return query<TensorObject>(HERE, tensor, "tensor", format, [](const TensorObject& it) { return it.format; });
}

aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType) {
    return query<TensorObject>(HERE, tensor, "tensor", dataType, [](const TensorObject& it) { return it.view.type; });
}

aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** addr) {
    return query<TensorObject>(HERE, tensor, "tensor", addr, [](const TensorObject& it) { return it.address; });
}

aclnnStatus aclSetRawTensorAddr(aclTensor* tensor, void* addr) {
    return ACL_CALL([&](Call call) { argumentOf<TensorObject>(call, tensor, "tensor")->address = addr; });
}

aclScalar* aclCreateScalar(void* value, aclDataType dataType) {
    const Call call = HERE;
    return created<aclScalar, ScalarObject>(call, [&] {
        const uint8_t* bytes = &resultOf(call, static_cast<const uint8_t*>(value), "value");
        ScalarObject scalar;
        scalar.type = dataType;
        std::copy_n(bytes, std::min(aclDataTypeSize(dataType), sizeof scalar.bytes), scalar.bytes);
        if (contains(computedTypes, dataType)) {
            scalar.value.reset(dataType, 1);
            scalar.value.load(0, 1, bytes, 1);
        }
        return scalar;
    });
}

aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return destroy<ScalarObject>(HERE, scalar, "scalar"); }

#define ARRAY_CALLS(Name, Item)                                                                         \
    acl##Name* aclCreate##Name(Item const* value, uint64_t size) {                                      \
        return createdArray<acl##Name>(HERE, value, size);                                              \
    }                                                                                                   \
    aclnnStatus aclGet##Name##Size(const acl##Name* array, uint64_t* size) {                            \
        return query<Name>(HERE, array, "array", size, [](const Name& it) { return it.items.size(); }); \
    }

ARRAY_CALLS(IntArray, int64_t)
ARRAY_CALLS(FloatArray, float)
ARRAY_CALLS(BoolArray, bool)
ARRAY_CALLS(TensorList, const aclTensor*)
ARRAY_CALLS(ScalarList, const aclScalar*)

aclnnStatus aclDestroyIntArray(const aclIntArray* array) { return destroy<IntArray>(HERE, array, "array"); }
aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) { return destroy<FloatArray>(HERE, array, "array"); }
aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) { return destroy<BoolArray>(HERE, array, "array"); }
aclnnStatus aclDestroyTensorList(const aclTensorList* array) {
    return destroyList<TensorList, TensorObject>(HERE, array);
}
aclnnStatus aclDestroyScalarList(const aclScalarList* array) {
    return destroyList<ScalarList, ScalarObject>(HERE, array);
}
