// How a view lies in its storage.
#pragma once

#include "aclnn/opdev/format_utils.h"

namespace op {

inline bool IsContiguous(const aclTensor* tensor) {
    if (tensor == nullptr || IsPrivateFormat(tensor->GetStorageFormat()) || tensor->IsEmpty()) return true;
    Strides packed;
    ToContiguousStrides(tensor->GetViewShape(), packed);
    for (size_t axis = 0; axis < packed.size(); ++axis) {
        if (tensor->GetViewShape()[axis] != 1 && tensor->GetViewStrides()[axis] != packed[axis]) return false;
    }
    return true;
}

// Whether it is contiguous in some order of its axes.
inline bool CanPickViewAsContiguous(const aclTensor* tensor) {
    std::multimap<int64_t, int64_t> lengthsByStride;
    for (size_t axis = 0; axis < tensor->GetViewShape().GetDimNum(); ++axis) {
        const int64_t length = tensor->GetViewShape()[axis];
        if (length != 1) lengthsByStride.emplace(tensor->GetViewStrides()[axis], length);
    }
    int64_t covered = 1;
    for (const auto& [stride, length] : lengthsByStride) {
        if (stride != covered) return false;
        covered *= length;
    }
    return true;
}

inline bool CanPickViewAsContiguous(std::initializer_list<const aclTensor*> tensors) {
    return std::all_of(tensors.begin(), tensors.end(), [&](const aclTensor* each) {
        const aclTensor* first = *tensors.begin();
        return each->GetViewShape() == first->GetViewShape() && each->GetViewStrides() == first->GetViewStrides() &&
               CanPickViewAsContiguous(each);
    });
}

// Whether the view lies inside its storage.
inline bool Validate(const aclTensor* tensor) {
    int64_t last = tensor->GetViewOffset();
    for (size_t axis = 0; axis < tensor->GetViewShape().GetDimNum(); ++axis) {
        last += (tensor->GetViewShape()[axis] - 1) * tensor->GetViewStrides()[axis];
    }
    return tensor->IsEmpty() || last < tensor->Size();
}

}  // namespace op
