// The element loops of the simple operations, on float and on integers. The others are made of these.
#pragma once

#include "ascsim/vector/abi.h"

namespace ascsim::vector {

// An operation with one source ignores `b`.
using Loop = void (*)(void* dst, const void* a, const void* b, size_t count);

// Null if there is none for that type.
Loop findLoop(VectorOp op, Type type, bool saturates = false);

}  // namespace ascsim::vector
