#include "machine/constraint.h"

namespace ascsim::machine {

void reportConstraint(Call call, const char* constraint, bool isWarning, constraints::Values values) {
    std::string given;
    for (const auto& [name, value] : values)
        given += (given.empty() ? "" : ", ") + (name + (" is " + std::to_string(value)));
    Finding(call, "invalid-argument/constraint", Outcome::WrongData)
        .warning(isWarning)
        .fact("constraint", constraint)
        .fact("given", given.empty() ? "called here" : given)
        .report();
}

}  // namespace ascsim::machine
