#include "operators/custom/vendors.h"

#include <dlfcn.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>

#include "aclnn/opdev/op_errno.h"
#include "runtime/host_call.h"

namespace ascsim::operators {

using runtime::format;
using runtime::refuse;

namespace {

namespace fs = std::filesystem;

std::vector<std::string> split(const std::string& text, char separator) {
    std::vector<std::string> parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, separator);) {
        if (!part.empty()) parts.push_back(part);
    }
    return parts;
}

std::string variable(const char* name) { return std::getenv(name) == nullptr ? "" : std::getenv(name); }

// Those under lib/linux/MACHINE, whichever machine the project has named.
std::vector<fs::path> librariesIn(const fs::path& folder) {
    std::vector<fs::path> libraries;
    std::error_code error;
    for (const auto& entry : fs::recursive_directory_iterator(folder / "lib", error)) {
        if (entry.path().extension() == ".so") libraries.push_back(entry.path());
    }
    std::sort(libraries.begin(), libraries.end());
    return libraries;
}

// Why a library could not be loaded is added to `failures`.
void addFunctions(const fs::path& folder, const char* name, HostFunctions& all, std::string& failures) {
    for (const fs::path& path : librariesIn(folder)) {
        const FunctionFinder find = loadHostLibrary(path);
        if (const char* reason = find == nullptr ? dlerror() : nullptr) failures += std::string("; ") + reason;
        const HostFunctions* own = find == nullptr ? nullptr : find(name);
        if (own == nullptr) continue;
        if (all.tiling == nullptr) all.tiling = own->tiling;
        if (all.parse == nullptr) all.parse = own->parse, all.newCompileInfo = own->newCompileInfo;
        if (all.inferShape == nullptr) all.inferShape = own->inferShape;
        if (all.inferType == nullptr) all.inferType = own->inferType;
        all.readInputs |= own->readInputs;
        all.typeOfFirstInput |= own->typeOfFirstInput;
    }
}

}  // namespace

std::vector<fs::path> vendorFolders() {
    const std::vector<std::string> chosen = split(variable("ASCEND_CUSTOM_OPP_PATH"), ':');
    std::vector<fs::path> vendors(chosen.begin(), chosen.end());
    const fs::path usual = variable("ASCEND_OPP_PATH") + "/vendors";
    std::ifstream settings(usual / "config.ini");
    for (std::string line; std::getline(settings, line);) {
        line.erase(std::remove_if(line.begin(), line.end(), ::isspace), line.end());
        if (line.rfind("load_priority=", 0) != 0) continue;
        for (const std::string& name : split(line.substr(line.find('=') + 1), ',')) vendors.push_back(usual / name);
    }
    return vendors;
}

std::string placesSearched() {
    const std::string chosen = variable("ASCEND_CUSTOM_OPP_PATH"), usual = variable("ASCEND_OPP_PATH");
    return "ASCEND_CUSTOM_OPP_PATH (" + (chosen.empty() ? "not set" : chosen) + "), " +
           (usual.empty() ? "ASCEND_OPP_PATH (not set)" : usual + "/vendors");
}

FunctionFinder loadHostLibrary(const fs::path& path) {
    void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (library == nullptr) return nullptr;
    void* find = dlsym(library, "ascsim_host_functions");
    dlerror();
    return reinterpret_cast<FunctionFinder>(find);
}

const InstalledOperator& installedOperator(Call call, const char* name, const void* caller) {
    static auto& known = *new std::map<std::string, InstalledOperator>;
    if (const auto found = known.find(name); found != known.end()) return found->second;
    std::vector<fs::path> vendors = vendorFolders();
    std::error_code error;
    if (Dl_info info; dladdr(caller, &info) != 0) {
        vendors.push_back(fs::weakly_canonical(fs::path(info.dli_fname).parent_path() / "../..", error));
    }
    std::string failures;
    for (const fs::path& vendor : vendors) {
        HostFunctions functions;
        addFunctions(vendor / "op_impl/ai_core/tbe/op_tiling", name, functions, failures);
        if (functions.tiling == nullptr) continue;
        addFunctions(vendor / "op_proto", name, functions, failures);
        return known[name] = {fs::absolute(vendor, error), functions};
    }
    refuse(call, ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
           format("no installed package has the tiling function of %s; searched %s%s", name, placesSearched().c_str(),
                  failures.c_str()));
}

}  // namespace ascsim::operators
