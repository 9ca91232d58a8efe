// A program that was started directly, and has found an error, does not exit with 0.
#pragma once

namespace ascsim {

// Call it at an error. If this library was opened with dlopen(), it takes over the exits that skip every handler.
void watchExits();
// For an error that is in no record, because a compiler that this process started has printed it.
void noteCompilersError();

}  // namespace ascsim
