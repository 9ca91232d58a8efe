// Element types: their names and promotion, and values in a form that is wide enough for any of them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "acl/acl_base.h"

namespace ascsim::operators {

// Holds both int64 and uint64.
using Integer = __int128;

using TypeSet = uint64_t;

template <typename... Types>
constexpr TypeSet typeSet(Types... types) {
    return (TypeSet{0} | ... | (TypeSet{1} << types));
}

constexpr bool contains(TypeSet set, aclDataType type) { return type >= 0 && type < 64 && (set >> type & 1) != 0; }

constexpr TypeSet realTypes = typeSet(ACL_FLOAT, ACL_FLOAT16, ACL_BF16, ACL_DOUBLE);
constexpr TypeSet wideUnsignedTypes = typeSet(ACL_UINT16, ACL_UINT32, ACL_UINT64);
constexpr TypeSet integerTypes = typeSet(ACL_INT8, ACL_UINT8, ACL_INT16, ACL_INT32, ACL_INT64) | wideUnsignedTypes;
constexpr TypeSet computedTypes = realTypes | integerTypes | typeSet(ACL_BOOL);

constexpr bool isReal(aclDataType type) { return contains(realTypes, type); }

// Such as "ACL_FLOAT16".
std::string typeName(aclDataType type);
std::string typeNames(TypeSet types);

// The type that two tensors are computed in, or ACL_DT_UNDEFINED if there is none.
aclDataType promote(aclDataType left, aclDataType right);

// A scalar changes a tensor's type only if it is of a higher kind: bool, then integer, then real.
aclDataType promoteWithScalar(aclDataType tensor, aclDataType scalar);

// Whether a result may be stored as `to`: not as a lower kind.
bool canStore(aclDataType from, aclDataType to);

// A run of elements. Reals are held as double and the rest as Integer.
class Values {
public:
    Values() = default;
    Values(aclDataType type, size_t count);

    static Values ofReal(double value);
    static Values ofInteger(Integer value);

    aclDataType type() const { return held; }
    size_t size() const { return isReal(held) ? reals.size() : integers.size(); }
    void reset(aclDataType type, size_t count);

    // Elements [first, first + count) come from, or go to, memory of this type. The stride counts elements.
    void load(size_t first, size_t count, const uint8_t* from, int64_t stride);
    void store(size_t first, size_t count, uint8_t* to, int64_t stride) const;

    // Rounds or wraps each element as the type would. It may be the type that they already have.
    void castTo(aclDataType type);

    // Makes `count` copies of the first element.
    void repeat(size_t count);

    // Calls visit with `reals` or `integers`, whichever is in use.
    template <typename Visit>
    void visit(Visit&& visit) {
        isReal(held) ? visit(reals) : visit(integers);
    }

    std::vector<double> reals;
    std::vector<Integer> integers;

private:
    aclDataType held = ACL_INT64;
};

}  // namespace ascsim::operators
