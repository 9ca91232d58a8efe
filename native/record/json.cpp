#include "record/json.h"

#include <cstdio>

namespace ascsim {

std::string jsonString(const char* text) {
    if (text == nullptr) return "null";
    std::string quoted = "\"";
    for (; *text != '\0'; ++text) {
        if (static_cast<unsigned char>(*text) < 0x20 || *text == '"' || *text == '\\') {
            char escape[8];
            std::snprintf(escape, sizeof escape, "\\u%04x", static_cast<unsigned char>(*text));
            quoted += escape;
        } else {
            quoted += *text;
        }
    }
    return quoted + "\"";
}

std::string jsonList(const std::vector<std::string>& items) {
    std::string list = "[";
    for (const std::string& item : items) list += (list.size() == 1 ? "" : ",") + item;
    return list + "]";
}

JsonObject& JsonObject::raw(const char* key, const std::string& json) {
    members += (members.empty() ? "\"" : ",\"") + std::string(key) + "\":" + json;
    return *this;
}

}  // namespace ascsim
