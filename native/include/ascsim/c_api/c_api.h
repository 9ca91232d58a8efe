// How the C API's functions are defined. They take bare pointers, which automatic synchronisation does not follow.
#pragma once

#include "c_api/utils_intf.h"
#include "kernel_operator.h"

#define ASC_IS_AIV ASCEND_IS_AIV
#define ASC_IS_AIC ASCEND_IS_AIC

#define ASCSIM_PLAIN
#define ASCSIM_OF_T template <typename T>
#define ASCSIM_OF_T_U template <typename T, typename U>

// The cores that a call acts on. On the others it does nothing.
#define ASCSIM_ON_ANY true
#define ASCSIM_ON_VECTOR !ascsim_on_cube_core()
#define ASCSIM_ON_CUBE ascsim_on_cube_core()

// A function whose statements can use `call`.
#define ASCSIM_C_CALL(side, head, name, parameters, ...) \
    ASCSIM_##head ASCSIM_API void name parameters {      \
        const ascsim::Call call = ASCSIM_CALL(#name);    \
        if (ASCSIM_ON_##side) {                          \
            __VA_ARGS__;                                 \
        }                                                \
    }

// The same, and its twin that then waits for every pipe.
#define ASCSIM_C_TWINS(side, head, name, parameters, ...)    \
    ASCSIM_C_CALL(side, head, name, parameters, __VA_ARGS__) \
    ASCSIM_C_CALL(side, head, name##_sync, parameters, __VA_ARGS__; ascsim_pipe_barrier(call, ascsim::Pipe::All))
