// The names and places of a tiling struct's fields, by which reports show its values and host and kernel are compared.
#pragma once

#include <type_traits>

#include "ascsim/abi.h"

namespace ascsim {

struct TilingLayout;

struct TilingField {
    const char* name;
    size_t offset;  // In the outermost struct.
    size_t width;
    size_t count;  // 0 unless it is an array.
    char kind;     // 'i', 'u' or 'f'; 's' is a struct, whose fields follow until one of kind 0.
    bool isUsed;
};

// Lists a struct's fields with ascsim_tiling_field.
using TilingDescriber = void (*)(TilingLayout* layout, const void* object);

}  // namespace ascsim

ASCSIM_EXPORT void ascsim_tiling_field(ascsim::TilingLayout* layout, const ascsim::TilingField* field);

namespace ascsim {

template <typename T, bool = std::is_enum<T>::value>
struct FieldKind : std::integral_constant<char, std::is_signed<T>::value && std::is_integral<T>::value    ? 'i'
                                                : std::is_integral<T>::value || std::is_pointer<T>::value ? 'u'
                                                                                                          : 'f'> {};
template <typename T>
struct FieldKind<T, true> : FieldKind<typename std::underlying_type<T>::type> {};

#if __cplusplus >= 201703L
struct Members {
    TilingLayout* layout;
    const char* base;
    bool isUsed;
};

// C++ cannot list a struct's members. So an operator's build ends the unit with a definition that tries, with
// ASCSIM_MEMBER, each name that it has seen declared in a tiling struct.
template <typename T>
ASCSIM_UNCHECKED static void describeMembers(Members members, const T& object);

template <typename T>
ASCSIM_UNCHECKED static void describeField(Members members, const char* name, const T* field) {
    using Element = std::remove_cv_t<std::remove_all_extents_t<T>>;
    const size_t offset = reinterpret_cast<const char*>(field) - members.base;
    const size_t count = std::is_array_v<T> ? sizeof(T) / (sizeof(Element)) : 0;
    constexpr bool isStruct = std::is_class_v<Element> || std::is_union_v<Element>;
    const TilingField described{
        name, offset, sizeof(Element), count, isStruct ? 's' : FieldKind<Element>::value, members.isUsed};
    ascsim_tiling_field(members.layout, &described);
    if constexpr (isStruct) {
        describeMembers(members, *reinterpret_cast<const Element*>(field));
        const TilingField end{};
        ascsim_tiling_field(members.layout, &end);
    }
}

template <typename T, typename Address>
ASCSIM_UNCHECKED static auto tryMember(Members members, const T& object, const char* name, Address address, int)
    -> decltype(describeField(members, name, address(object))) {
    // A static member lies elsewhere, and an array of no elements lies nowhere.
    const size_t offset = reinterpret_cast<uintptr_t>(address(object)) - reinterpret_cast<uintptr_t>(&object);
    if (offset < sizeof(T) && sizeof(*address(object)) != 0) describeField(members, name, address(object));
}

template <typename T, typename Address>
static void tryMember(Members, const T&, const char*, Address, long) {}

#define ASCSIM_MEMBER(name, isMentioned)                                                                         \
    tryMember(                                                                                                   \
        {members.layout, members.base, isMentioned}, object, #name,                                              \
        [](const auto& each) -> std::enable_if_t<std::is_object_v<std::remove_reference_t<decltype(each.name)>>, \
                                                 decltype(&each.name)> { return &each.name; },                   \
        0)

template <typename T>
ASCSIM_UNCHECKED static void describeTiling(TilingLayout* layout, const void* object) {
    describeMembers({layout, static_cast<const char*>(object), true}, *static_cast<const T*>(object));
}
#endif

}  // namespace ascsim
