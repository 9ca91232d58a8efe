// __BLOCK_LOCAL__ variables, of which each core has its own. The driver puts one of these after each definition.
#pragma once

#include "ascsim/abi.h"

ASCSIM_EXPORT void ascsim_add_block_local(void* address, size_t bytes);
ASCSIM_EXPORT void ascsim_remove_block_local(void* address);

namespace ascsim {

class BlockLocal {
public:
    template <typename T>
    ASCSIM_HELPER explicit BlockLocal(T& variable) : address(__builtin_addressof(variable)) {
        ascsim_add_block_local(address, sizeof(T));
    }
    BlockLocal(const BlockLocal&) = delete;
    ASCSIM_HELPER ~BlockLocal() { ascsim_remove_block_local(address); }

private:
    void* address;
};

}  // namespace ascsim
