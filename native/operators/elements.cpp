#include "operators/elements.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "ascsim/core/scalar_types.h"

namespace ascsim::operators {

namespace {

// A bool in device memory may hold any byte.
struct Truth {
    uint8_t byte;

    Truth() = default;
    explicit Truth(bool value) : byte(value) {}
    explicit operator Integer() const { return byte != 0; }
};

template <typename T>
constexpr bool isRealElement = std::is_floating_point_v<T> || std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>;

template <typename Visit>
void withElement(aclDataType type, Visit&& visit) {
    switch (type) {
        case ACL_FLOAT:
            return visit(float{});
        case ACL_FLOAT16:
            return visit(half{});
        case ACL_BF16:
            return visit(bfloat16_t{});
        case ACL_DOUBLE:
            return visit(double{});
        case ACL_INT8:
            return visit(int8_t{});
        case ACL_UINT8:
            return visit(uint8_t{});
        case ACL_INT16:
            return visit(int16_t{});
        case ACL_UINT16:
            return visit(uint16_t{});
        case ACL_INT32:
            return visit(int32_t{});
        case ACL_UINT32:
            return visit(uint32_t{});
        case ACL_INT64:
            return visit(int64_t{});
        case ACL_UINT64:
            return visit(uint64_t{});
        default:
            return visit(Truth{});
    }
}

// A real goes to a narrow integer by way of int32, where it saturates.
template <typename T>
T truncated(double value) {
    using Wide = std::conditional_t<(sizeof(T) < sizeof(int32_t)), int32_t, T>;
    using Limits = std::numeric_limits<Wide>;
    if (value != value) return 0;
    if (value <= static_cast<double>(Limits::min())) return static_cast<T>(Limits::min());
    return static_cast<T>(value >= static_cast<double>(Limits::max()) ? Limits::max() : static_cast<Wide>(value));
}

template <typename T, typename Lane>
T narrowed(Lane value) {
    if constexpr (std::is_same_v<T, Truth>) {
        return Truth(value != 0);
    } else if constexpr (std::is_same_v<T, double>) {
        return static_cast<double>(value);
    } else if constexpr (isRealElement<T>) {
        return static_cast<T>(static_cast<float>(value));
    } else if constexpr (std::is_same_v<Lane, double>) {
        return truncated<T>(value);
    } else {
        return static_cast<T>(value);
    }
}

template <typename T>
auto widened(T element) {
    if constexpr (std::is_same_v<T, double>) {
        return element;
    } else if constexpr (isRealElement<T>) {
        return static_cast<double>(static_cast<float>(element));
    } else {
        return static_cast<Integer>(element);
    }
}

template <typename T, typename Held>
auto& lanesFor(Held& values) {
    if constexpr (isRealElement<T>) {
        return values.reals;
    } else {
        return values.integers;
    }
}

int kindOf(aclDataType type) { return isReal(type) ? 2 : type == ACL_BOOL ? 0 : 1; }

}  // namespace

std::string typeName(aclDataType type) {
#define NAME(each) \
    if (type == each) return #each;
    NAME(ACL_FLOAT) NAME(ACL_FLOAT16) NAME(ACL_BF16) NAME(ACL_DOUBLE) NAME(ACL_BOOL) NAME(ACL_INT8) NAME(ACL_UINT8);
    NAME(ACL_INT16) NAME(ACL_UINT16) NAME(ACL_INT32) NAME(ACL_UINT32) NAME(ACL_INT64) NAME(ACL_UINT64);
    NAME(ACL_COMPLEX64) NAME(ACL_COMPLEX128) NAME(ACL_COMPLEX32) NAME(ACL_INT4) NAME(ACL_DT_UNDEFINED);
#undef NAME
    return "type " + std::to_string(type);
}

std::string typeNames(TypeSet types) {
    std::string names;
    for (int type = 0; type < 64; ++type) {
        if ((types >> type & 1) != 0) names += (names.empty() ? "" : ", ") + typeName(static_cast<aclDataType>(type));
    }
    return names;
}

aclDataType promote(aclDataType left, aclDataType right) {
    if (left == right) return left;
    if (contains(wideUnsignedTypes, left) || contains(wideUnsignedTypes, right)) return ACL_DT_UNDEFINED;
    if (kindOf(left) != kindOf(right)) return kindOf(left) > kindOf(right) ? left : right;
    const size_t leftBytes = aclDataTypeSize(left), rightBytes = aclDataTypeSize(right);
    if (leftBytes != rightBytes) return leftBytes > rightBytes ? left : right;
    return isReal(left) ? ACL_FLOAT : ACL_INT16;
}

aclDataType promoteWithScalar(aclDataType tensor, aclDataType scalar) {
    if (kindOf(scalar) <= kindOf(tensor)) return tensor;
    return isReal(scalar) ? ACL_FLOAT : scalar;
}

bool canStore(aclDataType from, aclDataType to) { return kindOf(from) <= kindOf(to); }

Values::Values(aclDataType type, size_t count) { reset(type, count); }

Values Values::ofReal(double value) {
    Values values(ACL_DOUBLE, 1);
    values.reals[0] = value;
    return values;
}

Values Values::ofInteger(Integer value) {
    Values values(ACL_INT64, 1);
    values.integers[0] = value;
    return values;
}

void Values::reset(aclDataType type, size_t count) {
    held = type;
    visit([&](auto& lanes) { lanes.resize(count); });
}

void Values::load(size_t first, size_t count, const uint8_t* from, int64_t stride) {
    withElement(held, [&](auto element) {
        auto* lanes = lanesFor<decltype(element)>(*this).data() + first;
        for (size_t i = 0; i < count; ++i) {
            std::memcpy(static_cast<void*>(&element), from + i * stride * sizeof element, sizeof element);
            lanes[i] = widened(element);
        }
    });
}

void Values::store(size_t first, size_t count, uint8_t* to, int64_t stride) const {
    withElement(held, [&](auto element) {
        const auto* lanes = lanesFor<decltype(element)>(*this).data() + first;
        for (size_t i = 0; i < count; ++i) {
            element = narrowed<decltype(element)>(lanes[i]);
            std::memcpy(to + i * stride * sizeof element, &element, sizeof element);
        }
    });
}

void Values::castTo(aclDataType type) {
    visit([&](auto& from) {
        withElement(type, [&](auto element) {
            auto& to = lanesFor<decltype(element)>(*this);
            to.resize(from.size());
            for (size_t i = 0; i < from.size(); ++i) to[i] = widened(narrowed<decltype(element)>(from[i]));
        });
    });
    held = type;
}

void Values::repeat(size_t count) {
    visit([&](auto& lanes) {
        const auto first = lanes.front();
        lanes.assign(count, first);
    });
}

}  // namespace ascsim::operators
