// The rules on sources that share bytes with the destination. Call these from an instruction's body.
#pragma once

#include "api/vector/lanes.h"

namespace ascsim::vector {

// Within a repeat the two must be identical or disjoint, and no repeat may read what an earlier one wrote, unless the
// source `accumulates`. Returns whether they share bytes other than lane for lane.
bool checkOverlap(Call call, const Lanes& lanes, const Layout& dst, const Layout& src, bool accumulates = false);

// A reduction may work in place while its results stay behind its sources. results(repeat, written) names a repeat's.
using Written = FunctionRef<void(const uint8_t*, uint64_t)>;
void checkReductionOverlap(Call call, const Lanes& lanes, const Operand& dst, const Layout& src,
                           FunctionRef<void(uint64_t, Written)> results);

// For instructions whose operands may share no byte.
// It is only a warning if each repeat reads bytes that no earlier one has written.
void requireDisjoint(
    Call call, const Operand& dst, const Operand& src, FunctionRef<bool()> readsOnlySources = [] { return false; });

}  // namespace ascsim::vector
