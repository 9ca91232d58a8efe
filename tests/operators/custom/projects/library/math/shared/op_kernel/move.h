#pragma once

#include "kernel_operator.h"

__aicore__ inline void Store(GM_ADDR to, const AscendC::LocalTensor<float>& from, std::uint32_t count) {
    const AscendC::DataCopyParams blocks(1, static_cast<uint16_t>(count / 8), 0, 0);
    AscendC::DataCopyUB2GMImpl((__gm__ float*)to, (__ubuf__ float*)from.GetPhyAddr(), blocks);  // <- store
}
