// Takes over the calls that loaded modules make to a function of another, whatever the order of loading was.
#pragma once

#include <initializer_list>

namespace ascsim {

struct Binding {
    const char* name;
    void* replacement;  // Null leaves the function as it is.
};

// In the module that holds `inside`, or in all if that is null. Returns whether any imports the first name.
bool rebind(std::initializer_list<Binding> bindings, const void* inside = nullptr);

}  // namespace ascsim
