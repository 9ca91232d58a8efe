#include "runtime/memory/pinned_memory.h"

#include <sys/mman.h>

#include <algorithm>

#include "runtime/memory/memory.h"
#include "runtime/memory/shared_file.h"
#include "runtime/transfer/in_flight.h"

namespace ascsim::runtime {

using machine::Finding;
using machine::Outcome;

namespace {

struct Pinned {
    uint64_t bytes;
    Call allocated;
    const machine::Allocation* onDevice = nullptr;  // The same pages, as kernels see them.
};

using Table = std::map<const char*, Pinned>;

auto& allocations = *new Table;
auto& registrations = *new Table;

const Table::value_type* entryAt(const Table& table, const void* address) {
    const char* byte = static_cast<const char*>(address);
    auto after = table.upper_bound(byte);
    if (after == table.begin()) return nullptr;
    --after;
    return static_cast<uint64_t>(byte - after->first) < after->second.bytes ? &*after : nullptr;
}

void allocatePinned(Call call, void** result, uint64_t bytes) {
    void*& address = output(call, result, "hostPtr");
    if (bytes == 0) refuse(call, ACL_ERROR_INVALID_PARAM, "the size is 0");
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) {
        refuse(call, ACL_ERROR_RT_MEMORY_ALLOCATION, format("%lu bytes of host memory are not available", bytes));
    }
    allocations[static_cast<const char*>(address = pages)] = {bytes, call};
}

void* registerHost(Call call, void* address, uint64_t bytes, uint32_t flags) {
    const int32_t deviceId = currentContext(call)->device;
    const char* start = static_cast<const char*>(address);
    if (address == nullptr || bytes == 0 || machine::isDeviceAddress(address)) {
        refuse(call, ACL_ERROR_INVALID_PARAM, "ptr must be host memory, and size above 0");
    }
    if (flags == 0 || (flags & ~(ACL_HOST_REG_MAPPED | ACL_HOST_REG_PINNED)) != 0) {
        refuse(call, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "only mapping and pinning can be asked for");
    }
    const bool maps = (flags & ACL_HOST_REG_MAPPED) != 0;
    if (maps && reinterpret_cast<uintptr_t>(address) % pageBytes() != 0) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID, format("ptr is not a multiple of %lu", pageBytes()));
    }
    const auto later = registrations.lower_bound(start);
    if (entryAt(registrations, start) != nullptr || (later != registrations.end() && later->first < start + bytes) ||
        ((flags & ACL_HOST_REG_PINNED) != 0 && isPinned(start))) {
        refuse(call, ACL_ERROR_HOST_MEMORY_ALREADY_REGISTERED, "the memory is already registered or pinned");
    }
    requireInsidePinned(call, "ptr", address, bytes);
    const machine::Allocation* onDevice = nullptr;
    if (maps) {
        const auto file = SharedFile::create(call, SharedFile::Kind::Memory, bytes);
        accessHostMemory(call, nextHostTask(), address, bytes, true, [&] { file->adopt(call, address); });
        onDevice = &allocate(call, bytes, Use::MappedHost, deviceId);
        file->mapAt(call, onDevice->start);
    }
    registrations[start] = {bytes, call, onDevice};
    return maps ? onDevice->start : nullptr;
}

void unregisterHost(Call call, const char* start) {
    const Pinned pinned = registrations.at(start);
    accessHostMemory(call, nextHostTask(), start, pinned.bytes, true, [&] {
        if (pinned.onDevice != nullptr) makePrivate(const_cast<char*>(start), pinned.bytes, true);
    });
    if (pinned.onDevice != nullptr) giveBack(call, nextHostTask(), *pinned.onDevice);
    registrations.erase(start);
}

void freePinned(Call call, void* address) {
    if (address == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "the pointer is null");
    const auto found = allocations.find(static_cast<const char*>(address));
    if (found == allocations.end()) {
        Finding finding(call, "invalid-argument/free-foreign", Outcome::Harmless);
        refuse(finding.fact("allocator", "aclrtMallocHost"), ACL_ERROR_RT_PARAM_INVALID,
               "the pointer is not a live allocation of aclrtMallocHost");
    }
    const uint64_t bytes = found->second.bytes;
    for (auto inside = registrations.lower_bound(found->first);
         inside != registrations.end() && inside->first < found->first + bytes;) {
        unregisterHost(call, inside++->first);
    }
    accessHostMemory(call, nextHostTask(), address, bytes, true, [] {});
    allocations.erase(found);
    munmap(address, bytes);
}

}  // namespace

