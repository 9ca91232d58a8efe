// The library's side of ascsim/core/shortcut.h: which elements of a window the kernel's own code may note by itself,
// and turning its notes into the window's marks.
#pragma once

#include <vector>

#include "ascsim/core/shortcut.h"
#include "machine/memory/byte_set.h"

namespace ascsim::machine {

struct Window;

// Those of one window. They are opened and folded in chunks.
class ShortcutNotes {
public:
    static constexpr uint64_t chunkElements = 64;

    bool isOpen(uint64_t chunk) const { return chunk < notes.size() && notes[chunk].bytes[0] != 0; }
    bool isEmpty() const { return chunks.empty(); }
    // Whether the site has come to the address by taking one element after another.
    bool runsUpTo(uintptr_t address, uint64_t element) const;

    // Lets the kernel note the accesses to some chunks, whose pages must have marks.
    void open(const Window& window, uint64_t firstChunk, uint64_t count);
    void note(uint64_t element) { notes[element / chunkElements].bytes[element % chunkElements] = 3; }
    // Gives the site its shortcut, if it has none.
    void grant(Window& window, uint64_t tag, int32_t accesses, bool wantsNotes);
    // Lets it take these bytes in order with no notes. They lie in one page, which has marks.
    void grantRun(Window& window, uintptr_t begin, uintptr_t end);
    // Whether the kernel has used up the accesses that it was allowed.
    bool isDue() const { return shortcut != nullptr && shortcut->accessesLeft < 0; }
    uint64_t accesses(unsigned width) const {
        if (shortcut == nullptr) return counted;
        return counted + granted - std::max(shortcut->accessesLeft, 0) + (shortcut->runNext - runStart) / width;
    }

    // Ends the shortcut, and keeps what was noted.
    void withdraw(Window& window);
    // Turns the notes into marks, and stores into written bits.
    void fold(Window& window);
    void drop();

private:
    struct alignas(64) Chunk {
        uint8_t bytes[chunkElements];
    };

    void endRun(Window& window);

    Shortcut* shortcut = nullptr;
    uintptr_t runStart = 0;
    std::vector<Chunk> notes;
    std::vector<uint32_t> chunks;
    uint64_t counted = 0;
    int32_t granted = 0;
};

}  // namespace ascsim::machine
