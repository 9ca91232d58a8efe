// One call of an operator: its tensors and attributes, and what its tiling function leaves.
#pragma once

#include <securec.h>

#include <new>

#include "ascsim/host/tables.h"
#include "ascsim/host/tensors.h"
#include "ascsim/tiling_fields.h"

// These report what a tiling function does wrong.
ASCSIM_EXPORT void ascsim_tiling_overflow(ascsim::Call call, size_t bytes, size_t capacity);
// `kind` and `width` are those of the type that the attribute is read as. Returns the value if hand-written aclnn code
// gave it as that type, and the definition has another.
ASCSIM_EXPORT const void* ascsim_check_attribute(ascsim::Call call, size_t index, ascsim::AttributeKind actual,
                                                 char kind, size_t width);

namespace gert {

// Its elements follow it.
class ContinuousVector {
public:
    template <typename T>
    static std::unique_ptr<uint8_t[]> Create(size_t capacity, size_t& totalSize) {
        totalSize = sizeof(ContinuousVector) + capacity * sizeof(T);
        std::unique_ptr<uint8_t[]> holder(new uint8_t[totalSize]());
        (new (holder.get()) ContinuousVector)->Init(capacity);
        return holder;
    }
    template <typename T>
    static std::unique_ptr<uint8_t[]> Create(size_t capacity) {
        size_t totalSize;
        return Create<T>(capacity, totalSize);
    }

    void Init(size_t capacity) { room = capacity, size = 0; }
    size_t GetSize() const { return size; }
    size_t GetCapacity() const { return room; }
    const void* GetData() const { return this + 1; }
    void* MutableData() { return this + 1; }

    ge::graphStatus SetSize(size_t count) {
        if (count > room) return ge::GRAPH_FAILED;
        size = count;
        return ge::GRAPH_SUCCESS;
    }

private:
    size_t room, size;
};

template <typename T>
class TypedContinuousVector : public ContinuousVector {
public:
    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
    T* MutableData() { return static_cast<T*>(ContinuousVector::MutableData()); }
};

class ContinuousVectorVector : private TypedContinuousVector<const ContinuousVector*> {
public:
    using ContinuousVector::GetSize;

