#include "operators/custom/installed_table.h"

#include <dlfcn.h>
#include <unistd.h>

#include <fstream>

#include "aclnn/opdev/op_errno.h"
#include "machine/chip.h"
#include "operators/custom/vendors.h"
#include "record/reader.h"

namespace ascsim::operators {
namespace {

namespace fs = std::filesystem;

// Reads the words of `table_words` in ops_info.py. What it makes is never freed, as a package's tables are not.
class TableReader {
public:
    explicit TableReader(std::istream& from) : words(from) {}

    const OperatorTable* table(const char* name) {
        auto* made =
            new OperatorTable{strdup(name), machine::chip().family, nullptr, 0, 0, 0, nullptr, 0, false, false};
        words >> made->inputCount >> made->outputCount >> made->rowCount >> made->attributeCount >>
            made->isStrictOnFormats >> made->runsWhenEmpty;
        if (!words) return nullptr;
        auto* ports = new PortTable[made->inputCount + made->outputCount];
        for (size_t i = 0; i < made->inputCount + made->outputCount; ++i) ports[i] = port();
        auto* attributes = new AttributeTable[made->attributeCount];
        for (size_t i = 0; i < made->attributeCount; ++i) attributes[i] = attribute();
        made->ports = ports;
        made->attributes = attributes;
        return words ? made : nullptr;
    }

private:
    template <typename T>
    T next() {
        std::string word;
        words >> word;
        if constexpr (std::is_floating_point_v<T>)
            return std::strtod(word.c_str(), nullptr);
        else
            return static_cast<T>(std::strtoull(word.c_str(), nullptr, 10));
    }

    // Null if it is empty.
    template <typename T>
    const T* array(size_t* size = nullptr) {
        const auto count = next<size_t>();
        if (size != nullptr) *size += count;
        T* items = count == 0 ? nullptr : new T[count + 1]();
        for (size_t i = 0; i < count; ++i) items[i] = next<T>();
        return items;
    }

    const char* text() {
        const char* bytes = array<char>();
        return bytes == nullptr ? "" : bytes;
    }

    PortTable port() {
        return {text(),
                next<PortTable::Presence>(),
                next<PortTable::Form>(),
                next<PortTable::Strided>(),
                next<int>(),
                next<int>(),
                next<int>(),
                next<int>(),
                next<bool>(),
                array<int16_t>(),
                array<int16_t>(),
                array<uint64_t>()};
    }

    AttributeTable attribute() {
        size_t count = 0;
        return {text(), next<AttributeKind>(), next<bool>(), text(), array<int64_t>(&count), array<double>(&count),
                count};
    }

    std::istream& words;
};

}  // namespace

std::optional<Custom> findInstalledTable(Call call, const char* name) {
    std::error_code error;
    std::string answer = fs::temp_directory_path(error) / "ascsim-XXXXXX";
    const int file = mkstemp(answer.data());
    if (file < 0) runtime::refuse(call, ACLNN_ERR_INNER, runtime::format("%s cannot be made", answer.c_str()));
    close(file);
    std::vector<std::string> arguments{"table", answer, name, machine::chip().name};
    for (const fs::path& vendor : vendorFolders()) arguments.push_back(vendor);
    if (Dl_info info; dladdr(call.site, &info) != 0)
        arguments.push_back(fs::path(info.dli_fname).parent_path() / "../..");
    runTool("operators", arguments);
    std::ifstream words(answer);
    const OperatorTable* table = TableReader(words).table(name);
    fs::remove(answer, error);
    if (table == nullptr) return std::nullopt;
    const InstalledOperator& installed = installedOperator(call, name, call.site);
    const auto* package = new PackageTable{packageVersion, table, 1, nullptr, nullptr, nullptr};
    return Custom{package, table, &installed.functions, installed.vendor.c_str()};
}

}  // namespace ascsim::operators
