// The inner loops of Mmad, on factors that have been packed as floats.
#pragma once

#include <cstdint>

namespace ascsim::cube {

struct PackedProduct {
    const float* left;   // [rows / 16][leftDepth / 16][16 rows][16 steps of k]
    const float* right;  // [columnBlocks][rightDepth][16 columns]
    float* sums;         // [columnBlocks][sumRows][16 columns], as in L0C
    int64_t leftDepth, rightDepth, sumRows;
    int64_t rows;  // A multiple of 8.
    int64_t columnBlocks;
    int64_t depth;
};

// Adds the product to the sums, one step of k after another.
void accumulate(const PackedProduct& product);

}  // namespace ascsim::cube
