// aclrtc: compiles a kernel's source while the program runs.
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "acl/acl_rt_compile.h"
#include "machine/chip.h"
#include "record/reader.h"
#include "runtime/kernels/binary.h"

namespace ascsim::runtime {
namespace {

namespace fs = std::filesystem;

struct Program : Handle {
    static constexpr HandleKind kind{"run-time program", "aclrtcDestroyProg"};

    std::string name, source, binary, log;
    std::map<std::string, std::string> headers;
    std::map<std::string, std::string> loweredNames;  // By name expression.
};

std::shared_ptr<Program> programOf(Call call, aclrtcProg handle) {
    const auto program = lookUp<Program>(handle);
    if (program == nullptr) refuse(call, ACL_ERROR_RTC_INVALID_PROG, "the program is destroyed, or was never created");
    return program;
}

template <typename T>
T* given(Call call, T* pointer, const char* name) {
    if (pointer == nullptr) refuse(call, ACL_ERROR_RTC_INVALID_INPUT, format("%s is null", name));
    return pointer;
}

const std::string& binaryOf(Call call, aclrtcProg handle) {
    const std::string& binary = programOf(call, handle)->binary;
    if (binary.empty()) refuse(call, ACL_ERROR_RTC_INVALID_INPUT, "the program has not been compiled");
    return binary;
}

std::string contentOf(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

void store(Call call, const fs::path& path, const std::string& text) {
    std::error_code error;
    fs::create_directories(path.parent_path(), error);
    writeFile(call, path, text.data(), text.size());
}

// An entry point for each name expression, which also instantiates its template.
std::string entryPoints(const Program& program) {
    std::string text = "\n#include \"kernel_operator.h\"\n";
    for (const auto& [expression, name] : program.loweredNames) {
        text += "extern \"C\" __attribute__((visibility(\"default\"))) void ascsim_entry_" + name +
                "() { ::ascsim::callWithZeros(" + expression + "); }\n";
    }
    return text;
}

void compile(Call call, Program& program, std::vector<std::string> arguments) {
    // The files last as long as the record, whose findings quote them.
    static int compilations = 0;
    const fs::path folder = format("%s/compiled-%d-%d", recordDirectory().c_str(), getpid(), ++compilations);
    const fs::path source = folder / "source" / program.name, binary = folder / "binary.so", log = folder / "log";
    for (const auto& [name, text] : program.headers) store(call, folder / "include" / name, text);
    store(call, source, program.source + entryPoints(program));
    const auto choosesChip = [](const std::string& word) {
        return word.rfind("--npu-", 0) == 0 || word.rfind("--cce-aicore-arch", 0) == 0;
    };
    if (std::none_of(arguments.begin(), arguments.end(), choosesChip)) {
        arguments.push_back(format("--npu-arch=dav-%d", static_cast<int>(machine::chip().npuArch)));
    }
    arguments.insert(arguments.end(), {"-shared", "-fPIC", "-I", folder / "include", "-xasc", source, "-o", binary});
    if (!runCompiler(arguments, log)) refuse(call, ACL_ERROR_RTC_FAILURE, "ascsim's Python cannot be started");
    program.log = contentOf(log);
    program.binary = contentOf(binary);
    if (program.binary.empty()) {
        refuse(call, ACL_ERROR_RTC_COMPILATION,
               "the source does not compile: " + program.log.substr(0, program.log.find('\n')));
    }
}

bool staysInItsFolder(const fs::path& path) {
    return path.is_relative() && path.has_filename() && std::find(path.begin(), path.end(), "..") == path.end();
}

}  // namespace
}  // namespace ascsim::runtime

using namespace ascsim;
using namespace ascsim::runtime;

aclError aclrtcCreateProg(aclrtcProg* prog, const char* src, const char* name, int numHeaders, const char** headers,
                          const char** includeNames) {
    return ACL_CALL([&](Call call) {
        given(call, prog, "prog"), given(call, src, "src");
        if (numHeaders < 0) refuse(call, ACL_ERROR_RTC_INVALID_INPUT, "numHeaders is negative");
        std::map<std::string, std::string> texts;
        for (int i = 0; i < numHeaders; ++i) {
            const char* path = given(call, given(call, includeNames, "includeNames")[i], "a header's name");
            if (!staysInItsFolder(path))
                machine::unsupported(call, "aclrtcCreateProg with a header's name that is absolute or has `..`");
            texts[path] = given(call, given(call, headers, "headers")[i], "a header");
        }
        const fs::path file = fs::path(name != nullptr ? name : "").filename();
        const auto program = create<Program>(call);
        program->name = staysInItsFolder(file) && file != "." ? file.string() : "default_program";
        program->source = src;
        program->headers = std::move(texts);
        *prog = program->handle;
    });
}

aclError aclrtcDestroyProg(aclrtcProg* prog) {
    return ACL_CALL([&](Call call) {
        destroy(*programOf(call, prog != nullptr ? *prog : nullptr));
        *prog = nullptr;
    });
}

aclError aclrtcAddNameExpr(aclrtcProg prog, const char* const nameExpression) {
    return ACL_CALL([&](Call call) {
        const auto program = programOf(call, prog);
        if (!program->binary.empty())
            refuse(call, ACL_ERROR_RTC_NO_NAME_EXPR_AFTER_COMPILATION, "the program is compiled already");
        program->loweredNames.emplace(given(call, nameExpression, "nameExpression"),
                                      format("expression_%zu", program->loweredNames.size()));
    });
}

aclError aclrtcGetLoweredName(aclrtcProg prog, const char* nameExpression, const char** loweredName) {
    return ACL_CALL([&](Call call) {
        const auto program = programOf(call, prog);
        if (program->binary.empty())
            refuse(call, ACL_ERROR_RTC_NO_LOWERED_NAMES_BEFORE_COMPILATION, "the program has not been compiled");
        const auto found = program->loweredNames.find(given(call, nameExpression, "nameExpression"));
        if (found == program->loweredNames.end()) {
            refuse(call, ACL_ERROR_RTC_NAME_EXPR_NOT_VALID,
                   format("aclrtcAddNameExpr was not given %s", nameExpression));
        }
        *given(call, loweredName, "loweredName") = found->second.c_str();
    });
}

aclError aclrtcCompileProg(aclrtcProg prog, int numOptions, const char** options) {
    return ACL_CALL([&](Call call) {
        const auto program = programOf(call, prog);
        if (numOptions < 0) refuse(call, ACL_ERROR_RTC_INVALID_INPUT, "numOptions is negative");
        std::vector<std::string> arguments;
        for (int i = 0; i < numOptions; ++i) {
            if (given(call, options, "options")[i] == nullptr)
                refuse(call, ACL_ERROR_RTC_INVALID_OPTION, "an option is null");
            arguments.emplace_back(options[i]);
        }
        compile(call, *program, std::move(arguments));
    });
}

aclError aclrtcGetBinDataSize(aclrtcProg prog, size_t* binDataSizeRet) {
    return ACL_CALL([&](Call call) { *given(call, binDataSizeRet, "binDataSizeRet") = binaryOf(call, prog).size(); });
}

aclError aclrtcGetBinData(aclrtcProg prog, char* binData) {
    return ACL_CALL([&](Call call) {
        const std::string& binary = binaryOf(call, prog);
        binary.copy(given(call, binData, "binData"), binary.size());
    });
}

aclError aclrtcGetCompileLogSize(aclrtcProg prog, size_t* logSizeRet) {
    return ACL_CALL([&](Call call) { *given(call, logSizeRet, "logSizeRet") = programOf(call, prog)->log.size() + 1; });
}

aclError aclrtcGetCompileLog(aclrtcProg prog, char* log) {
    return ACL_CALL([&](Call call) {
        const std::string& text = programOf(call, prog)->log;
        std::copy_n(text.c_str(), text.size() + 1, given(call, log, "log"));
    });
}
