#include "runtime/memory/virtual_memory.h"

#include <sys/mman.h>

#include "runtime/memory/memory.h"
#include "runtime/memory/shared_file.h"

namespace ascsim::runtime {
namespace {

constexpr uint64_t granularity = 2 << 20;

struct Physical : Handle {
    static constexpr HandleKind kind{"physical memory", "aclrtFreePhysical"};

    std::shared_ptr<SharedFile> file;
    int32_t chargedDevice = -1;
    uint32_t references = 1;
    bool wasMapped = false;

    // Mappings keep it after its handle is freed.
    ~Physical() {
        if (chargedDevice >= 0) deviceState(chargedDevice).bytesInUse -= file->header->bytes;
    }
};

struct Mapping {
    std::shared_ptr<Physical> physical;
    uint64_t bytes;
    uint64_t access;  // An aclrtMemAccessFlags.
};

using Mappings = std::map<uint8_t*, Mapping>;

auto& mappings = *new Mappings;

Mappings::iterator mappingAt(const void* address) {
    uint8_t* byte = static_cast<uint8_t*>(const_cast<void*>(address));
    auto after = mappings.upper_bound(byte);
    if (after == mappings.begin()) return mappings.end();
    --after;
    return byte < after->first + after->second.bytes ? after : mappings.end();
}

Mappings::iterator requireMapping(Call call, const void* address) {
    const auto found = mappingAt(address);
    if (found == mappings.end()) refuse(call, ACL_ERROR_RT_PARAM_INVALID, "virPtr is not mapped");
    return found;
}

bool anyMappingIn(uint8_t* start, uint64_t bytes) {
    const auto later = mappings.lower_bound(start);
    return mappingAt(start) != mappings.end() || (later != mappings.end() && later->first < start + bytes);
}

const machine::Allocation* reservationAt(const void* address) {
    const machine::Allocation* found = machine::isDeviceAddress(address) ? machine::allocationNear(address) : nullptr;
    return found != nullptr && found->live && useOf(*found) == Use::Reserved ? found : nullptr;
}

void allow(uint8_t* start, Mapping& mapping, uint64_t access) {
    mapping.access = access;
    const int writable = access == ACL_RT_MEM_ACCESS_FLAGS_READWRITE ? PROT_WRITE : 0;
    mprotect(start, mapping.bytes, access == ACL_RT_MEM_ACCESS_FLAGS_NONE ? PROT_NONE : PROT_READ | writable);
}

void map(Call call, void* address, uint64_t bytes, uint64_t offset, aclrtDrvMemHandle handle, uint64_t access) {
    const auto physical = objectOf<Physical>(call, handle);
    const machine::Allocation* reservation = reservationAt(address);
    uint8_t* start = static_cast<uint8_t*>(address);
    if (offset != 0 || bytes != physical->file->header->bytes) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID, "offset must be 0, and size that of the physical memory");
    }
    if (reservation == nullptr || !reservation->holds(start, bytes) ||
        reservation->offsetOf(start) % granularity != 0) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID, "the range is not inside a reservation, at a multiple of 2 MiB");
    }
    if (anyMappingIn(start, bytes)) refuse(call, ACL_ERROR_RT_PARAM_INVALID, "part of the range is already mapped");
    physical->file->mapAt(call, start);
    // What was written through another mapping is not known.
    assumeWritten(start, bytes, physical->wasMapped);
    physical->wasMapped = true;
    allow(start, mappings[start] = {physical, bytes, 0}, access);
}

void reserve(Call call, void** result, uint64_t bytes, const void* expected) {
    void*& address = output(call, result, "virPtr");
    if (expected != nullptr) machine::unsupported(call, format("%s at a chosen address", call.api));
    const machine::Allocation& reservation = allocate(call, bytes, Use::Reserved, currentContext(call)->device);
    mprotect(reservation.start, bytes, PROT_NONE);
    address = reservation.start;
}

uint64_t exportPhysical(Call call, aclrtDrvMemHandle handle, uint64_t flags) {
    const auto physical = objectOf<Physical>(call, handle);
    physical->file->header->open = flags == ACL_RT_VMM_EXPORT_FLAG_DISABLE_PID_VALIDATION;
    physical->wasMapped = true;
    for (const auto& [start, mapping] : mappings) {
        if (mapping.physical == physical) assumeWritten(start, mapping.bytes);
    }
    return physical->file->token;
}

void importPhysical(Call call, uint64_t token, aclrtDrvMemHandle* handle) {
    aclrtDrvMemHandle& result = output(call, handle, "handle");
    const auto file = SharedFile::import(call, SharedFile::Kind::Physical, token);
    const auto physical = create<Physical>(call);
    physical->file = file;
    physical->wasMapped = true;
    result = physical->handle;
}

