#pragma once

#include <cstdint>

struct Tiling {
    uint32_t count;
    float factor;
};

enum class Sign : int8_t { Plus = 1, Minus = -1 };
