// The JSON of the record's lines.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "ascsim/abi.h"

namespace ascsim {

std::string jsonString(const char* text);
std::string jsonList(const std::vector<std::string>& items);
// [module, offset].
std::string jsonPlace(Site site);

class JsonObject {
public:
    JsonObject& raw(const char* key, const std::string& json);
    JsonObject& text(const char* key, const char* value) { return raw(key, jsonString(value)); }
    JsonObject& text(const char* key, const std::string& value) { return text(key, value.c_str()); }
    JsonObject& place(const char* key, Site site) { return raw(key, jsonPlace(site)); }
    template <typename T, typename = std::enable_if_t<std::is_integral_v<T>>>
    JsonObject& number(const char* key, T value) {
        return raw(key, std::to_string(value));
    }

    std::string str() const { return "{" + members + "}"; }

private:
    std::string members;
};

}  // namespace ascsim
