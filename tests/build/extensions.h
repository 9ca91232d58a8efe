// A kernel and its launch that only preprocessing reveals.
#pragma once

#define KERNEL __global__ __aicore__
#define DEVICE __inline__ inline[aicore]

#define STORE_KERNEL(name, value) \
    extern "C" KERNEL void name(GM_ADDR out) { *(__gm__ int32_t*)out = value; }

template <typename T>
KERNEL void from_header(__gm__ T* out) {
    *out = 3;
}

inline void LaunchFromHeader(int32_t* out, void* stream) { from_header<<<1, nullptr, stream>>>(out); }
