#include "runtime/kernels/binary.h"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>

namespace ascsim::runtime {
namespace {

struct Binary : Handle {
    static constexpr HandleKind kind{"binary", "aclrtBinaryUnLoad"};

    // Never closed: queued tasks and findings point into it.
    void* library = nullptr;
    std::map<std::string, std::shared_ptr<Function>> functions;
    aclrtOpExceptionCallback onException = nullptr;
    void* userData = nullptr;
};

struct BinaryData : Handle {
    static constexpr HandleKind kind{"binary's data", "aclrtDestroyBinary"};

    std::string bytes;
};

// Kernels of the program itself, by their address.
auto& linkedFunctions = *new std::map<const void*, std::shared_ptr<Function>>;

// The kernel's parameters are not known yet. It only copies them, so each register and stack word that one may be in
// gets the address of memory that can be read.
std::optional<machine::KernelDescription> describe(const void* entry) {
    struct Words {
        const void* words[4096];
    };
    static Words& filler = *new Words;
    const void* any = &filler;
    std::fill(std::begin(filler.words), std::end(filler.words), any);
    using P = const void*;
    machine::KernelDescription description;
    machine::wantedDescription = &description;
    reinterpret_cast<void (*)(P, P, P, P, P, P, P, P, Words)>(const_cast<void*>(entry))(any, any, any, any, any, any,
                                                                                        any, any, filler);
    machine::wantedDescription = nullptr;
    return description.kernel.name != nullptr ? std::optional(description) : std::nullopt;
}

std::shared_ptr<Function> createFunction(const machine::KernelDescription& description, aclrtBinHandle binary) {
    const auto function = create<Function>();
    function->description = description;
    function->knowsParameters = true;
    function->binary = binary;
    return function;
}

// dlsym also looks in the libraries that this one needs.
const void* ownSymbol(void* library, const std::string& name) {
    const void* address = dlsym(library, name.c_str());
    link_map *wanted = nullptr, *found = nullptr;
    Dl_info info;
    if (address == nullptr || dlinfo(library, RTLD_DI_LINKMAP, &wanted) != 0) return nullptr;
    dladdr1(address, &info, reinterpret_cast<void**>(&found), RTLD_DL_LINKMAP);
    return found == wanted ? address : nullptr;
}

void requireSharedObject(Call call, const std::string& bytes) {
    Elf64_Ehdr header{};
    std::memcpy(&header, bytes.data(), std::min(bytes.size(), sizeof header));
    const bool isWhole = header.e_shoff + uint64_t{header.e_shnum} * header.e_shentsize <= bytes.size();
    if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || !isWhole) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID, "the binary is not a whole ELF file");
    }
    if (header.e_type != ET_DYN) {
        machine::unsupported(call, format("%s of a binary that is not a shared object built by ascsim", call.api));
    }
}

aclrtBinHandle open(Call call, const std::string& path) {
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr)
        refuse(call, ACL_ERROR_RT_PARAM_INVALID, format("the binary cannot be loaded: %s", dlerror()));
    const auto binary = create<Binary>(call);
    binary->library = library;
    return binary->handle;
}

// A copy is loaded, so that the program can change or remove its file, and findings still get their lines.
void load(Call call, const std::string& bytes, aclrtBinHandle* result) {
    aclrtBinHandle& handle = output(call, result, "binHandle");
    currentContext(call);
    requireSharedObject(call, bytes);
    const std::string path = format("%s/binary-%zx.so", recordDirectory().c_str(), std::hash<std::string>()(bytes));
    if (access(path.c_str(), R_OK) != 0) writeFile(call, path, bytes.data(), bytes.size());
    handle = open(call, path);
}

std::string bytesOf(Call call, const void* data, size_t length) {
    if (data == nullptr || length == 0) refuse(call, ACL_ERROR_INVALID_PARAM, "the data is empty");
    return {static_cast<const char*>(data), length};
}

