// The host's copies and fills.
#include <algorithm>
#include <cstring>

#include "machine/constraint.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/pinned_memory.h"
#include "runtime/memory/virtual_memory.h"
#include "runtime/models/model.h"
#include "runtime/transfer/in_flight.h"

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
    uint32_t pattern = 0;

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
    requireMapped(call, "dst", transfer.to, transfer.extent(transfer.toPitch), true);
    if (transfer.from == nullptr) return;
    requireOwned(call, "src", transfer.from, transfer.extent(transfer.fromPitch));
    const int32_t to = deviceOf(transfer.to), from = deviceOf(transfer.from);
    if (to >= 0 && from >= 0 && to != from && !deviceState(to).peers[from] && !deviceState(from).peers[to]) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID,
               format("src is on device %d and dst on device %d; call aclrtDeviceEnablePeerAccess first", from, to));
    }
}

void fillRow(Call call, const machine::TaskOrder& order, uint8_t* to, size_t bytes, uint32_t pattern) {
    machine::touch(call, order, to, bytes);
    if (pattern == pattern % 256 * 0x01010101U) {
        std::memset(to, static_cast<uint8_t>(pattern), bytes);
    } else {
        std::fill_n(reinterpret_cast<uint32_t*>(to), bytes / sizeof pattern, pattern);
    }
}

void perform(Call call, const machine::TaskOrder& order, const Transfer& transfer) {
    for (size_t row = 0; row < transfer.height; ++row) {
        uint8_t* to = transfer.to + row * transfer.toPitch;
        accessHostMemory(call, order, to, transfer.width, true, [&] {
            if (transfer.from == nullptr) return fillRow(call, order, to, transfer.width, transfer.pattern);
            const uint8_t* from = transfer.from + row * transfer.fromPitch;
            accessHostMemory(call, order, from, transfer.width, false,
                             [&] { machine::transfer(call, order, to, from, transfer.width); });
        });
    }
}

void performNow(Call call, const Transfer& transfer) {
    requireAllowedByCaptures(call);
    if (transfer.empty()) return;
    requireOwnedSides(call, transfer);
    perform(call, nextHostTask(), transfer);
}

bool isPageable(const void* address) {
    return address != nullptr && !machine::isDeviceAddress(address) && !isPinned(address);
}

bool isPageable(const Transfer& transfer) { return isPageable(transfer.to) || isPageable(transfer.from); }

