// The copy engines' control state. A core starts with these values.
#pragma once

#include "ascsim/abi.h"

namespace ascsim::machine {

enum class AtomicMode : uint8_t { None, Add, Max, Min };

// Two loops around every copy of one direction, the inner first. Strides are in bytes.
struct CopyLoops {
    Call setBy{};  // With no site, there are none.
    int64_t counts[2], sourceStrides[2], destinationStrides[2];
};

struct CopyRegisters {
    AtomicMode atomicMode = AtomicMode::None;
    Type atomicType = Type::None;
    Call atomicSetBy{};
    uint8_t storeAtomicType = 0;  // An AscendC::AtomicDtype.
    bool hasPadValue = false;
    uint64_t padBits = 0;
    CopyLoops loadLoops{}, storeLoops{};

    // What TPipe and InitSocState do.
    void resetAtomics() { atomicMode = AtomicMode::None; }
};

}  // namespace ascsim::machine
