#include "machine/core/block_locals.h"

#include <cstring>
#include <map>

#include "ascsim/core/block_local.h"
#include "machine/machine.h"

namespace ascsim::machine {

namespace {

struct Variable {
    std::string initial;
    uint32_t definitions = 0;  // An inline variable has one in each unit.
};

struct Variables {
    std::map<void*, Variable> byAddress;
};

struct SavedValues {
    std::map<void*, std::string> byAddress;
};

std::map<void*, Variable>& variables() { return thisMachine().parts.get<Variables>().byAddress; }

}  // namespace

void loadBlockLocals(const Core& core) {
    const SavedValues* saved = core.parts.find<SavedValues>();
    for (const auto& [address, variable] : variables()) {
        const bool isSaved = saved != nullptr && saved->byAddress.count(address) != 0;
        std::memcpy(address, (isSaved ? saved->byAddress.at(address) : variable.initial).data(),
                    variable.initial.size());
    }
}

void saveBlockLocals(Core& core) {
    if (core.hasEnded) return;
    for (const auto& [address, variable] : variables())
        core.parts.get<SavedValues>().byAddress[address].assign(static_cast<const char*>(address),
                                                                variable.initial.size());
}

bool hasBlockLocals(const LoadedModule& module) {
    return std::any_of(module.variables.begin(), module.variables.end(), [](const Segment& segment) {
        const auto first = variables().lower_bound(reinterpret_cast<void*>(segment.start));
        return first != variables().end() && segment.holds(first->first);
    });
}

}  // namespace ascsim::machine

using namespace ascsim::machine;

void ascsim_add_block_local(void* address, size_t bytes) {
    const std::lock_guard<std::recursive_mutex> guard(lock());
    Variable& variable = variables()[address];
    if (variable.definitions++ == 0) variable.initial.assign(static_cast<const char*>(address), bytes);
}

void ascsim_remove_block_local(void* address) {
    const std::lock_guard<std::recursive_mutex> guard(lock());
    if (--variables()[address].definitions == 0) variables().erase(address);
}
