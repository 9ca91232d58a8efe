// Who reads a process's record: the `ascsim` that started it, or else a Python that the process starts itself.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ascsim {

// The folder that `ascsim run` or `ascsim exec` reads, or nothing.
const std::string& readersDirectory();

// The folder that `ascend-profiler --start` has made, or nothing.
std::string profilersDirectory();

// For a process that cannot write in that folder: a socket that takes the rest of the named file, or -1.
int openRelay(const std::string& fileName);
// False if the reader has gone.
bool sendAll(int relay, std::string_view text);

// Prints the findings not yet printed, and waits for that. The last call also removes the record, and returns whether
// Python has found that no error counts.
bool printRecord(const std::string& directory, bool isLast);
// Leaves a small process that prints the record if this one ends with no exit handlers, as by abort() or a signal.
void printAfterSuddenEnd(const std::string& directory);

// Runs bisheng in the same Python, with its output in a file. False if it cannot be started.
bool runCompiler(const std::vector<std::string>& arguments, const std::string& logPath);
// Runs `main()` of one of ascsim's modules likewise.
void runModule(const char* name, const std::vector<std::string>& arguments);
// Runs another of the toolkit's programs, with its output on standard error.
void runTool(const char* name, const std::vector<std::string>& arguments);

}  // namespace ascsim
