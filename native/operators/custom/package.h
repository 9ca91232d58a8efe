// Packages of custom operators: those that are loaded, those that are installed, and their kernels.
#pragma once

#include <optional>

#include "ascsim/host/abi.h"
#include "machine/description.h"
#include "runtime/host_call.h"

namespace ascsim::operators {

// An operator as it is defined for the simulated chip.
struct Custom {
    const PackageTable* package;
    const OperatorTable* table;
    const HostFunctions* functions;
    const char* vendor = nullptr;  // The folder with its kernels, unless the package holds them.

    const char* name() const { return table->name; }
    size_t portCount() const { return table->inputCount + table->outputCount; }
};

// Refuses the call if the package is of another version, or the operator is not defined for this chip.
Custom customIn(Call call, const PackageTable& package, const char* name);

// Looks in the program, then where packages are installed, then in `fallback`. Each place is added to `searched`.
std::optional<Custom> findCustom(Call call, const char* name, const std::string& fallback, std::string& searched);

// A kernel, compiled for one row of types and one tiling key.
struct Variant {
    machine::KernelDescription description;
    std::string refusal;    // Why no kernel handles the key, if none does.
    std::string arguments;  // Of the kernel's template, as JSON.
    bool ignoresKey = false;
    bool servesMatmul = false;
    bool readsSeveral = false;  // Tiling structs.
};

// Compiles it on first use.
const Variant& variantOf(Call call, const Custom& custom, size_t row, uint64_t key);

}  // namespace ascsim::operators
