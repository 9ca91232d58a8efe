#include "machine/memory/byte_set.h"

namespace ascsim::machine {

void ByteSet::add(uintptr_t begin, uintptr_t end) {
    for (uintptr_t start = begin & -markedPageBytes; start < end; start += markedPageBytes) {
        const uint64_t first = std::max(begin, start) - start, last = std::min(end - start, markedPageBytes);
        const auto [entry, isNew] = pages.try_emplace(start);
        if (last - first == markedPageBytes) {
            entry->second = nullptr;
            continue;
        }
        if (isNew) entry->second = std::make_unique<PageBits>();
        if (entry->second != nullptr) assignBits(entry->second->words, first, last, true);
    }
}

void ByteSet::addPage(uintptr_t start, const PageBits* bits, bool asLines) {
    const auto [entry, isNew] = pages.try_emplace(start);
    std::unique_ptr<PageBits>& own = entry->second;
    if (bits == nullptr) return own.reset();
    if (isNew) own = std::make_unique<PageBits>();
    if (own == nullptr) return;
    uint64_t common = allBits;
    for (size_t i = 0; i < PageBits::wordCount; ++i)
        common &= own->words[i] |= asLines && bits->words[i] != 0 ? allBits : bits->words[i];
    if (common == allBits) own.reset();
}

void ByteSet::add(const Marks& marks) {
    for (const MarkedPage& page : marks) addPage(page.start, page.bits, false);
}

void ByteSet::add(const ByteSet& other, bool asLines) {
    for (const auto& [start, bits] : other.pages) addPage(start, bits.get(), asLines);
}

bool ByteSet::meets(const ByteSet& other) const {
    for (const auto& [start, bits] : pages) {
        const auto found = other.pages.find(start);
        if (found == other.pages.end()) continue;
        for (size_t i = 0; i < PageBits::wordCount; ++i) {
            const uint64_t theirs = found->second == nullptr ? allBits : found->second->words[i];
            if (((bits == nullptr ? allBits : bits->words[i]) & theirs) != 0) return true;
        }
    }
    return false;
}

}  // namespace ascsim::machine
