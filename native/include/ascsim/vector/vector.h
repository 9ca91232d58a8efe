// The vector unit's API.
#pragma once

#include "ascsim/vector/gather.h"
#include "ascsim/vector/intrinsics.h"
#include "ascsim/vector/math.h"
#include "ascsim/vector/operators.h"
#include "ascsim/vector/reduce.h"
#include "ascsim/vector/select.h"
#include "ascsim/vector/sort.h"
#include "ascsim/vector/state.h"
#include "ascsim/vector/transpose.h"
