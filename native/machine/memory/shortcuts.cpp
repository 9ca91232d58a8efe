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

template <unsigned width>
void foldChunk(Window& window, uintptr_t address, uint64_t elements, bool setsWritten) {
    constexpr unsigned perBlock = blockBytes / width;
    // Whole chunks within a page are the rule.
    if (elements == allBits && address % (64 * width) == 0) {
        std::fill_n(
            &window.pages[(address >> markedPageShift) % pagesPerStretch]->words[address / 64 % PageBits::wordCount],
            width, allBits);
        for (unsigned line = 0; line < width && setsWritten; ++line) window.setWritten(address + 64 * line, allBits);
        return;
    }
    for (const uintptr_t end = address + 64 * width; address < end; address += blockBytes) {
        const uint64_t bits = uint64_t{spread<width>(elements & allBits >> (64 - perBlock))} << address % 64;
        elements >>= perBlock;
        if (bits == 0) continue;
        window.pages[(address >> markedPageShift) % pagesPerStretch]->words[address / 64 % PageBits::wordCount] |= bits;
        if (setsWritten) window.setWritten(address, bits);
    }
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

uint64_t elementsOf(const Window& window) { return ((window.starts - 1) >> __builtin_ctz(window.details->width)) + 1; }

}  // namespace

void ShortcutNotes::open(const Window& window, uint64_t chunk) {
    if (chunks.empty() && notes.size() <= elementsOf(window) / chunkElements)
        notes.resize(elementsOf(window) / chunkElements + 1);
    std::memset(&notes[chunk], 1, sizeof(Chunk));
    chunks.push_back(chunk);
}

void ShortcutNotes::grant(Window& window, uint64_t tag, int64_t accesses, bool wantsNotes) {
    if (shortcut != nullptr && shortcut->tag == tag) return;
    withdraw(window);
    Shortcut& place = ascsim_shortcuts[tag / sizeof(Shortcut) % shortcutCount];
    if (auto* other = static_cast<Window*>(place.owner)) other->details->notes.withdraw(*other);
    shortcut = &(place = {tag, window.first, elementsOf(window), wantsNotes ? notes.front().bytes : nullptr,
                          granted = accesses, 0, &window});
}

void ShortcutNotes::withdraw(Window& window) {
    if (shortcut == nullptr) return;
    counted = accesses();
    window.changed |= shortcut->changed != 0;
    shortcut->tag = 0;
    std::exchange(shortcut, nullptr)->owner = nullptr;
}

void ShortcutNotes::fold(Window& window) {
    withdraw(window);
    const unsigned width = window.details->width;
    const auto foldOne = width == 1   ? foldChunk<1>
                         : width == 2 ? foldChunk<2>
                         : width == 4 ? foldChunk<4>
                                      : foldChunk<8>;
    const bool setsWritten = window.details->stores && window.writtenBase != 0;
    for (const uint32_t chunk : chunks)
        foldOne(window, window.first + chunk * 64 * width, takeNotes(notes[chunk].bytes), setsWritten);
    chunks.clear();
}

void ShortcutNotes::drop(Window& window) {
    withdraw(window);
    for (const uint32_t chunk : chunks) notes[chunk] = {};
    chunks.clear();
    counted = 0;
}

}  // namespace ascsim::machine
