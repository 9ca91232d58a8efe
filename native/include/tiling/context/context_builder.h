// Calls a tiling function by itself, with a context that the caller describes.
#pragma once

#include <fstream>
#include <iterator>
#include <unordered_map>

#include "ascsim/host/abi.h"
#include "ascsim/host/attributes.h"

ASCSIM_EXPORT bool ascsim_load_package(const char* path);

namespace context_ascendc {

using TilingFunc = uint32_t (*)(gert::TilingContext*);

class OpTilingRegistry {
public:
    bool LoadTilingLibrary(const char* path) const { return ascsim_load_package(path); }

    TilingFunc GetTilingFunc(const char* opType) const {
        const ascsim::HostFunctions* functions = ascsim_operator_functions(opType);
        return functions == nullptr ? nullptr : functions->tiling;
    }
};

struct KernelRunContextHolder {
    template <typename T>
    T* GetContext() const {
        return reinterpret_cast<T*>(&context);
    }
    gert::ComputeNodeInfo* MutableComputeNodeInfo() { return &node; }

    mutable gert::TilingContext context;
    ascsim::Node node;
    std::string name, type;
    std::vector<gert::Tensor> inputs, outputs;
    std::vector<gert::AnchorInstanceInfo> inputParameters, outputParameters;
    ascsim::AttributeStore attributes;
    std::vector<std::vector<char>> files;
};

class ContextBuilder {
public:
    ContextBuilder& NodeIoNum(size_t inputCount, size_t outputCount) {
        held->inputs.resize(inputCount);
        held->outputs.resize(outputCount);
        held->inputParameters = parametersOf(std::vector<uint32_t>(inputCount, 1));
        held->outputParameters = parametersOf(std::vector<uint32_t>(outputCount, 1));
        return *this;
    }

    ContextBuilder& IrInstanceNum(std::vector<uint32_t> counts) {
        return held->inputParameters = parametersOf(counts), *this;
    }
    ContextBuilder& SetOpNameType(const std::string& name, const std::string& type) {
        return held->name = name, held->type = type, *this;
    }

    ContextBuilder& AddInputTd(int32_t index, ge::DataType type, ge::Format origin, ge::Format storage,
                               gert::StorageShape shape, void* values = nullptr) {
        return place(held->inputs, index, {shape, {origin, storage, {}}, gert::kOnHost, type, values});
    }
    ContextBuilder& AddInputTd(int32_t index, ge::DataType type, ge::Format origin, ge::Format storage,
                               gert::StorageShape shape, const std::string& path) {
        std::ifstream file(path, std::ios::binary);
        isValid = isValid && file.good();
        held->files.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
        return AddInputTd(index, type, origin, storage, shape, static_cast<void*>(held->files.back().data()));
    }
    ContextBuilder& AddOutputTd(int32_t index, ge::DataType type, ge::Format origin, ge::Format storage,
                                gert::StorageShape shape) {
        return place(held->outputs, index, {shape, {origin, storage, {}}, type});
    }

#define ASCSIM_ADD(...) \
    ContextBuilder& AddAttr(const std::string&, __VA_ARGS__ value) { return held->attributes.add(value), *this; }
    ASCSIM_ADD(bool)
    ASCSIM_ADD(int64_t)
    ASCSIM_ADD(float)
    ASCSIM_ADD(const std::string&)
    ASCSIM_ADD(const std::vector<bool>&)
    ASCSIM_ADD(const std::vector<int64_t>&)
    ASCSIM_ADD(const std::vector<float>&)
    ASCSIM_ADD(const std::vector<std::vector<int64_t>>&)
#undef ASCSIM_ADD

    ContextBuilder& CompileInfo(void* info) { return held->node.compileInfo = info, *this; }
    ContextBuilder& TilingData(void* data) { return held->node.tiling = static_cast<gert::TilingData*>(data), *this; }
    ContextBuilder& Workspace(gert::ContinuousVector* sizes) { return held->node.workspaces = sizes, *this; }
    // A context always describes the simulated chip.
    ContextBuilder& PlatformInfo(void*) { return *this; }

    ASCSIM_API ContextBuilder& AddPlatformInfo(const char* chip) {
        ascsim::Platform named{}, simulated{};
        isValid = isValid && ascsim_platform(chip, &named) && ascsim_platform(nullptr, &simulated);
        if (isValid && (named.npuArch != simulated.npuArch || named.vectorCores != simulated.vectorCores)) {
            ascsim_unsupported(ASCSIM_CALL("AddPlatformInfo"), "AddPlatformInfo of another chip than that of --chip");
        }
        return *this;
    }

    // Only BuildKernelRunContext would read these.
    ContextBuilder& Inputs(std::vector<void*>) { return *this; }
    ContextBuilder& Outputs(std::vector<void*>) { return *this; }
    ASCSIM_API std::shared_ptr<KernelRunContextHolder> BuildKernelRunContext() {
        ascsim_unsupported(ASCSIM_CALL("BuildKernelRunContext"), "BuildKernelRunContext");
    }

    // Null if a call before it was wrong.
    std::shared_ptr<KernelRunContextHolder> BuildTilingContext() {
        ascsim::Node& node = held->node;
        node.name = held->name.c_str();
        node.type = held->type.c_str();
        node.inputs = {held->inputs.data(), held->inputs.size(), held->inputParameters.data(),
                       held->inputParameters.size()};
        node.outputs = {held->outputs.data(), held->outputs.size(), held->outputParameters.data(),
                        held->outputParameters.size()};
        node.attributes = held->attributes.view();
        held->context.ascsimNode = &node;
        return isValid ? held : nullptr;
    }

private:
    static std::vector<gert::AnchorInstanceInfo> parametersOf(const std::vector<uint32_t>& counts) {
        std::vector<gert::AnchorInstanceInfo> parameters;
        uint32_t start = 0;
        for (const uint32_t count : counts) parameters.emplace_back((start += count) - count, count);
        return parameters;
    }

    ContextBuilder& place(std::vector<gert::Tensor>& tensors, int32_t index, const gert::Tensor& tensor) {
        isValid = isValid && static_cast<size_t>(index) < tensors.size();
        if (isValid) tensors[index] = tensor;
        return *this;
    }

    std::shared_ptr<KernelRunContextHolder> held = std::make_shared<KernelRunContextHolder>();
    bool isValid = true;
};

}  // namespace context_ascendc
