// The host code that the examples share: a stream, device memory, and a comparison with the expected result.
#pragma once

#include <cmath>
#include <cstdio>
#include <vector>

#include "acl/acl.h"
#include "kernel_operator.h"

class Host {
public:
    Host() {
        aclInit(nullptr);
        aclrtSetDevice(0);
        aclrtCreateStream(&stream);
    }

    ~Host() {
        for (void* buffer : buffers) aclrtFree(buffer);
        aclrtDestroyStream(stream);
        aclrtResetDevice(0);
        aclFinalize();
    }

    uint8_t* Allocate(size_t bytes) {
        aclrtMalloc(&buffers.emplace_back(), bytes, ACL_MEM_MALLOC_HUGE_FIRST);
        return static_cast<uint8_t*>(buffers.back());
    }

    template <typename T>
    uint8_t* Upload(const std::vector<T>& values) {
        const size_t bytes = values.size() * sizeof(T);
        uint8_t* buffer = Allocate(bytes);
        aclrtMemcpy(buffer, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
        return buffer;
    }

    // Waits for the stream, compares, and returns the program's exit status.
    template <typename T>
    int Check(const uint8_t* buffer, const std::vector<T>& expected, double tolerance = 0) {
        if (const aclError status = aclrtSynchronizeStream(stream)) {
            std::printf("the kernel failed with error %d\n", status);
            return 1;
        }
        std::vector<T> actual(expected.size());
        const size_t bytes = actual.size() * sizeof(T);
        aclrtMemcpy(actual.data(), bytes, buffer, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
        size_t right = 0;
        for (size_t i = 0; i < actual.size(); ++i) {
            right += std::fabs(static_cast<double>(actual[i]) - expected[i]) <= tolerance;
        }
        std::printf("%zu of %zu results are right\n", right, actual.size());
        return right == actual.size() ? 0 : 1;
    }

    aclrtStream stream = nullptr;

private:
    std::vector<void*> buffers;
};

// Whole numbers from -500 to 500, in no simple order.
inline std::vector<float> Numbers(size_t count, size_t seed) {
    std::vector<float> values(count);
    for (size_t i = 0; i < count; ++i) values[i] = static_cast<float>((i * i + i * 7919 + seed * 104729) % 1001) - 500;
    return values;
}

// Halves from -1 to 1.
inline std::vector<half> Fractions(size_t count, size_t seed) {
    std::vector<half> values;
    for (const float number : Numbers(count, seed)) values.push_back(static_cast<half>(number / 500));
    return values;
}

// Of row-major matrices that meet along `depth`.
template <typename Left, typename Right>
std::vector<float> Product(const std::vector<Left>& left, const std::vector<Right>& right, size_t depth) {
    const size_t rows = left.size() / depth, columns = right.size() / depth;
    const std::vector<double> a(left.begin(), left.end()), b(right.begin(), right.end());
    std::vector<float> sums;
    for (const double *row = a.data(), *other = b.data(); sums.size() < rows * columns; row += depth) {
        for (size_t column = 0; column < columns; ++column) {
            double sum = 0;
            for (size_t k = 0; k < depth; ++k) sum += row[k] * other[k * columns + column];
            sums.push_back(static_cast<float>(sum));
        }
    }
    return sums;
}
