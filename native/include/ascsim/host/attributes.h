// Holds the values of attributes in the form that RuntimeAttrs hands out.
#pragma once

#include <string>

#include "ascsim/host/node.h"

namespace ascsim {

class AttributeStore {
public:
    void add(bool value) { addBytes(AttributeKind::Bool, &value, sizeof value); }
    void add(int64_t value) { addBytes(AttributeKind::Int, &value, sizeof value); }
    void add(float value) { addBytes(AttributeKind::Float, &value, sizeof value); }
    void add(const std::string& text) { addBytes(AttributeKind::String, text.c_str(), text.size() + 1); }
    void add(const std::vector<bool>& values) { attributes.push_back({AttributeKind::ListBool, list(values)}); }
    void add(const std::vector<int64_t>& values) { attributes.push_back({AttributeKind::ListInt, list(values)}); }
    void add(const std::vector<float>& values) { attributes.push_back({AttributeKind::ListFloat, list(values)}); }

    void add(const std::vector<std::vector<int64_t>>& lists) {
        std::vector<const gert::ContinuousVector*> members;
        for (const std::vector<int64_t>& each : lists) members.push_back(list(each));
        attributes.push_back({AttributeKind::ListListInt, list(members)});
    }

    gert::RuntimeAttrs view() const {
        gert::RuntimeAttrs all;
        all.attributes = attributes.data();
        all.count = attributes.size();
        return all;
    }

private:
    // Host code may read a value as a wider type than it has.
    void addBytes(AttributeKind kind, const void* value, size_t bytes) {
        held.emplace_back(new uint8_t[bytes + sizeof(int64_t)]());
        attributes.push_back({kind, std::memcpy(held.back().get(), value, bytes)});
    }

    template <typename T>
    const gert::ContinuousVector* list(const std::vector<T>& values) {
        held.push_back(gert::ContinuousVector::Create<T>(values.size()));
        auto* made = reinterpret_cast<gert::TypedContinuousVector<T>*>(held.back().get());
        made->SetSize(values.size());
        for (size_t i = 0; i < values.size(); ++i) made->MutableData()[i] = values[i];
        return made;
    }

    std::vector<gert::RuntimeAttrs::Attribute> attributes;
    std::vector<std::unique_ptr<uint8_t[]>> held;
};

}  // namespace ascsim
