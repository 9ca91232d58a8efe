// The vector unit's API.
#pragma once

#include "ascsim/vector_gather.h"
#include "ascsim/vector_intrinsics.h"
#include "ascsim/vector_math.h"
#include "ascsim/vector_operators.h"
#include "ascsim/vector_reduce.h"
#include "ascsim/vector_select.h"
#include "ascsim/vector_sort.h"
#include "ascsim/vector_state.h"
#include "ascsim/vector_transpose.h"
