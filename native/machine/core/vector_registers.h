// The vector unit's control state. A core starts with these values.
#pragma once

#include "ascsim/abi.h"

namespace ascsim::machine {

struct VectorRegisters {
    uint64_t mask[2] = {~uint64_t{0}, ~uint64_t{0}};  // Low lanes first. In counter mode, mask[0] is the count.
    bool counterMode = false;
    Call modeSetBy{};
    Call maskSetBy{};  // If the kernel itself set the mask last.

    bool arithmeticSaturates = false;
    bool castSaturates = true;
    bool castFollowsControl = true;  // Those two decide for a Cast of registers too, whatever the call says.

    // Which form of SetDeqScale was called last. The register itself takes any bits.
    enum class DeqForm : uint8_t { None, Register, Half, Float, Table } deqForm = DeqForm::None;
    uint64_t deqScale = 0;
    uint64_t deqTable[16] = {};  // One such value for each lane of a block.

    uint64_t compare[2] = {};
    uint64_t results[5] = {};  // By ascsim::VectorResult.
    // Whether the last call that could leave each result had a form that does.
    bool hasSum = false, hasExtreme = false, isPlainExtreme = false, hasExactIndex = false, hasMerged = false;

    // What TPipe and InitSocState do.
    void resetMask() {
        mask[0] = mask[1] = ~uint64_t{0};
        counterMode = false;
    }
};

}  // namespace ascsim::machine
