// A kernel may call the host's C library, as by printf("text") or std::cout. What that does cannot be undone, or put in
// order afterwards, so such a call needs one thread.
#pragma once

#include "os/modules.h"

namespace ascsim::machine {

// Takes over those calls in a kernel's module. False if its loads and stores are not checked either, as under a
// project's own sanitizer: nothing then knows what its blocks share.
bool watchHostLibrary(const LoadedModule& module);

}  // namespace ascsim::machine
