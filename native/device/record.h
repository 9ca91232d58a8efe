// The record that a run leaves: JSON lines, appended as things happen.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "device/types.h"

namespace ascsim::device {

std::string jsonString(const char* text);
std::string jsonList(const std::vector<std::string>& items);
// [module, offset].
std::string jsonPlace(Site site);

class JsonObject {
public:
    JsonObject& raw(const char* key, const std::string& json);
    JsonObject& text(const char* key, const char* value) { return raw(key, jsonString(value)); }
    JsonObject& text(const char* key, const std::string& value) { return text(key, value.c_str()); }
    JsonObject& place(const char* key, Site site) { return raw(key, jsonPlace(site)); }
    template <typename T, typename = std::enable_if_t<std::is_integral_v<T>>>
    JsonObject& number(const char* key, T value) {
        return raw(key, std::to_string(value));
    }

    std::string str() const { return "{" + members + "}"; }

private:
    std::string members;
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

void noteNewFinding();
// In a program that was started directly, prints what has been found since the last call.
void printNewFindings();

}  // namespace ascsim::device
