// Whether a doubtful value in a kernel's scalar code matters, such as a quotient by zero. Nothing follows values
// through registers, so the rest of the launch is tried in copies of the process, each with another value in its place.
// The value is used if the copies do not issue the same instructions and store the same bytes.
#pragma once

#include "machine/finding.h"
#include "machine/instruction.h"
#include "machine/scheduler/trial_copy.h"

namespace ascsim::machine {

enum class Use : uint8_t { Unused, Used, Unknown };

// What shows that a value is used. Data may wrap on purpose, so for that the bytes that are stored do not count.
enum class Evidence : uint8_t { AddressesAndData, Addresses };

struct Doubt {
    Use use = Use::Unknown;
    Call usedBy{};
    // 1 or 2 in a copy that is to put another value in the place of this one. Otherwise 0.
    unsigned substitute = 0;

    // Adds the place of use, and makes the finding a warning if the value is known to be unused.
    Finding& grade(Finding& finding) const;
};

// Judges all the values that this place gives in the launch. The first call takes the time of the copies.
Doubt doubt(Call call, Evidence evidence = Evidence::AddressesAndData);
// The same for a scalar load that is about to be made.
Doubt doubtLoad(Call call, const Operand& loaded);

}  // namespace ascsim::machine