uint64_t& tokenAt(Call call, void* shareableHandle, aclrtMemSharedHandleType type) {
    if (type != ACL_MEM_SHARE_HANDLE_TYPE_DEFAULT) machine::unsupported(call, "ACL_MEM_SHARE_HANDLE_TYPE_FABRIC");
    return output(call, static_cast<uint64_t*>(shareableHandle), "shareableHandle");
}

}  // namespace

void requireMapped(Call call, const char* parameter, const void* address, uint64_t bytes, bool writes) {
    const machine::Allocation* reservation = reservationAt(address);
    if (reservation == nullptr) return;
    const uint64_t needed = writes ? ACL_RT_MEM_ACCESS_FLAGS_READWRITE : ACL_RT_MEM_ACCESS_FLAGS_READ;
    for (const uint8_t *next = static_cast<const uint8_t*>(address), *end = next + bytes; next < end;) {
        const auto found = mappingAt(next);
        if (found == mappings.end() || found->second.access < needed) {
            machine::Finding finding(call, "out-of-bounds/unmapped", machine::Outcome::Exception);
            finding.fact("operand", parameter)
                .fact("access", found == mappings.end() ? "any use"
                                : writes                ? "writing"
                                                        : "reading");
            refuse(finding.related("allocated", reservation->allocated), ACL_ERROR_RT_PARAM_INVALID,
                   format("%s is not mapped", parameter));
        }
        next = found->first + found->second.bytes;
    }
}

}  // namespace ascsim::runtime

using namespace ascsim;
using namespace ascsim::runtime;

aclError aclrtMemGetAllocationGranularity(aclrtPhysicalMemProp* prop, aclrtMemGranularityOptions, size_t* result) {
    return ACL_CALL([&](Call call) {
        output(call, prop, "prop");
        output(call, result, "granularity") = granularity;
    });
}

aclError aclrtReserveMemAddress(void** virPtr, size_t size, size_t, void* expectPtr, uint64_t) {
    return ACL_CALL([&](Call call) { reserve(call, virPtr, size, expectPtr); });
}

aclError aclrtReserveMemAddressNoUCMemory(void** virPtr, size_t size, size_t, void* expectPtr, uint64_t) {
    return ACL_CALL([&](Call call) { reserve(call, virPtr, size, expectPtr); });
}

aclError aclrtReleaseMemAddress(void* virPtr) {
    return ACL_CALL([&](Call call) {
        const machine::Allocation* reservation = reservationAt(virPtr);
        if (reservation == nullptr || reservation->start != virPtr ||
            anyMappingIn(reservation->start, reservation->bytes)) {
            refuse(call, ACL_ERROR_RT_PARAM_INVALID, "virPtr is not the start of a reservation with nothing mapped");
        }
        giveBack(call, nextHostTask(), *reservation);
    });
}

aclError aclrtMallocPhysical(aclrtDrvMemHandle* handle, size_t size, const aclrtPhysicalMemProp* prop, uint64_t) {
    return ACL_CALL([&](Call call) {
        aclrtDrvMemHandle& result = output(call, handle, "handle");
        const aclrtMemLocation& location = output(call, prop, "prop").location;
        if (location.type != ACL_MEM_LOCATION_TYPE_DEVICE)
            machine::unsupported(call, "aclrtMallocPhysical on the host");
        requireDevice(call, location.id);
        const uint64_t bytes = machine::roundUp(size, granularity);
        if (bytes == 0) refuse(call, ACL_ERROR_INVALID_PARAM, "the size is 0");
        const auto file = SharedFile::create(call, SharedFile::Kind::Physical, bytes);
        file->header->properties = *prop;
        chargeDevice(call, location.id, bytes);
        const auto physical = create<Physical>(call);
        physical->file = file;
        physical->chargedDevice = location.id;
        result = physical->handle;
    });
}

aclError aclrtFreePhysical(aclrtDrvMemHandle handle) {
    return ACL_CALL([&](Call call) {
        const auto physical = objectOf<Physical>(call, handle);
        if (--physical->references == 0) destroy(*physical);
    });
}

aclError aclrtMemRetainAllocationHandle(void* virPtr, aclrtDrvMemHandle* handle) {
    return ACL_CALL([&](Call call) {
        const auto physical = requireMapping(call, virPtr)->second.physical;
        output(call, handle, "handle") = physical->handle;
        handles<Physical>()[physical->handle] = physical;
        ++physical->references;
    });
}

aclError aclrtMemGetAllocationPropertiesFromHandle(aclrtDrvMemHandle handle, aclrtPhysicalMemProp* prop) {
    return ACL_CALL(
        [&](Call call) { output(call, prop, "prop") = objectOf<Physical>(call, handle)->file->header->properties; });
}

