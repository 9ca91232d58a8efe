// A list of tensors in global memory. It is made of 64-bit words: the offset of the pointers in bytes; for each tensor
// its rank and index in one word, then its shape; and the pointers.
#pragma once

#include "ascsim/core/tensor.h"

// The number of tensors. `length` and `count` are checked unless they are 0xffffffff.
ASCSIM_EXPORT uint32_t ascsim_list_size(ascsim::Call call, const void* list, uint32_t length, uint32_t count);
ASCSIM_EXPORT void* ascsim_list_pointer(ascsim::Call call, const void* list, uint32_t index);
// Returns the word of the rank and the index.
ASCSIM_EXPORT uint64_t ascsim_list_shape(ascsim::Call call, const void* list, uint32_t index, uint64_t* shape);

namespace AscendC {

template <typename T>
class TensorDesc {
public:
    ASCSIM_HELPER void SetShapeAddr(uint64_t* shapePtr) { shape = shapePtr; }
    ASCSIM_HELPER uint64_t GetDim() const { return rankAndIndex & UINT32_MAX; }
    ASCSIM_HELPER uint64_t GetIndex() const { return rankAndIndex >> 32; }
    ASCSIM_HELPER uint64_t GetShape(uint32_t offset) const { return shape[offset]; }
    ASCSIM_HELPER T* GetDataPtr() const { return data; }
    ASCSIM_HELPER GlobalTensor<T> GetDataObj() const {
        uint64_t elements = 1;
        for (uint32_t i = 0; i < GetDim(); ++i) elements *= shape[i];
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data, elements);
        return tensor;
    }

private:
    friend class ListTensorDesc;

    uint64_t rankAndIndex = 0;
    uint64_t* shape = nullptr;
    T* data = nullptr;
};

class ListTensorDesc {
public:
    ASCSIM_HELPER ListTensorDesc() {}
    ASCSIM_API ListTensorDesc(void* data, uint32_t length = UINT32_MAX, uint32_t shapeSize = UINT32_MAX)
        : list(data), size(ascsim_list_size(ASCSIM_CALL("ListTensorDesc"), data, length, shapeSize)) {}

    ASCSIM_API void Init(void* data, uint32_t length = UINT32_MAX, uint32_t shapeSize = UINT32_MAX) {
        list = data;
        size = ascsim_list_size(ASCSIM_CALL("ListTensorDesc"), data, length, shapeSize);
    }
    ASCSIM_HELPER uint32_t GetSize() const { return size; }

    template <typename T>
    ASCSIM_API T* GetDataPtr(uint32_t index) const {
        return static_cast<T*>(ascsim_list_pointer(ASCSIM_CALL("GetDataPtr"), list, index));
    }
    template <typename T>
    ASCSIM_API void GetDesc(TensorDesc<T>& desc, uint32_t index) const {
        desc.data = static_cast<T*>(ascsim_list_pointer(ASCSIM_CALL("GetDesc"), list, index));
        desc.rankAndIndex = ascsim_list_shape(ASCSIM_CALL("GetDesc"), list, index, desc.shape);
    }

private:
    void* list = nullptr;
    uint32_t size = 0;
};

}  // namespace AscendC
