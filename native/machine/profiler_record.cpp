#include "machine/profiler_record.h"

#include <cstdio>
#include <optional>

#include "machine/machine.h"
#include "record/reader.h"

namespace ascsim::machine {

namespace {

struct ProfilersRecord {
    std::string directory;
    std::optional<Record> record;
};

}  // namespace

Record* profilersRecord() {
    if (!options().isProfilerStarted || thisMachine().record.isMuted) return nullptr;
    const std::string directory = profilersDirectory();
    if (directory.empty()) return nullptr;
    auto& own = thisMachine().parts.get<ProfilersRecord>();
    if (directory != own.directory) {
        own.directory = directory;
        own.record.emplace(directory).chipName = thisMachine().record.chipName;
        std::fputs("ascsim: this program is recorded until `ascend-profiler --stop`\n", stderr);
    }
    return &*own.record;
}

}  // namespace ascsim::machine
