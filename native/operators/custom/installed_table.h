// The definition of an operator that has no generated aclnn function, from its vendor's table of operators.
#pragma once

#include "operators/custom/package.h"

namespace ascsim::operators {

// The last resort is the folder of the library that makes the call.
std::optional<Custom> findInstalledTable(Call call, const char* name);

}  // namespace ascsim::operators
