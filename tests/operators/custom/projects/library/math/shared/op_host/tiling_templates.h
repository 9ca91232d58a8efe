#pragma once

inline int templateCount = 0;

#define REGISTER_TILING_TEMPLATE(name, priority) [[maybe_unused]] static const int registered = ++templateCount