    const ContinuousVector* Get(size_t index) const { return index < GetSize() ? GetData()[index] : nullptr; }
};

class RuntimeAttrs {
public:
    template <typename T>
    ASCSIM_API const T* GetAttrPointer(size_t index) const {
        return at<T>(ASCSIM_CALL("GetAttrPointer"), index);
    }

#define ASCSIM_GETTER(name, ...) \
    ASCSIM_API const __VA_ARGS__* name(size_t index) const { return at<__VA_ARGS__>(ASCSIM_CALL(#name), index); }
    ASCSIM_GETTER(GetBool, bool)
    ASCSIM_GETTER(GetFloat, float)
    ASCSIM_GETTER(GetInt, int64_t)
    ASCSIM_GETTER(GetStr, char)
    ASCSIM_GETTER(GetListFloat, TypedContinuousVector<float>)
    ASCSIM_GETTER(GetListInt, TypedContinuousVector<int64_t>)
    ASCSIM_GETTER(GetListListFloat, ContinuousVectorVector)
    ASCSIM_GETTER(GetListListInt, ContinuousVectorVector)
    ASCSIM_GETTER(GetTensor, Tensor)
#undef ASCSIM_GETTER

    size_t GetAttrNum() const { return count; }

    struct Attribute {
        ascsim::AttributeKind kind;
        const void* value;
    };
    const Attribute* attributes = nullptr;
    size_t count = 0;

private:
    template <typename T>
    const T* at(ascsim::Call call, size_t index) const {
        if (index >= count) return nullptr;
        using Known = typename std::conditional<std::is_void<T>::value, char, T>::type;
        const char kind = std::is_void<T>::value ? 0 : std::is_class<T>::value ? 's' : ascsim::FieldKind<Known>::value;
        const void* asGiven = ascsim_check_attribute(call, index, attributes[index].kind, kind, sizeof(Known));
        return static_cast<const T*>(asGiven != nullptr ? asGiven : attributes[index].value);
    }
};

class TilingData {
public:
    static std::unique_ptr<uint8_t[]> CreateCap(size_t capacity) {
        std::unique_ptr<uint8_t[]> holder(new uint8_t[sizeof(TilingData) + capacity]());
        (new (holder.get()) TilingData)->Init(capacity, holder.get() + sizeof(TilingData));
        return holder;
    }

    void Init(size_t capacity, void* start) { room = capacity, size = 0, data = static_cast<char*>(start); }
    size_t GetCapacity() const { return room; }
    size_t GetDataSize() const { return size; }
    void* GetData() { return data; }
    const void* GetData() const { return data; }

    ASCSIM_API void SetDataSize(size_t bytes) { resize(ASCSIM_CALL("SetDataSize"), bytes); }
    ASCSIM_API void* Expand(size_t bytes) { return expand(ASCSIM_CALL("Expand"), bytes); }

    template <typename T>
    ASCSIM_API ge::graphStatus Append(const T& value) {
        return append(ASCSIM_CALL("Append"), &value, sizeof(T));
    }
    template <typename T>
    ASCSIM_API ge::graphStatus Append(const T* values, size_t count) {
        return append(ASCSIM_CALL("Append"), values, sizeof(T) * count);
    }
    template <typename T>
    ASCSIM_API TilingData& operator<<(const T& value) {
        return append(ASCSIM_CALL("operator<<"), &value, sizeof(T)), *this;
    }

    bool resize(ascsim::Call call, size_t bytes) {
        if (bytes > room) return ascsim_tiling_overflow(call, bytes, room), false;
        sizedAt = call;
        size = bytes;
        return true;
    }

    ascsim::Call sizedAt{};

private:
    void* expand(ascsim::Call call, size_t bytes) {
        const size_t before = size;
        return resize(call, bytes > room ? bytes : size + bytes) ? data + before : nullptr;
    }

    ge::graphStatus append(ascsim::Call call, const void* values, size_t bytes) {
        void* to = expand(call, bytes);
        return to == nullptr ? ge::GRAPH_FAILED : (std::memcpy(to, values, bytes), ge::GRAPH_SUCCESS);
    }

    size_t room = 0, size = 0;
    char* data = nullptr;
};

// The tensors that one parameter of the definition has in this call.
class AnchorInstanceInfo {
public:
    AnchorInstanceInfo() = default;
    AnchorInstanceInfo(uint32_t start, uint32_t count) : first(start), instances(count) {}

    size_t GetInstanceStart() const { return first; }
    size_t GetInstanceNum() const { return instances; }

private:
    uint32_t first = 0, instances = 0;
};

}  // namespace gert

namespace ascsim {

// The inputs or the outputs of a call.
struct Ports {
    Ports() = default;
    Ports(gert::Tensor* all, size_t size, const gert::AnchorInstanceInfo* defined, size_t definedCount)
        : tensors(all), count(size), parameters(defined), parameterCount(definedCount) {}

    gert::Tensor* tensors = nullptr;
    size_t count = 0;
    const gert::AnchorInstanceInfo* parameters = nullptr;
    size_t parameterCount = 0;

    gert::Tensor* at(size_t index) const {
        return index < count && tensors[index].IsExist() ? &tensors[index] : nullptr;
    }
    const gert::AnchorInstanceInfo* parameter(size_t index) const {
        return index < parameterCount ? &parameters[index] : nullptr;
    }
    gert::Tensor* at(size_t index, size_t member) const {
        const gert::AnchorInstanceInfo* found = parameter(index);
        return found != nullptr && member < found->GetInstanceNum() ? at(found->GetInstanceStart() + member) : nullptr;
    }
};

}  // namespace ascsim

namespace gert {

class ComputeNodeInfo {
public:
    const ge::char_t* GetNodeType() const { return type; }
    const ge::char_t* GetNodeName() const { return name; }
    size_t GetIrInputsNum() const { return inputs.parameterCount; }
    size_t GetIrOutputsNum() const { return outputs.parameterCount; }
    size_t GetInputsNum() const { return inputs.count; }
    size_t GetOutputsNum() const { return outputs.count; }
    const AnchorInstanceInfo* GetInputInstanceInfo(size_t irIndex) const { return inputs.parameter(irIndex); }
    const AnchorInstanceInfo* GetOutputInstanceInfo(size_t irIndex) const { return outputs.parameter(irIndex); }
    const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return inputs.at(index); }
    const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return outputs.at(index); }
    const RuntimeAttrs* GetAttrs() const { return &attributes; }

    const char* type = "";
    const char* name = "";
    ascsim::Ports inputs, outputs;
    RuntimeAttrs attributes;
};

}  // namespace gert

namespace ascsim {

struct Node : gert::ComputeNodeInfo {
    void* compileInfo = nullptr;
    int32_t deterministic = 0;

    gert::TilingData* tiling = nullptr;
    uint64_t key = 0;
    uint32_t blocks = 0, aicpuBlocks = 0, scheduleMode = 0, localMemory = 0;
    int32_t condition = 0;
    bool needsAtomic = false;
    gert::ContinuousVector* workspaces = nullptr;
    Call keyAt{}, blocksAt{}, workspaceAt{};
};

}  // namespace ascsim
