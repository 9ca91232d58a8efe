#pragma once

#include <cstdint>

struct PortsTiling {
    uint32_t count;
    uint16_t tensors;
    bool hasBias;
    struct {
        int64_t weights[4];
        uint32_t cores;
    } inner;
};

struct OneTiling {
    float step;
};
