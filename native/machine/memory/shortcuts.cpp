#include "machine/memory/shortcuts.h"

#include <cstring>
#include <utility>

#include "machine/memory/windows.h"

namespace ascsim::machine {

namespace {

// The bits of the bytes of one block of 32, from those of its elements.
template <unsigned width>
uint32_t spread(uint32_t bits) {
    if constexpr (width == 2) {
        bits = (bits | bits << 8) & 0x00FF00FF;
        bits = (bits | bits << 4) & 0x0F0F0F0F;
        bits = (bits | bits << 2) & 0x33333333;
        bits = (bits | bits << 1) & 0x55555555;
    } else if constexpr (width == 4) {
        bits = (bits | bits << 12) & 0x000F000F;
        bits = (bits | bits << 6) & 0x03030303;
        bits = (bits | bits << 3) & 0x11111111;
    } else if constexpr (width == 8) {
        bits = bits * 0x204081 & 0x01010101;
    }
    return bits * ((1u << width) - 1);
}

// Takes a chunk's notes, as a bit for each element that was touched.
uint64_t takeNotes(uint8_t* notes) {
    constexpr uint64_t lowBits = 0x0101010101010101;
    uint64_t words[8], common = allBits, elements = 0;
    std::memcpy(words, notes, sizeof words);
    std::memset(notes, 0, sizeof words);
    for (const uint64_t word : words) common &= word;
    if (common == 3 * lowBits) return allBits;
    for (size_t i = 0; i < 8; ++i) elements |= (words[i] >> 1 & lowBits) * 0x0102040810204080 >> 56 << 8 * i;
    return elements;
}

template <unsigned width>
void foldChunks(Window& window, const std::vector<uint32_t>& chunks, uint8_t* notes) {
    constexpr unsigned perBlock = blockBytes / width;
    const bool setsWritten = window.details->stores && window.writtenBase != 0;
    for (const uint32_t chunk : chunks) {
        uintptr_t address = window.first + chunk * 64 * width;
        uint64_t elements = takeNotes(notes + chunk * 64);
        // Whole chunks within a page are the rule.
        if (elements == allBits && address % (64 * width) == 0) {
            window.marksAt(address)->fillLines<width>(PageBits::lineOf(address));
            for (unsigned line = 0; line < width && setsWritten; ++line)
                window.setWritten(address + 64 * line, allBits);
            continue;
        }
        while (elements != 0) {
            const unsigned blankBlocks = __builtin_ctzll(elements) / perBlock;
            address += blankBlocks * blockBytes;
            elements >>= blankBlocks * perBlock;
            const uint64_t inBlock = elements & allBits >> (64 - perBlock);
            const uint64_t bits = uint64_t{spread<width>(inBlock)} << address % 64;
            window.marksAt(address)->add(PageBits::lineOf(address), bits);
            if (setsWritten) window.setWritten(address, bits);
            elements ^= inBlock;
        }
    }
}

uint64_t elementsOf(const Window& window) { return ((window.starts - 1) >> __builtin_ctz(window.details->width)) + 1; }

}  // namespace

void ShortcutNotes::open(const Window& window, uint64_t firstChunk, uint64_t count) {
    if (chunks.empty() && notes.size() <= elementsOf(window) / chunkElements)
        notes.resize(elementsOf(window) / chunkElements + 1);
    for (uint64_t chunk = firstChunk; chunk < firstChunk + count; ++chunk) {
        if (notes[chunk].bytes[0] != 0) continue;
        std::memset(&notes[chunk], 1, sizeof(Chunk));
        chunks.push_back(chunk);
    }
}

bool ShortcutNotes::runsUpTo(uintptr_t address, uint64_t element) const {
    if (shortcut != nullptr && shortcut->runNext == address) return true;
    const uint64_t before = element / chunkElements - 1;
    if (element % chunkElements != 0 || !isOpen(before)) return false;
    return std::all_of(std::begin(notes[before].bytes), std::end(notes[before].bytes),
                       [](uint8_t note) { return note == 3; });
}

void ShortcutNotes::grant(Window& window, uint64_t tag, int32_t accesses, bool wantsNotes) {
    if (shortcut != nullptr && shortcut->tag == tag) return;
    withdraw(window);
    Shortcut& place = ascsim_shortcuts->table[tag / sizeof(Shortcut) % shortcutCount];
    if (place.tag != 0) windowTable[place.owner].details->notes.withdraw(windowTable[place.owner]);
    const uintptr_t base = reinterpret_cast<uintptr_t>(notes.data()) - window.first / window.details->width;
    const auto owner = static_cast<uint32_t>(&window - windowTable);
    shortcut = &(place = {tag, window.first, window.first + window.starts, wantsNotes ? base : 0, granted = accesses,
                          owner, 0, 0, 0});
}

void ShortcutNotes::grantRun(Window& window, uintptr_t begin, uintptr_t end) {
    endRun(window);
    shortcut->runNext = runStart = begin;
    shortcut->runLimit = end;
}

void ShortcutNotes::endRun(Window& window) {
    const uintptr_t begin = std::exchange(runStart, 0), end = std::exchange(shortcut->runNext, 0);
    shortcut->runLimit = 0;
    if (begin == end) return;
    const auto elements = static_cast<int32_t>((end - begin) / window.details->width);
    const int32_t allowed = std::min(elements, std::max(shortcut->accessesLeft, 0));
    shortcut->accessesLeft -= elements;
    counted += elements - allowed;
    window.marksAt(begin)->addRange(begin % markedPageBytes, (end - 1) % markedPageBytes + 1);
    if (!window.details->stores || window.writtenBase == 0) return;
    for (uintptr_t line = begin & -uintptr_t{64}; line < end; line += 64)
        window.setWritten(
            line, allBits << (std::max(begin, line) - line) & allBits >> (line + 64 - std::min(end, line + 64)));
}

void ShortcutNotes::withdraw(Window& window) {
    if (shortcut == nullptr) return;
    endRun(window);
    counted = accesses(window.details->width);
    window.changed |= shortcut->changed != 0;
    std::exchange(shortcut, nullptr)->tag = 0;
}

void ShortcutNotes::fold(Window& window) {
    withdraw(window);
    const unsigned width = window.details->width;
    const auto foldAll = width == 1   ? foldChunks<1>
                         : width == 2 ? foldChunks<2>
                         : width == 4 ? foldChunks<4>
                                      : foldChunks<8>;
    if (!chunks.empty()) foldAll(window, chunks, notes.front().bytes);
    chunks.clear();
}

void ShortcutNotes::drop() {
    if (shortcut != nullptr) std::exchange(shortcut, nullptr)->tag = 0;
    for (const uint32_t chunk : chunks) notes[chunk] = {};
    chunks.clear();
    counted = runStart = 0;
}

}  // namespace ascsim::machine
