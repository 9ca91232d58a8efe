// The line on a terminal that says how far a long launch has come.
#pragma once

namespace ascsim::machine {

class Launch;

// For a signal handler, on any of the launch's threads.
void showProgress(Launch& launch);
// Before anything else is printed.
void eraseProgress(Launch& launch);

}  // namespace ascsim::machine
