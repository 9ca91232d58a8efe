// The folders where operators are installed, and the host libraries that a project's own build has put there.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ascsim/host/abi.h"

namespace ascsim::operators {

// In order of priority.
std::vector<std::filesystem::path> vendorFolders();
std::string placesSearched();

using FunctionFinder = const HostFunctions* (*)(const char* name);

// Null if it cannot be loaded, when dlerror says why, or if it registers nothing.
FunctionFinder loadHostLibrary(const std::filesystem::path& path);

struct InstalledOperator {
    std::string vendor;
    HostFunctions functions;
};

// From the first vendor whose tiling library has it. The last resort is the folder of the library with `caller` in it.
const InstalledOperator& installedOperator(Call call, const char* name, const void* caller);

}  // namespace ascsim::operators
