#include "replay/trial.h"

#include <cstring>

#include "os/digest.h"

namespace ascsim::replay {

namespace {

// A changed value may be the bound of a loop.
constexpr uint64_t mostGrowth = 4, spareSteps = 4096;

uint64_t keyOf(int64_t place, uint64_t loadedBytes = 0) { return place + (loadedBytes << 57); }

uint64_t keyOf(Places& places, const ScalarStep& step) {
    return keyOf(places.of(*step.core, step.address), step.loads() ? (step.bytes - 1) % 127 + 1 : 0);
}

uint64_t keyOf(Places& places, Core& core, const Instruction& instruction) {
    for (const Operand& operand : instruction) {
        if (operand.writes() && operand.content != Content::Junk) return keyOf(places.of(core, operand.start));
    }
    return 0;
}

uint64_t digestOf(const ScalarStep& store) {
    Digest digest;
    digest.add(store.address, store.bytes);
    return digest.value();
}

uint64_t digestOf(Places& places, Core& core, const Instruction& instruction) {
    Digest digest;
    digest.add(indexOf(instruction.operation) << 16 | instruction.variant);
    digest.add(instruction.scalar);
    // Their lengths follow the data, which a dry run lacks.
    const bool followsData = instruction.kind == Kind::Gather || instruction.kind == Kind::Sort;
    for (const Operand& operand : instruction) {
        digest.add(places.of(core, operand.start));
        if (followsData || operand.content == Content::Junk) continue;
        for (const uint64_t word : {operand.bytes, operand.count, static_cast<uint64_t>(operand.stride)})
            digest.add(word);
        if (operand.listed != nullptr) digest.add(operand.listed->data(), operand.listed->size() * sizeof(Run));
    }
    return digest.value();
}

}  // namespace

void Course::add(Places& places, const ScalarStep& step) {
    steps.push_back({keyOf(places, step), step.loads() ? loaded.size() : digestOf(step)});
    if (step.loads()) loaded.insert(loaded.end(), step.address, step.address + step.bytes);
}

void Course::add(Places& places, Core& core, const Instruction& instruction) {
    steps.push_back({keyOf(places, core, instruction), digestOf(places, core, instruction)});
}

Trial::Trial(Course& before, uint32_t ofCore, uint32_t lastStep, const std::vector<int64_t>& flips)
    : fates(lastStep + 1),
      course(before),
      coreIndex(ofCore),
      flipped(lastStep + 1),
      stepsLeft(mostGrowth * lastStep + spareSteps) {
    for (uint32_t number = 0; course.trials == 0 && number < course.size(); ++number)
        course.byKey[course.steps[number].key].numbers.push_back(number);
    ++course.trials;
    for (size_t i = 0; i + 1 < flips.size(); i += 2) {
        if (static_cast<uint64_t>(flips[i]) <= lastStep) flipped[flips[i]] = flips[i + 1];
    }
}

Course::SameKey* Trial::find(uint64_t key) {
    const auto found = course.byKey.find(key);
    if (found == course.byKey.end()) return nullptr;
    if (std::exchange(found->second.trial, course.trials) != course.trials) found->second.seen = 0;
    return &found->second;
}

void Trial::count() {
    if (stepsLeft-- == 0) stopKernel(stopCode(Outcome::Hang), "timeout");
}

void Trial::compare(uint64_t key, uint64_t digest, uint64_t scalar) {
    count();
    Course::SameKey* same = find(key);
    if (same == nullptr || same->seen == same->numbers.size()) return;
    const uint32_t number = same->numbers[same->seen++];
    if (number < fates.size()) fates[number] = course.steps[number].digest == digest ? Same : Different;
    if (number + 1 != fates.size()) return;
    lastScalar = scalar;
    stop();
}

void Trial::scalarStep(const ScalarStep& step, uint8_t* value) {
    if (step.core->index != coreIndex) return;
    if (!step.loads()) return compare(keyOf(places, step), digestOf(step), step.firstWord());
    count();
    Course::SameKey* same = find(keyOf(places, step));
    if (same == nullptr) return;
    const bool isExtra = same->seen == same->numbers.size();
    const uint32_t number = isExtra ? same->numbers.back() : same->numbers[same->seen++];
    const uint64_t at = course.steps[number].digest;
    std::memcpy(value, &course.loaded[at], std::min<uint64_t>(step.bytes, course.loaded.size() - at));
    if (isExtra || number >= fates.size()) return;
    fates[number] = Same;
    for (uint64_t i = 0; i < step.bytes; ++i) value[i] ^= flipped[number] >> i % 8 * 8;
}

void Trial::ends(Core& core, const Instruction& instruction) {
    if (core.index == coreIndex)
        compare(keyOf(places, core, instruction), digestOf(places, core, instruction), instruction.scalar);
}

}  // namespace ascsim::replay
