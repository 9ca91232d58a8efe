// aclDataBuffer: an address and a size. It does not own the memory.
#include "runtime/handles.h"

using namespace ascsim;
using namespace ascsim::runtime;

namespace {

struct DataBuffer : Handle {
    static constexpr HandleKind kind{"data buffer", "aclDestroyDataBuffer"};

    void* data = nullptr;
    size_t size = 0;
};

}  // namespace

aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) {
    return ACL_VALUE(aclDataBuffer*, [&](Call call) {
        const auto buffer = create<DataBuffer>(call);
        buffer->data = data;
        buffer->size = size;
        return buffer->handle;
    });
}

aclError aclDestroyDataBuffer(const aclDataBuffer* dataBuffer) {
    return ACL_CALL([&](Call call) { destroy(*objectOf<DataBuffer>(call, dataBuffer)); });
}

aclError aclUpdateDataBuffer(aclDataBuffer* dataBuffer, void* data, size_t size) {
    return ACL_CALL([&](Call call) {
        const auto buffer = objectOf<DataBuffer>(call, dataBuffer);
        buffer->data = data;
        buffer->size = size;
    });
}

void* aclGetDataBufferAddr(const aclDataBuffer* dataBuffer) {
    return ACL_VALUE(void*, [&](Call call) { return objectOf<DataBuffer>(call, dataBuffer)->data; });
}

uint32_t aclGetDataBufferSize(const aclDataBuffer* dataBuffer) {
    return ACL_VALUE(uint32_t, [&](Call call) { return objectOf<DataBuffer>(call, dataBuffer)->size; });
}

size_t aclGetDataBufferSizeV2(const aclDataBuffer* dataBuffer) {
    return ACL_VALUE(size_t, [&](Call call) { return objectOf<DataBuffer>(call, dataBuffer)->size; });
}
