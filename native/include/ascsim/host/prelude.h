// What the build precompiles for an operator's host code.
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
