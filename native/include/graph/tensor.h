// The shape that host tiling functions take.
#pragma once

#include <cstddef>
#include <vector>

#include "graph/types.h"

namespace ge {

class Shape {
public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& sizes) : dims(sizes) {}

    size_t GetDimNum() const { return dims.size(); }
    std::vector<int64_t> GetDims() const { return dims; }
    int64_t GetDim(size_t index) const { return index < dims.size() ? dims[index] : 0; }
    graphStatus SetDim(size_t index, int64_t value) {
        if (index >= dims.size()) return GRAPH_FAILED;
        dims[index] = value;
        return GRAPH_SUCCESS;
    }

    // 0 with no dimensions, and -1 if one is unknown.
    int64_t GetShapeSize() const {
        int64_t size = dims.empty() ? 0 : 1;
        for (const int64_t dim : dims) {
            if (dim < 0) return -1;
            if (__builtin_mul_overflow(size, dim, &size)) return 0;
        }
        return size;
    }

private:
    std::vector<int64_t> dims;
};

}  // namespace ge
