#pragma once

#include <cstdint>

struct Tiling {
    uint32_t count;
    float factor;
};

enum class Polarity : int8_t { Plus = 1, Minus = -1 };
