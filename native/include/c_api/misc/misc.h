// The C API: a core's first state.
#pragma once

#include "ascsim/c_api/c_api.h"

ASCSIM_C_CALL(ANY, PLAIN, asc_init, (), ascsim_init_state(call))
