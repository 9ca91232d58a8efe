// Compiled with fused multiply-add. A product of 16-bit floats is exact, so only `float` factors can tell.
#include "api/cube/micro_kernel.h"

#include <algorithm>

#include "api/vector/simd.h"

namespace ascsim::cube {

namespace {

constexpr int64_t side = 16;

// Keeps `height` rows of `blocks` column blocks in registers of `lanes` floats.
template <int lanes, int height, int blocks>
ASCSIM_LOOP void tile(const PackedProduct& p, int64_t row, int64_t block) {
    typedef float Vector __attribute__((vector_size(4 * lanes), aligned(4), may_alias));
    constexpr int parts = side / lanes, width = blocks * parts;
    const float* left = p.left + row / side * p.leftDepth * side + row % side * side;
    const float* right = p.right + block * p.rightDepth * side;
    float* const sums = p.sums + (block * p.sumRows + row) * side;
    const int64_t sumStride = p.sumRows * side, rightStride = p.rightDepth * side;
#define EACH(index, count) _Pragma("GCC unroll 16") for (int index = 0; index < count; ++index)
#define SUM(r, c) *reinterpret_cast<Vector*>(sums + c / parts * sumStride + r * side + c % parts * lanes)
    Vector totals[height][width];
    EACH(r, height) EACH(c, width) totals[r][c] = SUM(r, c);
    for (int64_t remaining = p.depth; remaining > 0; remaining -= side, left += side * side) {
        const int64_t steps = std::min(remaining, side);
#pragma GCC unroll 4
        for (int64_t k = 0; k < steps; ++k, right += side) {
            Vector columns[width];
            EACH(c, width)
            columns[c] = *reinterpret_cast<const Vector*>(right + c / parts * rightStride + c % parts * lanes);
            EACH(r, height) EACH(c, width) totals[r][c] += left[r * side + k] * columns[c];
        }
    }
    EACH(r, height) EACH(c, width) SUM(r, c) = totals[r][c];
#undef SUM
#undef EACH
}

template <int lanes, int height, int blocks>
ASCSIM_LOOP void tiles(const PackedProduct& p, int64_t block = 0) {
    for (; block + blocks <= p.columnBlocks; block += blocks) {
        for (int64_t row = 0; row < p.rows; row += height) tile<lanes, height, blocks>(p, row, block);
    }
    if constexpr (blocks > 1) tiles<lanes, height, 1>(p, block);
}

void portable(const PackedProduct& p) { tiles<4, 2, 1>(p); }

#ifdef __x86_64__
__attribute__((target("avx2,fma"))) void onAvx2(const PackedProduct& p) {
    // Six rows fill the registers, and no tile may leave its fractal.
    for (int64_t block = 0; block < p.columnBlocks; ++block) {
        int64_t row = 0;
        for (; row + side <= p.rows; row += side) {
            for (const int64_t first : {row, row + 6}) tile<8, 6, 1>(p, first, block);
            tile<8, 4, 1>(p, row + 12, block);
        }
        for (; row < p.rows; row += 4) tile<8, 4, 1>(p, row, block);
    }
}
__attribute__((target("avx512f"))) void onAvx512(const PackedProduct& p) { tiles<16, 8, 2>(p); }
#endif

auto fastest() {
#ifdef __x86_64__
    if (vector::hasWideRegisters() && __builtin_cpu_supports("avx512f")) return onAvx512;
    if (vector::hasWideRegisters() && __builtin_cpu_supports("fma")) return onAvx2;
#endif
    return portable;
}

}  // namespace

void accumulate(const PackedProduct& product) {
    static const auto chosen = fastest();
    chosen(product);
}

}  // namespace ascsim::cube
