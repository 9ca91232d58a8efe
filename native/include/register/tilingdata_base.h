// Tiling data as host code declares it by macros. A class lists its fields, and is saved as the kernel reads them.
#pragma once
#ifdef ASCSIM_SHARES_INLINE_FUNCTIONS
#pragma interface
#endif

#include <securec.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ascsim/host/library.h"
#include "ascsim/host/settings.h"
#include "ascsim/tiling_fields.h"
#include "graph/ascend_string.h"

// Copies the data, or reports a buffer that is too small and leaves it as it was. `describe` is given `object`.
ASCSIM_EXPORT void ascsim_save_tiling(ascsim::Call call, void* buffer, size_t capacity, const void* data, size_t bytes,
                                      ascsim::TilingDescriber describe, const void* object);

namespace optiling {
class TilingDef;
}

// Host code uses it without including anything from it.
namespace AscendC {}

namespace ascsim {

struct DefinedField {
    TilingField field;
    const void* value;  // For a struct, its TilingDef.
};

inline void addField(std::vector<DefinedField>& fields, const DefinedField& field);

template <int number>
struct FieldNumber {};

template <int number>
struct FieldLister {
    template <typename Class>
    static void list(const Class& object, std::vector<DefinedField>& fields) {
        FieldLister<number - 1>::list(object, fields);
        addField(fields, object.ascsimField(FieldNumber<number>()));
    }
};

template <>
struct FieldLister<0> {
    template <typename Class>
    static void list(const Class&, std::vector<DefinedField>&) {}
};

template <typename T>
DefinedField definedField(const char* name, const T* value, size_t count) {
    static_assert(!std::is_base_of<optiling::TilingDef, T>::value, "a struct needs TILING_DATA_FIELD_DEF_STRUCT");
    return {{name, 0, sizeof(T), count, std::is_class<T>::value ? 'u' : FieldKind<T>::value, true}, value};
}

}  // namespace ascsim

namespace optiling {

class TilingDef {
public:
    virtual ~TilingDef() = default;

    // The data is padded to whole words.
    size_t GetDataSize() const {
        const std::vector<ascsim::DefinedField> fields = ascsimFields();
        return fields.empty() ? 0 : (fields.back().field.offset + bytesOf(fields.back().field) + 7) / 8 * 8;
    }

    ASCSIM_API void SaveToBuffer(void* pdata, size_t capacity) const {
        std::string data(GetDataSize(), 0);
        write(&data[0]);
        ascsim_save_tiling(ASCSIM_CALL("SaveToBuffer"), pdata, capacity, data.data(), data.size(), describe, this);
    }

    // From now on each setter writes there too.
    void SetDataPtr(void* dataPtr) {
        external = static_cast<char*>(dataPtr);
        for (const ascsim::DefinedField& each : ascsimFields()) {
            if (each.field.kind != 's') continue;
            const_cast<TilingDef&>(nested(each)).SetDataPtr(dataPtr ? external + each.field.offset : nullptr);
        }
    }

    virtual const char* ascsimName() const = 0;

    // Each is aligned to its width, and a struct to 8 bytes.
    std::vector<ascsim::DefinedField> ascsimFields() const {
        std::vector<ascsim::DefinedField> fields;
        ascsimList(fields);
        size_t end = 0;
        for (ascsim::DefinedField& each : fields) {
            const bool isStruct = each.field.kind == 's';
            if (isStruct) each.field.width = nested(each).GetDataSize();
            const size_t alignment = isStruct ? 8 : each.field.width;
            each.field.offset = (end + alignment - 1) / alignment * alignment;
            end = each.field.offset + bytesOf(each.field);
        }
        return fields;
    }

    // Takes each field from data in the kernel's layout.
    void ascsimLoad(const void* data) {
        for (const ascsim::DefinedField& each : ascsimFields()) {
            const char* from = static_cast<const char*>(data) + each.field.offset;
            if (each.field.kind == 's') const_cast<TilingDef&>(nested(each)).ascsimLoad(from);
            if (each.field.kind != 's') std::memcpy(const_cast<void*>(each.value), from, bytesOf(each.field));
        }
        if (external != nullptr) write(external);
    }

    static const TilingDef& nested(const ascsim::DefinedField& field) {
        return *static_cast<const TilingDef*>(field.value);
    }

protected:
    virtual void ascsimList(std::vector<ascsim::DefinedField>& fields) const = 0;

    void ascsimChanged(const void* value) const {
        if (external == nullptr) return;
        for (const ascsim::DefinedField& each : ascsimFields()) {
            if (each.value == value) std::memcpy(external + each.field.offset, value, bytesOf(each.field));
        }
    }

private:
    static size_t bytesOf(const ascsim::TilingField& field) {
        return field.width * (field.count == 0 ? 1 : field.count);
    }

    void write(char* data) const {
        for (const ascsim::DefinedField& each : ascsimFields()) {
            if (each.field.kind == 's') nested(each).write(data + each.field.offset);
            if (each.field.kind != 's') std::memcpy(data + each.field.offset, each.value, bytesOf(each.field));
        }
    }

    void describeAt(ascsim::TilingLayout* layout, size_t offset) const {
        for (ascsim::DefinedField& each : ascsimFields()) {
            each.field.offset += offset;
            ascsim_tiling_field(layout, &each.field);
            if (each.field.kind != 's') continue;
            nested(each).describeAt(layout, each.field.offset);
            const ascsim::TilingField end{};
            ascsim_tiling_field(layout, &end);
        }
    }

