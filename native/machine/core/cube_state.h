// The cube's state besides its memories.
#pragma once

#include <vector>

#include "ascsim/cube/abi.h"

namespace ascsim::machine {

struct CubeState {
    CubeRegisters registers;
    bool wasLastProductLarge = false;

    // For each fractal of L0C, the Mmad whose unit flag says that it is full. The site is null if it is not.
    std::vector<Call> filledBy;

    // A byte of two-bit indices for each four bytes of L0B.
    std::vector<uint8_t> sparseIndices;

    // A scale for each 16 bytes of L0A, and of L0B.
    std::vector<uint8_t> scales[2];
};

}  // namespace ascsim::machine
