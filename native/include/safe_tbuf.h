// SafeTBuf: a TBuf that cannot be used without its memory. It needs only the real API: copy it into your project.
//
//     SafeTBuf<float> scratch(pipe, 100);  // 100 elements: 400 bytes, rounded up to 416.
//     AscendC::LocalTensor<float> values = scratch.Get();
#ifndef SAFE_TBUF_H
#define SAFE_TBUF_H

#include "kernel_operator.h"

template <typename T, AscendC::TPosition position = AscendC::TPosition::VECCALC>
class SafeTBuf {
public:
    // `pool` is a TPipe or a TBufPool. Even a count of 0 gets one block, so the buffer always has an address.
    template <typename Pool>
    __aicore__ inline SafeTBuf(Pool& pool, uint32_t count) : elements(count) {
        pool.InitBuffer(buffer, Bytes());
    }
    SafeTBuf(const SafeTBuf&) = delete;
    SafeTBuf& operator=(const SafeTBuf&) = delete;

    __aicore__ inline AscendC::LocalTensor<T> Get() { return buffer.template Get<T>(); }

    // The elements that were asked for.
    __aicore__ inline uint32_t Size() const { return elements; }

    // The memory that it takes. A size past 32 bits stays too large, and does not wrap to a small one.
    __aicore__ inline uint32_t Bytes() const {
        const uint64_t blocks = (static_cast<uint64_t>(elements) * sizeof(T) + 31) / 32;
        return static_cast<uint32_t>(blocks == 0 ? 32 : blocks > (1U << 26) ? 1U << 31 : blocks * 32);
    }

private:
    uint32_t elements;
    AscendC::TBuf<position> buffer;
};

#endif  // SAFE_TBUF_H
