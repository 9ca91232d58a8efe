#include "operators/custom/package.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>

#include "aclnn/opdev/op_errno.h"
#include "machine/chip.h"
#include "operators/custom/vendors.h"
#include "record/exit_status.h"
#include "record/reader.h"

namespace ascsim::operators {

using runtime::format;
using runtime::refuse;

namespace {

namespace fs = std::filesystem;

std::vector<const PackageTable*>& loadedPackages() {
    static auto& packages = *new std::vector<const PackageTable*>;
    return packages;
}

std::vector<FunctionFinder>& loadedHostLibraries() {
    static auto& libraries = *new std::vector<FunctionFinder>;
    return libraries;
}

// What is returned only tells libraries apart, or finds their symbols. It is null for the program itself.
void* libraryOf(const PackageTable& package) {
    Dl_info info;
    return dladdr(&package, &info) == 0 ? nullptr : dlopen(info.dli_fname, RTLD_NOW | RTLD_NOLOAD);
}

// An installed library has several packages, and marks the operators that are no longer to be taken from them.
bool isWithdrawn(const PackageTable& package, const char* name) {
    void* library = libraryOf(package);
    return library != nullptr && dlsym(library, (std::string("ascsim_withdrawn_") + name).c_str()) != nullptr;
}

bool defines(const PackageTable& package, const char* name) {
    if (isWithdrawn(package, name)) return false;
    return package.version != packageVersion ||
           std::any_of(package.operators, package.operators + package.operatorCount,
                       [&](const OperatorTable& each) { return std::strcmp(each.name, name) == 0; });
}

// The newest is first.
std::vector<const PackageTable*> load(const fs::path& path) {
    std::vector<const PackageTable*> packages;
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    for (const PackageTable* package : loadedPackages()) {
        if (library != nullptr && libraryOf(*package) == library) packages.push_back(package);
    }
    return packages;
}

// Each port's type and format in the row, with a ? after an optional port.
std::string signatureOf(const Custom& custom, size_t row) {
    std::string text;
    for (const PortTable* port = custom.table->ports; port != custom.table->ports + custom.portCount(); ++port) {
        text +=
            format("%d:%d%s ", port->types[row], port->formats[row], port->presence == PortTable::Optional ? "?" : "");
    }
    return text;
}

// The compiler's answer is lines of a word and its value.
std::map<std::string, std::string> compile(Call call, const Custom& custom, size_t row, uint64_t key) {
    const char* temporary = std::getenv("TMPDIR");
    std::string folder = std::string(temporary != nullptr && *temporary == '/' ? temporary : "/tmp") + "/ascsim-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) refuse(call, ACLNN_ERR_INNER, format("%s cannot be made", folder.c_str()));
    const PackageTable& package = *custom.package;
    if (custom.vendor == nullptr) {
        std::ofstream(folder + "/bundle", std::ios::binary).write(package.bundle, package.bundleEnd - package.bundle);
        runTool("operators", {"variant", folder, custom.name(), machine::chip().name, std::to_string(row),
                              std::to_string(key), resultsDirectory()});
    } else {
        runTool("operators", {"binary", folder, custom.name(), machine::chip().name, custom.vendor,
                              signatureOf(custom, row), std::to_string(key), resultsDirectory()});
    }
    std::map<std::string, std::string> answer;
    std::ifstream lines(folder + "/answer");
    for (std::string word, value; lines >> word && std::getline(lines, value);) answer[word] = value.erase(0, 1);
    std::error_code error;
    fs::remove_all(folder, error);
    return answer;
}

Variant makeVariant(Call call, const Custom& custom, size_t row, uint64_t key) {
    auto answer = compile(call, custom, row, key);
    static auto& pointedOut = *new std::set<const OperatorTable*>;
    if (answer.count("changed") != 0 && pointedOut.insert(custom.table).second) {
        std::fprintf(
            stderr,
            "ascsim: warning: %s is out of date: %s has changed since it was built; build and install it again\n",
            custom.name(), answer["changed"].c_str());
    }
    if (answer.count("absent") != 0) refuse(call, ACLNN_ERR_INNER_FIND_KERNEL_ERROR, answer["absent"]);
    if (answer.count("unsupported") != 0) machine::unsupported(call, answer["unsupported"]);
    if (answer.count("refused") != 0 || answer.count("failed") != 0) noteCompilersError();
    Variant variant;
    variant.refusal = answer["unhandled"];
    if (!variant.refusal.empty()) return variant;
    // Never closed: queued tasks and findings point into it.
    void* library = answer.count("library") == 0 ? nullptr : dlopen(answer["library"].c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) {
        const std::string reason = answer.count("library") != 0  ? dlerror()
                                   : answer.count("failed") != 0 ? answer["failed"]
                                                                 : "ascsim's Python cannot be started";
        refuse(call, ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
               format("the kernel of %s cannot be built: %s", custom.name(), reason.c_str()));
    }
    machine::wantedDescription = &variant.description;
    reinterpret_cast<void (*)()>(dlsym(library, "ascsim_operator_entry"))();
    machine::wantedDescription = nullptr;
    variant.arguments = answer["arguments"];
    variant.ignoresKey = answer.count("ignores-key") != 0;
    variant.servesMatmul = answer.count("serves-matmul") != 0;
    variant.readsSeveral = answer.count("reads-several") != 0;
    return variant;
}

}  // namespace

Custom customIn(Call call, const PackageTable& package, const char* name) {
    if (package.version != packageVersion) {
        refuse(call, ACLNN_ERR_INNER, "an operator package was built by another version of ascsim; build it again");
    }
    std::string families;
    for (size_t i = 0; i < package.operatorCount; ++i) {
        const OperatorTable& table = package.operators[i];
        if (std::strcmp(table.name, name) != 0) continue;
        if (std::strcmp(table.family, machine::chip().family) == 0) {
            if (package.functionsOf != nullptr) return {&package, &table, package.functionsOf(name)};
            const InstalledOperator& installed = installedOperator(call, name, &package);
            return {&package, &table, &installed.functions, installed.vendor.c_str()};
        }
        families += (families.empty() ? "" : ", ") + std::string(table.family);
    }
    refuse(call, ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
           format("%s is built for the chips %s, and this is %s; see AddConfig, ASCEND_COMPUTE_UNIT and --chip", name,
                  families.c_str(), machine::chip().name));
}

std::optional<Custom> findCustom(Call call, const char* name, const std::string& fallback, std::string& searched) {
    // Those that this search loads are not the program's own.
    static auto& installed = *new std::vector<const PackageTable*>;
    for (const PackageTable* package : loadedPackages()) {
        const bool isOwn = std::find(installed.begin(), installed.end(), package) == installed.end();
        if (isOwn && defines(*package, name)) return customIn(call, *package, name);
    }
    searched = "the program's libraries, " + placesSearched();
    std::vector<fs::path> libraries;
    for (const fs::path& vendor : vendorFolders()) {
        libraries.insert(libraries.end(), {vendor / "libcust_opapi.so", vendor / "op_api/lib/libcust_opapi.so"});
    }
    if (!fallback.empty()) {
        libraries.push_back(fallback);
        searched += ", " + fallback;
    }
    for (const fs::path& path : libraries) {
        const size_t known = loadedPackages().size();
        const std::vector<const PackageTable*> packages = load(path);
        installed.insert(installed.end(), loadedPackages().begin() + known, loadedPackages().end());
        for (const PackageTable* package : packages) {
            if (defines(*package, name)) return customIn(call, *package, name);
        }
    }
    return std::nullopt;
}

const Variant& variantOf(Call call, const Custom& custom, size_t row, uint64_t key) {
    static auto& variants = *new std::map<std::tuple<const OperatorTable*, size_t, uint64_t>, Variant>;
    const auto found = variants.find({custom.table, row, key});
    if (found != variants.end()) return found->second;
    return variants.try_emplace({custom.table, row, key}, makeVariant(call, custom, row, key)).first->second;
}

}  // namespace ascsim::operators