    static void describe(ascsim::TilingLayout* layout, const void* object) {
        static_cast<const TilingDef*>(object)->describeAt(layout, 0);
    }

    char* external = nullptr;
};

using TilingDataConstructor = std::shared_ptr<TilingDef> (*)();

class ASCSIM_PER_LIBRARY CTilingDataClassFactory {
public:
    static inline CTilingDataClassFactory& GetInstance();
    inline bool RegisterTilingData(const char* opType, TilingDataConstructor constructor);
    inline std::shared_ptr<TilingDef> CreateTilingDataInstance(const char* opType) const;

    static inline std::shared_ptr<TilingDef> ascsimShare(TilingDef* tiling);

private:
    static inline ascsim::Settings describe(const TilingDef& tiling);
    static inline std::string describeAll();

    std::map<std::string, TilingDataConstructor> registered;
};

}  // namespace optiling

#define BEGIN_TILING_DATA_DEF(class_name)                               \
    class class_name : public ::optiling::TilingDef {                   \
    public:                                                             \
        class_name() {}                                                 \
        explicit class_name(void* data) { SetDataPtr(data); }           \
        const char* ascsimName() const override { return #class_name; } \
        enum { ascsimFirst = __COUNTER__ };

#define ASCSIM_NEXT_FIELD ::ascsim::DefinedField ascsimField(::ascsim::FieldNumber<__COUNTER__ - ascsimFirst>) const

#define TILING_DATA_FIELD_DEF(data_type, field_name)                                     \
    void set_##field_name(data_type value) {                                             \
        field_name##_ = value;                                                           \
        ascsimChanged(&field_name##_);                                                   \
    }                                                                                    \
    data_type get_##field_name() const { return field_name##_; }                         \
    ASCSIM_NEXT_FIELD { return ::ascsim::definedField(#field_name, &field_name##_, 0); } \
    data_type field_name##_{};

#define TILING_DATA_FIELD_DEF_ARR(arr_type, arr_size, field_name)                                       \
    void set_##field_name(const arr_type* values) {                                                     \
        if (values != field_name##_) std::memcpy(field_name##_, values, sizeof(arr_type) * (arr_size)); \
        ascsimChanged(field_name##_);                                                                   \
    }                                                                                                   \
    arr_type* get_##field_name() const { return const_cast<arr_type*>(field_name##_); }                 \
    ASCSIM_NEXT_FIELD { return ::ascsim::definedField(#field_name, field_name##_, arr_size); }          \
    arr_type field_name##_[arr_size]{};

#define TILING_DATA_FIELD_DEF_STRUCT(struct_type, field_name)                                               \
    ASCSIM_NEXT_FIELD {                                                                                     \
        return {{#field_name, 0, 0, 0, 's', true}, static_cast<const ::optiling::TilingDef*>(&field_name)}; \
    }                                                                                                       \
    struct_type field_name{};

#define END_TILING_DATA_DEF                                                        \
    void ascsimList(std::vector<::ascsim::DefinedField>& fields) const override {  \
        ::ascsim::FieldLister<__COUNTER__ - ascsimFirst - 1>::list(*this, fields); \
    }                                                                              \
    }                                                                              \
    ;

#define REGISTER_TILING_DATA_CLASS(op_type, class_name)                        \
    static const bool ascsimTilingOf##op_type##class_name VAR_UNUSED =         \
        ::optiling::CTilingDataClassFactory::GetInstance().RegisterTilingData( \
            #op_type, [] { return ::optiling::CTilingDataClassFactory::ascsimShare(new class_name()); });

#ifndef ASCSIM_OMITS_BODIES

inline void ascsim::addField(std::vector<DefinedField>& fields, const DefinedField& field) { fields.push_back(field); }

namespace optiling {

inline std::shared_ptr<TilingDef> CTilingDataClassFactory::ascsimShare(TilingDef* tiling) {
    return std::shared_ptr<TilingDef>(tiling);
}

inline CTilingDataClassFactory& CTilingDataClassFactory::GetInstance() {
    static CTilingDataClassFactory instance;
    return instance;
}

inline bool CTilingDataClassFactory::RegisterTilingData(const char* opType, TilingDataConstructor constructor) {
    ascsim::hostLibrary().tilings = describeAll;
    return registered.emplace(opType, constructor).second;
}

inline std::shared_ptr<TilingDef> CTilingDataClassFactory::CreateTilingDataInstance(const char* opType) const {
    const auto found = registered.find(opType);
    return found == registered.end() ? nullptr : found->second();
}

inline ascsim::Settings CTilingDataClassFactory::describe(const TilingDef& tiling) {
    std::vector<ascsim::Settings> fields;
    for (const ascsim::DefinedField& each : tiling.ascsimFields()) {
        ascsim::Settings field;
        field.ascsimSet("name", each.field.name);
        field.ascsimSet("kind", std::string(1, each.field.kind).c_str());
        field.ascsimSet("width", each.field.width);
        field.ascsimSet("count", each.field.count);
        if (each.field.kind == 's') field.ascsimSet("struct", describe(TilingDef::nested(each)));
        fields.push_back(field);
    }
    ascsim::Settings described;
    described.ascsimSet("name", tiling.ascsimName());
    described.ascsimSet("fields", fields);
    return described;
}

inline std::string CTilingDataClassFactory::describeAll() {
    ascsim::Settings all;
    for (const auto& each : GetInstance().registered) all.ascsimSet(each.first.c_str(), describe(*each.second()));
    return all.ascsimJson();
}

}  // namespace optiling

#endif
