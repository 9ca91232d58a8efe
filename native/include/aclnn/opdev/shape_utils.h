// Shapes as text and as vectors, and broadcasting.
#pragma once

#include "aclnn/opdev/data_type_utils.h"

namespace op {

inline ge::AscendString ToString(const Shape& shape) { return ascsim::opdev::listed(&shape[0], shape.GetDimNum()); }
inline ge::AscendString ToString(const Strides& items) { return ascsim::opdev::listed(items.data(), items.size()); }

inline void ToShape(const int64_t* lengths, uint64_t rank, Shape& shape) {
    shape.SetScalar();
    for (uint64_t axis = 0; axis < rank; ++axis) shape.AppendDim(lengths[axis]);
}
inline void ToShape(const ShapeVector& lengths, Shape& shape) { ToShape(lengths.data(), lengths.size(), shape); }
inline ShapeVector ToShapeVector(const Shape& shape) { return ShapeVector(&shape[0], &shape[0] + shape.GetDimNum()); }

inline bool BroadcastInferShape(const Shape& self, const Shape& other, Shape& result) {
    const bool isLonger = self.GetDimNum() >= other.GetDimNum();
    Shape whole = isLonger ? self : other;
    const Shape& part = isLonger ? other : self;
    for (size_t axis = 0; axis < part.GetDimNum(); ++axis) {
        int64_t& length = whole[whole.GetDimNum() - part.GetDimNum() + axis];
        if (length == 1) length = part[axis];
        if (part[axis] != 1 && part[axis] != length) return false;
    }
    result = whole;
    return true;
}

inline bool CheckBroadcastShape(const Shape& self, const Shape& other) {
    Shape result;
    return BroadcastInferShape(self, other, result);
}

}  // namespace op
