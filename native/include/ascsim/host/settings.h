// Named values as JSON, in which host code describes its operators and tiling classes to the build.
#pragma once
#ifdef ASCSIM_SHARES_INLINE_FUNCTIONS
#pragma interface
#endif

#include <cstdint>
#include <cstdio>
#include <map>
#include <string>
#include <type_traits>

namespace ascsim {

inline std::string asJson(const char* text);

inline std::string asJson(float value) {
    char text[32];
    std::snprintf(text, sizeof text, "\"%a\"", static_cast<double>(value));
    return text;
}

template <typename T, typename = typename std::enable_if<std::is_integral<T>::value || std::is_enum<T>::value>::type>
std::string asJson(T value) {
    return std::to_string(static_cast<int64_t>(value));
}

template <typename T>
auto asJson(const T& object) -> decltype(object.ascsimJson()) {
    return object.ascsimJson();
}

template <typename List, typename Item = typename List::value_type>
std::string asJson(const List& items);

class Settings {
public:
    inline Settings();
    inline Settings(const Settings& other);
    inline Settings& operator=(const Settings& other);
    inline ~Settings();

    inline std::string ascsimJson() const;

    template <typename T>
    void ascsimSet(const char* name, const T& value);

private:
    std::map<std::string, std::string> values;
};

}  // namespace ascsim

#ifndef ASCSIM_OMITS_BODIES

namespace ascsim {

inline std::string asJson(const char* text) {
    std::string quoted = "\"";
    for (; text != nullptr && *text != '\0'; ++text) {
        char letter[8] = {*text};
        if (*text < ' ' || *text > '~' || *text == '"' || *text == '\\')
            std::snprintf(letter, sizeof letter, "\\u%04x", static_cast<unsigned char>(*text));
        quoted += letter;
    }
    return quoted + "\"";
}

template <typename List, typename Item>
std::string asJson(const List& items) {
    std::string text;
    for (const Item& item : items) text += (text.empty() ? "" : ",") + asJson(item);
    return "[" + text + "]";
}

inline Settings::Settings() = default;
inline Settings::Settings(const Settings&) = default;
inline Settings& Settings::operator=(const Settings&) = default;
inline Settings::~Settings() = default;

inline std::string Settings::ascsimJson() const {
    std::string text;
    for (const auto& entry : values)
        text += (text.empty() ? "" : ",") + asJson(entry.first.c_str()) + ":" + entry.second;
    return "{" + text + "}";
}

template <typename T>
void Settings::ascsimSet(const char* name, const T& value) {
    values[name] = asJson(value);
}

}  // namespace ascsim

#endif
