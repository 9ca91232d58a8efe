// How an operator's kernel reads its tiling data. An operator's build adds this, and CPU mode has it too.
#pragma once

#include "ascsim/keywords.h"
#include "ascsim/tiling_fields.h"

// Compares the struct with the one that the host wrote, and copies it unless `to` is null. `describe` may be null.
ASCSIM_EXPORT void ascsim_read_tiling(ascsim::Call call, void* to, const void* from, size_t offset, size_t bytes,
                                      ascsim::TilingDescriber describe);
ASCSIM_EXPORT uint64_t ascsim_parameter_base(ascsim::Call call);

// The address of the kernel's arguments, which its tiling data follows.
ASCSIM_API uint64_t get_para_base() { return ascsim_parameter_base(ASCSIM_CALL("get_para_base")); }

namespace ascsim {

template <typename T>
constexpr TilingDescriber describerOf() {
#ifdef ASCSIM_OPERATOR
    return describeTiling<std::remove_cv_t<T>>;
#else
    return nullptr;
#endif
}

template <typename T, typename Part>
ASCSIM_API void readTiling(const char* api, Part* to, const void* from, size_t offset = 0) {
    ascsim_read_tiling(ASCSIM_CALL(api), (void*)to, from, offset, sizeof(Part), describerOf<T>());
}

}  // namespace ascsim

#define __tiling_data_ptr__ __gm__

#define ASCSIM_GET_TILING(api, name, source, ...) \
    __VA_ARGS__ name;                             \
    ::ascsim::readTiling<__VA_ARGS__>(api, &name, (const void*)(source));

// A project in CPU mode may bring its own.
#ifndef GET_TILING_DATA_WITH_STRUCT
#define GET_TILING_DATA_WITH_STRUCT(type, name, source) \
    ASCSIM_GET_TILING("GET_TILING_DATA_WITH_STRUCT", name, source, type)
#endif

#ifndef GET_TILING_DATA_MEMBER
#define GET_TILING_DATA_MEMBER(type, member, name, source)                             \
    decltype(type::member) name;                                                       \
    ::ascsim::readTiling<type>("GET_TILING_DATA_MEMBER", &name, (const void*)(source), \
                               __builtin_offsetof(type, member));
#endif

#ifndef GET_TILING_DATA_PTR_WITH_STRUCT
#define GET_TILING_DATA_PTR_WITH_STRUCT(type, name, source) \
    __gm__ type* name = (__gm__ type*)(source);             \
    ::ascsim::readTiling<type, type>("GET_TILING_DATA_PTR_WITH_STRUCT", nullptr, name);
#endif

#ifndef COPY_TILING_WITH_STRUCT
#define COPY_TILING_WITH_STRUCT(type, source, name) \
    type name##Copy = *(const type*)&(source);      \
    type* name = &name##Copy;
#endif

#ifndef COPY_TILING_WITH_ARRAY
#define COPY_TILING_WITH_ARRAY(type, count, source, name)         \
    type name##Copy[count];                                       \
    for (size_t ascsimAt = 0; ascsimAt < (count); ++ascsimAt)     \
        name##Copy[ascsimAt] = ((const type*)(source))[ascsimAt]; \
    type(*name)[count] = &name##Copy;
#endif
