// An overflow on the way to a result. Kernels overflow on purpose too, as in 1 / (1 + exp(-x)), so the infinity is
// followed, and is reported only if further arithmetic leaves no finite value and that is stored.
#include <algorithm>
#include <cstring>
#include <optional>

#include "ascsim/vector_operations.h"
#include "checks/checks.h"
#include "machine/finding.h"
#include "machine/memory/definedness.h"
#include "machine/order/footprint.h"

namespace ascsim::checks {

using namespace machine;

namespace {

constexpr size_t mostFollowed = 32;

uint32_t exponentBits(Type type) {
    return type == Type::Float ? 0x7F800000 : type == Type::Half ? 0x7C00 : type == Type::BFloat16 ? 0x7F80 : 0;
}

template <typename Word>
bool holdsNonFinite(const Region& region, const uint8_t* start, uint64_t bytes, Word exponent) {
    typedef Word Words __attribute__((vector_size(16)));
    decltype(Words{} == Words{}) found{};
    uint64_t at = 0;
    for (Words words; at + sizeof words <= bytes; at += sizeof words) {
        std::memcpy(&words, start + at, sizeof words);
        found |= (words & exponent) == exponent;
    }
    const decltype(found) none{};
    if (std::memcmp(&found, &none, sizeof found) != 0) at = 0;
    for (Word word; at + sizeof word <= bytes; at += sizeof word) {
        std::memcpy(&word, start + at, sizeof word);
        if ((word & exponent) == exponent && isDefined(region, start + at, sizeof word)) return true;
    }
    return false;
}

bool holdsNonFinite(const Operand& operand, Type type) {
    const uint32_t exponent = exponentBits(type);
    bool found = false;
    if (exponent == 0) return false;
    forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) {
        found = found || (type == Type::Float ? holdsNonFinite<uint32_t>(*operand.region, start, bytes, exponent)
                                              : holdsNonFinite<uint16_t>(*operand.region, start, bytes, exponent));
    });
    return found;
}

Type sourceTypeOf(const Instruction& instruction) {
    return instruction.sourceType == Type::None ? instruction.type : instruction.sourceType;
}

bool hasFiniteSources(const Instruction& instruction) {
    const Type type = sourceTypeOf(instruction);
    const uint32_t exponent = exponentBits(type);
    return (exponent == 0 || (instruction.scalar & exponent) != exponent) &&
           std::none_of(instruction.begin(), instruction.end(),
                        [&](const Operand& operand) { return feeds(operand) && holdsNonFinite(operand, type); });
}

bool isResult(const Operand& operand) {
    return operand.writes() && operand.content == Content::Data && !operand.empty();
}

bool worksInPlace(const Instruction& instruction) {
    for (const Operand& result : instruction) {
        for (const Operand& source : instruction) {
            if (result.writes() && feeds(source) && !result.empty() && hullOf(result).meets(hullOf(source)))
                return true;
        }
    }
    return false;
}

bool isArithmetic(const Instruction& instruction) {
    const auto variant = static_cast<VectorOp>(instruction.variant);
    if (instruction.operation == Op::Elementwise) return variant != VectorOp::Move && variant != VectorOp::Cast;
    return instruction.kind == Kind::Reduce || instruction.operation == Op::HighLevelVector;
}

// A result that holds an infinity, or what came of one.
struct Spoiled {
    Hull place;
    Type type;
    Call madeBy;
    Type madeIn;
    Call computedOn;
};

struct Followed {
    std::vector<Spoiled> results;
    // These two are of the instruction under way.
    std::optional<Spoiled> source;
    std::optional<bool> hasFiniteSources;
};

class NonFinite final : public Observer {
    void before(Core& core, const Instruction& instruction) override {
        Followed* followed = instruction.mayOverflow ? &core.parts.get<Followed>() : core.parts.find<Followed>();
        if (followed == nullptr) return;
        followed->source.reset();
        followed->hasFiniteSources.reset();
        if (instruction.kind == Kind::ScalarAccess) return;
        for (const Spoiled& spoiled : followed->results) {
            for (const Operand& operand : instruction) {
                if (feeds(operand) && hullOf(operand).meets(spoiled.place) && holdsNonFinite(operand, spoiled.type))
                    return void(followed->source = spoiled);
            }
        }
        if (instruction.mayOverflow && worksInPlace(instruction))
            followed->hasFiniteSources = hasFiniteSources(instruction);
    }

    void after(Core& core, const Instruction& instruction) override {
        Followed* followed = core.parts.find<Followed>();
        if (followed == nullptr || instruction.kind == Kind::ScalarAccess) return;
        for (const Operand& result : instruction) {
            if (!isResult(result)) continue;
            const Hull place = hullOf(result);
            std::vector<Spoiled>& results = followed->results;
            const auto isCovered = [&](const Spoiled& old) {
                return place.begin <= old.place.begin && old.place.end <= place.end;
            };
            results.erase(std::remove_if(results.begin(), results.end(), isCovered), results.end());
            if (const std::optional<Spoiled> made = spoiledIn(*followed, instruction, result)) {
                if (result.memory == Memory::GM) return report(*made, instruction.call);
                if (results.size() == mostFollowed) results.erase(results.begin());
                results.push_back(*made);
            }
        }
    }

    static std::optional<Spoiled> spoiledIn(const Followed& followed, const Instruction& instruction,
                                            const Operand& result) {
        if (!followed.source && !instruction.mayOverflow) return {};
        Spoiled made = followed.source.value_or(Spoiled{{}, {}, instruction.call, instruction.type, {}});
        made.place = hullOf(result);
        if (instruction.kind != Kind::Copy) made.type = instruction.type;
        if (!holdsNonFinite(result, made.type)) return {};
        if (!followed.source) {
            const bool isNew = followed.hasFiniteSources ? *followed.hasFiniteSources : hasFiniteSources(instruction);
            return isNew ? std::optional(made) : std::nullopt;
        }
        if (made.computedOn.site == nullptr && isArithmetic(instruction)) made.computedOn = instruction.call;
        return made;
    }

    // An overflow in the last step is the formula's own.
    static void report(const Spoiled& spoiled, Call store) {
        if (spoiled.computedOn.site == nullptr) return;
        Finding(spoiled.madeBy, "non-finite/overflow", Outcome::WrongData)
            .warning()
            .fact("type", spoiled.madeIn)
            .related("used", spoiled.computedOn)
            .related("stored", store)
            .report();
    }
};

}  // namespace

void watchNonFinite(Machine& machine) { watch<NonFinite>(machine, Observer::OnceUnusual); }

}  // namespace ascsim::checks
