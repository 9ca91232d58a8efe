#include "machine/scheduler/division.h"

#include <ucontext.h>

#include <cstring>

#include "machine/scheduler/doubt.h"

namespace ascsim::machine {

#if defined(__x86_64__)

namespace {

// The bytes of a ModRM operand: the byte itself, an index and a displacement.
size_t operandBytes(const uint8_t* modRm) {
    const unsigned mode = *modRm >> 6, base = *modRm & 7;
    if (mode == 3) return 1;
    const bool isIndexed = base == 4;
    const bool isAbsolute = mode == 0 && (isIndexed ? modRm[1] & 7 : base) == 5;
    return 1 + isIndexed + (mode == 1 ? 1 : mode == 2 || isAbsolute ? 4 : 0);
}

}  // namespace

bool survivesDivision(Call call, void* context) {
    greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    const auto* code = reinterpret_cast<const uint8_t*>(registers[REG_RIP]);
    size_t width = 4;
    for (; *code == 0x66 || *code == 0x67 || *code == 0x64 || (*code & 0xF0) == 0x40; ++code) {
        if (*code == 0x66) width = 2;
    }
    if ((*code & 0xFE) != 0xF6 || (code[1] >> 3 & 6) != 6) return false;

    const Doubt found = doubt(call);
    constexpr greg_t results[] = {0, 1000003, 1};
    const greg_t result = results[found.substitute];
    if (*code == 0xF6) {
        std::memset(&registers[REG_RAX], static_cast<uint8_t>(result), 2);
    } else {
        // A narrow result leaves the rest of its register, and a wide one clears it.
        for (const int number : {REG_RAX, REG_RDX}) std::memcpy(&registers[number], &result, width == 2 ? 2 : 8);
    }
    if (found.use != Use::Unused) {
        Finding finding(call, "kernel-crash/division", Outcome::WrongData);
        found.grade(finding).report();
    }
    registers[REG_RIP] = reinterpret_cast<greg_t>(code + 1 + operandBytes(code + 1));
    return true;
}

#else

bool survivesDivision(Call, void*) { return false; }

#endif

}  // namespace ascsim::machine
