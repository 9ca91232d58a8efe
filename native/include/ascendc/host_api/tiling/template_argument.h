// Template keys: a tiling key that encodes the arguments of a kernel's template.
#pragma once

#include "ascsim/abi.h"
#include "graph/c_types.h"

#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7
#define ASCENDC_TPL_AICORE 8
#define ASCENDC_TPL_VECTORCORE 9
#define ASCENDC_TPL_MIX_AICORE 10
#define ASCENDC_TPL_MIX_VECTOR_CORE 11
#define ASCENDC_TPL_MAX 12

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

#define ASCENDC_TPL_DTYPE 0
#define ASCENDC_TPL_FORMAT 1
#define ASCENDC_TPL_UINT 2
#define ASCENDC_TPL_BOOL 3

#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

#define ASCENDC_TPL_INPUT(index) (100000000 + (index))
#define ASCENDC_TPL_OUTPUT(index) (900000000 + (index))

constexpr uint64_t INVALID_TILING_KEY = ~uint64_t{0};

#if defined(ASCSIM_LISTS_KEYS)
// An operator's build reads these from the preprocessed kernel. The macros that they hold stay as they are.
#define ASCENDC_TPL_ARGS_DECL(type, ...) __ascsim_declared__(__VA_ARGS__)
#define ASCENDC_TPL_SEL(...) __ascsim_selected__(__VA_ARGS__)
#elif defined(ASCSIM_OPERATOR)
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
#else
#include <algorithm>
#include <array>
#include <cstring>
#include <iostream>
#include <vector>

// Notes why a tiling function could not make its key. A null `name` means that the number of values is wrong.
ASCSIM_EXPORT void ascsim_key_refused(ascsim::Call call, const char* name, uint64_t value, uint64_t expected);

namespace ascsim {

struct KeyValue {
    template <typename T>
    KeyValue(T given) : value(static_cast<uint64_t>(given)) {}

    uint64_t value;
};

struct KeyParameter {
    KeyParameter(const char* parameter, uint32_t width, bool isUnsigned, std::vector<KeyValue> listed)
        : name(parameter), bits(width), isByPlace(isUnsigned) {
        size_t next = isUnsigned ? 1 : 0;
        if (isUnsigned && listed.size() > 1 && listed[0].value != ASCENDC_TPL_UI_LIST) {
            for (next = 2; next + 1 < listed.size() && next / 2 <= listed[1].value; next += 2) {
                for (uint64_t value = listed[next].value; value <= listed[next + 1].value; ++value)
                    values.push_back(value);
            }
        }
        for (; next < listed.size(); ++next) values.push_back(listed[next].value);
    }

    const char* name;
    uint32_t bits;
    bool isByPlace;  // The key holds the value's place in the list, not the value.
    std::vector<uint64_t> values;
};

// The first parameter takes the lowest bits.
ASCSIM_API uint64_t encodeKey(const std::vector<KeyParameter>& parameters, std::vector<KeyValue> given) {
    const Call call = ASCSIM_CALL("GET_TPL_TILING_KEY");
    if (given.size() != parameters.size()) {
        return ascsim_key_refused(call, nullptr, given.size(), parameters.size()), INVALID_TILING_KEY;
    }
    uint64_t key = 0;
    uint32_t shift = 0;
    for (size_t i = 0; i < given.size() && shift < 64; shift += parameters[i++].bits) {
        const std::vector<uint64_t>& values = parameters[i].values;
        const uint64_t place = std::find(values.begin(), values.end(), given[i].value) - values.begin();
        if (parameters[i].isByPlace && place == values.size()) {
            return ascsim_key_refused(call, parameters[i].name, given[i].value, 0), INVALID_TILING_KEY;
        }
        key |= (parameters[i].isByPlace ? place : given[i].value) << shift;
    }
    return key;
}

}  // namespace ascsim

#define ASCENDC_TPL_DTYPE_DECL(name, ...) ::ascsim::KeyParameter(#name, 8, false, {__VA_ARGS__})
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) ::ascsim::KeyParameter(#name, 8, false, {__VA_ARGS__})
#define ASCENDC_TPL_FORMAT_DECL(name, ...) ::ascsim::KeyParameter(#name, 8, false, {__VA_ARGS__})
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) ::ascsim::KeyParameter(#name, 8, false, {__VA_ARGS__})
#define ASCENDC_TPL_BOOL_DECL(name, ...) ::ascsim::KeyParameter(#name, 1, false, {__VA_ARGS__})
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) ::ascsim::KeyParameter(#name, bits, true, {__VA_ARGS__})
#define ASCENDC_TPL_ARGS_DECL(type, ...) \
    static const std::vector<::ascsim::KeyParameter> g_tilingDeclareParams { __VA_ARGS__ }
#define ASCENDC_TPL_SEL(...)

#define GET_TPL_TILING_KEY(...) ::ascsim::encodeKey(g_tilingDeclareParams, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...)                       \
    do {                                                          \
        (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__)); \
    } while (0)
#endif
