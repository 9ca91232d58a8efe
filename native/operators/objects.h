// What programs pass to operators: tensors, scalars, arrays and lists.
#pragma once

#include "aclnn/aclnn_base.h"
#include "aclnn/opdev/op_errno.h"
#include "operators/view.h"
#include "runtime/handles.h"
#include "runtime/host_call.h"

namespace ascsim::operators {

using runtime::format;
using runtime::refuse;

struct TensorDetails;

struct TensorObject : runtime::Handle {
    static constexpr runtime::HandleKind kind{"aclTensor", "aclDestroyTensor"};

    View view;  // With no data.
    int64_t offset = 0;
    aclFormat format = ACL_FORMAT_ND;
    Shape storage;
    bool hasStorageShape = false;
    void* address = nullptr;                 // Of the storage.
    std::shared_ptr<TensorDetails> details;  // Null until hand-written aclnn code meets it.
};

// Whether a format only names the axes, and so stores elements as ND does.
bool isPlain(aclFormat layout);

struct ScalarObject : runtime::Handle {
    static constexpr runtime::HandleKind kind{"aclScalar", "aclDestroyScalar"};

    aclDataType type = ACL_DT_UNDEFINED;
    Values value;  // Empty if the type is not one that we compute with.
    alignas(8) uint8_t bytes[16] = {};
};

template <typename T>
struct ArrayObject : runtime::Handle {
    static const runtime::HandleKind kind;

    std::vector<T> items;
    std::vector<uint8_t> flags = {};  // The items of an array of bool, once their address is asked for.
};

// A list holds handles, because its members may be destroyed before it is.
using IntArray = ArrayObject<int64_t>;
using FloatArray = ArrayObject<float>;
using BoolArray = ArrayObject<bool>;
using ScalarList = ArrayObject<const aclScalar*>;
using TensorList = ArrayObject<const aclTensor*>;

template <>
inline const runtime::HandleKind IntArray::kind{"aclIntArray", "aclDestroyIntArray"};
template <>
inline const runtime::HandleKind FloatArray::kind{"aclFloatArray", "aclDestroyFloatArray"};
template <>
inline const runtime::HandleKind BoolArray::kind{"aclBoolArray", "aclDestroyBoolArray"};
template <>
inline const runtime::HandleKind ScalarList::kind{"aclScalarList", "aclDestroyScalarList"};
template <>
inline const runtime::HandleKind TensorList::kind{"aclTensorList", "aclDestroyTensorList"};

// Refuses the call unless the handle is that of a live T.
template <typename T>
std::shared_ptr<T> argumentOf(Call call, const void* handle, const char* parameter,
                              aclnnStatus ifNull = ACLNN_ERR_PARAM_NULLPTR) {
    if (handle == nullptr) refuse(call, ifNull, format("`%s` is null", parameter));
    auto object = runtime::lookUp<T>(handle);
    if (object == nullptr) {
        refuse(call, ACLNN_ERR_PARAM_INVALID,
               format("`%s` is not an %s, or has been destroyed", parameter, T::kind.noun));
    }
    return object;
}

template <typename T>
T& resultOf(Call call, T* pointer, const char* parameter) {
    if (pointer == nullptr) refuse(call, ACLNN_ERR_PARAM_NULLPTR, format("`%s` is null", parameter));
    return *pointer;
}

}  // namespace ascsim::operators
