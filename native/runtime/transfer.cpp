// The host's copies and fills.
#include <cstring>

#include "runtime/memory.h"
#include "runtime/pinned_memory.h"
#include "runtime/stream.h"

using namespace ascsim;
using namespace ascsim::runtime;

namespace {

// Rows of `width` bytes. With no source, it is a fill.
struct Transfer {
    uint8_t* to;
    const uint8_t* from;
    size_t width;
    size_t height = 1;
    size_t toPitch = 0;
    size_t fromPitch = 0;
    uint8_t value = 0;

    // Saturates, so that an absurd size is out of bounds and not small.
    uint64_t extent(size_t pitch) const {
        uint64_t bytes = 0;
        const bool overflows =
            __builtin_mul_overflow(pitch, height - 1, &bytes) || __builtin_add_overflow(bytes, width, &bytes);
        return overflows ? UINT64_MAX : bytes;
    }
    bool empty() const { return width == 0 || height == 0; }
};

void requireOwnedSides(Call call, const Transfer& transfer) {
    requireOwned(call, transfer.from != nullptr ? "dst" : "devPtr", transfer.to, transfer.extent(transfer.toPitch));
    if (transfer.from != nullptr) requireOwned(call, "src", transfer.from, transfer.extent(transfer.fromPitch));
}

void moveRow(Call call, const device::TaskOrder& order, uint8_t* to, const uint8_t* from, size_t bytes, uint8_t value) {
    if (from != nullptr) beforePinnedAccess(call, order, from, bytes, false);
    beforePinnedAccess(call, order, to, bytes, true);
    if (from != nullptr) {
        device::transfer(call, order, to, from, bytes);
        afterPinnedAccess(call, order, from, bytes, false);
    } else if (device::isDeviceAddress(to)) {
        device::fill(call, order, to, value, bytes);
    } else {
        std::memset(to, value, bytes);
    }
    afterPinnedAccess(call, order, to, bytes, true);
}

void perform(Call call, const device::TaskOrder& order, const Transfer& transfer) {
    for (size_t row = 0; row < transfer.height; ++row) {
        const uint8_t* from = transfer.from != nullptr ? transfer.from + row * transfer.fromPitch : nullptr;
        moveRow(call, order, transfer.to + row * transfer.toPitch, from, transfer.width, transfer.value);
    }
}

void performNow(Call call, const Transfer& transfer) {
    if (transfer.empty()) return;
    requireOwnedSides(call, transfer);
    perform(call, nextHostTask(), transfer);
}

bool isPageable(const void* address) {
    return address != nullptr && !device::isDeviceAddress(address) && !isPinned(address);
}

void performOnStream(Call call, const Transfer& transfer, aclrtStream handle) {
    const auto stream = streamOf(call, handle);
    if (transfer.empty()) return;
    requireOwnedSides(call, transfer);
    const bool waited = !stream->queue.empty();
    submit(*stream, {call, [call, transfer, waited](Stream& on) {
                         try {
                             if (waited) requireOwnedSides(call, transfer);
                             perform(call, on.order, transfer);
                         } catch (const Failure& failure) {
                             on.fail({ACL_ERROR_RT_SYS_DMA, failure.message});
                         }
                     }});
    // With ordinary host memory, the call returns only when the copy has ended.
    if (isPageable(transfer.to) || isPageable(transfer.from)) finishStream(call, *stream);
}

void requireFits(Call call, const char* length, size_t bytes, const char* limit, size_t maximum) {
    if (bytes <= maximum) return;
    refuse(call, ACL_ERROR_RT_PARAM_INVALID, format("%s (%zu) is more than %s (%zu)", length, bytes, limit, maximum));
}

Transfer copyOf(Call call, void* dst, size_t destMax, const void* src, size_t count) {
    if (count != 0 && src == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "src is null");
    requireFits(call, "count", count, "destMax", destMax);
    return {static_cast<uint8_t*>(dst), static_cast<const uint8_t*>(src), count};
}

Transfer copyOfRows(Call call, void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height) {
    if (src == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "src is null");
    requireFits(call, "width", width, "dpitch", dpitch);
    requireFits(call, "width", width, "spitch", spitch);
    return {static_cast<uint8_t*>(dst), static_cast<const uint8_t*>(src), width, height, dpitch, spitch};
}

Transfer fillOf(Call call, void* address, size_t maxCount, int32_t value, size_t count) {
    requireFits(call, "count", count, "maxCount", maxCount);
    return {static_cast<uint8_t*>(address), nullptr, count, 1, 0, 0, static_cast<uint8_t>(value)};
}

}  // namespace

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind) {
    return ACL_CALL([&](Call call) { performNow(call, copyOf(call, dst, destMax, src, count)); });
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        if (kind == ACL_MEMCPY_HOST_TO_HOST) {
            refuse(call, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "a copy from host to host cannot be asynchronous");
        }
        performOnStream(call, copyOf(call, dst, destMax, src, count), stream);
    });
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind) {
    return ACL_CALL([&](Call call) { performNow(call, copyOfRows(call, dst, dpitch, src, spitch, width, height)); });
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                            aclrtMemcpyKind, aclrtStream stream) {
    return ACL_CALL(
        [&](Call call) { performOnStream(call, copyOfRows(call, dst, dpitch, src, spitch, width, height), stream); });
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
    return ACL_CALL([&](Call call) { performNow(call, fillOf(call, devPtr, maxCount, value, count)); });
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
    return ACL_CALL([&](Call call) { performOnStream(call, fillOf(call, devPtr, maxCount, value, count), stream); });
}
