#include "runtime/memory/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "ascsim/cpu_debug.h"
#include "machine/chip.h"
#include "machine/constraint.h"
#include "machine/options.h"
#include "runtime/memory/pinned_memory.h"
#include "runtime/memory/virtual_memory.h"
#include "runtime/streams/stream.h"

namespace ascsim::runtime {

using machine::Allocation;
using machine::Finding;
using machine::Outcome;

namespace {

struct Owner {
    Use use = Use::Internal;
    int32_t device = 0;
    bool exported = false;
};

// By the allocation's id.
auto& owners = *new std::map<uint32_t, Owner>;
bool gmAllocUsed = false;

uint64_t capacity() { return machine::chip().memoryBytes[machine::indexOf(Memory::GM)]; }

int64_t offsetIn(const Allocation& allocation, const void* address) {
    return static_cast<const uint8_t*>(address) - allocation.start;
}

Owner ownerOf(const Allocation& allocation) {
    const auto found = owners.find(allocation.id);
    return found == owners.end() ? Owner{} : found->second;
}

Allocation* liveAllocationAt(const void* address) {
    Allocation* allocation = machine::isDeviceAddress(address) ? machine::allocationNear(address) : nullptr;
    return allocation != nullptr && allocation->live && allocation->holds(address, 1) ? allocation : nullptr;
}

bool isForMapping(Use use) { return use == Use::MappedHost || use == Use::Imported || use == Use::Reserved; }

[[noreturn]] void refuseSize(Call call, uint64_t bytes, uint64_t available) {
    Finding finding(call, "out-of-memory/device", Outcome::Harmless);
    refuse(finding.warning().fact("bytes", bytes).fact("available", available), ACL_ERROR_RT_MEMORY_ALLOCATION,
           format("%lu bytes of device memory are not available", bytes));
}

void checkCacheRange(Call call, const void* address, size_t bytes) {
    requireOnDevice(call, "devPtr", address, bytes);
    machine::checkConstraints(call, constraints::CacheRange{.size = static_cast<int64_t>(bytes)});
}

void allocateInContext(Call call, void** result, uint64_t bytes, Use use, const aclrtMallocConfig* config = nullptr) {
    void*& address = output(call, result, "devPtr");
    int32_t deviceId = currentContext(call)->device;
    for (size_t i = 0; config != nullptr && config->attrs != nullptr && i < config->numAttrs; ++i) {
        if (config->attrs[i].attr != ACL_RT_MEM_ATTR_DEVICE_ID) continue;
        requireDevice(call, config->attrs[i].value.deviceId);
        deviceId = static_cast<int32_t>(config->attrs[i].value.deviceId);
    }
    address = allocate(call, bytes, use, deviceId).start;
}

void freeMemory(Call call, void* address) {
    if (address == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "the pointer is null");
    const Allocation* allocation = machine::isDeviceAddress(address) ? machine::allocationNear(address) : nullptr;
    if (allocation == nullptr) {
        Finding finding(call, "invalid-argument/free-foreign", Outcome::Harmless);
        refuse(finding.fact("allocator", "aclrtMalloc"), ACL_ERROR_RT_PARAM_INVALID,
               "the pointer is not a device allocation");
    }
    if (const Use use = useOf(*allocation); isForMapping(use) || use == Use::Internal) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID,
               format("memory from %s is not for this call to free", allocation->allocated.api));
    }
    if (allocation->start != address) {
        Finding finding(call, "invalid-argument/free-inside", Outcome::Harmless);
        finding.fact("offset", offsetIn(*allocation, address)).related("allocated", allocation->allocated);
        refuse(finding, ACL_ERROR_RT_PARAM_INVALID, "the pointer is not the start of an allocation");
    }
    if (!allocation->live) {
        Finding finding(call, "use-after-free/double-free", Outcome::Harmless);
        finding.related("allocated", allocation->allocated).related("freed", allocation->freed);
        refuse(finding, ACL_ERROR_RT_PARAM_INVALID, "the memory is already freed");
    }
    giveBack(call, nextHostTask(), *allocation);
}

// Asking for pages to be written back later does nothing, but fails if one of them does not exist.
bool isHostMemory(const void* address, uint64_t bytes) {
    const uintptr_t start = reinterpret_cast<uintptr_t>(address), before = start % getpagesize();
    if (bytes > INTPTR_MAX) return false;
    return msync(reinterpret_cast<void*>(start - before), before + bytes, MS_ASYNC) == 0 || errno != ENOMEM;
}

}  // namespace

void chargeDevice(Call call, int32_t deviceId, uint64_t bytes) {
    uint64_t& inUse = deviceState(deviceId).bytesInUse;
    if (bytes > capacity() - inUse) refuseSize(call, bytes, capacity() - inUse);
    inUse += bytes;
}

