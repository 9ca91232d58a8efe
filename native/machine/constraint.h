// Checks a call against its rows of spec/constraints. The call goes on either way.
//
//     checkConstraints(call, constraints::Brcb{.dstBlkStride = stride});
#pragma once

#include "machine/finding.h"
#include "spec/constraints.h"

namespace ascsim::machine {

__attribute__((cold)) void reportConstraint(Call call, const char* constraint, bool isWarning,
                                            constraints::Values values);

template <typename Subject>
void checkConstraints(Call call, const Subject& subject) {
    subject.check([&](const char* constraint, bool isWarning, constraints::Values values) {
        reportConstraint(call, constraint, isWarning, values);
    });
}

}  // namespace ascsim::machine
