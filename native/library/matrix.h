// An operand of a high-level call, seen as rows of elements.
#pragma once

#include <algorithm>

#include "machine/instruction.h"

namespace ascsim::library {

using namespace machine;

// Sizes in elements. Each row has `columns` of data, then padding up to `covered`, which the call touches too.
struct Grid {
    uint64_t rows, columns, covered, pitch;
    bool isNz = false;  // Stored in strips of 16 columns.
};

constexpr Grid line(uint64_t count) { return {1, count, count, count}; }
constexpr Grid column(uint64_t count) { return {count, 1, 1, 1}; }
constexpr Grid dataOf(uint64_t rows, uint64_t columns, uint64_t pitch) { return {rows, columns, columns, pitch}; }
constexpr Grid padded(uint64_t rows, uint64_t columns, uint64_t pitch) { return {rows, columns, pitch, pitch}; }

constexpr uint32_t bytesOf(Type type) { return widthInBits(type) / 8; }
constexpr uint32_t perBlock(Type type) { return blockBytes * 8 / widthInBits(type); }

// Numbers in the host's memory, which last until the next call.
struct Values {
    float* data;
    uint64_t width;

    float* operator[](uint64_t row) const { return data + row * width; }
};

// An operand that a form of the call lacks is a Matrix that tests false.
struct Matrix : Grid {
    const Operand* operand = nullptr;
    Type type = Type::None;

    explicit operator bool() const { return operand != nullptr; }

    uint8_t* at(uint64_t row, uint64_t column = 0) const {
        const uint64_t index = isNz ? (column / 16 * rows + row) * 16 + column % 16 : row * pitch + column;
        return operand->start + index * widthInBits(type) / 8;
    }

    // Calls visit(column, count) for each stretch of a row's columns that is contiguous.
    template <typename Visit>
    void forEachPiece(uint64_t first, uint64_t end, Visit&& visit) const {
        for (uint64_t stop; first < end; first = stop) {
            stop = isNz ? std::min(end, first / 16 * 16 + 16) : end;
            visit(first, stop - first);
        }
    }

    bool isDefined(const uint8_t* start, uint64_t bytes) const;

    // Whether any element of the data that has a value passes the test. `values` are what load() gave.
    template <typename Test>
    bool holdsAny(const Values& values, Test&& test) const {
        for (uint64_t row = 0; row < rows && operand != nullptr; ++row) {
            for (uint64_t i = 0; i < columns; ++i) {
                if (test(values[row][i]) && isDefined(at(row, i), bytesOf(type))) return true;
            }
        }
        return false;
    }

    // All that it covers. These two are for an instruction's body.
    Values load() const;
    void store(const Values& values) const;
};

// Zeroed room for numbers.
Values room(uint64_t rows, uint64_t width);
void releaseRoom();

// Rounds as storing in a floating type would, on this core.
void roundTo(Type type, float* values, uint64_t count);

// Says which results depend on which sources. An absent operand links nothing.
class Links {
public:
    explicit Links(Link to) : link(to) {}

    // Each result byte depends on the byte in its place.
    void move(const uint8_t* to, const uint8_t* from, uint64_t bytes) const { link(to, bytes, from, bytes); }
    // Every result byte depends on every source byte.
    void mix(const uint8_t* to, uint64_t toBytes, const uint8_t* from, uint64_t fromBytes) const;

    // See Link.
    AllLinks* all() const { return link.all; }

    void row(const Matrix& to, uint64_t toRow, const Matrix& from, uint64_t fromRow) const;
    // Each row's data, on the same row's.
    void rows(const Matrix& to, const Matrix& from) const;
    // Each element from a column on, on the one in its place. A source of one row serves every row.
    void elements(const Matrix& to, const Matrix& from, uint64_t firstColumn = 0) const;
    // Each column's data, on the same column's.
    void columns(const Matrix& to, const Matrix& from) const;

private:
    Link link;
};

}  // namespace ascsim::library
