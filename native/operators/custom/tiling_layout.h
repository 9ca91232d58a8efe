// The fields of a tiling struct, as the host wrote it or as the kernel reads it.
#pragma once

#include <string>
#include <vector>

#include "ascsim/tiling_fields.h"

namespace ascsim {

struct TilingLayout {
    // A number or an array of numbers. One in a nested struct has a name such as "cube.baseM".
    struct Field {
        std::string name;
        size_t offset, width, count;
        char kind;
        bool isUsed;

        size_t end() const { return offset + width * (count == 0 ? 1 : count); }
        // Such as "`rows` (uint32_t, at byte 8)".
        std::string describe() const;
    };

    TilingLayout() = default;
    TilingLayout(TilingDescriber describe, const void* object);

    void add(const TilingField& field);

    // What the host has in the place of a field that the kernel reads; empty if that agrees with it.
    std::string disagreement(const Field& read) const;

    // A JSON object of the fields that lie within the data.
    std::string values(const std::vector<uint8_t>& data) const;

    std::vector<Field> fields;  // By offset.

private:
    std::vector<std::pair<Field, size_t>> open;  // Each struct that is being listed, and its first field.
};

}  // namespace ascsim
