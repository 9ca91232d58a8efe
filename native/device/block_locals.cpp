#include "device/block_locals.h"

#include <cstring>
#include <map>

#include "ascsim/block_local.h"
#include "device/device.h"

namespace ascsim::device {

namespace {

struct Variable {
    std::string initial;
    std::map<uint32_t, std::string> bySlot;
    uint32_t definitions = 0;  // An inline variable has one in each unit.
};

auto& variables = *new std::map<void*, Variable>;

}  // namespace

void loadBlockLocals(const Core& core) {
    for (const auto& [address, variable] : variables) {
        const auto saved = variable.bySlot.find(core.slot);
        const std::string& value = saved == variable.bySlot.end() ? variable.initial : saved->second;
        std::memcpy(address, value.data(), value.size());
    }
}

void saveBlockLocals(const Core& core, bool hasEnded) {
    for (auto& [address, variable] : variables) {
        if (hasEnded) {
            variable.bySlot.erase(core.slot);
        } else {
            variable.bySlot[core.slot].assign(static_cast<const char*>(address), variable.initial.size());
        }
    }
}

void forgetBlockLocals() {
    for (auto& [address, variable] : variables) variable.bySlot.clear();
}

}  // namespace ascsim::device

using namespace ascsim::device;

void ascsim_add_block_local(void* address, size_t bytes) {
    const std::lock_guard<std::recursive_mutex> guard(lock());
    Variable& variable = variables[address];
    if (variable.definitions++ == 0) variable.initial.assign(static_cast<const char*>(address), bytes);
}

void ascsim_remove_block_local(void* address) {
    const std::lock_guard<std::recursive_mutex> guard(lock());
    if (--variables[address].definitions == 0) variables.erase(address);
}
