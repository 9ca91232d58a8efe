#pragma once

#include "kernel_operator.h"

// The order of two launches shows in the result.
__global__ __vector__ void Append(__gm__ int32_t* word, int32_t digit) {
    *word = *word * 10 + digit;  // the kernel's access
}

__global__ __vector__ void Trap() { asm("trap"); }
