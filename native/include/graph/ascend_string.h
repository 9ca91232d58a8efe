// The graph engine's string.
#pragma once

#include <functional>
#include <string>

#include "graph/types.h"

namespace ge {

class AscendString {
public:
    AscendString() = default;
    AscendString(const char_t* name) : text(name == nullptr ? "" : name) {}
    AscendString(const char_t* name, size_t length) : text(name == nullptr ? "" : std::string(name, length)) {}

    const char_t* GetString() const { return text.c_str(); }
    size_t GetLength() const { return text.size(); }
    size_t Find(const AscendString& part) const { return text.find(part.text); }
    size_t Hash() const { return std::hash<std::string>()(text); }

    bool operator==(const AscendString& other) const { return text == other.text; }
    bool operator!=(const AscendString& other) const { return text != other.text; }
    bool operator<(const AscendString& other) const { return text < other.text; }
    bool operator>(const AscendString& other) const { return text > other.text; }
    bool operator<=(const AscendString& other) const { return text <= other.text; }
    bool operator>=(const AscendString& other) const { return text >= other.text; }

private:
    std::string text;
};

}  // namespace ge

namespace std {

template <>
struct hash<ge::AscendString> {
    size_t operator()(const ge::AscendString& name) const { return name.Hash(); }
};

}  // namespace std
