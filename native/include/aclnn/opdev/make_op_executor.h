// Making an executor, and adding kernels to it.
#pragma once

#include <memory>
#include <set>
#include <string>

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

// What the launchers' macros stand for, which some code spells out.
namespace op {

using OpArgContext = ascsim::opdev::Arguments;

template <typename... Groups>
OpArgContext* GetOpArgContext(const Groups&... groups) {
    return new OpArgContext(ascsim::opdev::joined(groups...));
}

// A launcher finds its operator by name.
inline uint32_t GenOpTypeId(const char*) { return 0; }

}  // namespace op

enum DSA_TASK_TYPE {
    DSARandomNormalTaskType,
    DSARandomTruncatedNormalTaskType,
    DSARandomUniformTaskType,
    DSAGenBitMaskTaskType
};

inline __attribute__((always_inline)) aclnnStatus CreatAiCoreKernelLauncher(const char* l0Name, uint32_t,
                                                                            aclOpExecutor* executor,
                                                                            op::OpArgContext* args) {
    return ascsim::opdev::addLaunch(executor, l0Name, *std::unique_ptr<op::OpArgContext>(args));
}

inline void CreatDSAKernelLauncher(const char* l0Name, uint32_t, DSA_TASK_TYPE, aclOpExecutor*, op::OpArgContext*) {
    ascsim::opdev::lacked((std::string("the DSA operator ") + l0Name).c_str());
}

#define CREATE_EXECUTOR() UniqueExecutor(__func__)
#define INFER_SHAPE(name, ...) ::ascsim::opdev::inferShapes(#name, ::ascsim::opdev::joined(__VA_ARGS__))
#define ADD_TO_LAUNCHER_LIST_AICORE(name, ...) \
    ::ascsim::opdev::addLaunch(executor, #name, ::ascsim::opdev::joined(__VA_ARGS__))
#define ADD_TO_LAUNCHER_LIST_DSA(name, ...) \
    (::ascsim::opdev::ignore(executor, __VA_ARGS__), ::ascsim::opdev::lacked("the DSA operator " #name))
