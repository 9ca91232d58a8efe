// The copies that wait to be served, the earliest first. It is a tournament, because the host cannot foresee the
// branches of a heap.
#pragma once

#include <cstring>
#include <vector>

#include "machine/types.h"

namespace ascsim::timing {

struct Turn {
    double start;  // Not below 0, so its bits are in the order of its value.
    uint32_t core;
    Pipe pipe;
};

class Turns {
public:
    bool empty() const { return winners[1] == nobody; }

    Turn top() const {
        Turn turn{0, static_cast<uint32_t>(winners[1] >> 32), static_cast<Pipe>(winners[1] >> seatBits)};
        const auto bits = static_cast<uint64_t>(winners[1] >> 64);
        std::memcpy(&turn.start, &bits, sizeof bits);
        return turn;
    }

    void pop() {
        freeSeats.push_back(winners[1] % (1 << seatBits));
        play(freeSeats.back(), nobody);
    }

    void push(double start, uint32_t core, Pipe pipe) {
        if (freeSeats.empty()) grow();
        const uint32_t seat = freeSeats.back();
        freeSeats.pop_back();
        uint64_t bits;
        std::memcpy(&bits, &start, sizeof bits);
        play(seat, Key{bits} << 64 | (uint64_t{core} << 32 | machine::indexOf(pipe) << seatBits | seat));
    }

private:
    using Key = __uint128_t;  // The start, the core, the pipe and the seat.
    static constexpr Key nobody = ~Key{0};
    static constexpr unsigned seatBits = 24;

    void play(uint32_t seat, Key key) {
        size_t node = winners.size() / 2 + seat;
        for (; node > 1; node /= 2) {
            winners[node] = key;
            const Key rival = winners[node ^ 1];
            key = rival < key ? rival : key;
        }
        winners[1] = key;
    }

    void grow() {
        const std::vector<Key> seated(winners.begin() + winners.size() / 2, winners.end());
        winners.assign(2 * winners.size(), nobody);
        for (uint32_t seat = 0; seat < seated.size(); ++seat) {
            play(seat, seated[seat]);
            freeSeats.push_back(seated.size() + seat);
        }
    }

    std::vector<Key> winners{nobody, nobody};  // The root is at 1, and the second half is the seats.
    std::vector<uint32_t> freeSeats{0};
};

}  // namespace ascsim::timing
