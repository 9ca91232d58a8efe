// How long each call on one register holds its unit, from the vendor's tables of rates and of dual issue. The unit is
// half a cycle, since most calls issue two to a cycle.
#pragma once

#include "api/vector/computation.h"
#include "ascsim/reg/abi.h"

namespace ascsim::reg::halfCycles {

constexpr uint32_t paired = 1, alone = 2;
constexpr uint32_t permutation = 4 * alone, squeeze = 5 * alone, maskFromBits = 4 * alone;
// Of UB's ports, beyond a plain load or store: for blocks at a stride, and for lanes by index.
constexpr uint32_t furtherLoads = 3, furtherStores = 1;
// Until another call can use a result, beyond the call's own time. cann-samples publishes the cycles of chains of sums
// and of maxima, and how much longer loads and reductions take. Exp, Div and their like are taken to be as slow as
// those.
constexpr uint32_t ofResult = 5, ofAccess = 10, ofReduction = 22, ofIteration = 16;

inline uint32_t of(VectorOp op, Format format) {
    // Each of the two units takes 16 elements a cycle.
    if (isIterative(op)) return registerBytes * format.registers / format.width / 16;
    const bool carries = op == VectorOp::Add || op == VectorOp::Sub || op == VectorOp::Mul || op == VectorOp::Abs ||
                         op == VectorOp::Neg || op == VectorOp::MulAddDst;
    return (carries && vector::isInteger(format.type) ? 2 : 1) * paired * format.registers;
}

inline uint32_t of(const Conversion& conversion) {
    const auto isPlainReal = [](Format each) { return vector::isFloating(each.type) && each.width >= 2; };
    const bool isQuick = isPlainReal(conversion.to) && isPlainReal(conversion.from);
    return (isQuick && conversion.to.type != conversion.from.type ? 1 : 2) * paired;
}

}  // namespace ascsim::reg::halfCycles
