// A value for each byte of a region, kept as ranges of equal values. Pages keep each search and insertion short.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace ascsim::machine {

template <typename Value>
class RangeMap {
public:
    explicit RangeMap(unsigned bitsPerPage = 12) : pageBits(bitsPerPage) {}

    // The value of [begin, end), if that is exactly one range; otherwise null. This is how tiles come round again.
    __attribute__((always_inline)) Value* exactly(uint64_t begin, uint64_t end) {
        const uint64_t index = begin >> pageBits, base = index << pageBits;
        if (index >= pages.size() || end - base > pageBytes()) return nullptr;
        Cell* cell = pages[index].exactly(static_cast<uint32_t>(begin - base), static_cast<uint32_t>(end - base));
        return cell == nullptr ? nullptr : &cell->value;
    }

    // What exactly() has returned holds for as long as this stays the same.
    uint64_t version() const { return changes; }

    // Calls change(value, begin, end) for ranges that together are exactly [begin, end).
    template <typename Change>
    void update(uint64_t begin, uint64_t end, Change&& change) {
        const uint64_t lastPage = (end - 1) >> pageBits;
        if (lastPage >= pages.size()) pages.resize(lastPage + 1);
        for (uint64_t index = begin >> pageBits; index <= lastPage; ++index) {
            const uint64_t base = index << pageBits;
            const auto low = static_cast<uint32_t>(std::max(begin, base) - base);
            const auto high = static_cast<uint32_t>(std::min(end - base, pageBytes()));
            Page& page = pages[index];
            if (Cell* cell = page.exactly(low, high)) {
                change(cell->value, base + low, base + high);
                continue;
            }
            ++changes;
            const auto [first, last] = isolate(page, low, high);
            for (size_t i = first; i <= last; ++i)
                change(page.cells[i].value, base + page.startOf(i), base + page.cells[i].end);
            page.merge(first, last);
        }
    }

    // Calls visit(value, begin, end) for the same ranges, and changes nothing.
    template <typename Visit>
    void forEach(uint64_t begin, uint64_t end, Visit&& visit) const {
        while (begin < end) {
            const uint64_t index = begin >> pageBits, base = index << pageBits;
            const bool isBlank = index >= pages.size() || pages[index].cells.empty();
            const Cell* cell = isBlank ? nullptr : &pages[index].cells[pages[index].find(begin - base)];
            const uint64_t stop = std::min(end, base + (isBlank ? pageBytes() : cell->end));
            visit(isBlank ? Value{} : cell->value, begin, stop);
            begin = stop;
        }
    }

    void clear() {
        ++changes;
        for (Page& page : pages) page.cells.clear();
    }

    // Calls simplify(value) for each range, and joins those that have become equal.
    template <typename Simplify>
    void compact(Simplify&& simplify) {
        ++changes;
        for (Page& page : pages) {
            if (page.cells.size() <= fewCells) continue;
            for (Cell& cell : page.cells) simplify(cell.value);
            cellsHeld -= page.cells.capacity();
            page.merge(0, page.cells.size() - 1);
            if (page.cells.size() <= page.cells.capacity() / 2) page.cells.shrink_to_fit();
            cellsHeld += page.cells.capacity();
        }
    }

    // Blanks the pages whose ranges take more than `factor` times the bytes that they describe.
    void thin(uint64_t factor) {
        ++changes;
        for (Page& page : pages) {
            if (page.cells.capacity() * sizeof(Cell) <= factor * pageBytes()) continue;
            cellsHeld -= page.cells.capacity();
            page = {};
        }
    }

    uint64_t bytesHeld() const { return cellsHeld * sizeof(Cell); }

private:
    static constexpr size_t fewCells = 12;

    struct Cell {
        uint32_t end;
        Value value;
    };

    struct Page {
        std::vector<Cell> cells;  // They cover the page, if there are any.
        uint32_t next = 0;        // Accesses tend to go on where the last one ended.

        uint32_t startOf(size_t index) const { return index == 0 ? 0 : cells[index - 1].end; }

        size_t search(uint64_t offset) const {
            size_t low = 0;
            for (size_t count = cells.size(); count > 1;) {
                const size_t half = count / 2;
                low += cells[low + half - 1].end <= offset ? half : 0;
                count -= half;
            }
            return low;
        }

        size_t find(uint64_t offset) const {
            // A kernel visits its few buffers in the same order each time, so these branches are predicted.
            if (cells.size() <= fewCells) {
                const Cell* cell = cells.data();
                while (cell->end <= offset) ++cell;
                return cell - cells.data();
            }
            return next < cells.size() && startOf(next) <= offset && offset < cells[next].end ? next : search(offset);
        }

        __attribute__((always_inline)) Cell* exactly(uint32_t low, uint32_t high) {
            if (cells.empty()) return nullptr;
            const size_t index = next = static_cast<uint32_t>(find(low));
            if (cells[index].end != high || startOf(index) != low) return nullptr;
            ++next;
            return &cells[index];
        }

        void splitAt(size_t index, uint32_t offset) {
            const Cell head{offset, cells[index].value};
            cells.insert(cells.begin() + index, head);
        }

        // Joins equal neighbours among the cells given and the two beside them.
        void merge(size_t first, size_t last) {
            size_t kept = first == 0 ? 0 : first - 1;
            const size_t stop = std::min(last + 2, cells.size());
            for (size_t i = kept + 1; i < stop; ++i) {
                if (cells[kept].value == cells[i].value) {
                    cells[kept].end = cells[i].end;
                } else if (++kept != i) {
                    cells[kept] = cells[i];
                }
            }
            cells.erase(cells.begin() + kept + 1, cells.begin() + stop);
            next = static_cast<uint32_t>(kept);
        }
    };

    uint64_t pageBytes() const { return uint64_t{1} << pageBits; }

    // Splits cells so that some start at `low` and end at `high`, and returns the first and the last of those.
    std::pair<size_t, size_t> isolate(Page& page, uint32_t low, uint32_t high) {
        cellsHeld -= page.cells.capacity();
        if (page.cells.empty()) page.cells.push_back({static_cast<uint32_t>(pageBytes()), Value{}});
        size_t first = page.find(low);
        if (page.startOf(first) != low) page.splitAt(first++, low);
        size_t last = first;
        while (page.cells[last].end < high) ++last;
        if (page.cells[last].end != high) page.splitAt(last, high);
        cellsHeld += page.cells.capacity();
        return {first, last};
    }

    unsigned pageBits;
    std::vector<Page> pages;
    uint64_t cellsHeld = 0, changes = 1;
};

}  // namespace ascsim::machine