void performOnStream(Call call, const Transfer& transfer, aclrtStream handle) {
    const auto stream = streamOf(call, handle);
    if (transfer.empty()) return;
    requireOwnedSides(call, transfer);
    const bool pageable = isPageable(transfer);
    if (pageable) requireAllowedByCaptures(call);
    const bool runsLater = !stream->idle();
    submit(*stream, controlTask(call, [=](Stream& on) {
        try {
            if (runsLater || on.isTrack) requireOwnedSides(call, transfer);
            if (!pageable && isPageable(transfer)) {
                machine::Finding finding(call, "use-after-free/queued-copy", machine::Outcome::Exception);
                refuse(finding, ACL_ERROR_RT_SYS_DMA, "the pinned memory was freed before the copy ran");
            }
        } catch (const Failure& failure) {
            throw Failure{ACL_ERROR_RT_SYS_DMA, failure.message};
        }
        perform(call, on.order, transfer);
    }));
    // With ordinary host memory, the call returns only when the copy has ended.
    if (pageable && stream->model == nullptr) finishStream(call, *stream);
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

void copyOnStream(Call call, void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                  aclrtStream stream) {
    if (kind == ACL_MEMCPY_HOST_TO_HOST)
        refuse(call, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "a copy from host to host cannot be asynchronous");
    performOnStream(call, copyOf(call, dst, destMax, src, count), stream);
}

Transfer copyOfRows(Call call, void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                    aclrtMemcpyKind kind, bool isAsync) {
    if (src == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "src is null");
    requireFits(call, "width", width, "dpitch", dpitch);
    requireFits(call, "width", width, "spitch", spitch);
    machine::checkConstraints(call, constraints::Memcpy2d{.width = static_cast<int64_t>(width),
                                                          .kind = kind,
                                                          .isAsync = isAsync,
                                                          .isToDevice = machine::isDeviceAddress(dst),
                                                          .isFromDevice = machine::isDeviceAddress(src)});
    return {static_cast<uint8_t*>(dst), static_cast<const uint8_t*>(src), width, height, dpitch, spitch};
}

Transfer fillOf(Call call, void* address, size_t maxCount, int32_t value, size_t count) {
    requireFits(call, "count", count, "maxCount", maxCount);
    machine::checkConstraints(call, constraints::Memset{.isPageable = count != 0 && isPageable(address)});
    return {static_cast<uint8_t*>(address), nullptr, count, 1, 0, 0, static_cast<uint8_t>(value) * 0x01010101U};
}

Transfer fillOfWords(Call call, void* address, size_t memSize, uint32_t value, size_t count) {
    requireFits(call, "N", count, "the words in memSize", memSize / sizeof value);
    if (isPageable(address) || reinterpret_cast<uintptr_t>(address) % sizeof value != 0) {
        refuse(call, ACL_ERROR_INVALID_PARAM, "ptr must be device or pinned memory, and a multiple of 4");
    }
    return {static_cast<uint8_t*>(address), nullptr, count * sizeof value, 1, 0, 0, value};
}

struct Batch {
    void** dsts;
    size_t* destMaxs;
    void** srcs;
    size_t* sizes;
    size_t count;
    const aclrtMemcpyBatchAttr* attrs;
    const size_t* attrsIndexes;
    size_t attrCount;
    size_t* failIndex;
};

// Nothing is copied unless every copy is valid.
std::vector<Transfer> copiesOf(Call call, const Batch& batch) {
    size_t ignored = 0;
    size_t& failed = batch.failIndex != nullptr ? *batch.failIndex : ignored;
    failed = SIZE_MAX;
    if (!batch.dsts || !batch.destMaxs || !batch.srcs || !batch.sizes || !batch.attrs || !batch.attrsIndexes) {
        refuse(call, ACL_ERROR_INVALID_PARAM, "one of the arrays is null");
    }
    const size_t *first = batch.attrsIndexes, *last = first + batch.attrCount;
    if (first == last || *first != 0 || last[-1] >= batch.count ||
        std::adjacent_find(first, last, std::greater_equal()) != last) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID, "attrsIndexes must start at 0, rise, and stay below numBatches");
    }
    std::vector<Transfer> copies;
    for (size_t i = 0; i < batch.count; ++i) {
        failed = i;
        const aclrtMemcpyBatchAttr& attr = batch.attrs[std::upper_bound(first, last, i) - first - 1];
        const bool toDevice = attr.dstLoc.type == ACL_MEM_LOCATION_TYPE_DEVICE;
        if (toDevice == (attr.srcLoc.type == ACL_MEM_LOCATION_TYPE_DEVICE) ||
            toDevice != (batch.attrs[0].dstLoc.type == ACL_MEM_LOCATION_TYPE_DEVICE)) {
            refuse(call, ACL_ERROR_RT_PARAM_INVALID,
                   "a batch goes all from host to device, or all from device to host");
        }
        const Transfer copy = copyOf(call, batch.dsts[i], batch.destMaxs[i], batch.srcs[i], batch.sizes[i]);
        if (copy.empty()) continue;
        if (machine::isDeviceAddress(copy.to) != toDevice || machine::isDeviceAddress(copy.from) == toDevice) {
            refuse(call, ACL_ERROR_RT_PARAM_INVALID,
                   format("the memory of copy %zu is not where its attributes say", i));
        }
        requireOwnedSides(call, copies.emplace_back(copy));
    }
    failed = SIZE_MAX;
    return copies;
}

