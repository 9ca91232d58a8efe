// Making an executor, and adding kernels to it.
#pragma once

#include <set>

#include "aclnn/opdev/op_executor.h"
#include "aclnn/opdev/platform.h"

// Shipped code relies on it.
using namespace std;

namespace ascsim::opdev {

inline __attribute__((always_inline)) aclnnStatus inferShapes(const char* name, const Arguments& arguments) {
    return ascsim_infer_shapes(name, arguments.data(), arguments.size());
}

inline __attribute__((always_inline)) aclnnStatus addLaunch(aclOpExecutor* executor, const char* name,
                                                            const Arguments& arguments) {
    return ascsim_add_launch(executor, name, arguments.data(), arguments.size());
}

inline aclnnStatus lacked(const char* name) { ascsim_api_lacks(name); }

}  // namespace ascsim::opdev

#define CREATE_EXECUTOR() UniqueExecutor(__func__)
#define INFER_SHAPE(name, ...) ::ascsim::opdev::inferShapes(#name, ::ascsim::opdev::joined(__VA_ARGS__))
#define ADD_TO_LAUNCHER_LIST_AICORE(name, ...) \
    ::ascsim::opdev::addLaunch(executor, #name, ::ascsim::opdev::joined(__VA_ARGS__))
#define ADD_TO_LAUNCHER_LIST_DSA(name, ...) \
    (::ascsim::opdev::ignore(executor, __VA_ARGS__), ::ascsim::opdev::lacked("the DSA operator " #name))
