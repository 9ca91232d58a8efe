// Copies of the pages of global memory that a launch overwrites, so that it can be undone: when its blocks turn out to
// need one thread, and when a call from Python has a fault. The first worker to write to a page saves it.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "machine/memory/global_memory.h"

namespace ascsim::machine {

struct Worker;

struct alignas(64) SavedPage {
    uint8_t bytes[Allocation::savedPageBytes];
    uint64_t written[Allocation::savedPageBytes / 64];
};

// Fresh memory would cost more in page faults than the copying does.
class SparePages {
public:
    // At least one. For any thread.
    void take(std::vector<std::shared_ptr<SavedPage>>& into);
    void giveBack(std::shared_ptr<SavedPage> page);

private:
    std::mutex mutex;
    std::vector<std::shared_ptr<SavedPage>> pages;
};

class Journal {
public:
    struct Entry {
        Allocation* allocation;
        uint64_t begin, end;
        std::shared_ptr<SavedPage> copy;  // Null if nothing had ever written to the allocation.
        bool wasAllWritten;
    };

    explicit Journal(SparePages& from) : spare(from) {}

    // Before the bytes are written. They are offsets, and lie in the allocation.
    void save(Worker& worker, Allocation& allocation, uint64_t begin, uint64_t end, uint32_t attempt) {
        for (uint64_t page = begin / Allocation::savedPageBytes; page * Allocation::savedPageBytes < end; ++page) {
            if (__atomic_load_n(&allocation.savedIn[page], __ATOMIC_ACQUIRE) != attempt)
                savePage(worker, allocation, page);
        }
    }

    // On the thread that saved, before another restores.
    static void finishSaving();
    // Latest first. With `asWritten`, all that is restored counts as holding a value.
    void restore(bool asWritten = false);
    void clear();
    void append(Journal& later);
    void forget(const Allocation& allocation);

    const std::vector<Entry>& saved() const { return entries; }

private:
    void savePage(Worker& worker, Allocation& allocation, uint64_t page);

    SparePages& spare;
    std::vector<std::shared_ptr<SavedPage>> atHand;
    std::vector<Entry> entries;
};

// The journals of all the launches between keep() and drop().
class Undo {
public:
    explicit Undo(SparePages& spare) : kept(spare) {}

    void keep() { keeps = true; }
    void drop(bool restores);
    bool isKept() const { return keeps; }
    void add(Journal& journal) { kept.append(journal); }
    void forget(const Allocation& allocation) { kept.forget(allocation); }

    // Even, and never 0. One more than this marks a page that is being saved.
    uint32_t nextAttempt() { return attempts += attempts + 2 == 0 ? 4 : 2; }

    bool keepsInputs = false;  // Launches may be run again, and so save what they overwrite of their inputs.

private:
    Journal kept;
    bool keeps = false;
    uint32_t attempts = 0;
};

}  // namespace ascsim::machine