void requireCoreKernels(Call call, const aclrtBinaryLoadOptions* options) {
    for (size_t i = 0; options != nullptr && options->options != nullptr && i < options->numOpt; ++i) {
        if (options->options[i].type == ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE) {
            machine::unsupported(call, "ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE");
        }
    }
}

}  // namespace

std::shared_ptr<Function> functionOf(Call call, const void* handleOrKernel) {
    Dl_info info;
    auto function = lookUp<Function>(handleOrKernel);
    if (const auto known = linkedFunctions.find(handleOrKernel); known != linkedFunctions.end())
        function = known->second;
    if (function == nullptr && dladdr(handleOrKernel, &info) != 0) {
        const auto description = describe(handleOrKernel);
        if (!description) refuse(call, ACL_ERROR_RT_INVALID_DEVICE_FUNCTION, "the function is not a kernel");
        function = linkedFunctions[handleOrKernel] = createFunction(*description, nullptr);
    }
    if (function == nullptr) return objectOf<Function>(call, handleOrKernel);
    if (!function->knowsParameters) machine::unsupported(call, format("%s of a handle from an exception", call.api));
    return function;
}

aclrtFuncHandle handleOf(const Kernel& kernel) {
    for (const auto& [handle, function] : handles<Function>()) {
        if (function->description.kernel.vectorBody == kernel.vectorBody) return handle;
    }
    const auto function = create<Function>();
    function->description.kernel = kernel;
    return function->handle;
}

std::function<void(aclrtExceptionInfo*)> exceptionCallbackOf(aclrtFuncHandle handle) {
    const auto function = lookUp<Function>(handle);
    const auto binary = function == nullptr ? nullptr : lookUp<Binary>(function->binary);
    if (binary == nullptr || binary->onException == nullptr) return nullptr;
    return
        [callback = binary->onException, data = binary->userData](aclrtExceptionInfo* info) { callback(info, data); };
}

}  // namespace ascsim::runtime

using namespace ascsim;
using namespace ascsim::runtime;

aclError aclrtBinaryLoadFromFile(const char* binPath, aclrtBinaryLoadOptions* options, aclrtBinHandle* binHandle) {
    return ACL_CALL([&](Call call) {
        requireCoreKernels(call, options);
        struct stat status;
        const bool isFile = stat(&output(call, binPath, "binPath"), &status) == 0 && S_ISREG(status.st_mode);
        std::ifstream file;
        if (isFile) file.open(binPath, std::ios::binary);
        if (!file.is_open())
            refuse(call, ACL_ERROR_RT_PARAM_INVALID, format("%s is not a file that can be read", binPath));
        load(call, std::string(std::istreambuf_iterator<char>(file), {}), binHandle);
    });
}

aclError aclrtBinaryLoadFromData(const void* data, size_t length, const aclrtBinaryLoadOptions* options,
                                 aclrtBinHandle* binHandle) {
    return ACL_CALL([&](Call call) {
        requireCoreKernels(call, options);
        load(call, bytesOf(call, data, length), binHandle);
    });
}

aclrtBinary aclrtCreateBinary(const void* data, size_t dataLen) {
    return ACL_VALUE(aclrtBinary, [&](Call call) {
        std::string bytes = bytesOf(call, data, dataLen);
        const auto binary = create<BinaryData>(call);
        binary->bytes = std::move(bytes);
        return binary->handle;
    });
}

aclError aclrtDestroyBinary(aclrtBinary binary) {
    return ACL_CALL([&](Call call) { destroy(*objectOf<BinaryData>(call, binary)); });
}

aclError aclrtBinaryLoad(const aclrtBinary binary, aclrtBinHandle* binHandle) {
    return ACL_CALL([&](Call call) { load(call, objectOf<BinaryData>(call, binary)->bytes, binHandle); });
}

aclError aclrtBinaryUnLoad(aclrtBinHandle binHandle) {
    return ACL_CALL([&](Call call) {
        const auto binary = objectOf<Binary>(call, binHandle);
        for (const auto& [name, function] : binary->functions) destroy(*function);
        destroy(*binary);
    });
}