using namespace ascsim;

void ascsim_register_package(const PackageTable* package) { operators::loadedPackages().push_back(package); }

ASCSIM_EXPORT bool ascsim_load_package(const char* path) {
    if (path == nullptr) return false;
    if (!operators::load(path).empty()) return true;
    const operators::FunctionFinder find = operators::loadHostLibrary(path);
    if (find != nullptr) operators::loadedHostLibraries().push_back(find);
    return find != nullptr;
}

const HostFunctions* ascsim_operator_functions(const char* name) {
    if (name == nullptr) return nullptr;
    for (const PackageTable* package : operators::loadedPackages()) {
        const bool isUsable = package->version == packageVersion && package->functionsOf != nullptr &&
                              !operators::isWithdrawn(*package, name);
        if (const HostFunctions* functions = isUsable ? package->functionsOf(name) : nullptr) return functions;
    }
    for (const operators::FunctionFinder find : operators::loadedHostLibraries()) {
        if (const HostFunctions* functions = find(name)) return functions;
    }
    return nullptr;
}

uint32_t ascsim_soc_megahertz() { return machine::chip().megahertz; }

const char* ascsim_soc_name(bool isShort) {
    const spec::Chip& chip = machine::chip();
    static const auto& series =
        *new std::string(std::strcmp(chip.family, "a3") == 0               ? "Ascend910_93"
                         : std::strncmp(chip.socVersion, "ASCEND", 6) == 0 ? "Ascend" + std::string(chip.socVersion + 6)
                                                                           : chip.name);
    return isShort ? series.c_str() : chip.socName;
}
