// What the build precompiles for an operator's host code. The real headers bring these standard ones with them.
#include <atomic>
#include <cmath>
#include <limits>
#include <numeric>
#include <sstream>
#include <tuple>

#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
