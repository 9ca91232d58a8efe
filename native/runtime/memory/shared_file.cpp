#include "runtime/memory/shared_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "machine/core/core.h"
#include "machine/machine.h"

namespace ascsim::runtime {
namespace {

// A whole number of pages on any machine.
constexpr uint64_t headerBytes = 64 << 10;
// A token is a process, its descriptor of the file, and a serial number that tells a reused descriptor apart.
constexpr int serialBits = 21, descriptorBits = 20;

std::string nameOf(uint64_t token) { return format("ascsim-%lx.", token % (1 << serialBits)); }

[[noreturn]] void refuseForLackOf(Call call) {
    refuse(call, ACL_ERROR_RT_MEMORY_ALLOCATION, format("memory cannot be shared: %s", std::strerror(errno)));
}

}  // namespace

std::shared_ptr<SharedFile> SharedFile::create(Call call, Kind kind, uint64_t bytes) {
    static uint64_t serial = 0;
    const auto shared = std::make_shared<SharedFile>();
    shared->file = memfd_create(nameOf(++serial).c_str(), MFD_CLOEXEC);
    if (shared->file < 0 || ftruncate(shared->file, headerBytes + machine::roundUp(bytes, pageBytes())) != 0) {
        refuseForLackOf(call);
    }
    shared->token = (uint64_t(getpid()) << descriptorBits | shared->file) << serialBits | serial % (1 << serialBits);
    shared->mapHeader(call);
    shared->header->kind = kind;
    shared->header->bytes = bytes;
    return shared;
}

std::shared_ptr<SharedFile> SharedFile::import(Call call, Kind kind, uint64_t token) {
    const auto owner = static_cast<pid_t>(token >> (serialBits + descriptorBits));
    const std::string path = format("/proc/%d/fd/%lu", owner, (token >> serialBits) % (1 << descriptorBits));
    char target[64] = {};
    const auto shared = std::make_shared<SharedFile>();
    if (readlink(path.c_str(), target, sizeof target - 1) > 0 &&
        std::string(target).rfind("/memfd:" + nameOf(token), 0) == 0) {
        shared->file = open(path.c_str(), O_RDWR | O_CLOEXEC);
    }
    if (shared->file < 0) refuse(call, ACL_ERROR_RT_PARAM_INVALID, "no running process exports this key or handle");
    shared->token = token;
    shared->mapHeader(call);
    const Header& header = *shared->header;
    if (header.kind != kind)
        refuse(call, ACL_ERROR_RT_PARAM_INVALID, "the key or handle is for another kind of object");
    const int32_t* end = header.processes + header.listed;
    if (!header.open && owner != getpid() && std::find(header.processes, end, getpid()) == end) {
        refuse(call, ACL_ERROR_RT_NO_PERMISSION, "the exporter has not listed this process's id");
    }
    return shared;
}

uint64_t SharedFile::tokenOf(Call call, const char* key) {
    return std::strtoull(&output(call, key, "key"), nullptr, 16);
}

SharedFile::~SharedFile() {
    if (header != nullptr) munmap(header, headerBytes);
    if (file >= 0) close(file);
}

void SharedFile::mapHeader(Call call) {
    void* mapped = mmap(nullptr, headerBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED) refuseForLackOf(call);
    header = static_cast<Header*>(mapped);
}

void SharedFile::writeKey(Call call, char* key, size_t capacity) const {
    constexpr size_t keyBytes = 65;
    if (capacity < keyBytes) refuse(call, ACL_ERROR_RT_PARAM_INVALID, format("a key needs %zu bytes", keyBytes));
    std::snprintf(&output(call, key, "key"), capacity, "%064lx", token);
}

void SharedFile::allow(Call call, const int32_t* processes, size_t count) {
    if (processes == nullptr || count == 0 || count > std::size(header->processes) - header->listed) {
        refuse(call, ACL_ERROR_INVALID_PARAM, format("the list must have 1 to %zu ids", std::size(header->processes)));
    }
    std::copy_n(processes, count, header->processes + header->listed);
    header->listed += count;
}

void SharedFile::mapAt(Call call, void* address) const {
    machine::thisMachine().memory.isShared = true;
    if (mmap(address, header->bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, headerBytes) == MAP_FAILED) {
        refuseForLackOf(call);
    }
}

void SharedFile::adopt(Call call, void* address) const {
    const uint64_t bytes = machine::roundUp(header->bytes, pageBytes());
    for (uint64_t done = 0; done < bytes;) {
        const ssize_t count = pwrite(file, static_cast<char*>(address) + done, bytes - done, headerBytes + done);
        if (count < 0) refuseForLackOf(call);
        done += count;
    }
    mapAt(call, address);
}

void makePrivate(void* address, uint64_t bytes, bool keepsContents) {
    bytes = machine::roundUp(bytes, pageBytes());
    void* fresh = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (fresh != MAP_FAILED && keepsContents) std::memcpy(fresh, address, bytes);
    if (fresh == MAP_FAILED || mremap(fresh, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, address) == MAP_FAILED) {
        fail("there is no memory left to end a mapping");
    }
}

uint64_t pageBytes() { return static_cast<uint64_t>(getpagesize()); }

Clock& publishedClock() {
    static auto& clock = *new Clock;
    return clock;
}

}  // namespace ascsim::runtime
