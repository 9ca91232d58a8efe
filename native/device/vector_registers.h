// The vector unit's control state. A core starts with these values.
#pragma once

#include "ascsim/abi.h"

namespace ascsim::device {

struct VectorRegisters {
    uint64_t mask[2] = {~uint64_t{0}, ~uint64_t{0}};  // Low lanes first. In counter mode, mask[0] is the count.
    bool counterMode = false;
    Call modeSetBy{};

    // What TPipe and InitSocState do.
    void resetMask() {
        mask[0] = mask[1] = ~uint64_t{0};
        counterMode = false;
    }
};

}  // namespace ascsim::device
