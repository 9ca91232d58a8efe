// Nothing follows a value through a kernel's own C++. So one core's code is run again, with each load giving what it
// gave before, except for a few. The steps that then differ depend on those few.
#pragma once

#include <unordered_map>

#include "replay/follower.h"

namespace ascsim::replay {

// A core's steps, as a run with real data had them.
class Course {
public:
    void add(Places& places, const ScalarStep& step);
    void add(Places& places, Core& core, const Instruction& instruction);
    size_t size() const { return steps.size(); }

private:
    friend class Trial;

    // Another path may lead to the same store, so a step is known by its address, and by how many there came before it.
    struct Step {
        uint64_t key;
        uint64_t digest;  // Of its arguments. For a load, where its bytes are in `loaded`.
    };
    struct SameKey {
        std::vector<uint32_t> numbers;
        uint32_t seen = 0, trial = 0;
    };

    std::vector<Step> steps;
    std::vector<uint8_t> loaded;
    std::unordered_map<uint64_t, SameKey> byKey;
    uint32_t trials = 0;
};

class Trial final : public Follower {
public:
    enum Fate : uint8_t { NotReached, Same, Different };

    // `flips` has pairs of a load's number and bits, by number.
    Trial(Course& before, uint32_t ofCore, uint32_t lastStep, const std::vector<int64_t>& flips);

    bool isDry() const override { return true; }
    bool follows(const Core& core) const override { return core.index == coreIndex; }

    std::vector<Fate> fates;  // Of the steps up to the last.
    uint64_t lastScalar = 0;  // What the last step was given.

private:
    void scalarStep(const ScalarStep& step, uint8_t* value) override;
    void ends(Core& core, const Instruction& instruction) override;
    void compare(uint64_t key, uint64_t digest, uint64_t scalar);
    void count();
    Course::SameKey* find(uint64_t key);

    Course& course;
    const uint32_t coreIndex;
    std::vector<uint64_t> flipped;
    uint64_t stepsLeft;
};

}  // namespace ascsim::replay
