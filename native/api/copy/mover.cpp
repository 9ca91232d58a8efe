#include "api/copy/mover.h"

#include <algorithm>

#include "ascsim/copy/copy.h"
#include "machine/chip.h"
#include "spec/support.h"

namespace ascsim::copy {
namespace {

template <typename T, AtomicMode mode>
T combined(T old, T value) {
    using Wide = std::conditional_t<std::is_integral_v<T>, int64_t, float>;
    const Wide left = static_cast<Wide>(old), right = static_cast<Wide>(value);
    if constexpr (mode == AtomicMode::Add) return static_cast<T>(left + right);
    const bool isNan = right != right;
    return isNan || (mode == AtomicMode::Max ? right > left : right < left) ? value : old;
}

template <typename T, AtomicMode mode>
void combineRun(uint8_t* to, const uint8_t* from, uint64_t bytes) {
    for (uint64_t offset = 0; offset + sizeof(T) <= bytes; offset += sizeof(T)) {
        T old, value;
        std::memcpy(&old, to + offset, sizeof(T));
        std::memcpy(&value, from + offset, sizeof(T));
        old = combined<T, mode>(old, value);
        std::memcpy(to + offset, &old, sizeof(T));
    }
}

template <typename T>
Mover::Combine combinerOf(AtomicMode mode) {
    if (mode == AtomicMode::Add) return combineRun<T, AtomicMode::Add>;
    return mode == AtomicMode::Max ? combineRun<T, AtomicMode::Max> : combineRun<T, AtomicMode::Min>;
}

// Null if no chip has atomics of the type.
Mover::Combine combinerOf(AtomicMode mode, Type type) {
    switch (type) {
        case Type::Int8:
            return combinerOf<int8_t>(mode);
        case Type::Int16:
            return combinerOf<int16_t>(mode);
        case Type::Int32:
            return combinerOf<int32_t>(mode);
        case Type::Half:
            return combinerOf<half>(mode);
        case Type::BFloat16:
            return combinerOf<bfloat16_t>(mode);
        case Type::Float:
            return combinerOf<float>(mode);
        default:
            return nullptr;
    }
}

// Setting a mode is no instruction, so no observer sees it.
void requireType(Call call, Type type, bool typeExists) {
    if (!typeExists || !spec::chipHasTypes(chip(), call.api, type, Type::None)) {
        Finding finding(call, "not-on-device/copy-mode-type", Outcome::WrongData);
        finding.fact("chip", chip().name).fact("type", type).fact("types", spec::supportedTypes(chip(), call.api));
        finding.report();
    }
}

}  // namespace

Pipe pipeOfCubePath(Call call, Memory to, Memory from) {
    if (to == Memory::L1 && from == Memory::GM) return Pipe::MTE2;
    if (chip().coresShareMemories && from == Memory::L1 && to == Memory::UB) return Pipe::MTE1;
    if (chip().coresShareMemories && from == Memory::L1 && to == Memory::GM) {
        Finding finding(call, "invalid-argument/cube-memory", Outcome::Exception);
        finding.fact("operand", "src").fact("memory", from).fact("allowed", "UB or L0C on this chip").stop();
    }
    if ((to == Memory::GM && from == Memory::L1) || (to == Memory::L1 && from == Memory::UB)) return Pipe::MTE3;
    unsupported(call, std::string(call.api) + " from " + nameOf(from) + " to " + nameOf(to));
}

void fillWith(uint8_t* to, uint64_t bytes, const void* element, uint32_t width) {
    uint64_t done = std::min<uint64_t>(bytes, width);
    std::memmove(to, element, done);
    for (; done < bytes; done *= 2) std::memcpy(to + done, to, std::min(done, bytes - done));
}

void Mover::becomeAtomic(Call call, Type type, const Tensor& destination, const CopyRegisters& state) {
    combine = combinerOf(state.atomicMode, state.atomicType);
    if (state.atomicType == Type::None) {
        Finding(call, "invalid-argument/atomic-untyped", Outcome::WrongData)
            .related("mode", state.atomicSetBy)
            .report();
    } else if (state.atomicType != type && !destination.raw) {
        // The tensor may be a view of the same bytes as another type.
        Finding finding(call, "invalid-argument/atomic-type", Outcome::WrongData);
        finding.warning().fact("type", type).fact("atomic_type", state.atomicType);
        finding.related("mode", state.atomicSetBy).report();
    }
}

void requireWholeElements(Call call, Type type, int64_t bytes) {
    if (bytes % elementBytes(type) == 0) return;
    Finding finding(call, "invalid-argument/partial-element", Outcome::WrongData);
    finding.fact("bytes", bytes).fact("type", type).fact("width", elementBytes(type)).report();
}

}  // namespace ascsim::copy

using namespace ascsim;
using namespace ascsim::copy;

void ascsim_set_atomic(Call call, AtomicSetting setting, Type type) {
    CopyRegisters& state = enterIfSupported(call).copy;
    requireType(call, type, type == Type::None || combinerOf(AtomicMode::Add, type) != nullptr);
    if (type != Type::None) state.atomicType = type;
    if (setting == AtomicSetting::TypeOnly) return;
    static_assert(indexOf(AtomicSetting::Min) == indexOf(AtomicMode::Min));
    state.atomicMode = static_cast<AtomicMode>(setting);
    state.atomicSetBy = call;
}

uint8_t* ascsim_store_atomic_type(Call call) { return &enterIfSupported(call).copy.storeAtomicType; }

void ascsim_set_pad_value(Call call, Type type, uint64_t bits) {
    CopyRegisters& state = enterIfSupported(call).copy;
    requireType(call, type, true);
    state.hasPadValue = true;
    state.padBits = bits;
}
