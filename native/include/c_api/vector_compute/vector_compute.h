// The C API: the vector unit's work. A call with a count sets the mask itself; one with strides uses the register.
#pragma once

#include "ascsim/c_api/elementwise.h"
#include "ascsim/c_api/lanes.h"