const Allocation& allocate(Call call, uint64_t bytes, Use use, int32_t deviceId) {
    if (bytes == 0) refuse(call, ACL_ERROR_INVALID_PARAM, "the size is 0");
    const bool mapped = isForMapping(use), hostVisible = use == Use::GmAlloc || use == Use::Managed;
    const uint64_t available = capacity() - deviceState(deviceId).bytesInUse;
    const uint64_t padded =
        machine::roundUp(bytes, machine::blockBytes) + (mapped || use == Use::Aligned32 ? 0 : machine::blockBytes);
    const bool fits = padded >= bytes && (mapped || padded <= available);
    const Allocation* allocation = fits ? machine::allocate(call, bytes, padded, hostVisible, mapped) : nullptr;
    if (allocation == nullptr) refuseSize(call, bytes, available);
    if (!mapped) chargeDevice(call, deviceId, padded);
    if (use == Use::Managed) machine::allocationWithId(allocation->id)->isSharedWithHost = true;
    // What a block that is left out would have written may be a later kernel's index, and 0 is a harmless one.
    if ((use == Use::Plain || use == Use::Aligned32) && machine::options().checks && machine::options().blocks.empty())
        machine::allocationWithId(allocation->id)->spoil();
    owners[allocation->id] = {use, deviceId};
    if (use != Use::Reserved && (mapped || hostVisible)) assumeWritten(allocation->start, bytes);
    if (logs(LogModule::Runtime, LogLevel::Info)) {
        log(LogModule::Runtime, LogLevel::Info,
            format("%lu bytes of device memory are allocated at %p", bytes, static_cast<void*>(allocation->start)));
    }
    return *allocation;
}

void giveBack(Call call, const machine::TaskOrder& order, const Allocation& allocation) {
    const Owner owner = ownerOf(allocation);
    if (!isForMapping(owner.use)) deviceState(owner.device).bytesInUse -= allocation.paddedBytes;
    machine::release(call, order, allocation);
}

Use useOf(const Allocation& allocation) { return ownerOf(allocation).use; }

void assumeWritten(const void* address, uint64_t bytes, bool written) {
    Allocation& allocation = *liveAllocationAt(address);
    const uint64_t offset = allocation.offsetOf(address);
    allocation.noteUnseenWriter();
    written ? allocation.written.set(offset, offset + bytes) : allocation.written.reset(offset, offset + bytes);
}

int32_t deviceOf(const void* address) {
    const Allocation* allocation = liveAllocationAt(address);
    const Owner owner = allocation == nullptr ? Owner{} : ownerOf(*allocation);
    return owner.use == Use::Plain || owner.use == Use::Aligned32 ? owner.device : -1;
}

bool isVisibleOutside(const void* address) {
    const Allocation& allocation = *liveAllocationAt(address);
    return allocation.hostVisible || isForMapping(useOf(allocation)) || ownerOf(allocation).exported;
}

void markExported(const void* address) { owners[liveAllocationAt(address)->id].exported = true; }

void reportDeviceLeaks() {
    for (const Allocation* allocation : machine::liveAllocations()) {
        if (useOf(*allocation) == Use::Internal || useOf(*allocation) == Use::MappedHost) continue;
        Finding(allocation->allocated, "leak/device-memory", Outcome::Harmless)
            .warning()
            .fact("bytes", allocation->bytes)
            .report();
    }
}

void requireOnDevice(Call call, const char* parameter, const void* address, uint64_t bytes) {
    if (address != nullptr && !machine::isDeviceAddress(address)) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID, format("%s is not device memory", parameter));
    }
    requireOwned(call, parameter, address, bytes);
}

void requireOwned(Call call, const char* parameter, const void* address, uint64_t bytes, aclError code) {
    if (address == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, format("%s is null", parameter));
    if (!machine::isDeviceAddress(address)) {
        requireInsidePinned(call, parameter, address, bytes);
        if (isHostMemory(address, bytes)) return;
        Finding finding(call, "out-of-bounds/host-absent", Outcome::Exception);
        refuse(finding.fact("operand", parameter).fact("bytes", bytes), code, format("%s is not memory", parameter));
    }
    const Allocation* allocation = machine::allocationNear(address);
    if (allocation == nullptr) {
        Finding finding(call, "out-of-bounds/host-wild", Outcome::Harmless);
        refuse(finding.fact("operand", parameter), code, format("%s is in no allocation", parameter));
    }
    if (!allocation->live) {
        Finding finding(call, "use-after-free/host-call", Outcome::WrongData);
        finding.fact("operand", parameter)
            .related("allocated", allocation->allocated)
            .related("freed", allocation->freed);
        refuse(finding, code, format("%s is freed memory", parameter));
    }
    const int64_t offset = offsetIn(*allocation, address);
    const bool inside = allocation->holds(address, bytes);
    if (inside && useOf(*allocation) == Use::Reserved) return requireMapped(call, parameter, address, bytes, false);
    if (inside && offset + bytes <= allocation->bytes) return;
    Finding finding(call, inside ? "out-of-bounds/host-padding" : "out-of-bounds/host-call",
                    inside ? Outcome::Harmless : Outcome::WrongData);
    finding.fact("operand", parameter).fact("offset", offset).fact("bytes", bytes).fact("size", allocation->bytes);
    finding.related("allocated", allocation->allocated);
    if (inside) return finding.warning().report();
    refuse(finding, code, format("%s leaves its allocation", parameter));
}

