// Tasks that the device's scheduler performs without a kernel: reducing copies, random numbers and status words.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "ascsim/core/scalar_types.h"
#include "machine/constraint.h"
#include "runtime/memory/memory.h"
#include "runtime/streams/stream.h"

using namespace ascsim;
using namespace ascsim::runtime;

namespace {

template <typename T>
std::vector<T> read(Call call, Stream& on, const char* name, const void* address, size_t count) {
    requireOnDevice(call, name, address, count * sizeof(T));
    std::vector<T> values(count);
    machine::transfer(call, on.order, values.data(), address, count * sizeof(T));
    return values;
}

template <typename T>
void write(Call call, Stream& on, const char* name, void* address, const std::vector<T>& values) {
    requireOnDevice(call, name, address, values.size() * sizeof(T));
    machine::transfer(call, on.order, address, values.data(), values.size() * sizeof(T));
}

template <typename T, typename Wide>
void reduce(Call call, Stream& on, void* dst, const void* src, uint64_t bytes, aclrtReduceKind kind) {
    std::vector<T> results = read<T>(call, on, "src", src, bytes / sizeof(T));
    if (kind == ACL_RT_MEMCPY_SDMA_AUTOMATIC_EQUAL) return write(call, on, "dst", dst, results);
    const std::vector<T> earlier = read<T>(call, on, "dst", dst, results.size());
    for (size_t i = 0; i < results.size(); ++i) {
        const Wide a = static_cast<Wide>(earlier[i]), b = static_cast<Wide>(results[i]);
        results[i] = static_cast<T>(kind == ACL_RT_MEMCPY_SDMA_AUTOMATIC_SUM   ? a + b
                                    : kind == ACL_RT_MEMCPY_SDMA_AUTOMATIC_MAX ? std::max(a, b)
                                                                               : std::min(a, b));
    }
    write(call, on, "dst", dst, results);
}

auto reducerOf(Call call, aclDataType type) {
    if (type == ACL_INT8) return reduce<int8_t, int64_t>;
    if (type == ACL_INT16) return reduce<int16_t, int64_t>;
    if (type == ACL_INT32) return reduce<int32_t, int64_t>;
    if (type == ACL_FLOAT16) return reduce<half, float>;
    if (type == ACL_BF16) return reduce<bfloat16_t, float>;
    if (type == ACL_FLOAT) return reduce<float, float>;
    refuse(call, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, format("data type %d cannot be reduced", static_cast<int>(type)));
}

// SplitMix64, which can start at any place in its sequence.
struct Generator {
    uint64_t seed, counter;

    uint64_t bits() {
        uint64_t mixed = seed + ++counter * 0x9E3779B97F4A7C15;
        mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
        return mixed ^ mixed >> 31;
    }
    double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
    double normal(bool truncated) {
        for (;;) {
            const double radius = std::sqrt(-2 * std::log(1 - uniform()));
            const double value = radius * std::cos(2 * M_PI * uniform());
            if (!truncated || std::abs(value) <= 2) return value;
        }
    }
};

template <typename T>
T valueOf(Call call, Stream& on, const aclrtRandomParaInfo& parameter) {
    T value;
    const void* address;
    std::memcpy(static_cast<void*>(&value), parameter.valueOrAddr, sizeof value);
    std::memcpy(&address, parameter.valueOrAddr, sizeof address);
    return parameter.isAddr != 0 ? read<T>(call, on, "a parameter", address, 1)[0] : value;
}

template <typename T>
void generate(Call call, Stream& on, const aclrtRandomNumTaskInfo& task, Generator& generator, uint64_t count) {
    const auto& [function, parameters] = task.randomNumFuncParaInfo;
    const bool masks = function == ACL_RT_RANDOM_NUM_FUNC_TYPE_DROPOUT_BITMASK;
    const uint64_t bytes = masks ? count / 8 + (count % 8 != 0) : std::min(count, UINT64_MAX / sizeof(T)) * sizeof(T);
    requireOnDevice(call, "randomResultAddr", task.randomResultAddr, bytes);
    // Every function has its parameters in the same places.
    const T first = valueOf<T>(call, on, parameters.uniformDisInfo.min);
    if (masks) {
        std::vector<uint8_t> kept(bytes);
        for (uint64_t i = 0; i < count; ++i) kept[i / 8] |= (generator.uniform() >= static_cast<float>(first)) << i % 8;
        return write(call, on, "randomResultAddr", task.randomResultAddr, kept);
    }
    const T second = valueOf<T>(call, on, parameters.uniformDisInfo.max);
    std::vector<T> values(count);
    for (T& value : values) {
        if constexpr (std::is_integral_v<T>) {
            const uint64_t range = static_cast<uint64_t>(second) - static_cast<uint64_t>(first);
            value = static_cast<T>(first + (range == 0 ? 0 : generator.bits() % range));
        } else if (const float a = static_cast<float>(first), b = static_cast<float>(second);
                   function == ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS) {
            value = static_cast<T>(static_cast<float>(a + (b - a) * generator.uniform()));
            // Rounding may reach the end of the range, which is left out.
            if (static_cast<float>(value) >= b) value = first;
        } else {
            const bool truncated = function == ACL_RT_RANDOM_NUM_FUNC_TYPE_TRUNCATED_NORMAL_DIS;
            value = static_cast<T>(static_cast<float>(a + b * generator.normal(truncated)));
        }
    }
    write(call, on, "randomResultAddr", task.randomResultAddr, values);
}

auto generatorOf(Call call, aclDataType type, aclrtRandomNumFuncType function) {
    if (static_cast<uint32_t>(function) <= ACL_RT_RANDOM_NUM_FUNC_TYPE_TRUNCATED_NORMAL_DIS) {
        if (type == ACL_FLOAT) return generate<float>;
        if (type == ACL_FLOAT16) return generate<half>;
        if (type == ACL_BF16) return generate<bfloat16_t>;
    }
    if (function == ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS) {
        if (type == ACL_INT32) return generate<int32_t>;
        if (type == ACL_UINT32) return generate<uint32_t>;
        if (type == ACL_INT64) return generate<int64_t>;
        if (type == ACL_UINT64) return generate<uint64_t>;
    }
    refuse(call, ACL_ERROR_RT_PARAM_INVALID, "the function cannot give this data type");
}

}  // namespace