void performNow(Call call, const Batch& batch) {
    for (const Transfer& copy : copiesOf(call, batch)) performNow(call, copy);
}

void performOnStream(Call call, const Batch& batch, aclrtStream stream) {
    for (const Transfer& copy : copiesOf(call, batch)) performOnStream(call, copy, stream);
}

}  // namespace

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind) {
    return ACL_CALL([&](Call call) { performNow(call, copyOf(call, dst, destMax, src, count)); });
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
    return ACL_CALL([&](Call call) { copyOnStream(call, dst, destMax, src, count, kind, stream); });
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
    return ACL_CALL(
        [&](Call call) { performNow(call, copyOfRows(call, dst, dpitch, src, spitch, width, height, kind, false)); });
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                            aclrtMemcpyKind kind, aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        performOnStream(call, copyOfRows(call, dst, dpitch, src, spitch, width, height, kind, true), stream);
    });
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
    return ACL_CALL([&](Call call) { performNow(call, fillOf(call, devPtr, maxCount, value, count)); });
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
    return ACL_CALL([&](Call call) { performOnStream(call, fillOf(call, devPtr, maxCount, value, count), stream); });
}

aclError aclrtMemsetD32(void* ptr, size_t memSize, uint32_t value, size_t N) {
    return ACL_CALL([&](Call call) { performNow(call, fillOfWords(call, ptr, memSize, value, N)); });
}

aclError aclrtMemsetD32Async(void* ptr, size_t memSize, uint32_t value, size_t N, aclrtStream stream) {
    return ACL_CALL([&](Call call) { performOnStream(call, fillOfWords(call, ptr, memSize, value, N), stream); });
}

aclError aclrtMemcpyAsyncWithCondition(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                                       aclrtStream stream) {
    return ACL_CALL([&](Call call) { copyOnStream(call, dst, destMax, src, count, kind, stream); });
}

aclError aclrtMemcpyBatch(void** dsts, size_t* destMaxs, void** srcs, size_t* sizes, size_t numBatches,
                          aclrtMemcpyBatchAttr* attrs, size_t* attrsIndexes, size_t numAttrs, size_t* failIndex) {
    const Batch batch{dsts, destMaxs, srcs, sizes, numBatches, attrs, attrsIndexes, numAttrs, failIndex};
    return ACL_CALL([&](Call call) { performNow(call, batch); });
}

aclError aclrtMemcpyBatchV2(void** dsts, size_t* destMaxs, void** srcs, size_t* sizes, size_t numBatches,
                            aclrtMemcpyBatchAttr* attrs, size_t* attrsIndexes, size_t numAttrs) {
    const Batch batch{dsts, destMaxs, srcs, sizes, numBatches, attrs, attrsIndexes, numAttrs, nullptr};
    return ACL_CALL([&](Call call) { performNow(call, batch); });
}

aclError aclrtMemcpyBatchAsync(void** dsts, size_t* destMaxs, void** srcs, size_t* sizes, size_t numBatches,
                               aclrtMemcpyBatchAttr* attrs, size_t* attrsIndexes, size_t numAttrs, size_t* failIndex,
                               aclrtStream stream) {
    const Batch batch{dsts, destMaxs, srcs, sizes, numBatches, attrs, attrsIndexes, numAttrs, failIndex};
    return ACL_CALL([&](Call call) { performOnStream(call, batch, stream); });
}

aclError aclrtMemcpyBatchAsyncV2(void** dsts, size_t* destMaxs, void** srcs, size_t* sizes, size_t numBatches,
                                 aclrtMemcpyBatchAttr* attrs, size_t* attrsIndexes, size_t numAttrs,
                                 aclrtStream stream) {
    const Batch batch{dsts, destMaxs, srcs, sizes, numBatches, attrs, attrsIndexes, numAttrs, nullptr};
    return ACL_CALL([&](Call call) { performOnStream(call, batch, stream); });
}
