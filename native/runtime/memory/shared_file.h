// Memory that other processes can map. It is a file with no name, found through /proc, so nothing is left behind.
#pragma once

#include <atomic>
#include <memory>

#include "runtime/streams/stream.h"

namespace ascsim::runtime {

class SharedFile {
public:
    enum class Kind : uint32_t { Memory, Physical, Notify, Event };

    struct Header {
        Kind kind;
        uint64_t bytes;
        uint64_t start;  // Where the memory starts in its first page.
        std::atomic<uint64_t> issued, completed;
        aclrtPhysicalMemProp properties;
        bool open;  // To every process, and not only those listed.
        uint32_t listed;
        int32_t processes[512];
    };

    static std::shared_ptr<SharedFile> create(Call call, Kind kind, uint64_t bytes);
    static std::shared_ptr<SharedFile> import(Call call, Kind kind, uint64_t token);
    static uint64_t tokenOf(Call call, const char* key);

    SharedFile() = default;
    SharedFile(const SharedFile&) = delete;
    ~SharedFile();

    void writeKey(Call call, char* key, size_t capacity) const;
    void allow(Call call, const int32_t* processes, size_t count);
    // Puts the file's bytes at the address, in place of what is there.
    void mapAt(Call call, void* address) const;
    // The same, but first takes on what is there.
    void adopt(Call call, void* address) const;

    Header* header = nullptr;
    uint64_t token = 0;

private:
    void mapHeader(Call call);

    int file = -1;
};

// Makes mapped pages the process's own again, with or without their contents.
void makePrivate(void* address, uint64_t bytes, bool keepsContents);

uint64_t pageBytes();

// All that has ended before some signal to another process. A signal that comes back may follow any of it.
Clock& publishedClock();

}  // namespace ascsim::runtime