aclError aclrtReduceAsync(void* dst, const void* src, uint64_t count, aclrtReduceKind kind, aclDataType type,
                          aclrtStream stream, void*) {
    return ACL_CALL([&](Call call) {
        const auto reducer = reducerOf(call, type);
        if (kind < ACL_RT_MEMCPY_SDMA_AUTOMATIC_SUM || kind > ACL_RT_MEMCPY_SDMA_AUTOMATIC_EQUAL || count == 0 ||
            count % aclDataTypeSize(type) != 0) {
            refuse(call, ACL_ERROR_RT_PARAM_INVALID, "kind must be a reduction, and count the bytes of whole elements");
        }
        requireOnDevice(call, "dst", dst, count);
        requireOnDevice(call, "src", src, count);
        machine::checkConstraints(
            call, constraints::StreamReduction{.deviceOfDst = deviceOf(dst),
                                               .deviceOfSrc = deviceOf(src),
                                               .deviceOfStream = streamOf(call, stream)->context->device});
        submit(*streamOf(call, stream), {call, [=](Stream& on) { reducer(call, on, dst, src, count, kind); }});
    });
}

aclError aclrtRandomNumAsync(const aclrtRandomNumTaskInfo* taskInfo, const aclrtStream stream, void*) {
    return ACL_CALL([&](Call call) {
        const aclrtRandomNumTaskInfo task = output(call, taskInfo, "taskInfo");
        const auto fill = generatorOf(call, task.dataType, task.randomNumFuncParaInfo.funcType);
        requireOnDevice(call, "randomResultAddr", task.randomResultAddr, 1);
        requireOnDevice(call, "randomCounterAddr", task.randomCounterAddr, sizeof(uint64_t));
        submit(*streamOf(call, stream), controlTask(call, [=](Stream& on) {
            Generator generator{valueOf<uint64_t>(call, on, task.randomSeed),
                                read<uint64_t>(call, on, "randomCounterAddr", task.randomCounterAddr, 1)[0]};
            fill(call, on, task, generator, valueOf<uint64_t>(call, on, task.randomNum));
            write(call, on, "randomCounterAddr", task.randomCounterAddr, std::vector{generator.counter});
        }));
    });
}

// Overflow is detected only in saturation mode, in which nothing can compute here. So the status is always clear.
aclError aclrtGetOverflowStatus(void* outputAddr, size_t outputSize, aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        constexpr size_t statusBytes = 64;
        if (outputSize != statusBytes) refuse(call, ACL_ERROR_RT_PARAM_INVALID, "outputSize must be 64");
        requireOnDevice(call, "outputAddr", outputAddr, statusBytes);
        submit(*streamOf(call, stream), controlTask(call, [=](Stream& on) {
            write(call, on, "outputAddr", outputAddr, std::vector<uint8_t>(statusBytes));
        }));
    });
}

aclError aclrtResetOverflowStatus(aclrtStream stream) {
    return ACL_CALL([&](Call call) { submit(*streamOf(call, stream), controlTask(call, [](Stream&) {})); });
}

// A prefetch changes no result.
aclError aclrtCmoAsync(void* src, size_t size, aclrtCmoType cmoType, aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        requireOnDevice(call, "src", src, size);
        if (cmoType != ACL_RT_CMO_TYPE_PREFETCH)
            refuse(call, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "only a prefetch is allowed");
        submit(*streamOf(call, stream), controlTask(call, [](Stream&) {}));
    });
}
