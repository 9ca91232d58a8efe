// A kernel's formatted text.
#pragma once

#include <string>

#include "ascsim/core/debug.h"

namespace ascsim::debug {

// Reports a conversion that has no argument, or one of the wrong kind.
std::string render(Call call, Message message);

// Writes to the program's standard output at once: the kernel may never end.
void emit(const std::string& text);

}  // namespace ascsim::debug
