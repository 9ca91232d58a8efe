#include "library/matrix.h"

#include <deque>

#include "api/vector/convert.h"
#include "machine/core/core.h"

namespace ascsim::library {

namespace {

// No other core of a worker runs in the middle of an instruction, so all can share these.
struct Rooms {
    std::deque<std::vector<float>> all;
    size_t taken = 0;
};

float* take(uint64_t count) {
    Rooms& rooms = workersScratch().get<Rooms>();
    if (rooms.taken == rooms.all.size()) rooms.all.emplace_back();
    std::vector<float>& next = rooms.all[rooms.taken++];
    if (next.size() < count) next.resize(count);
    return next.data();
}

vector::Rounding rounding() { return {AscendC::RoundMode::CAST_RINT, core().vector.arithmeticSaturates}; }

// Calls visit(address, index, count) for stretches that the converters can take.
template <typename Visit>
void forEachChunk(const Matrix& matrix, Visit&& visit) {
    const bool isDense = !matrix.isNz && matrix.covered == matrix.pitch;
    const uint64_t rows = isDense ? 1 : matrix.rows, width = isDense ? matrix.rows * matrix.pitch : matrix.covered;
    for (uint64_t row = 0; row < rows; ++row) {
        matrix.forEachPiece(0, width, [&](uint64_t first, uint64_t count) {
            for (uint64_t done = 0; done < count; done += vector::chunkElements) {
                visit(matrix.at(row, first + done), row * width + first + done,
                      std::min<uint64_t>(count - done, vector::chunkElements));
            }
        });
    }
}

}  // namespace

Values room(uint64_t rows, uint64_t width) {
    float* data = take(rows * width);
    std::fill_n(data, rows * width, 0.0f);
    return {data, width};
}

void releaseRoom() { workersScratch().get<Rooms>().taken = 0; }

void roundTo(Type type, float* values, uint64_t count) {
    if (type != Type::Half && type != Type::BFloat16) return;
    for (uint64_t done = 0; done < count; done += vector::chunkElements) {
        vector::roundAs(type, values + done, std::min<uint64_t>(count - done, vector::chunkElements), rounding());
    }
}

bool Matrix::isDefined(const uint8_t* start, uint64_t bytes) const {
    const uint64_t begin = operand->region->offsetOf(start);
    return bytes == 0 || operand->region->written.all(begin, begin + bytes);
}

Values Matrix::load() const {
    if (operand == nullptr) return {nullptr, 0};
    float* data = take(rows * covered);
    forEachChunk(*this, [&](const uint8_t* from, uint64_t index, uint64_t count) {
        vector::toFloats(data + index, type, from, count);
    });
    return {data, covered};
}

void Matrix::store(const Values& values) const {
    if (operand == nullptr) return;
    const vector::Rounding mode = rounding();
    forEachChunk(*this, [&](uint8_t* to, uint64_t index, uint64_t count) {
        vector::fromFloats(type, to, values.data + index, count, mode);
    });
}

void Links::mix(const uint8_t* to, uint64_t toBytes, const uint8_t* from, uint64_t fromBytes) const {
    if (link.all != nullptr) return link.all->mixed({to, toBytes}, {from, fromBytes});
    if (toBytes != fromBytes || toBytes == 1) return link(to, toBytes, from, fromBytes);
    // Equal lengths would mean a move.
    link(to, toBytes, from, 1);
    link(to, toBytes, from + 1, fromBytes - 1);
}

void Links::row(const Matrix& to, uint64_t toRow, const Matrix& from, uint64_t fromRow) const {
    if (!to || !from) return;
    from.forEachPiece(0, from.columns, [&](uint64_t source, uint64_t count) {
        const uint8_t* start = from.at(fromRow, source);
        const uint64_t bytes = count * bytesOf(from.type);
        if (link.all == nullptr && from.isDefined(start, bytes)) return;
        to.forEachPiece(0, to.columns, [&](uint64_t first, uint64_t length) {
            mix(to.at(toRow, first), length * bytesOf(to.type), start, bytes);
        });
    });
}

void Links::rows(const Matrix& to, const Matrix& from) const {
    for (uint64_t each = 0; each < to.rows; ++each) row(to, each, from, each);
}

void Links::elements(const Matrix& to, const Matrix& from, uint64_t firstColumn) const {
    if (!to || !from) return;
    const uint32_t size = std::max(bytesOf(from.type), 1u);
    for (uint64_t row = 0; row < to.rows; ++row) {
        const uint64_t fromRow = from.rows == 1 ? 0 : row;
        from.forEachPiece(firstColumn, std::min(to.covered, from.covered), [&](uint64_t first, uint64_t count) {
            const uint64_t bytes = count * widthInBits(from.type) / 8;
            if (link.all != nullptr)
                return link.all->paired(to.at(row, first), count * widthInBits(to.type) / 8, from.at(fromRow, first),
                                        bytes);
            if (from.isDefined(from.at(fromRow, first), bytes)) return;
            for (uint64_t i = first; i < first + count; ++i)
                link(to.at(row, i), bytesOf(to.type), from.at(fromRow, i), size);
        });
    }
}

void Links::columns(const Matrix& to, const Matrix& from) const {
    if (!to || !from) return;
    const uint32_t size = bytesOf(from.type);
    for (uint64_t i = 0; i < from.columns; ++i) {
        if (link.all != nullptr) {
            link.all->mixed({to.at(0, i), bytesOf(to.type), to.rows, to.at(1, i) - to.at(0, i)},
                            {from.at(0, i), size, from.rows, from.at(1, i) - from.at(0, i)});
            continue;
        }
        uint64_t row = 0;
        while (row < from.rows && from.isDefined(from.at(row, i), size)) ++row;
        for (uint64_t each = 0; each < to.rows && row < from.rows; ++each)
            mix(to.at(each, i), bytesOf(to.type), from.at(row, i), size);
    }
}

}  // namespace ascsim::library