bool usesGmAlloc() { return gmAllocUsed; }

}  // namespace ascsim::runtime

using namespace ascsim;
using namespace ascsim::runtime;

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy) {
    return ACL_CALL([&](Call call) { allocateInContext(call, devPtr, size, Use::Plain); });
}

aclError aclrtMallocCached(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
    return ACL_CALL([&](Call call) {
        machine::checkConstraints(call, constraints::MallocCached{.policy = policy});
        allocateInContext(call, devPtr, size, Use::Plain);
    });
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
    return ACL_CALL([&](Call call) {
        machine::checkConstraints(call, constraints::MallocAligned{.policy = policy});
        allocateInContext(call, devPtr, size, Use::Aligned32);
    });
}

aclError aclrtMallocWithCfg(void** devPtr, size_t size, aclrtMemMallocPolicy, aclrtMallocConfig* cfg) {
    return ACL_CALL([&](Call call) { allocateInContext(call, devPtr, size, Use::Aligned32, cfg); });
}

aclError aclrtMemAllocManaged(void** ptr, uint64_t size, uint32_t flag) {
    return ACL_CALL([&](Call call) {
        if (!machine::chip().hasManagedMemory)
            refuse(call, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "the chip has no unified memory");
        if (flag != ACL_RT_MEM_ATTACH_GLOBAL)
            refuse(call, ACL_ERROR_RT_PARAM_INVALID, "flag must be ACL_RT_MEM_ATTACH_GLOBAL");
        allocateInContext(call, ptr, size, Use::Managed);
    });
}

aclError aclrtPointerGetAttributes(const void* ptr, aclrtPtrAttributes* attributes) {
    return ACL_CALL([&](Call call) {
        if (ptr == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "ptr is null");
        aclrtPtrAttributes& result = output(call, attributes, "attributes") = {};
        result.location.type = isPinned(ptr) ? ACL_MEM_LOCATION_TYPE_HOST : ACL_MEM_LOCATION_TYPE_UNREGISTERED;
        result.pageSize = isPinned(ptr) ? 4096 : 0;
        if (const Allocation* allocation = liveAllocationAt(ptr)) {
            const Owner owner = ownerOf(*allocation);
            result.location = {static_cast<uint32_t>(owner.device), owner.use == Use::Managed
                                                                        ? ACL_MEM_LOCATION_TYPE_MANAGED
                                                                        : ACL_MEM_LOCATION_TYPE_DEVICE};
            result.pageSize = 2 << 20;
        }
    });
}

aclError aclrtMemGetAddressRange(void* ptr, void** pbase, size_t* psize) {
    return ACL_CALL([&](Call call) {
        const Allocation* allocation = liveAllocationAt(ptr);
        if (allocation == nullptr) refuse(call, ACL_ERROR_RT_PARAM_INVALID, "ptr is in no device allocation");
        if (useOf(*allocation) == Use::Reserved) machine::unsupported(call, "aclrtMemGetAddressRange of mapped memory");
        if (pbase != nullptr) *pbase = allocation->start;
        if (psize != nullptr) *psize = allocation->bytes;
    });
}

// The host has no cache of device memory here, so only the range is checked.
aclError aclrtMemFlush(void* devPtr, size_t size) {
    return ACL_CALL([&](Call call) { checkCacheRange(call, devPtr, size); });
}

aclError aclrtMemInvalidate(void* devPtr, size_t size) {
    return ACL_CALL([&](Call call) { checkCacheRange(call, devPtr, size); });
}

aclError aclrtFree(void* devPtr) {
    return ACL_CALL([&](Call call) { freeMemory(call, devPtr); });
}

aclError aclrtFreeWithDevSync(void* devPtr) {
    return ACL_CALL([&](Call call) {
        finishDevice(call);
        freeMemory(call, devPtr);
    });
}

aclError aclrtGetMemInfo(aclrtMemAttr, size_t* free, size_t* total) {
    return ACL_CALL([&](Call call) {
        output(call, free, "free") = capacity() - deviceState(currentContext(call)->device).bytesInUse;
        output(call, total, "total") = capacity();
    });
}

void* ascsim_gm_alloc(Call allocCall, size_t bytes) {
    void* address = nullptr;
    hostCall(allocCall, [&](Call call) {
        gmAllocUsed = true;
        address = allocate(call, bytes == 0 ? 1 : bytes, Use::GmAlloc, 0).start;
    });
    return address;
}

void ascsim_gm_free(Call freeCall, void* address) {
    hostCall(freeCall, [&](Call call) { freeMemory(call, address); });
}
