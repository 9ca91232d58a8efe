// The runs in a copy that list what a launch does.
#pragma once

#include <functional>
#include <set>

#include "replay/kept.h"
#include "replay/messages.h"
#include "replay/trial.h"

namespace ascsim::replay {

// Which cores write the launch's results, and which read them.
class Outline final : public Follower {
public:
    explicit Outline(const KeptLaunch& of) : launch(of) {}

    std::vector<GlobalAccess> accesses;
    std::set<uint32_t> sites;

private:
    void scalarStep(const ScalarStep& step, uint8_t* value) override;
    void ends(Core& core, const Instruction& instruction) override;
    bool isWritten(const uint8_t* address) const;
    void add(const GlobalAccess& access, bool joins);

    const KeptLaunch& launch;
};

class Log final : public Follower, private AllLinks {
public:
    struct Wanted {
        std::set<uint32_t> blocks;             // Whose steps are counted. Empty for all.
        uint64_t first = 0, end = UINT64_MAX;  // Those that are listed. The run ends with them.
        bool hasDetails = false;
        // If either has any, only those steps are listed, and each is visited.
        std::set<uint64_t> sites, indices;
        std::function<void(Log&)> visit;
        std::map<uint32_t, Course>* courses = nullptr;  // By core.
    };

    explicit Log(Wanted asked) : wanted(std::move(asked)) {}

    void clear();

    std::vector<LoggedStep> steps;
    std::vector<LoggedOperand> operands;
    std::vector<Run> runs;
    std::vector<LoggedLink> links;
    std::vector<uint8_t> values;
    std::set<uint32_t> sites;
    uint64_t counted = 0;
    // Of operands, for every log of the process.
    static std::vector<const char*>& names();

private:
    void scalarStep(const ScalarStep& step, uint8_t* value) override;
    void begins(Core& core, const Instruction& instruction) override;
    void ends(Core& core, const Instruction& instruction) override;
    void paired(const uint8_t* to, uint64_t toBytes, const uint8_t* from, uint64_t fromBytes) override;
    void mixed(Runs to, Runs from) override;
    void chosen(Runs to, const uint8_t* by, uint64_t firstBit, uint64_t bits) override;

    bool follows(const Core& core) const override {
        return wanted.blocks.empty() || wanted.blocks.count(core.block) != 0;
    }
    bool lists(uint32_t site) const;
    void beginStep(Core& core, uint32_t site, Op operation);
    void endStep(bool isListed);
    LoggedOperand& addOperand(const Operand& operand);
    LoggedOperand& addRun(const char* name, const void* start, uint64_t bytes, bool writes, uint32_t grainBits);
    void addRegisters(const Instruction& instruction);
    int64_t keepValues(const Operand& operand);
    void addLink(const LoggedLink& link);
    int64_t bitOf(const uint8_t* address) { return places.of(*issuer, address) * 8; }

    const Wanted wanted;
    Core* issuer = nullptr;
};

}  // namespace ascsim::replay
