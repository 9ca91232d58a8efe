#pragma once

#include <cstdint>

struct ProbeTiling {
    int32_t parts, sum, letters, isFine;
};
