#pragma once

namespace ascsim::device {

// Drops the signals between cores that the last launch left.
void forgetSignals();

}  // namespace ascsim::device