aclError aclrtMapMem(void* virPtr, size_t size, size_t offset, aclrtDrvMemHandle handle, uint64_t) {
    return ACL_CALL([&](Call call) { map(call, virPtr, size, offset, handle, ACL_RT_MEM_ACCESS_FLAGS_READWRITE); });
}

aclError aclrtMemMapNoAccess(void* virPtr, size_t size, size_t offset, aclrtDrvMemHandle handle, uint64_t) {
    return ACL_CALL([&](Call call) { map(call, virPtr, size, offset, handle, ACL_RT_MEM_ACCESS_FLAGS_NONE); });
}

aclError aclrtUnmapMem(void* virPtr) {
    return ACL_CALL([&](Call call) {
        const auto found = requireMapping(call, virPtr);
        if (found->first != virPtr) refuse(call, ACL_ERROR_RT_PARAM_INVALID, "virPtr is not the start of a mapping");
        machine::TaskOrder order = nextHostTask();
        order.mayWait = true;
        machine::touch(call, order, virPtr, found->second.bytes);
        makePrivate(virPtr, found->second.bytes, false);
        allow(found->first, found->second, ACL_RT_MEM_ACCESS_FLAGS_NONE);
        mappings.erase(found);
    });
}

aclError aclrtMemSetAccess(void* virPtr, size_t size, aclrtMemAccessDesc* desc, size_t count) {
    return ACL_CALL([&](Call call) {
        if (desc == nullptr || count == 0) refuse(call, ACL_ERROR_INVALID_PARAM, "desc is empty");
        const auto found = requireMapping(call, virPtr);
        if (found->first != virPtr || found->second.bytes != size) {
            refuse(call, ACL_ERROR_RT_PARAM_INVALID, "virPtr and size are not those of a mapping");
        }
        uint64_t access = 0;
        for (size_t i = 0; i < count; ++i) {
            if (desc[i].location.type != ACL_MEM_LOCATION_TYPE_DEVICE) {
                machine::unsupported(call, "aclrtMemSetAccess for the host");
            }
            requireDevice(call, desc[i].location.id);
            access |= desc[i].flags;
        }
        allow(found->first, found->second, access);
    });
}

aclError aclrtMemGetAccess(void* virPtr, aclrtMemLocation* location, uint64_t* flag) {
    return ACL_CALL([&](Call call) {
        const bool ofDevice = output(call, location, "location").type == ACL_MEM_LOCATION_TYPE_DEVICE;
        const uint64_t access = requireMapping(call, virPtr)->second.access;
        output(call, flag, "flag") = ofDevice ? access : 0;
    });
}

aclError aclrtMemExportToShareableHandle(aclrtDrvMemHandle handle, aclrtMemHandleType, uint64_t flags,
                                         uint64_t* shareableHandle) {
    return ACL_CALL(
        [&](Call call) { output(call, shareableHandle, "shareableHandle") = exportPhysical(call, handle, flags); });
}

aclError aclrtMemExportToShareableHandleV2(aclrtDrvMemHandle handle, uint64_t flags, aclrtMemSharedHandleType shareType,
                                           void* shareableHandle) {
    return ACL_CALL(
        [&](Call call) { tokenAt(call, shareableHandle, shareType) = exportPhysical(call, handle, flags); });
}

aclError aclrtMemImportFromShareableHandle(uint64_t shareableHandle, int32_t deviceId, aclrtDrvMemHandle* handle) {
    return ACL_CALL([&](Call call) {
        requireDevice(call, deviceId);
        importPhysical(call, shareableHandle, handle);
    });
}

aclError aclrtMemImportFromShareableHandleV2(void* shareableHandle, aclrtMemSharedHandleType shareType, uint64_t,
                                             aclrtDrvMemHandle* handle) {
    return ACL_CALL([&](Call call) { importPhysical(call, tokenAt(call, shareableHandle, shareType), handle); });
}

aclError aclrtMemSetPidToShareableHandle(uint64_t shareableHandle, int32_t* pid, size_t pidNum) {
    return ACL_CALL([&](Call call) {
        SharedFile::import(call, SharedFile::Kind::Physical, shareableHandle)->allow(call, pid, pidNum);
    });
}

aclError aclrtMemSetPidToShareableHandleV2(void* shareableHandle, aclrtMemSharedHandleType shareType, int32_t* pid,
                                           size_t pidNum) {
    return ACL_CALL([&](Call call) {
        SharedFile::import(call, SharedFile::Kind::Physical, tokenAt(call, shareableHandle, shareType))
            ->allow(call, pid, pidNum);
    });
}
