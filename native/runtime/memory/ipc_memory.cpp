// Device memory that one process exports under a key, and others import.
#include "runtime/memory/memory.h"
#include "runtime/memory/shared_file.h"

using namespace ascsim;
using namespace ascsim::runtime;

namespace {

struct Export {
    std::shared_ptr<SharedFile> file;
    const uint8_t* pages;
};

// Both by token.
auto& exports = *new std::map<uint64_t, Export>;
auto& imports = *new std::multimap<uint64_t, const machine::Allocation*>;

Export& exportOf(Call call, const char* key) {
    const auto found = exports.find(SharedFile::tokenOf(call, key));
    if (found == exports.end()) refuse(call, ACL_ERROR_RT_PARAM_INVALID, "this process has no such key open");
    return found->second;
}

}  // namespace

aclError aclrtIpcMemGetExportKey(void* devPtr, size_t size, char* key, size_t len, uint64_t flags) {
    return ACL_CALL([&](Call call) {
        if (size == 0) refuse(call, ACL_ERROR_INVALID_PARAM, "the size is 0");
        requireOnDevice(call, "devPtr", devPtr, size);
        if (deviceOf(devPtr) < 0) refuse(call, ACL_ERROR_RT_PARAM_INVALID, "devPtr is not from aclrtMalloc");
        const uint64_t start = reinterpret_cast<uintptr_t>(devPtr) % pageBytes();
        uint8_t* pages = static_cast<uint8_t*>(devPtr) - start;
        for (const auto& [token, other] : exports) {
            const SharedFile::Header& header = *other.file->header;
            if (other.pages == pages && header.start == start && header.bytes == start + size) {
                return other.file->writeKey(call, key, len);
            }
            if (other.pages < pages + start + size && pages < other.pages + header.bytes) {
                machine::unsupported(call, "aclrtIpcMemGetExportKey of two ranges that share a page");
            }
        }
        const auto file = SharedFile::create(call, SharedFile::Kind::Memory, start + size);
        file->header->start = start;
        file->header->open = flags == ACL_RT_IPC_MEM_EXPORT_FLAG_DISABLE_PID_VALIDATION;
        file->writeKey(call, key, len);
        file->adopt(call, pages);
        assumeWritten(devPtr, size);
        markExported(devPtr);
        exports[file->token] = {file, pages};
    });
}

aclError aclrtIpcMemSetImportPid(const char* key, int32_t* pid, size_t num) {
    return ACL_CALL([&](Call call) { exportOf(call, key).file->allow(call, pid, num); });
}

aclError aclrtIpcMemImportByKey(void** devPtr, const char* key, uint64_t) {
    return ACL_CALL([&](Call call) {
        void*& address = output(call, devPtr, "devPtr");
        const auto file = SharedFile::import(call, SharedFile::Kind::Memory, SharedFile::tokenOf(call, key));
        const machine::Allocation& memory =
            allocate(call, file->header->bytes, Use::Imported, currentContext(call)->device);
        file->mapAt(call, memory.start);
        imports.emplace(file->token, &memory);
        address = memory.start + file->header->start;
    });
}

aclError aclrtIpcMemClose(const char* key) {
    return ACL_CALL([&](Call call) {
        const auto imported = imports.find(SharedFile::tokenOf(call, key));
        if (imported == imports.end()) {
            const uint64_t token = exportOf(call, key).file->token;
            exports.erase(token);
            return;
        }
        machine::TaskOrder order = nextHostTask();
        order.mayWait = true;
        giveBack(call, order, *imported->second);
        imports.erase(imported);
    });
}
