#include "record/record.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <map>
#include <utility>

#include "os/process.h"
#include "record/exit_status.h"
#include "record/reader.h"

namespace ascsim {

namespace {

constexpr int recordVersion = 1;
constexpr uintmax_t largestKeptModule = uintmax_t{256} << 20;

struct Writer {
    pid_t process = 0;  // A child of fork() starts a file of its own.
    int file = -1;
    int relay = -1;  // It takes over where the file cannot be made or written.
    std::string directory, fileName;
    rlim_t room = RLIM_INFINITY;  // A write past the limit on a file's size would kill the program.
    bool printsItself = false;
    bool ownsDirectory = false;
    bool hasNews = false;
    std::vector<std::string> modules;
};

struct Kept {
    std::string directory, lines;
};

struct NamedPlace {
    Call call;
    std::string file, api;
    uint32_t line;
};

}  // namespace

struct Record::State {
    Writer writer;
    std::string fixedDirectory;
    std::unique_ptr<Kept> kept;
    std::map<Site, std::unique_ptr<const NamedPlace>> namedPlaces;
};

namespace {

ASCSIM_QUICK_TLS Record* chosen = nullptr;

Record& current() { return chosen != nullptr ? *chosen : Record::ofProcess(); }
Writer& writer() { return current().state->writer; }
Kept* kept() { return current().state->kept.get(); }
bool isAside() { return !current().state->fixedDirectory.empty(); }

// Returns what could not be written.
std::string_view writeAll(int file, std::string_view text) {
    if (text.size() > writer().room) return errno = EFBIG, text;
    writer().room -= text.size();
    while (!text.empty()) {
        const ssize_t count = TEMP_FAILURE_RETRY(write(file, text.data(), text.size()));
        if (count < 0) break;
        text.remove_prefix(count);
    }
    return text;
}

void append(const JsonObject& object) {
    const std::string line = object.str() + "\n";
    if (kept() != nullptr) kept()->lines += line;
    std::string_view rest = line;
    if (writer().relay < 0) {
        if (writer().file < 0 || (rest = writeAll(writer().file, rest)).empty()) return;
        const std::string reason = std::strerror(errno);
        if (!writer().printsItself && !isAside()) writer().relay = openRelay(writer().fileName);
        if (writer().relay < 0) fail(("the run's record cannot be written: " + reason).c_str());
    }
    sendAll(writer().relay, rest);
}

// A process keeps its id through exec(), and ids are reused.
int createFile(const char* suffix, std::string& name) {
    for (int attempt = 0;; ++attempt) {
        name = std::to_string(writer().process) + (attempt == 0 ? "" : "-" + std::to_string(attempt)) + suffix;
        const int file =
            ::open((writer().directory + "/" + name).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0644);
        if (file >= 0 || errno != EEXIST) return file;
    }
}

bool createRecord() { return (writer().file = createFile(".jsonl", writer().fileName)) >= 0; }

bool createOwnDirectory() {
    for (const char* parent : {static_cast<const char*>(std::getenv("TMPDIR")), "/tmp"}) {
        if (parent == nullptr || *parent != '/') continue;
        writer().directory = std::string(parent) + "/ascsim-XXXXXX";
        if (mkdtemp(writer().directory.data()) != nullptr) return writer().ownsDirectory = true;
    }
    return false;
}

void open() {
    if (writer().process == getpid()) return;
    writer() = {};
    writer().process = getpid();
    writer().directory = isAside() ? current().state->fixedDirectory : readersDirectory();
    if (rlimit limit; getrlimit(RLIMIT_FSIZE, &limit) == 0) writer().room = limit.rlim_cur;
    // The reader may have gone, if this process was left in the background.
    const bool hasReader =
        !writer().directory.empty() && (createRecord() || isAside() || (writer().relay = openRelay("")) >= 0);
    if (!hasReader && kept() != nullptr) {
        writer().directory = kept()->directory;
    } else if (!hasReader) {
        if (!createOwnDirectory() || !createRecord()) {
            fail(("the run's record cannot be written to " + writer().directory + ": " + std::strerror(errno)).c_str());
        }
        writer().printsItself = true;
        printAfterSuddenEnd(writer().directory);
    }
    append(JsonObject()
               .text("type", "begin")
               .number("version", recordVersion)
               .number("pid", writer().process)
               .text("chip", current().chipName()));
}

// What the parent has found is in the parent's record. If the child does the same, that is a finding of its own.
[[maybe_unused]] const int forgetsInChild = pthread_atfork(nullptr, nullptr, [] {
    if (kept() != nullptr || !current().forgetFindings) return;
    const bool wasMuted = std::exchange(current().isMuted, true);
    current().forgetFindings();
    current().isMuted = wasMuted;
});

// Lines are looked up later, when a script may have removed or rebuilt the file. A reader that expects that has made
// the folder `modules`.
std::string keptCopy(const std::string& path) {
    namespace fs = std::filesystem;
    std::error_code error;
    const bool isSystem = path.rfind("/usr/lib", 0) == 0 || path.rfind("/lib", 0) == 0;
    if (isSystem || fs::path(path).filename() == "libascsim.so" || fs::file_size(path, error) > largestKeptModule) {
        return path;
    }
    std::string folder = writer().directory + "/modules/XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) return path;
    const std::string copy = folder + "/" + fs::path(path).filename().string();
    return link(path.c_str(), copy.c_str()) == 0 || fs::copy_file(path, copy, error) ? copy : path;
}

size_t moduleId(const std::string& path, bool isCode) {
    const size_t id = std::find(writer().modules.begin(), writer().modules.end(), path) - writer().modules.begin();
    if (id == writer().modules.size()) {
        writer().modules.push_back(path);
        append(JsonObject().text("type", "module").number("id", id).text("path", isCode ? keptCopy(path) : path));
    }
    return id;
}

__attribute__((destructor(101))) void removeOwnDirectory() {
    std::error_code error;
    if (writer().process == getpid() && writer().ownsDirectory && !writer().printsItself) {
        std::filesystem::remove_all(writer().directory, error);
    }
}

}  // namespace

Record::Record() : state(new State) {}

Record::Record(std::string directory) : Record() { state->fixedDirectory = std::move(directory); }

Record::~Record() = default;

// Exit handlers and destructors still write to it.
Record& Record::ofProcess() {
    static Record& record = *new Record;
    return record;
}

Record::Choice::Choice(Record& record) : previous(std::exchange(chosen, &record)) {}

Record::Choice::~Choice() { chosen = previous; }

std::string jsonPlace(Site site) {
    if (current().isMuted) return {};
    open();
    const auto& namedPlaces = current().state->namedPlaces;
    if (const auto named = namedPlaces.find(site); named != namedPlaces.end()) {
        const NamedPlace& place = *named->second;
        return jsonList({std::to_string(moduleId(place.file, false)), std::to_string(-int64_t{place.line})});
    }
    const std::optional<CodePlace> place = codePlaceOf(site);
    if (!place) return "[-1,0]";
    return jsonList({std::to_string(moduleId(place->file, true)), std::to_string(place->offset)});
}

bool isRecording() { return !printsOwnRecord() && !readersDirectory().empty(); }

void record(const JsonObject& line) {
    if (current().isMuted) return;
    open();
    append(line);
}

std::string recordDirectory() {
    open();
    if (writer().relay >= 0 && !writer().ownsDirectory) createOwnDirectory();
    return writer().directory;
}

void keepRecord(const char* directory) {
    if (kept() != nullptr) return void(kept()->directory = directory);
    current().state->kept = std::make_unique<Kept>(Kept{directory, {}});
    for (size_t id = 0; id < writer().modules.size(); ++id) {
        kept()->lines +=
            JsonObject().text("type", "module").number("id", id).text("path", writer().modules[id]).str() + "\n";
    }
}

bool isEmbedded() { return kept() != nullptr; }

std::string takeRecord() { return std::exchange(kept()->lines, {}); }

std::string resultsDirectory() {
    if (kept() == nullptr) return isRecording() ? readersDirectory() : "";
    kept()->lines += JsonObject().text("type", "results").str() + "\n";
    return kept()->directory;
}

const Call* namePlace(const char* file, uint32_t line, const char* api) {
    auto* place = new NamedPlace{{}, file, api == nullptr ? "" : api, line};
    place->call = {place, api == nullptr ? nullptr : place->api.c_str()};
    current().state->namedPlaces[place].reset(place);
    return &place->call;
}

void handOver(const std::string& result) {
    open();
    std::string name;
    const int file = createFile(".result", name);
    const bool isWritten = file >= 0 && writeAll(file, result).empty();
    close(file);
    if (const int relay = isWritten ? -1 : openRelay(".result"); relay >= 0) {
        sendAll(relay, result);
        close(relay);
    } else if (!isWritten) {
        fail("the run's record cannot be written");
    }
}

bool printsOwnRecord() { return writer().printsItself && writer().process == getpid(); }

bool printOwnRecord() { return printRecord(writer().directory, true); }

bool anyErrorFound() { return current().hasError; }

void noteNewFinding(bool isError) {
    current().hasError |= isError;
    writer().hasNews = true;
    if (anyErrorFound()) watchExits();
}

void printNewFindings() {
    if (!printsOwnRecord() || !std::exchange(writer().hasNews, false)) return;
    current().recordCounts();
    std::fflush(nullptr);
    printRecord(writer().directory, false);
}

}  // namespace ascsim