aclError aclrtBinaryGetFunction(const aclrtBinHandle binHandle, const char* kernelName, aclrtFuncHandle* funcHandle) {
    return ACL_CALL([&](Call call) {
        const auto binary = objectOf<Binary>(call, binHandle);
        const std::string name = &output(call, kernelName, "kernelName");
        if (binary->functions.count(name) == 0) {
            const void* entry = ownSymbol(binary->library, "ascsim_entry_" + name);
            if (entry == nullptr) entry = ownSymbol(binary->library, name);
            const auto description = entry == nullptr ? std::nullopt : describe(entry);
            if (!description)
                refuse(call, ACL_ERROR_RT_PARAM_INVALID, format("the binary has no kernel %s", kernelName));
            binary->functions[name] = createFunction(*description, binHandle);
        }
        output(call, funcHandle, "funcHandle") = binary->functions[name]->handle;
    });
}

aclError aclrtBinarySetExceptionCallback(aclrtBinHandle binHandle, aclrtOpExceptionCallback callback, void* userData) {
    return ACL_CALL([&](Call call) {
        const auto binary = objectOf<Binary>(call, binHandle);
        binary->onException = callback;
        binary->userData = userData;
    });
}

aclError aclrtGetFuncBySymbol(const void* symbol, aclrtFuncHandle* funcHandle) {
    return ACL_CALL([&](Call call) { output(call, funcHandle, "funcHandle") = functionOf(call, symbol)->handle; });
}

aclError aclrtGetFunctionName(aclrtFuncHandle funcHandle, uint32_t maxLen, char* name) {
    return ACL_CALL([&](Call call) {
        outputText(call, name, maxLen, objectOf<Function>(call, funcHandle)->description.kernel.name);
    });
}

aclError aclrtFunctionGetBinary(const aclrtFuncHandle funcHandle, aclrtBinHandle* binHandle) {
    return ACL_CALL([&](Call call) {
        const aclrtBinHandle binary = objectOf<Function>(call, funcHandle)->binary;
        if (binary == nullptr) machine::unsupported(call, "aclrtFunctionGetBinary of a kernel that is linked in");
        output(call, binHandle, "binHandle") = binary;
    });
}

aclError aclrtGetFunctionAttribute(aclrtFuncHandle funcHandle, aclrtFuncAttribute attrType, int64_t* attrValue) {
    return ACL_CALL([&](Call call) {
        const KernelKind kind = objectOf<Function>(call, funcHandle)->description.kernel.kind;
        if (attrType != ACL_FUNC_ATTR_KERNEL_TYPE) {
            machine::unsupported(call, format("%s with attribute %d", call.api, static_cast<int>(attrType)));
        }
        output(call, attrValue, "attrValue") = kind == KernelKind::Cube     ? ACL_KERNEL_TYPE_CUBE
                                               : kind <= KernelKind::Vector ? ACL_KERNEL_TYPE_VECTOR
                                                                            : ACL_KERNEL_TYPE_MIX;
    });
}

aclError aclrtFunctionGetParamCount(const void* func, size_t* paramCount) {
    return ACL_CALL(
        [&](Call call) { output(call, paramCount, "paramCount") = functionOf(call, func)->description.sizes.size(); });
}

aclError aclrtFunctionGetParamInfo(const void* func, size_t paramIndex, size_t* paramOffset, size_t* paramSize) {
    return ACL_CALL([&](Call call) {
        const machine::KernelDescription& description = functionOf(call, func)->description;
        if (paramIndex >= description.sizes.size()) {
            refuse(call, ACL_ERROR_RT_PARAM_INVALID, format("the kernel has %zu parameters", description.sizes.size()));
        }
        if (paramOffset != nullptr) *paramOffset = description.offsets[paramIndex];
        if (paramSize != nullptr) *paramSize = description.sizes[paramIndex];
    });
}
