// A forked copy of the process, in which kernels run to see what they would do. It must leave no trace.
#pragma once

namespace ascsim::machine {

// A copy reports and records nothing.
inline bool isTrialCopy = false;

// Right after the fork. The copy prints nowhere, opens no file, and ends with its parent.
void becomeTrialCopy();
// Past all that is done when the program itself ends.
[[noreturn]] void leaveTrialCopy();

}  // namespace ascsim::machine