bool isPinned(const void* address) {
    return entryAt(allocations, address) != nullptr || entryAt(registrations, address) != nullptr;
}

const char* endOfOwnPages(const void* address) {
    const auto* entry = entryAt(allocations, address);
    return entry == nullptr ? nullptr : entry->first + entry->second.bytes;
}

void requireInsidePinned(Call call, const char* parameter, const void* address, uint64_t bytes) {
    const auto* allocation = entryAt(allocations, address);
    if (allocation == nullptr) return;
    const auto& [start, pinned] = *allocation;
    const uint64_t offset = static_cast<uint64_t>(static_cast<const char*>(address) - start);
    if (bytes <= pinned.bytes - offset) return;
    Finding finding(call, "out-of-bounds/host-call", Outcome::WrongData);
    finding.fact("operand", parameter).fact("offset", offset).fact("bytes", bytes).fact("size", pinned.bytes);
    refuse(finding.related("allocated", pinned.allocated), ACL_ERROR_RT_PARAM_INVALID,
           format("%s leaves its allocation", parameter));
}

void reportPinnedLeaks() {
    std::vector<Pinned> leaked;
    for (const auto& [start, pinned] : allocations) leaked.push_back(pinned);
    // Addresses differ from run to run, and findings must not.
    std::sort(leaked.begin(), leaked.end(), [](const Pinned& a, const Pinned& b) {
        return a.allocated.site != b.allocated.site ? a.allocated.site < b.allocated.site : a.bytes < b.bytes;
    });
    for (const Pinned& pinned : leaked) {
        Finding(pinned.allocated, "leak/host-memory", Outcome::Harmless).warning().fact("bytes", pinned.bytes).report();
    }
}

}  // namespace ascsim::runtime

using namespace ascsim;
using namespace ascsim::runtime;

aclError aclrtMallocHost(void** hostPtr, size_t size) {
    return ACL_CALL([&](Call call) { allocatePinned(call, hostPtr, size); });
}

aclError aclrtMallocHostWithCfg(void** ptr, uint64_t size, aclrtMallocConfig* cfg) {
    return ACL_CALL([&](Call call) {
        for (size_t i = 0; cfg != nullptr && cfg->attrs != nullptr && i < cfg->numAttrs; ++i) {
            if (cfg->attrs[i].attr == ACL_RT_MEM_ATTR_VA_FLAG && cfg->attrs[i].value.vaFlag != 0) {
                machine::unsupported(call, "aclrtMallocHostWithCfg with ACL_RT_MEM_ATTR_VA_FLAG");
            }
        }
        allocatePinned(call, ptr, size);
    });
}

aclError aclrtFreeHost(void* hostPtr) {
    return ACL_CALL([&](Call call) { freePinned(call, hostPtr); });
}

aclError aclrtFreeHostWithDevSync(void* hostPtr) {
    return ACL_CALL([&](Call call) {
        finishDevice(call);
        freePinned(call, hostPtr);
    });
}

aclError aclrtHostRegister(void* ptr, uint64_t size, aclrtHostRegisterType type, void** devPtr) {
    return ACL_CALL([&](Call call) {
        void*& result = output(call, devPtr, "devPtr");
        result = registerHost(call, ptr, size, ACL_HOST_REG_MAPPED | type);
    });
}

aclError aclrtHostRegisterV2(void* ptr, uint64_t size, uint32_t flag) {
    return ACL_CALL([&](Call call) { registerHost(call, ptr, size, flag); });
}

aclError aclrtHostGetDevicePointer(void* pHost, void** pDevice, uint32_t) {
    return ACL_CALL([&](Call call) {
        const auto* entry = entryAt(registrations, pHost);
        if (entry == nullptr || entry->second.onDevice == nullptr) {
            refuse(call, ACL_ERROR_HOST_MEMORY_NOT_REGISTERED, "the memory is not registered with ACL_HOST_REG_MAPPED");
        }
        output(call, pDevice, "pDevice") = entry->second.onDevice->start + (static_cast<char*>(pHost) - entry->first);
    });
}

aclError aclrtHostUnregister(void* ptr) {
    return ACL_CALL([&](Call call) {
        const char* start = static_cast<const char*>(ptr);
        if (registrations.count(start) == 0)
            refuse(call, ACL_ERROR_HOST_MEMORY_NOT_REGISTERED, "ptr is not registered");
        unregisterHost(call, start);
    });
}
