// `address_`, through which kernels place a LocalTensor by hand.
#pragma once

#include "ascsim/core/enums.h"

namespace ascsim {

// Lies over a Tensor. An address below 4 GiB is an offset into the position's memory.
struct LocalAddress {
    struct Position {
        ASCSIM_HELPER void operator=(uint8_t to) {
            memory = memoryOf(static_cast<AscendC::TPosition>(to));
            position = to;
        }
        ASCSIM_HELPER operator uint8_t() const { return position; }

        Memory memory;
        uint8_t position;
    };

    uint64_t bufferAddr;
    uint64_t dataLen;
    uint32_t buffer, lease;
    Position logicPos;
};

static_assert(offsetof(LocalAddress, dataLen) == offsetof(Tensor, bytes) &&
              offsetof(LocalAddress, buffer) == offsetof(Tensor, buffer) &&
              offsetof(LocalAddress, logicPos) == offsetof(Tensor, memory) &&
              offsetof(Tensor, position) == offsetof(Tensor, memory) + 1);

}  // namespace ascsim

namespace AscendC {

struct TBuffAddr : ascsim::LocalAddress {
    ASCSIM_HELPER TBuffAddr() : LocalAddress{0, 0, 0, 0, {ascsim::Memory::UB, uint8_t(TPosition::VECCALC)}} {}
    ASCSIM_HELPER TBuffAddr(const ascsim::LocalAddress& address) : LocalAddress(address) {}
};

}  // namespace AscendC
