// Loads and stores of the scalar unit. A site's first access to a stretch of memory is an instruction, and opens a
// window on it. Later ones there cost a test of bounds and a mark, in whatever order they come. The marks are announced
// as one batch before anything else happens on the core, so they are checked in the same state of order.
#pragma once

#include "machine/core/core.h"
#include "machine/memory/byte_set.h"
#include "machine/memory/shortcuts.h"

namespace ascsim::machine {

// A window lies within one stretch of this size.
constexpr unsigned stretchShift = 21;
constexpr size_t pagesPerStretch = size_t{1} << (stretchShift - markedPageShift);
constexpr unsigned windowBits = 12;

struct WindowDetails;

struct alignas(64) Window {
    Site site;  // Null if it is closed.
    uintptr_t first;
    uint32_t starts;  // Accesses may start at this many addresses from `first`.
    uint32_t buffer;
    PageBits** pages;       // The marks of each page of the stretch. Null for one that has none yet.
    uintptr_t writtenBase;  // The address that the region's word of written bits for address 0 would have. 0 if none
                            // are kept.
    int32_t accessesLeft;   // Until the next look at what the loop is doing.
    bool changed;
    WindowDetails* details;

    bool covers(Site by, uintptr_t address, uint32_t ofBuffer) const {
        return site == by && buffer == ofBuffer && address - first < starts;
    }

    uintptr_t end() const;
    PageBits*& marksAt(uintptr_t address) const { return pages[(address >> markedPageShift) % pagesPerStretch]; }

    uint64_t& writtenWord(uintptr_t address) const {
        return *reinterpret_cast<uint64_t*>(writtenBase + address / 64 * 8);
    }

    void setWritten(uintptr_t address, uint64_t bits) {
        const uint64_t old = sharedWord(writtenWord(address));
        if ((~old & bits) == 0) return;
        // Two blocks that store to one line are run again on one thread.
        __atomic_store_n(&writtenWord(address), old | bits, __ATOMIC_RELAXED);
        changed = true;
    }

    // False if the access needs a closer look.
    template <bool stores>
    __attribute__((always_inline)) bool mark(uintptr_t address, unsigned width) {
        PageBits* marks = marksAt(address);
        if (marks == nullptr || (address & (width - 1)) != 0 || accessesLeft == 0) return false;
        const uint64_t bits = (allBits >> (64 - width)) << address % 64;
        if (writtenBase != 0 && stores) setWritten(address, bits);
        if (writtenBase != 0 && !stores && (~sharedWord(writtenWord(address)) & bits) != 0) return false;
        marks->add(PageBits::lineOf(address), bits);
        --accessesLeft;
        return true;
    }
};

// The table of the worker that this thread runs. On any other thread, one whose windows are all closed.
extern ASCSIM_QUICK_TLS Window* windowTable;

inline size_t homeOfWindow(Site site, uintptr_t address, uint32_t buffer) {
    const uint64_t key = reinterpret_cast<uintptr_t>(site) + (address >> stretchShift << 24) + (uint64_t{buffer} << 40);
    return key * 0x9E3779B97F4A7C15 >> (64 - windowBits);
}

// The window in which the access has been marked, or null.
template <bool stores>
__attribute__((always_inline)) inline Window* markQuickly(Site site, uintptr_t address, unsigned width,
                                                          uint32_t buffer) {
    Window& window = windowTable[homeOfWindow(site, address, buffer)];
    return window.covers(site, address, buffer) && window.mark<stores>(address, width) ? &window : nullptr;
}

// The same where that has failed: for a window away from its home, a new page, or a loop that is due for a look.
// With a tag, it gives the site a shortcut where it can.
Window* markSlowly(Site site, uintptr_t address, unsigned width, bool stores, uint32_t buffer, uint64_t tag = 0);

// An access that has no mark, as an instruction. `value` is null if the caller makes the access itself, afterwards.
void accessSlowly(Call call, const Tensor& tensor, uint64_t width, bool stores, void* value, bool opens = true);
// The same, but it closes the windows and opens none.
void accessAlone(Call call, const Tensor& tensor, uint64_t width, bool stores, void* value, Caching caching);

// Before a store to global memory that no instruction will announce in time.
void saveForUndo(Core& core, Region& region, const uint8_t* start, uint64_t bytes);

struct WindowDetails {
    PageBits* pages[pagesPerStretch] = {};
    Marks marks;
    const char* api;
    Tensor tensor;
    Region* region;
    ShortcutNotes notes;
    uint64_t accesses;    // Those that the library has counted, before the last look.
    uint64_t storesSeen;  // Those of all windows, at the last look.
    bool isReadBack;      // Loads have wanted what it stores, so it keeps the written bits up to date.
    uint8_t width;
    bool stores;
    bool wantsMarks;
};

inline uintptr_t Window::end() const { return first + starts + details->width - 1; }

class Windows {
public:
    Windows();

    // For the calling thread.
    void activate();
    void deactivate();

    Window* find(Site site, uintptr_t address, uint32_t buffer) const;
    void open(Core& core, Call call, const Operand& operand);
    Window* mark(Core& core, Window& window, uintptr_t address, uint64_t tag);
    // Brings the written bits up to date.
    void foldStores();
    void close(Core& core);
    // For a kernel that has been stopped.
    void drop();

    const std::vector<Window*>& opened() const { return openWindows; }
    uint64_t freeLoadsLeft() const;
    static uint64_t accessesOf(const Window& window);

private:
    struct Tables;
    struct Release {
        void operator()(Tables* tables) const;
    };

    // The same, and keeps them so. False if they were.
    bool settleStores();
    bool mayBePolling(Window& window);
    bool hasMarks(Core& core, Window& window, uintptr_t address);
    bool mayGoUnseen(Core& core, Window& window, uintptr_t begin, uintptr_t end);
    bool openChunks(Core& core, Window& window, uint64_t chunk, uint64_t count);
    bool takeShortcut(Core& core, Window& window, uintptr_t address, uint64_t tag);
    void joinSiblings();
    void announce(Core& core, Window& window);

    std::unique_ptr<Tables, Release> tables;
    Window* table;
    std::vector<Window*> openWindows;
    std::vector<std::unique_ptr<WindowDetails>> details;  // The first are those of the open windows.
    std::vector<std::unique_ptr<PageBits>> pages;         // Likewise. Those not in use are blank.
    size_t pagesInUse = 0;
    uint32_t looksPutOff = 0;

    // One window's marks in a page. Those with one key may stand for one another.
    struct Share {
        std::pair<uintptr_t, uint64_t> key;
        Window* window;
        PageBits* bits;
    };
    std::vector<Share> shares;
};

}  // namespace ascsim::machine
