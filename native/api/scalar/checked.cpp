// Judges what ascsim/core/checked.h has seen.
#include "ascsim/core/checked.h"

#include <string>

#include "api/scalar/host_wraps.h"
#include "machine/host.h"
#include "machine/memory/global_memory.h"
#include "machine/scheduler/doubt.h"
#include "machine/worker.h"

using namespace ascsim;
using namespace ascsim::machine;

namespace {

// Code counts down with unsigned numbers, and gives -1 for "none". Those are right modulo their size.
int64_t asIntended(int64_t value, int bits) {
    constexpr int64_t range = int64_t{1} << 32, mostBelowZero = 1 << 24;
    return bits == 32 && value >= range - mostBelowZero ? value - range : value;
}

bool fits(__int128 value, int bits) {
    const __int128 half = __int128{1} << (std::abs(bits) - 1);
    return value >= -half && value < (bits < 0 ? half : 2 * half);
}

// Kernels narrow a global pointer to test its alignment.
bool isAddress(int64_t value) {
    return onCore() &&
           (core().isMadeOfOnChipAddress(value) || core().globalMemory->holds(reinterpret_cast<const uint8_t*>(value)));
}

std::string typeName(int bits) { return (bits < 0 ? "int" : "uint") + std::to_string(std::abs(bits)) + "_t"; }

int64_t truncated(int64_t value, int bits) {
    const int dropped = 64 - std::abs(bits);
    const uint64_t raised = static_cast<uint64_t>(value) << dropped;
    return bits < 0 ? static_cast<int64_t>(raised) >> dropped : static_cast<int64_t>(raised >> dropped);
}

// From a kernel or from a tiling function.
void report(Finding& finding) {
    if (onCore()) return finding.report();
    const std::lock_guard guard(lock());
    if (options().checks) finding.report();
}

}  // namespace

uint32_t ascsim_wrapped(Wrap wrap, int64_t left, int64_t right, int bits) {
    const Call call = ASCSIM_CALL("");
    const auto computed = [&](__int128 a, __int128 b) { return wrap == Wrap::Product ? a * b : a + b; };
    const bool isConversion = wrap == Wrap::Conversion;
    const __int128 intended = isConversion ? asIntended(left, static_cast<int>(right))
                                           : computed(asIntended(left, bits), asIntended(right, bits));
    if (fits(intended, bits) || (isConversion && isAddress(left))) return 0;

    // Code that takes only the low bits gives the same. Flipping these of the top two tries the other sign, too.
    const auto flipsOf = [&](unsigned substitute) {
        return (substitute == 0 ? 0 : substitute + 1) << (std::abs(bits) - 2);
    };
    Doubt found;
    if (onCore()) {
        found = doubt(call, Evidence::Addresses);
        if (found.use == Use::Unused) return flipsOf(found.substitute);
    }
    Finding finding(call, isConversion ? "integer-wrap/conversion" : "integer-wrap/arithmetic", Outcome::WrongData);
    const auto low = static_cast<int64_t>(isConversion ? left : computed(left, right));
    finding.fact("left", left).fact("type", typeName(bits)).fact("result", truncated(low, bits));
    if (!isConversion) finding.fact("operator", wrap == Wrap::Product ? "*" : "+").fact("right", right);
    finding.related("used", found.usedBy).warning(found.use != Use::Used);
    if (HostWraps* wraps = onCore() || !options().checks ? nullptr : HostWraps::current())
        return flipsOf(wraps->add(call.site, finding));
    report(finding);
    return 0;
}

int64_t ascsim_left_array(ArrayUse use, int64_t index, uint64_t length) {
    const Call call = ASCSIM_CALL("");
    const auto last = static_cast<int64_t>(length - 1);
    Doubt found;
    // Loops load the element for a next turn that never comes.
    if (onCore() && use == ArrayUse::Load) {
        found = doubt(call);
        if (found.use == Use::Unused) return found.substitute == 0 ? index : found.substitute == 1 ? 0 : last;
    }
    Finding finding(call, use == ArrayUse::Row ? "out-of-bounds/array-row" : "out-of-bounds/array", Outcome::WrongData);
    finding.fact("verb", use == ArrayUse::Store ? "writes" : "reads").fact("index", index).fact("length", length);
    finding.related("used", found.usedBy).warning(use != ArrayUse::Store && found.use != Use::Used);
    report(finding);
    // What lies beside the array differs from a device's, and may be the way back from the function.
    return use == ArrayUse::Store ? last : index;
}
