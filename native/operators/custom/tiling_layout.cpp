#include "operators/custom/tiling_layout.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ascsim/core/scalar_types.h"
#include "record/record.h"
#include "runtime/log.h"

namespace ascsim {

using runtime::format;

namespace {

constexpr size_t mostFields = 4096;
constexpr size_t mostItemsShown = 256;

std::string number(const TilingLayout::Field& field, const uint8_t* bytes) {
    uint64_t bits = 0;
    std::memcpy(&bits, bytes, std::min(field.width, sizeof bits));
    const int spare = 64 - 8 * static_cast<int>(std::min(field.width, sizeof bits));
    if (field.kind == 'u') return std::to_string(bits);
    if (field.kind == 'i') return std::to_string(static_cast<int64_t>(bits << spare) >> spare);
    double real = field.width == 2 ? static_cast<double>(fromBits<half>(bits)) : fromBits<float>(bits);
    if (field.width == sizeof real) std::memcpy(&real, bytes, sizeof real);
    if (!std::isfinite(real)) return std::isnan(real) ? "\"nan\"" : real > 0 ? "\"inf\"" : "\"-inf\"";
    // The shortest text that gives the same number.
    for (int digits = 1;; ++digits) {
        const std::string text = format("%.*g", digits, real);
        const double read = std::strtod(text.c_str(), nullptr);
        if (read == real || (field.width < sizeof real && static_cast<float>(read) == real)) return text;
    }
}

}  // namespace

std::string TilingLayout::Field::describe() const {
    const char* real = width == 2 ? "half" : width == 4 ? "float" : "double";
    const std::string type = kind == 'f' ? real : format("%sint%zu_t", kind == 'u' ? "u" : "", width * 8);
    return format("`%s` (%s%s, at byte %zu)", name.c_str(), type.c_str(),
                  count == 0 ? "" : format("[%zu]", count).c_str(), offset);
}

TilingLayout::TilingLayout(TilingDescriber describe, const void* object) {
    if (describe != nullptr) describe(this, object);
    std::stable_sort(fields.begin(), fields.end(), [](const Field& a, const Field& b) { return a.offset < b.offset; });
}

void TilingLayout::add(const TilingField& given) {
    if (given.kind != 0) {
        const Field field{given.name, given.offset, given.width, given.count, given.kind, given.isUsed};
        given.kind == 's' ? open.push_back({field, fields.size()}) : fields.push_back(field);
        return;
    }
    const auto [outer, first] = open.back();
    open.pop_back();
    const std::vector<Field> members(fields.begin() + first, fields.end());
    fields.resize(first);
    for (size_t i = 0; i < std::max<size_t>(outer.count, 1) && fields.size() < mostFields; ++i) {
        for (Field member : members) {
            member.name = outer.name + (outer.count == 0 ? "" : format("[%zu]", i)) + "." + member.name;
            member.offset += i * outer.width;
            member.isUsed &= outer.isUsed;
            fields.push_back(member);
        }
    }
}

std::string TilingLayout::disagreement(const Field& read) const {
    const auto agrees = [&](const Field& written) {
        return read.offset >= written.offset && read.offset < written.end() && written.width == read.width &&
               (written.kind == 'f') == (read.kind == 'f');
    };
    for (const Field& written : fields) {
        if (written.name != read.name) continue;
        return agrees(written) && written.offset == read.offset ? "" : written.describe();
    }
    // A field may have another name on each side, share a union, or be packed into bytes.
    const Field* there = nullptr;
    for (const Field& written : fields) {
        if (written.offset >= read.end() || written.end() <= read.offset) continue;
        if (agrees(written) || (written.width == 1 && written.count != 0)) return "";
        there = &written;
    }
    return there == nullptr ? "" : there->describe();
}

std::string TilingLayout::values(const std::vector<uint8_t>& data) const {
    std::string members;
    for (const Field& field : fields) {
        if (field.end() > data.size()) continue;
        std::vector<std::string> items;
        for (size_t i = 0; i < std::clamp<size_t>(field.count, 1, mostItemsShown); ++i) {
            items.push_back(number(field, &data[field.offset + i * field.width]));
        }
        members += (members.empty() ? "" : ",") + jsonString(field.name.c_str()) + ":" +
                   (field.count == 0 ? items.front() : jsonList(items));
    }
    return "{" + members + "}";
}

}  // namespace ascsim

void ascsim_tiling_field(ascsim::TilingLayout* layout, const ascsim::TilingField* field) { layout->add(*field); }
