// The high-level API, but for Matmul.
#pragma once

#include "ascsim/library/abi.h"

// Nearly every function has a form with `sharedTmpBuffer` and one without. A FORM writes `TMP()` for that parameter and
// its comma, and `tmp` for the tensor to pass on.
#define ASCSIM_TMP_GIVEN() const LocalTensor<uint8_t>&sharedTmpBuffer,
#define ASCSIM_TMP_ABSENT()
#define ASCSIM_BOTH(FORM, ...) \
    FORM(ASCSIM_TMP_GIVEN, &sharedTmpBuffer.view, __VA_ARGS__) FORM(ASCSIM_TMP_ABSENT, nullptr, __VA_ARGS__)
#define ASCSIM_REQUEST(Name, T, ...) \
    ::ascsim::Request { ASCSIM_CALL(#Name), ::ascsim::Function::Name, ::ascsim::elementOf<T>, __VA_ARGS__ }
#define ASCSIM_OF(T) const LocalTensor<T>&

#include "ascsim/library/math.h"
#include "ascsim/library/normalise.h"
#include "ascsim/library/quantise.h"
#include "ascsim/library/rearrange.h"
#include "ascsim/library/reduce.h"
#include "ascsim/library/softmax.h"

#undef ASCSIM_TMP_GIVEN
#undef ASCSIM_TMP_ABSENT
#undef ASCSIM_BOTH
#undef ASCSIM_REQUEST
#undef ASCSIM_OF
