// The record that a run leaves: JSON lines, appended as things happen.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "record/json.h"

namespace ascsim {

// The functions below use the process's record, unless their thread has chosen another.
class Record {
public:
    // Makes a record the calling thread's while it lives.
    class Choice {
    public:
        explicit Choice(Record& record);
        Choice(const Choice&) = delete;
        ~Choice();

    private:
        Record* previous;
    };

    Record();
    // One that a tool reads later, beside the run's own. It is not written if the folder has gone.
    explicit Record(std::string directory);
    ~Record();
    static Record& ofProcess();

    std::function<const char*()> chipName;
    std::function<void()> recordCounts;    // Of the findings that have been repeated.
    std::function<void()> forgetFindings;  // In a child of fork().
    bool hasError = false;
    bool isMuted = false;

    struct State;
    const std::unique_ptr<State> state;
};

// Whether someone has asked for a record. If no one has, the first finding starts one, which this process prints.
bool isRecording();
void record(const JsonObject& line);
// For files that must last until the record is read.
std::string recordDirectory();
// For a process that reads its own record. Lines are then kept until they are taken, and go to a file only if someone
// else has asked for one.
void keepRecord(const char* directory);
bool isEmbedded();
std::string takeRecord();
// Where a tool that is about to be started should leave its result. Empty if nobody would read it.
std::string resultsDirectory();
// A call whose site stands for a line of a script. In the record, its module is the file and its offset minus the line.
const Call* namePlace(const char* file, uint32_t line, const char* api);

// Leaves a result, as diagnose/handover.py writes one, for whoever reads the record.
void handOver(const std::string& result);

// Whether this process has a record that nobody else reads.
bool printsOwnRecord();
// Prints it for the last time. Returns whether no error is known to count.
bool printOwnRecord();

void noteNewFinding(bool isError);
bool anyErrorFound();
// In a program that was started directly, prints what has been found since the last call.
void printNewFindings();

}  // namespace ascsim
