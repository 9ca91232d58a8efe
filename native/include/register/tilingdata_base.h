// Tiling data as host code declares it. A class holds only its fields, laid out as the kernel reads them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ascsim/abi.h"

// Copies the data, or reports a buffer that is too small and leaves it as it was.
ASCSIM_EXPORT void ascsim_save_tiling(ascsim::Call call, void* buffer, size_t capacity, const void* data, size_t bytes);

#define BEGIN_TILING_DATA_DEF(class_name) \
    class class_name {                    \
    public:

#define TILING_DATA_FIELD_DEF(data_type, field_name)                  \
    void set_##field_name(data_type value) { field_name##_ = value; } \
    data_type get_##field_name() const { return field_name##_; }      \
    data_type field_name##_{};

#define TILING_DATA_FIELD_DEF_ARR(arr_type, arr_size, field_name)                                       \
    void set_##field_name(const arr_type* values) {                                                     \
        if (values != field_name##_) std::memcpy(field_name##_, values, sizeof(arr_type) * (arr_size)); \
    }                                                                                                   \
    arr_type* get_##field_name() const { return const_cast<arr_type*>(field_name##_); }                 \
    arr_type field_name##_[arr_size]{};

#define TILING_DATA_FIELD_DEF_STRUCT(struct_type, field_name) alignas(8) struct_type field_name{};

// The data ends with its last field, not with the padding that the compiler adds after it.
#define END_TILING_DATA_DEF                                                                                     \
    size_t GetDataSize() const { return static_cast<size_t>(ascsimEnd - reinterpret_cast<const char*>(this)); } \
    ASCSIM_API void SaveToBuffer(void* pdata, size_t capacity) const {                                          \
        ascsim_save_tiling(ASCSIM_CALL("SaveToBuffer"), pdata, capacity, this, GetDataSize());                  \
    }                                                                                                           \
    __extension__ char ascsimEnd[0];                                                                            \
    }                                                                                                           \
    ;

#define REGISTER_TILING_DATA_CLASS(op_type, class_name) static_assert(__is_class(class_name), #op_type);
