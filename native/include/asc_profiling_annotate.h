// Named regions for `ascsim prof`. A name is a word or a string. The vendor's toolkit has no such header.
#pragma once

#include "ascsim/abi.h"

ASCSIM_EXPORT void ascsim_region(ascsim::Call call, const char* name, bool starts);

namespace ascsim {

ASCSIM_API void startRegion(const char* name) { ascsim_region(ASCSIM_CALL("ASC_PROF_START"), name, true); }
ASCSIM_API void endRegion(const char* name) { ascsim_region(ASCSIM_CALL("ASC_PROF_END"), name, false); }

}  // namespace ascsim

#define ASC_PROF_START(name) ::ascsim::startRegion(#name)
#define ASC_PROF_END(name) ::ascsim::endRegion(#name)
