// Interposes on the C library from a library that was loaded too late for the linker to do it.
#pragma once

namespace ascsim::device {

// Makes the calls of `name` in every module that is loaded now go to `replacement`.
void rebind(const char* name, void* replacement);

}  // namespace ascsim::device
