#include "machine/memory/windows.h"

#include <sys/mman.h>
#include "machine/constraint.h"

#include <cstring>
#include <numeric>
#include <utility>

#include "machine/core/vector_task.h"
#include "machine/machine.h"
#include "machine/worker.h"

namespace ascsim::machine {

namespace {

constexpr size_t windowCount = size_t{1} << windowBits, mostOpen = windowCount / 4;
constexpr size_t mostPagesInUse = 8192;
constexpr int32_t accessesPerLook = 16384;
constexpr uint32_t mostLooksPutOff = 256;
// Up to this many runs are listed one by one, and their site stays theirs.
constexpr size_t fewRuns = 8;

// Below the floor, an address may be an offset into an on-chip memory.
constexpr uintptr_t freeFloor = UINT32_MAX, noFreeLoads = UINTPTR_MAX;
constexpr int64_t freeLoadsPerLook = 1 << 19;

Window closedWindows[windowCount];
Shortcuts noShortcuts;

bool isScattered(const Marks& marks) {
    if (marks.size() > fewRuns && marks.back().start - marks.front().start >= marks.size() * markedPageBytes)
        return true;
    size_t runs = 0;
    uintptr_t openEnd = 0;  // Of a run that reaches the end of its line.
    for (const MarkedPage& page : marks) {
        if (openEnd == page.start && page.bits->isFull()) {
            openEnd += markedPageBytes;
            continue;
        }
        page.bits->forEachLine([&](size_t index, uint64_t bits) {
            const uintptr_t line = page.start + index * 64;
            runs += __builtin_popcountll(bits & ~(bits << 1 | (openEnd == line)));
            openEnd = bits >> 63 != 0 ? line + 64 : 0;
        });
        if (runs > fewRuns) return true;
    }
    return false;
}

bool isBlank(const MarkedPage& page) { return page.bits->isBlank(); }

void issueAccess(Call call, const Tensor& tensor, uint64_t width, bool stores, void* value, Caching caching,
                 bool opens) {
    Instruction single(call, stores ? Op::ScalarStore : Op::ScalarLoad, Pipe::S, Type::None);
    Operand& element = single.use("element", tensor, stores ? Access::Write : Access::Read, width).aligned(1);
    single.caching = tensor.memory == Memory::GM ? caching : Caching::None;
    single.work = 1;
    single.callerAccesses = value == nullptr;
    single.issue([&] {
        if (value == nullptr && stores && tensor.memory == Memory::GM)
            core().lastPointerStore = {call, element.start, width};
        if (value != nullptr)
            stores ? std::memcpy(element.start, value, width) : std::memcpy(value, element.start, width);
    });
    if (opens && currentLaunch().plan.rerun == nullptr) core().worker->windows.open(core(), call, element);
}

}  // namespace

ASCSIM_QUICK_TLS Window* windowTable = closedWindows;

struct Windows::Tables {
    Window windows[windowCount];
    Shortcuts shortcuts;
};

// Most kernels touch none of it, and so pay for no page.
Windows::Windows()
    : tables(static_cast<Tables*>(
          mmap(nullptr, sizeof(Tables), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    if (tables.get() == MAP_FAILED) fail("there is no memory left for a thread");
    table = tables->windows;
    tables->shortcuts.freeFloor = noFreeLoads;
}

void Windows::Release::operator()(Tables* tables) const { munmap(tables, sizeof(Tables)); }

void Windows::activate() { windowTable = table, ascsim_shortcuts = &tables->shortcuts; }

void Windows::deactivate() { windowTable = closedWindows, ascsim_shortcuts = &noShortcuts; }

uint64_t Windows::freeLoadsLeft() const {
    return std::accumulate(std::begin(tables->shortcuts.freeLoads), std::end(tables->shortcuts.freeLoads), uint64_t{0});
}

uint64_t Windows::accessesOf(const Window& window) {
    return window.details->accesses + (accessesPerLook - window.accessesLeft) +
           window.details->notes.accesses(window.details->width);
}

Window* Windows::find(Site site, uintptr_t address, uint32_t buffer) const {
    for (size_t i = homeOfWindow(site, address, buffer); table[i].site != nullptr; i = (i + 1) % windowCount) {
        if (table[i].covers(site, address, buffer)) return &table[i];
    }
    return nullptr;
}

// Later accesses of the site may be marked where they cannot be out of bounds.
void Windows::open(Core& core, Call call, const Operand& operand) {
    const uintptr_t address = reinterpret_cast<uintptr_t>(operand.start);
    Region& region = *operand.region;
    const uint8_t* start = region.start;
    const uint8_t* end = start + region.paddedBytes;
    if (operand.memory == Memory::GM) {
        end = start + static_cast<const Allocation&>(region).bytes;
    } else if (operand.buffer != nullptr) {
        start = std::max<const uint8_t*>(start, operand.buffer->start);
        end = std::min<const uint8_t*>(end, operand.buffer->start + operand.buffer->bytes);
    }
    const uintptr_t stretch = address >> stretchShift << stretchShift;
    const uintptr_t first = std::max(stretch, reinterpret_cast<uintptr_t>(start));
    const uintptr_t stop = std::min(stretch + (uintptr_t{1} << stretchShift), reinterpret_cast<uintptr_t>(end));
    if (address < first || address + operand.bytes > stop) return;
    if (operand.memory != Memory::GM) region.usedBytes = std::max<uint64_t>(region.usedBytes, end - region.start);

    size_t place = homeOfWindow(call.site, address, operand.tensor->buffer);
    while (table[place].site != nullptr) place = (place + 1) % windowCount;
    if (details.size() == openWindows.size()) details.push_back(std::make_unique<WindowDetails>());
    WindowDetails& own = *details[openWindows.size()];
    own.api = call.api;
    own.tensor = *operand.tensor;
    own.region = &region;
    own.accesses = own.storesSeen = 0;
    own.isReadBack = false;
    own.width = static_cast<uint8_t>(operand.bytes);
    own.stores = operand.writes();
    // With no checks, only what may have to be undone is of interest. A load that depends on another block follows a
    // signal or a flush, which is seen.
    own.wantsMarks =
        core.worker->keepsOrder || !core.observers->needOneThread.empty() || (own.stores && region.isGlobal);
    const uintptr_t writtenBase =
        reinterpret_cast<uintptr_t>(region.written.words()) - reinterpret_cast<uintptr_t>(region.start) / 64 * 8;
    table[place] = {call.site,
                    first,
                    static_cast<uint32_t>(stop - first - operand.bytes + 1),
                    operand.tensor->buffer,
                    own.pages,
                    core.worker->checks ? writtenBase : 0,
                    accessesPerLook,
                    false,
                    &own};
    openWindows.push_back(&table[place]);
    core.hasOpenWindows = true;
}

// A loop that waits for another core reads global memory and stores nothing. One that does store is looked at rarely.
bool Windows::mayBePolling(Window& window) {
    if (window.details->stores || window.details->tensor.memory != Memory::GM) return false;
    uint64_t stores = 0;
    for (const Window* other : openWindows) stores += other->details->stores ? accessesOf(*other) + 1 : 0;
    // Closing costs more with each page, so it comes that much more rarely.
    const bool isDue =
        std::exchange(window.details->storesSeen, stores) == stores && looksPutOff * fewRuns >= pagesInUse / 2;
    return ++looksPutOff > mostLooksPutOff * openWindows.size() || isDue;
}

// False if there are too many pages.
inline bool Windows::hasMarks(Core& core, Window& window, uintptr_t address) {
    PageBits*& marks = window.marksAt(address);
    if (marks != nullptr) return true;
    if (pagesInUse == mostPagesInUse) return false;
    WindowDetails& own = *window.details;
    const uintptr_t page = address & -markedPageBytes;
    if (own.stores && own.tensor.memory == Memory::GM)
        saveForUndo(core, *own.region, reinterpret_cast<const uint8_t*>(page), markedPageBytes);
    if (pagesInUse == pages.size()) pages.push_back(std::make_unique<PageBits>());
    own.marks.push_back({page, marks = pages[pagesInUse++].get()});
    return true;
}

// The kernel's own code looks at no written bits.
bool Windows::mayGoUnseen(Core& core, Window& window, uintptr_t begin, uintptr_t end) {
    const WindowDetails& own = *window.details;
    const auto start = reinterpret_cast<uintptr_t>(own.region->start);
    // A debugger shows which elements are written, so it must hear of each first store at once.
    const bool isWatched = own.isReadBack || core.worker->machine.options.breaksAtErrors;
    const bool needsValues = window.writtenBase != 0 && (!own.stores || isWatched);
    if (needsValues && !own.region->written.all(begin - start, end - start)) return false;
    return hasMarks(core, window, begin) && hasMarks(core, window, end - 1);
}

bool Windows::openChunks(Core& core, Window& window, uint64_t chunk, uint64_t count) {
    const uint64_t chunkBytes = ShortcutNotes::chunkElements * window.details->width;
    const uintptr_t begin = window.first + chunk * chunkBytes;
    const uintptr_t end = std::min(begin + count * chunkBytes, window.end());
    if (!mayGoUnseen(core, window, begin, end)) return false;
    window.details->notes.open(window, chunk, (end - begin + chunkBytes - 1) / chunkBytes);
    return true;
}

inline bool Windows::takeShortcut(Core& core, Window& window, uintptr_t address, uint64_t tag) {
    WindowDetails& own = *window.details;
    if (!own.wantsMarks) return own.notes.grant(window, tag, accessesPerLook, false), true;
    const uint64_t element = (address - window.first) >> __builtin_ctz(own.width);
    const uint64_t chunk = element / ShortcutNotes::chunkElements;
    const bool runs = own.notes.runsUpTo(address, element);
    if (!own.notes.isOpen(chunk)) {
        // A loop that has come from the chunk before will go on to the next.
        const uint64_t inPage = markedPageBytes / ShortcutNotes::chunkElements / own.width;
        const bool hasOpenedMany = !runs && own.notes.isOpen(chunk - 1) && openChunks(core, window, chunk, inPage);
        if (!hasOpenedMany && !openChunks(core, window, chunk, 1)) return false;
    }
    own.notes.note(element);
    own.notes.grant(window, tag, accessesPerLook, true);
    const uintptr_t next = address + own.width;
    const uintptr_t limit = std::min(roundUp(next, markedPageBytes), window.end() & -uintptr_t{own.width});
    if (runs && next < limit && mayGoUnseen(core, window, next, limit)) own.notes.grantRun(window, next, limit);
    return true;
}

// Null if the access must be an instruction.
inline Window* Windows::mark(Core& core, Window& window, uintptr_t address, uint64_t tag) {
    WindowDetails& own = *window.details;
    if (window.accessesLeft == 0 || own.notes.isDue()) {
        if (mayBePolling(window)) return core.polling.rereads(), nullptr;
        own.accesses += accessesPerLook - std::exchange(window.accessesLeft, accessesPerLook);
        own.notes.withdraw(window);
        if (!own.wantsMarks && !own.stores) {
            tables->shortcuts.freeFloor = freeFloor;
            std::fill(std::begin(tables->shortcuts.freeLoads), std::end(tables->shortcuts.freeLoads), freeLoadsPerLook);
        }
    }
    if (tag != 0 && (address & (own.width - 1)) == 0 && window.first % blockBytes == 0 &&
        takeShortcut(core, window, address, tag))
        return --window.accessesLeft, &window;
    if (!hasMarks(core, window, address)) return nullptr;
    if (own.stores) return window.mark<true>(address, own.width) ? &window : nullptr;
    return window.mark<false>(address, own.width) || (settleStores() && window.mark<false>(address, own.width))
               ? &window
               : nullptr;
}

void Windows::foldStores() {
    for (Window* window : openWindows) {
        if (window->details->stores) window->details->notes.fold(*window);
    }
}

bool Windows::settleStores() {
    bool hasAny = false;
    for (Window* window : openWindows) {
        WindowDetails& own = *window->details;
        if (!own.stores || own.isReadBack || own.notes.isEmpty()) continue;
        own.notes.fold(*window);
        hasAny = own.isReadBack = true;
    }
    return hasAny;
}

// The sites of an unrolled loop each touch every n-th element. In each line, the first of them stands for all.
void Windows::joinSiblings() {
    const auto byKey = [](const Share& a, const Share& b) { return a.key < b.key; };
    shares.clear();
    for (Window* window : openWindows) {
        const WindowDetails& own = *window->details;
        if (accessesOf(*window) <= fewRuns || !isScattered(own.marks)) continue;
        const uint64_t kind = uint64_t{window->buffer} << 2 | own.stores << 1 | own.tensor.raw;
        for (const MarkedPage& page : own.marks) shares.push_back({{kind, page.start}, window, page.bits});
    }
    std::stable_sort(shares.begin(), shares.end(), byKey);
    for (size_t first = 0, end = 0; first < shares.size(); first = end) {
        bool changed = false;
        while (end < shares.size() && shares[end].key == shares[first].key) changed |= shares[end++].window->changed;
        for (size_t i = first; i < end; ++i) {
            shares[i].window->changed = changed;
            for (size_t later = i + 1; later < end && !shares[i].bits->isBlank(); ++later)
                shares[i].bits->takeSharedLines(*shares[later].bits);
        }
    }
}

void Windows::announce(Core& core, Window& window) {
    WindowDetails& own = *window.details;
    const uint64_t accesses = accessesOf(window);
    if (accesses == 0) return;
    Tensor tensor = own.tensor;
    tensor.address = reinterpret_cast<uint8_t*>(window.first);
    Instruction batch({window.site, own.api}, own.stores ? Op::ScalarStore : Op::ScalarLoad, Pipe::S, Type::None);
    Operand& marked = batch.use("element", tensor, own.stores ? Access::Write : Access::Read);
    marked.aligned(1).holds(Content::Separate);
    Marks& marks = core.batchMarks;
    marks.clear();
    std::remove_copy_if(own.marks.begin(), own.marks.end(), std::back_inserter(marks), isBlank);
    uint64_t bytes = 0;
    if (accesses > fewRuns && isScattered(marks)) {
        marked.marks = &marks;
        for (size_t i = 0; i < marks.size() && bytes < accesses * own.width && !own.stores; ++i) {
            marks[i].bits->forEachLine([&](size_t, uint64_t bits) { bytes += __builtin_popcountll(bits); });
        }
    } else {
        forEachMarkedRun(marks, [&](uintptr_t begin, uintptr_t end) {
            marked.add(begin - window.first, end - begin);
            bytes += end - begin;
        });
    }
    if (!own.stores && tensor.memory == Memory::GM) core.polling.countPasses(window.site, accesses, bytes / own.width);
    batch.isBatch = true;
    batch.mayChange = window.changed;
    batch.caching = tensor.memory == Memory::GM ? Caching::Cached : Caching::None;
    batch.work = accesses;
    batch.variant = own.width;
    batch.issue([] {});
}

void Windows::close(Core& core) {
    core.hasOpenWindows = false;
    const Call lastCall = core.lastCall;
    if (pagesInUse != 0 || !core.worker->keepsOrder) {
        for (Window* window : openWindows) {
            window->details->notes.fold(*window);
            Marks& marks = window->details->marks;
            const auto byStart = [](const MarkedPage& a, const MarkedPage& b) { return a.start < b.start; };
            if (!std::is_sorted(marks.begin(), marks.end(), byStart)) std::sort(marks.begin(), marks.end(), byStart);
        }
        if (openWindows.size() > 1) joinSiblings();
        // Stores go first, so that the model of the cache has seen them when it looks at the loads.
        for (const bool stores : {true, false}) {
            for (Window* window : openWindows) {
                if (window->details->stores == stores) announce(core, *window);
            }
        }
    }
    drop();
    core.lastCall = lastCall;
}

void Windows::drop() {
    for (Window* window : openWindows) {
        WindowDetails& own = *window->details;
        for (const MarkedPage& page : own.marks) {
            page.bits->clear();
            window->marksAt(page.start) = nullptr;
        }
        own.marks.clear();
        own.notes.drop();
        window->site = nullptr;
    }
    openWindows.clear();
    pagesInUse = looksPutOff = 0;
    tables->shortcuts.freeFloor = noFreeLoads;
}

void closeWindows(Core& core) { core.worker->windows.close(core); }

Window* markSlowly(Site site, uintptr_t address, unsigned width, bool stores, uint32_t buffer, uint64_t tag) {
    if (!onCore()) return nullptr;
    Windows& windows = core().worker->windows;
    Window* window = windows.find(site, address, buffer);
    const bool isAlike = window != nullptr && window->details->width == width && window->details->stores == stores;
    return isAlike ? windows.mark(core(), *window, address, tag) : nullptr;
}

void accessSlowly(Call call, const Tensor& tensor, uint64_t width, bool stores, void* value, bool opens) {
    checkConstraints(
        call, constraints::ElementAccess{.isInUbOrGlobal = tensor.memory == Memory::UB || tensor.memory == Memory::GM});
    Core& current = core(call);
    if (VectorTask* task = current.task;
        task != nullptr && value != nullptr && task->access({call, tensor.address, width, stores})) {
        stores ? std::memcpy(tensor.address, value, width) : std::memcpy(value, tensor.address, width);
        return;
    }
    Windows& windows = current.worker->windows;
    // Otherwise the other windows stay open. No order can change between scalar accesses, except by one of them.
    if (windows.find(call.site, reinterpret_cast<uintptr_t>(tensor.address), tensor.buffer) != nullptr ||
        windows.opened().size() == mostOpen || current.polling.needsTurn(stores && tensor.memory == Memory::GM)) {
        enter(call);
    }
    // The load may be of what a store has only noted.
    if (!stores) windows.foldStores();
    const bool othersOpen = std::exchange(current.hasOpenWindows, false);
    current.holdsTurn = othersOpen;
    issueAccess(call, tensor, width, stores, value, Caching::Cached, opens);
    current.holdsTurn = false;
    current.hasOpenWindows |= othersOpen;
}

void accessAlone(Call call, const Tensor& tensor, uint64_t width, bool stores, void* value, Caching caching) {
    issueAccess(call, tensor, width, stores, value, caching, false);
}

void saveForUndo(Core& core, Region& region, const uint8_t* start, uint64_t bytes) {
    Worker& worker = *core.worker;
    if (!worker.keepsJournal && !worker.keepsInputs) return;
    region.clip(start, bytes, [&](uint64_t begin, uint64_t end) {
        worker.journal.save(worker, static_cast<Allocation&>(region), begin, end, worker.launch->attempt);
    });
}

}  // namespace ascsim::machine

__thread ascsim::Shortcuts* ascsim_shortcuts = &ascsim::machine::noShortcuts;
