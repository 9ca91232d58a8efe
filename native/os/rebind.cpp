#include "os/rebind.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>

namespace ascsim {

namespace {

#ifdef __aarch64__
constexpr uint32_t callSlot = R_AARCH64_JUMP_SLOT, addressSlot = R_AARCH64_GLOB_DAT;
#else
constexpr uint32_t callSlot = R_X86_64_JUMP_SLOT, addressSlot = R_X86_64_GLOB_DAT;
#endif

struct Module {
    uintptr_t base = 0;
    uintptr_t entries[DT_NUM] = {};  // Of its dynamic section, by tag.
    bool isWanted = false;
    uintptr_t sealedStart = 0, sealedEnd = 0;  // The loader has made these pages read-only.

    // The loader has added the base to most modules' entries.
    template <typename T>
    const T* table(int tag) const {
        return reinterpret_cast<const T*>(entries[tag] + (entries[tag] < base ? base : 0));
    }
};

uintptr_t pageOf(uintptr_t address) { return address & -static_cast<uintptr_t>(getpagesize()); }

struct Request {
    std::initializer_list<Binding> bindings;
    uintptr_t inside;
    bool importsFirst = false;
};

Module moduleOf(const dl_phdr_info& info, uintptr_t inside) {
    Module module{info.dlpi_addr};
    for (const Elf64_Phdr* segment = info.dlpi_phdr; segment != info.dlpi_phdr + info.dlpi_phnum; ++segment) {
        const uintptr_t start = module.base + segment->p_vaddr;
        module.isWanted |= inside == 0 || (segment->p_type == PT_LOAD && inside - start < segment->p_memsz);
        if (segment->p_type == PT_GNU_RELRO) {
            module.sealedStart = pageOf(start);
            module.sealedEnd = pageOf(start + segment->p_memsz);
        }
        if (segment->p_type != PT_DYNAMIC) continue;
        for (auto* entry = reinterpret_cast<const Elf64_Dyn*>(start); entry->d_tag != DT_NULL; ++entry) {
            if (entry->d_tag < DT_NUM) module.entries[entry->d_tag] = entry->d_un.d_val;
        }
    }
    return module;
}

void store(const Module& module, uintptr_t slot, void* value) {
    const bool isSealed = module.sealedStart <= slot && slot < module.sealedEnd;
    void* page = reinterpret_cast<void*>(pageOf(slot));
    if (isSealed && mprotect(page, getpagesize(), PROT_READ | PROT_WRITE) != 0) return;
    *reinterpret_cast<void**>(slot) = value;
    if (isSealed) mprotect(page, getpagesize(), PROT_READ);
}

void rebindIn(const Module& module, int tableTag, int sizeTag, Request& request) {
    const Elf64_Rela* relocations = module.table<Elf64_Rela>(tableTag);
    for (size_t i = 0; i < module.entries[sizeTag] / sizeof *relocations; ++i) {
        const uint64_t info = relocations[i].r_info;
        if (ELF64_R_TYPE(info) != callSlot && ELF64_R_TYPE(info) != addressSlot) continue;
        const char* name =
            module.table<char>(DT_STRTAB) + module.table<Elf64_Sym>(DT_SYMTAB)[ELF64_R_SYM(info)].st_name;
        for (const Binding& binding : request.bindings) {
            if (std::strcmp(name, binding.name) != 0) continue;
            request.importsFirst |= &binding == request.bindings.begin();
            if (binding.replacement != nullptr)
                store(module, module.base + relocations[i].r_offset, binding.replacement);
        }
    }
}

}  // namespace

bool rebind(std::initializer_list<Binding> bindings, const void* inside) {
    Request request{bindings, reinterpret_cast<uintptr_t>(inside)};
    dl_iterate_phdr(
        [](dl_phdr_info* info, size_t, void* given) {
            Request& wanted = *static_cast<Request*>(given);
            const Module module = moduleOf(*info, wanted.inside);
            if (!module.isWanted) return 0;
            rebindIn(module, DT_JMPREL, DT_PLTRELSZ, wanted);
            rebindIn(module, DT_RELA, DT_RELASZ, wanted);
            return 0;
        },
        &request);
    return request.importsFirst;
}

}  // namespace ascsim
