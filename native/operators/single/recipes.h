// How a graph engine's operator is made of a built-in one. The table is generated from single_operators.toml.
#pragma once

#include "operators/built_in.h"

namespace ascsim::operators {

struct Recipe {
    const char* type;
    const BuiltIn* definition;
    size_t inputCount, outputCount;  // With no inputs, it takes a list.
    const char* arguments;
    const char* attributes;  // Those that it knows, as " name " or " name=only value ".
};

// Null if there is none.
const Recipe* recipeFor(const std::string& type);

}  // namespace ascsim::operators
