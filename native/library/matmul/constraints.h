// Gives spec/constraints/matmul.toml the values that its rows are about.
#pragma once

#include "ascsim/matmul/abi.h"

namespace ascsim::matmul {

void checkTiling(Call call, const MatmulState& state);

// `mode` is the call's bit of iterateMode. GetTensorC has none.
void checkCall(Call call, const MatmulState& state, uint8_t mode, uint8_t atomic, bool accumulates = false);

void checkBatches(Call call, const MatmulState& state, bool waits, const MatmulOutput& output,
                  const MatmulBatch& batch);

}  // namespace ascsim::matmul
