// A program's own allocator, which it registers for a stream and others look up.
#include "runtime/streams/stream.h"

using namespace ascsim;
using namespace ascsim::runtime;

namespace {

struct Allocator : Handle {
    static constexpr HandleKind kind{"allocator description", "aclrtAllocatorDestroyDesc"};

    aclrtAllocator object = nullptr;
    aclrtAllocatorAllocFunc allocate = nullptr;
    aclrtAllocatorFreeFunc free = nullptr;
    aclrtAllocatorAllocAdviseFunc allocateNear = nullptr;
    aclrtAllocatorGetAddrFromBlockFunc addressOf = nullptr;
};

auto& registered = *new std::map<aclrtStream, Allocator>;

template <typename T>
void set(Call call, aclrtAllocatorDesc description, T Allocator::* member, T value) {
    if (value == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "the value is null");
    *objectOf<Allocator>(call, description).*member = value;
}

}  // namespace

aclrtAllocatorDesc aclrtAllocatorCreateDesc() {
    return ACL_VALUE(aclrtAllocatorDesc, [&](Call call) { return create<Allocator>(call)->handle; });
}

aclError aclrtAllocatorDestroyDesc(aclrtAllocatorDesc allocatorDesc) {
    return ACL_CALL([&](Call call) { destroy(*objectOf<Allocator>(call, allocatorDesc)); });
}

aclError aclrtAllocatorSetObjToDesc(aclrtAllocatorDesc allocatorDesc, aclrtAllocator allocator) {
    return ACL_CALL([&](Call call) { set(call, allocatorDesc, &Allocator::object, allocator); });
}

aclError aclrtAllocatorSetAllocFuncToDesc(aclrtAllocatorDesc allocatorDesc, aclrtAllocatorAllocFunc func) {
    return ACL_CALL([&](Call call) { set(call, allocatorDesc, &Allocator::allocate, func); });
}

aclError aclrtAllocatorSetFreeFuncToDesc(aclrtAllocatorDesc allocatorDesc, aclrtAllocatorFreeFunc func) {
    return ACL_CALL([&](Call call) { set(call, allocatorDesc, &Allocator::free, func); });
}

aclError aclrtAllocatorSetAllocAdviseFuncToDesc(aclrtAllocatorDesc allocatorDesc, aclrtAllocatorAllocAdviseFunc func) {
    return ACL_CALL([&](Call call) { set(call, allocatorDesc, &Allocator::allocateNear, func); });
}

aclError aclrtAllocatorSetGetAddrFromBlockFuncToDesc(aclrtAllocatorDesc allocatorDesc,
                                                     aclrtAllocatorGetAddrFromBlockFunc func) {
    return ACL_CALL([&](Call call) { set(call, allocatorDesc, &Allocator::addressOf, func); });
}

aclError aclrtAllocatorRegister(aclrtStream stream, aclrtAllocatorDesc allocatorDesc) {
    return ACL_CALL([&](Call call) {
        const Allocator& allocator = *objectOf<Allocator>(call, allocatorDesc);
        if (!allocator.object || !allocator.allocate || !allocator.free || !allocator.addressOf) {
            refuse(call, ACL_ERROR_INVALID_PARAM, "the description lacks its object or one of its functions");
        }
        registered[objectOf<Stream>(call, stream)->handle] = allocator;
    });
}

aclError aclrtAllocatorGetByStream(aclrtStream stream, aclrtAllocatorDesc* allocatorDesc, aclrtAllocator* allocator,
                                   aclrtAllocatorAllocFunc* allocFunc, aclrtAllocatorFreeFunc* freeFunc,
                                   aclrtAllocatorAllocAdviseFunc* allocAdviseFunc,
                                   aclrtAllocatorGetAddrFromBlockFunc* getAddrFromBlockFunc) {
    return ACL_CALL([&](Call call) {
        const auto found = registered.find(stream);
        if (found == registered.end()) refuse(call, ACL_ERROR_INVALID_PARAM, "the stream has no allocator");
        output(call, allocatorDesc, "allocatorDesc") = found->second.handle;
        if (allocator != nullptr) *allocator = found->second.object;
        if (allocFunc != nullptr) *allocFunc = found->second.allocate;
        if (freeFunc != nullptr) *freeFunc = found->second.free;
        if (allocAdviseFunc != nullptr) *allocAdviseFunc = found->second.allocateNear;
        if (getAddrFromBlockFunc != nullptr) *getAddrFromBlockFunc = found->second.addressOf;
    });
}

aclError aclrtAllocatorUnregister(aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        if (stream == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "the stream is null");
        registered.erase(stream);
    });
}
