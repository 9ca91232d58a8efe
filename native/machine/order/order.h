// Happens-before order, as vector clocks: between the pipes of a core, and between the cores of a launch.
#pragma once

#include <vector>

#include "machine/types.h"

namespace ascsim::machine {

// A scalar load ends before the next instruction starts, and a scalar store need not. So loads are counted apart, in
// the counter that PIPE_ALL leaves free.
constexpr Pipe scalarLoads = Pipe::All;

// For each pipe, how much of its work has ended.
struct Clocks {
    alignas(16) uint32_t counters[pipeCount] = {};

    uint32_t& operator[](Pipe pipe) { return counters[indexOf(pipe)]; }
    uint32_t operator[](Pipe pipe) const { return counters[indexOf(pipe)]; }

    // These two move whole vectors: a load that spans a smaller, recent store stalls the host's CPU.
    void join(const Clocks& other) {
        for (size_t i = 0; i < 2; ++i) half(i) = half(i) < other.half(i) ? other.half(i) : half(i);
    }
    void assign(const Clocks& other, Pipe counter, uint32_t clock) {
        const uint32_t wanted = static_cast<uint32_t>(counter);
        half(0) = Half{0, 1, 2, 3} == wanted ? Half{} + clock : other.half(0);
        half(1) = Half{4, 5, 6, 7} == wanted ? Half{} + clock : other.half(1);
    }

private:
    using Half = uint32_t __attribute__((vector_size(16)));

    Half& half(size_t index) { return reinterpret_cast<Half*>(counters)[index]; }
    const Half& half(size_t index) const { return reinterpret_cast<const Half*>(counters)[index]; }
};

// The clocks of each core of a launch, by its index. Cores past the end have none.
struct Knowledge {
    std::vector<Clocks> cores;

    Clocks& of(uint32_t core) {
        if (core >= cores.size()) cores.resize(core + 1);
        return cores[core];
    }

    void join(const Knowledge& other) {
        if (other.cores.size() > cores.size()) cores.resize(other.cores.size());
        for (size_t i = 0; i < other.cores.size(); ++i) cores[i].join(other.cores[i]);
    }

    bool covers(uint32_t core, Pipe counter, uint32_t clock) const {
        return core < cores.size() && cores[core][counter] >= clock;
    }
};

class Order {
public:
    Order() {
        for (Clocks& row : known) row[scalarLoads] = UINT32_MAX;
    }

    // The clock of the instruction that is being issued. Scalar accesses share one until something tells them apart.
    uint32_t now(Pipe counter) const { return issued[counter] + 1; }
    void count(Pipe pipe) { issued[pipe] += pipe != Pipe::S; }

    // What has ended before the pipe starts its next instruction.
    const Clocks& before(Pipe pipe) const { return known[indexOf(pipe)]; }
    const Clocks& issuedSoFar() const { return issued; }

    // What has ended once all the pipe's work so far has.
    void release(Pipe pipe, Clocks& into) {
        issued[pipe] += pipe == Pipe::S;
        into.assign(known[indexOf(pipe)], pipe, issued[pipe]);
    }

    void acquire(Pipe pipe, const Clocks& ended) {
        if (pipe != Pipe::S) return known[indexOf(pipe)].join(ended);
        // S issues everything, so what it waits for precedes every later instruction.
        const Clocks news = ended;
        for (Clocks& row : known) row.join(news);
    }

    void link(Pipe from, Pipe to) {
        if (from == to && from != Pipe::S) {
            known[indexOf(to)][from] = issued[from];
        } else {
            Clocks ended;
            release(from, ended);
            acquire(to, ended);
        }
    }

    // For a pipe that stands for another core: its next instruction follows these, and its own earlier ones.
    void followOnly(Pipe pipe, const Clocks& ended) { known[indexOf(pipe)].assign(ended, pipe, issued[pipe]); }

    void barrierOnAll() {
        ++issued[Pipe::S];
        acquire(Pipe::S, issued);
    }

    // Adds to `into` what another core learns when this pipe signals it.
    void publish(Pipe pipe, uint32_t self, Knowledge& into) {
        Clocks ended;
        release(pipe, ended);
        ended[scalarLoads] = ++issued[scalarLoads];
        into.join(others);
        into.of(self).join(ended);
    }

    // A wait for another core stalls S, so it holds for every pipe.
    void learn(const Knowledge& news, uint32_t self) {
        others.join(news);
        if (self < news.cores.size()) acquire(Pipe::S, news.cores[self]);
    }

    const Knowledge& ofOtherCores() const { return others; }

private:
    Clocks issued;
    Clocks known[pipeCount];
    Knowledge others;
};

}  // namespace ascsim::machine
