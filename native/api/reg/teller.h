// In a launch that is run again to explain a value, each call on registers is a step of its own. Every result gets a
// new home, because a kernel copies registers as it likes, and may name one as both a source and the destination.
#pragma once

#include <initializer_list>

#include "ascsim/reg/abi.h"
#include "machine/core/core.h"
#include "machine/rerun.h"

namespace ascsim::reg {

using namespace machine;

struct Lanes;
class LaneMask;

class Teller {
public:
    Teller(Core& of, Rerun& to) : owner(of), rerun(to) {}

    struct Step {
        Op operation;
        Type type, sourceType = Type::None;
        uint16_t variant = 0;
        uint64_t scalar = 0;
    };
    // Each lane of the result is made from the next `bytes` of it.
    struct Source {
        const char* name;
        const Lanes* lanes;
        uint32_t bytes;
    };

    // For `count` lanes of `width` bytes that have just been computed. A null source is left out.
    void computed(Step step, Lanes& result, uint32_t width, uint32_t count, std::initializer_list<Source> sources,
                  const Lanes* old = nullptr);
    // Each is made from those of the next `group` lanes of the source that are on.
    void reduced(Step step, Lanes& result, uint32_t width, uint32_t count, const Lanes& source, uint32_t sourceWidth,
                 uint32_t group, const LaneMask& mask);
    // The next `step` bytes of `by` have decided what each lane holds. Null is a constant, and decides nothing.
    void chosen(Lanes& result, uint32_t width, uint32_t count, const uint8_t* by, uint32_t step, uint32_t byBytes);
    // Where these bytes lie in one row, after a step that moves them there if need be. Null for constants.
    const uint8_t* home(const Lanes& lanes, uint32_t offset, uint32_t bytes);
    // `store` makes it. `by` is the index that has chosen the address.
    void stored(uint8_t* address, const uint8_t* from, uint32_t bytes, const uint8_t* by, uint32_t byBytes,
                FunctionRef<void()> store);

    Call call{};  // The one that is under way.

private:
    void move(Op operation, uint8_t* to, const Lanes& lanes, uint32_t offset, uint32_t bytes,
              FunctionRef<void(AllLinks&)> choices);
    const uint8_t* homeOrCopy(const Lanes& lanes, uint32_t bytes);

    Core& owner;
    Rerun& rerun;
};

}  // namespace ascsim::reg
