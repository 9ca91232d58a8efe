// Instructions that only move bytes about: gathers, transposes and sorts.
#pragma once

#include <vector>

#include "api/vector/lanes.h"
#include "machine/core/core.h"

namespace ascsim::vector {

inline void copyWord(void* to, const void* from, uint32_t bytes) {
    // With a constant size, each of these is one load and one store.
    switch (bytes) {
        case 2:
            std::memcpy(to, from, 2);
            break;
        case 4:
            std::memcpy(to, from, 4);
            break;
        case 8:
            std::memcpy(to, from, 8);
            break;
        default:
            std::memcpy(to, from, bytes);
    }
}

// `forEachMove(move)` calls move(to, from, bytes) for each piece, and must give the same pieces each time. Every piece
// is read before any is written. `check` runs once the operands are known to be in bounds. `choices` links the results
// to whatever has picked their sources.
template <typename ForEachMove, typename Check, typename Choices>
void issueMoves(Instruction& instruction, ForEachMove&& forEachMove, Check&& check, Choices&& choices) {
    const auto links = [&](Link link) {
        forEachMove([&](uint8_t* to, const uint8_t* from, uint32_t bytes) { link(to, bytes, from, bytes); });
        if (link.all != nullptr) choices(*link.all);
    };
    const auto body = [&] {
        check();
        // Elements of up to 8 bytes are the rule, so a piece is staged as words.
        struct Staged {
            uint8_t* to;
            uint64_t word;
            uint32_t bytes;
        };
        auto& staged = workersScratch().get<std::vector<Staged>>();
        staged.clear();
        forEachMove([&](uint8_t* to, const uint8_t* from, uint32_t bytes) {
            for (uint32_t done = 0; done < bytes; done += 8) {
                staged.push_back({to + done, 0, std::min(bytes - done, 8u)});
                copyWord(&staged.back().word, from + done, staged.back().bytes);
            }
        });
        for (const Staged& piece : staged) copyWord(piece.to, &piece.word, piece.bytes);
    };
    instruction.issue(body, links);
}

template <typename ForEachMove, typename Check>
void issueMoves(Instruction& instruction, ForEachMove&& forEachMove, Check&& check) {
    issueMoves(instruction, forEachMove, check, [](AllLinks&) {});
}

}  // namespace ascsim::vector
