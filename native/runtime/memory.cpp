#include "runtime/memory.h"

#include "ascsim/cpu_debug.h"
#include "device/chip.h"
#include "runtime/pinned_memory.h"
#include "runtime/stream.h"

namespace ascsim::runtime {

using device::Allocation;
using device::Finding;
using device::Outcome;

namespace {

uint64_t bytesInUse = 0;
bool gmAllocUsed = false;

uint64_t capacity() { return device::chip().memoryBytes[device::indexOf(Memory::GM)]; }

int64_t offsetIn(const Allocation& allocation, const void* address) {
    return static_cast<const uint8_t*>(address) - allocation.start;
}

void* allocate(Call call, uint64_t bytes, uint64_t extraBytes, bool hostVisible = false) {
    if (bytes == 0) refuse(call, ACL_ERROR_INVALID_PARAM, "the size is 0");
    const uint64_t available = capacity() - bytesInUse;
    const uint64_t padded = device::roundUp(bytes, device::blockBytes) + extraBytes;
    const Allocation* allocation =
        bytes <= available && padded <= available ? device::allocate(call, bytes, padded, hostVisible) : nullptr;
    if (allocation == nullptr) {
        Finding finding(call, "out-of-memory/device", Outcome::Harmless);
        refuse(finding.warning().fact("bytes", bytes).fact("available", available), ACL_ERROR_RT_MEMORY_ALLOCATION,
               format("%lu bytes of device memory are not available", bytes));
    }
    bytesInUse += padded;
    if (logs(LogModule::Runtime, LogLevel::Info)) {
        log(LogModule::Runtime, LogLevel::Info,
            format("%lu bytes of device memory are allocated at %p", bytes, static_cast<void*>(allocation->start)));
    }
    return allocation->start;
}

void allocateInContext(Call call, void** result, uint64_t bytes, uint64_t extraBytes) {
    void*& address = output(call, result, "devPtr");
    currentContext(call);
    address = allocate(call, bytes, extraBytes);
}

void release(Call call, void* address) {
    if (address == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "the pointer is null");
    const Allocation* allocation = device::isDeviceAddress(address) ? device::allocationNear(address) : nullptr;
    if (allocation == nullptr) {
        Finding finding(call, "invalid-argument/free-foreign", Outcome::Harmless);
        refuse(finding.fact("allocator", "aclrtMalloc"), ACL_ERROR_RT_PARAM_INVALID,
               "the pointer is not a device allocation");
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
    bytesInUse -= allocation->paddedBytes;
    device::release(call, nextHostTask(), *allocation);
}

// After the program's own static destructors, which may free memory. A program that failed leaves in a hurry.
__attribute__((destructor(1000))) void reportLeaks() {
    const std::unique_lock<std::recursive_mutex> guard(device::lock(), std::try_to_lock);
    if (!guard.owns_lock() || anyCallHasFailed()) return;
    for (const Allocation* allocation : device::liveAllocations()) {
        Finding(allocation->allocated, "leak/device-memory", Outcome::Harmless)
            .warning()
            .fact("bytes", allocation->bytes)
            .report();
    }
    reportPinnedLeaks();
}

}  // namespace

void requireOwned(Call call, const char* parameter, const void* address, uint64_t bytes, aclError code) {
    if (address == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, format("%s is null", parameter));
    if (!device::isDeviceAddress(address)) return requireInsidePinned(call, parameter, address, bytes);
    const Allocation* allocation = device::allocationNear(address);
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
    return ACL_CALL([&](Call call) { allocateInContext(call, devPtr, size, device::blockBytes); });
}

aclError aclrtMallocCached(void** devPtr, size_t size, aclrtMemMallocPolicy) {
    return ACL_CALL([&](Call call) { allocateInContext(call, devPtr, size, device::blockBytes); });
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy) {
    return ACL_CALL([&](Call call) { allocateInContext(call, devPtr, size, 0); });
}

aclError aclrtFree(void* devPtr) {
    return ACL_CALL([&](Call call) { release(call, devPtr); });
}

aclError aclrtFreeWithDevSync(void* devPtr) {
    return ACL_CALL([&](Call call) {
        finishDevice(call);
        release(call, devPtr);
    });
}

aclError aclrtGetMemInfo(aclrtMemAttr, size_t* free, size_t* total) {
    return ACL_CALL([&](Call call) {
        currentContext(call);
        output(call, free, "free") = capacity() - bytesInUse;
        output(call, total, "total") = capacity();
    });
}

void* ascsim_gm_alloc(Call allocCall, size_t bytes) {
    void* address = nullptr;
    hostCall(allocCall, [&](Call call) {
        gmAllocUsed = true;
        address = allocate(call, bytes == 0 ? 1 : bytes, device::blockBytes, true);
        // The host's own stores are not seen, so all of it counts as written.
        device::fill(call, nextHostTask(), address, 0, bytes);
    });
    return address;
}

void ascsim_gm_free(Call freeCall, void* address) {
    hostCall(freeCall, [&](Call call) { release(call, address); });
}
