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
        if (entry->second != nullptr) entry->second->addRange(first, last);
    }
}

void ByteSet::addPage(uintptr_t start, const PageBits* bits, bool asLines) {
    const auto [entry, isNew] = pages.try_emplace(start);
    std::unique_ptr<PageBits>& own = entry->second;
    if (bits == nullptr || bits->isFull()) return own.reset();
    if (isNew) own = std::make_unique<PageBits>();
    if (own == nullptr) return;
    bits->forEachLine([&](size_t line, uint64_t added) { own->add(line, asLines ? allBits : added); });
    if (own->isFull()) own.reset();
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
        if (bits == nullptr || found->second == nullptr) return true;
        uint64_t common = 0;
        bits->forEachLine([&](size_t line, uint64_t own) { common |= own & found->second->bitsOf(line); });
        if (common != 0) return true;
    }
    return false;
}

}  // namespace ascsim::machine
