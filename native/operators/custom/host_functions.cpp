// Runs an operator's tiling and inference functions, and watches what they do.
#include <setjmp.h>
#include <sys/mman.h>

#include <csignal>
#include <cstdarg>
#include <cstring>
#include <map>
#include <utility>

#include "api/scalar/host_wraps.h"
#include "ascendc/host_api/tiling/template_argument.h"
#include "ascsim/host/attributes.h"
#include "machine/chip.h"
#include "machine/scheduler/watchdog.h"
#include "op_common/log/log.h"
#include "operators/custom/invocation.h"
#include "os/digest.h"
#include "register/tilingdata_base.h"

namespace ascsim::operators {

using machine::Finding;
using machine::Outcome;

namespace {

constexpr size_t tilingCapacity = 32 << 10;
// What lies after the tiling data and the sizes of the workspaces, where a stray write harms nothing and is seen.
constexpr size_t tilingMargin = 32 << 10;
constexpr size_t mostWorkspaces = 20;
constexpr size_t unreadableBytes = size_t{1} << 30;
constexpr int crashSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};

// The host function that this thread is running.
struct Running {
    const Custom& custom;
    const char* role;
    aclnnStatus code;
    Tiling* tiling = nullptr;
    const uint8_t* tilingData = nullptr;
    const Invocation* invocation = nullptr;
    std::string complaint = {};  // The first error that it logged.
    Call complainedAt{};
    std::string fault = {};  // Set when a finding has been reported.
    sigjmp_buf escape{};
};

thread_local Running* running = nullptr;

// Stands for the data of a tensor on the device.
uint8_t* unreadable() {
    static void* const start =
        mmap(nullptr, unreadableBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return static_cast<uint8_t*>(start);
}

// Reports a fault of the running function. Its call fails when it returns.
void blame(Finding& finding, const std::string& reason) {
    const std::lock_guard guard(machine::lock());
    finding.fact("name", running == nullptr ? "the operator" : running->custom.name()).fact("reason", reason);
    if (running != nullptr && !running->fault.empty()) return;
    if (running != nullptr) finding.fact("role", running->role).aclError(running->code);
    finding.report();
    if (running != nullptr) running->fault = reason;
}

void onCrash(int signal, siginfo_t* info, void* context) {
    if (running == nullptr) return static_cast<void>(std::signal(signal, SIG_DFL));
    const uint8_t* address = static_cast<const uint8_t*>(info->si_addr);
    const bool readsTensor = signal == SIGSEGV && static_cast<size_t>(address - unreadable()) < unreadableBytes;
    const bool overflows = signal == SIGSEGV && running->tilingData != nullptr &&
                           static_cast<size_t>(address - running->tilingData) < 2 * (tilingCapacity + tilingMargin);
    const char* reason = signal == SIGFPE                        ? "divides an integer by zero"
                         : readsTensor                           ? "reads the data of a tensor that is on the device"
                         : overflows                             ? "writes far past the end of its tiling data"
                         : signal != SIGSEGV && signal != SIGBUS ? "traps"
                         : reinterpret_cast<uintptr_t>(address) < 65536 ? "uses a null pointer"
                                                                        : "uses an address that is not its own";
    Finding finding({reinterpret_cast<Site>(programCounter(context) + 1), ""},
                    readsTensor ? "not-on-device/tensor-data" : "kernel-crash/host-function", Outcome::Exception);
    blame(finding, reason);
    siglongjmp(running->escape, 1);
}

template <typename Context>
uint32_t callCatching(Running& state, uint32_t (*function)(Context*), Context& context) {
    if (sigsetjmp(state.escape, 1) != 0) return ge::GRAPH_FAILED;
    try {
        return function(&context);
    } catch (const std::exception& error) {
        state.complaint = format("it throws \"%s\"", error.what());
    } catch (...) {
        state.complaint = "it throws an exception";
    }
    return ge::GRAPH_FAILED;
}

template <typename Context>
Call placeOf(uint32_t (*function)(Context*)) {
    return {reinterpret_cast<const char*>(function) + 1, ""};
}

template <typename Context>
void callHost(Call call, Running state, uint32_t (*function)(Context*), Node& node) {
    Context context;
    context.ascsimNode = &node;
    struct sigaction action{}, previous[std::size(crashSignals)];
    action.sa_sigaction = onCrash;
    action.sa_flags = SA_SIGINFO;
    for (size_t i = 0; i < std::size(crashSignals); ++i) sigaction(crashSignals[i], &action, &previous[i]);
    Running* const outer = std::exchange(running, &state);
    const uint32_t status = callCatching(state, function, context);
    running = outer;
    for (size_t i = 0; i < std::size(crashSignals); ++i) sigaction(crashSignals[i], &previous[i], nullptr);

    const std::string subject = format("the %s of %s", state.role, state.custom.name());
    if (!state.fault.empty()) throw runtime::Failure{state.code, "EZ9999: " + subject + " " + state.fault + "."};
    if (status == ge::GRAPH_SUCCESS) return;
    const std::string outcome = status == ge::GRAPH_FAILED ? "GRAPH_FAILED" : std::to_string(status);
    const std::string reason =
        subject + " fails: " + (state.complaint.empty() ? "it returns " + outcome : state.complaint);
    Finding finding(call, "invalid-argument/host-function", Outcome::Harmless);
    finding.warning().fact("reason", reason);
    state.complainedAt.site != nullptr ? finding.related("logged", state.complainedAt)
                                       : finding.related("function", placeOf(function));
    refuse(finding, state.code, reason);
}

gert::Shape shapeOf(const Shape& lengths) {
    gert::Shape shape;
    for (const int64_t length : lengths) shape.AppendDim(length);
    return shape;
}

void addAttribute(AttributeStore& store, const AttributeValue& value) {
    const std::vector<int64_t>& integers = value.integers;
    if (value.kind == AttributeKind::Bool) store.add(integers.front() != 0);
    if (value.kind == AttributeKind::Int) store.add(integers.front());
    if (value.kind == AttributeKind::Float) store.add(value.reals.front());
    if (value.kind == AttributeKind::String) store.add(value.text);
    if (value.kind == AttributeKind::ListBool) store.add(std::vector<bool>(integers.begin(), integers.end()));
    if (value.kind == AttributeKind::ListInt) store.add(integers);
    if (value.kind == AttributeKind::ListFloat) store.add(value.reals);
    if (value.kind != AttributeKind::ListListInt) return;
    std::vector<std::vector<int64_t>> lists;
    for (auto at = integers.begin(); at != integers.end(); at += *at + 1) lists.emplace_back(at + 1, at + 1 + *at);
    store.add(lists);
}

// A call as the host's functions see it.
class HeldNode {
public:
    HeldNode(Call call, const Invocation& invocation) {
        const Custom& custom = invocation.custom;
        for (size_t port = 0; port < custom.portCount(); ++port) {
            Side& side = port < custom.table->inputCount ? inputs : outputs;
            const std::vector<Operand>& operands = invocation.ports[port];
            side.parameters.emplace_back(side.tensors.size(), operands.size());
            for (const Operand& operand : operands)
                side.tensors.push_back(tensorOf(operand, custom.table->ports[port]));
            // An output that is left out keeps its place.
            if (operands.empty() && &side == &outputs) side.tensors.emplace_back().SetExist(false);
        }
        for (const AttributeValue& value : invocation.attributes) addAttribute(attributes, value);
        node.type = node.name = custom.name();
        node.inputs = inputs.view();
        node.outputs = outputs.view();
        node.attributes = attributes.view();
        node.compileInfo = compileInfoOf(call, custom);
        int64_t deterministic = 0;
        aclrtGetSysParamOpt(ACL_OPT_DETERMINISTIC, &deterministic);
        if (const auto context = runtime::findCurrentContext();
            context && context->options.count(ACL_OPT_DETERMINISTIC))
            deterministic = context->options[ACL_OPT_DETERMINISTIC];
        node.deterministic = deterministic != 0;
    }

    Node node;

private:
    struct Side {
        std::vector<gert::Tensor> tensors;
        std::vector<gert::AnchorInstanceInfo> parameters;

        Ports view() { return {tensors.data(), tensors.size(), parameters.data(), parameters.size()}; }
    };

    static gert::Tensor tensorOf(const Operand& operand, const PortTable& port) {
        const View& view = operand.tensor.view;
        const auto layout = static_cast<ge::Format>(operand.format);
        const bool isPacked = !isPlain(operand.format);
        gert::Tensor tensor({}, {isPacked ? ge::FORMAT_ND : layout, layout, {}}, static_cast<ge::DataType>(view.type));
        tensor.MutableOriginShape() = shapeOf(view.shape);
        tensor.MutableStorageShape() = shapeOf(isPacked ? operand.storage : view.shape);
        tensor.SetPlacement(operand.isKnownToHost ? gert::kOnHost : gert::kOnDeviceHbm);
        if (operand.isKnownToHost) {
            tensor.address = tensor.data = const_cast<uint8_t*>(operand.bytes.data());
        } else if (operand.tensor.source != nullptr && port.form == PortTable::Tensor) {
            tensor.address = operand.tensor.source->address;
            // A 310B is usually its own host, with one memory for both.
            const bool isShared = std::strcmp(machine::chip().family, "310b") == 0;
            tensor.data = tensor.address == nullptr || isShared ? tensor.address : unreadable();
        }
        tensor.isView = port.strided == PortTable::Allowed && !view.isContiguous();
        tensor.offset = operand.tensor.offset;
        for (const int64_t stride : view.strides) tensor.stride.AppendStride(stride);
        return tensor;
    }

    void* compileInfoOf(Call call, const Custom& custom) {
        static auto& parsed = *new std::map<const HostFunctions*, void*>;
        if (custom.functions->parse == nullptr || parsed.count(custom.functions) != 0) return parsed[custom.functions];
        node.compileInfo = custom.functions->newCompileInfo();
        callHost(call, {custom, "TilingParse function", ACLNN_ERR_INNER_TILING_ERROR}, custom.functions->parse, node);
        return parsed[custom.functions] = node.compileInfo;
    }

    Side inputs, outputs;
    AttributeStore attributes;
};

// Zeros, with memory after them that cannot be written.
class TilingBuffer {
public:
    TilingBuffer()
        : start(static_cast<uint8_t*>(mmap(nullptr, 2 * open, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
        if (start == MAP_FAILED || mprotect(start, open, PROT_READ | PROT_WRITE) != 0)
            throw runtime::Failure{ACLNN_ERR_INNER, "the host has no memory left for tiling data"};
        std::memset(start + tilingCapacity, untouched, tilingMargin);
    }
    TilingBuffer(const TilingBuffer&) = delete;
    ~TilingBuffer() { munmap(start, 2 * open); }

    // Where the last byte that has changed ends.
    size_t written() const {
        size_t end = open;
        while (end > 0 && start[end - 1] == (end > tilingCapacity ? untouched : 0)) --end;
        return end;
    }

    uint8_t* const start;

private:
    static constexpr size_t open = tilingCapacity + tilingMargin;
    static constexpr uint8_t untouched = 0xA5;
};

void checkWritten(const Custom& custom, const Tiling& tiling, size_t written) {
    if (written <= tiling.data.size()) return;
    const bool overflows = written > tilingCapacity;
    Finding finding(tiling.dataAt.site != nullptr ? tiling.dataAt : tiling.function,
                    overflows ? "out-of-bounds/tiling-data" : "out-of-bounds/tiling-size", Outcome::WrongData);
    finding.fact("name", custom.name()).fact("bytes", written).fact("size", tiling.data.size());
    if (!overflows) return finding.warning(!tiling.data.empty()).report();
    const std::string reason =
        format("writes %zu bytes of tiling data, and there is room for %zu", written, tilingCapacity);
    refuse(finding.fact("reason", reason), ACLNN_ERR_INNER_TILING_ERROR,
           format("the tiling function of %s %s", custom.name(), reason.c_str()));
}

runtime::LogLevel levelOf(int level) {
    return static_cast<runtime::LogLevel>(std::clamp(level, DLOG_DEBUG, DLOG_ERROR));
}

Tiling tileOnce(Call call, const Invocation& invocation) {
    const Custom& custom = invocation.custom;
    HeldNode held(call, invocation);
    const TilingBuffer buffer;
    gert::TilingData raw;
    raw.Init(tilingCapacity, buffer.start);
    const auto sizes = gert::ContinuousVector::Create<size_t>(tilingMargin / sizeof(size_t));
    Node& node = held.node;
    node.tiling = &raw;
    node.workspaces = reinterpret_cast<gert::ContinuousVector*>(sizes.get());
    node.workspaces->Init(mostWorkspaces);

    Tiling tiling;
    tiling.function = placeOf(custom.functions->tiling);
    callHost(call, {custom, "tiling function", ACLNN_ERR_INNER_TILING_ERROR, &tiling, buffer.start, &invocation},
             custom.functions->tiling, node);
    const auto orFunction = [&](Call place) { return place.site != nullptr ? place : tiling.function; };
    tiling.key = node.key;
    tiling.blocks = node.blocks;
    tiling.needsAtomic = node.needsAtomic;
    tiling.isBatched = node.scheduleMode == 1;
    tiling.data.assign(buffer.start, buffer.start + raw.GetDataSize());
    tiling.keyAt = orFunction(node.keyAt);
    tiling.blocksAt = orFunction(node.blocksAt);
    tiling.workspaceAt = orFunction(node.workspaceAt);
    tiling.dataAt = orFunction(tiling.dataAt.site != nullptr ? tiling.dataAt : raw.sizedAt);
    for (size_t i = 0; i < node.workspaces->GetSize(); ++i) {
        const size_t bytes = static_cast<const size_t*>(node.workspaces->GetData())[i];
        if (__builtin_add_overflow(tiling.workspaceBytes, bytes, &tiling.workspaceBytes))
            tiling.workspaceBytes = UINT64_MAX;
    }
    checkWritten(custom, tiling, buffer.written());
    return tiling;
}

uint64_t digestOf(const Tiling& tiling) {
    Digest digest;
    for (const uint64_t word : {tiling.key, uint64_t{tiling.blocks}, tiling.workspaceBytes}) digest.add(word);
    digest.add(tiling.data.data(), tiling.data.size());
    return digest.value();
}

}  // namespace

Tiling tile(Call call, const Invocation& invocation) {
    machine::HostWraps wraps;
    Tiling tiling = tileOnce(call, invocation);
    if (wraps.empty()) return tiling;
    wraps.judge(digestOf(tiling), [&]() -> uint64_t {
        try {
            return digestOf(tileOnce(call, invocation));
        } catch (const runtime::Failure&) {
            return 0;
        }
    });
    return tiling;
}

void inferOutputs(Call call, Invocation& invocation, std::optional<size_t> row) {
    const Custom& custom = invocation.custom;
    const HostFunctions& functions = *custom.functions;
    for (size_t port = custom.table->inputCount; port < custom.portCount(); ++port) {
        const PortTable& table = custom.table->ports[port];
        const int model = table.shapeOf >= 0 ? table.shapeOf : table.sameAs;
        if (functions.inferShape == nullptr && model < 0) {
            refuse(
                call, ACLNN_ERR_INNER_INFERSHAPE_ERROR,
                format("%s has no InferShape function, so the shape of `%s` is not known", custom.name(), table.name));
        }
        for (size_t i = 0; i < invocation.ports[port].size(); ++i) {
            View& view = invocation.ports[port][i].tensor.view;
            const bool followsFirst = functions.typeOfFirstInput && !invocation.ports[0].empty();
            if (row)
                view.type = followsFirst ? invocation.ports[0][0].tensor.view.type
                                         : static_cast<aclDataType>(table.types[*row]);
            if (model >= 0 && i < invocation.ports[model].size())
                view.shape = invocation.ports[model][i].tensor.view.shape;
        }
    }
    HeldNode held(call, invocation);
    const aclnnStatus code = ACLNN_ERR_INNER_INFERSHAPE_ERROR;
    if (row && functions.inferType != nullptr)
        callHost(call, {custom, "InferDataType function", code, nullptr, nullptr, &invocation}, functions.inferType,
                 held.node);
    if (functions.inferShape != nullptr)
        callHost(call, {custom, "InferShape function", code, nullptr, nullptr, &invocation}, functions.inferShape,
                 held.node);
    for (size_t output = 0; output < custom.table->outputCount; ++output) {
        size_t member = 0;
        for (Operand& operand : invocation.ports[custom.table->inputCount + output]) {
            const gert::Tensor& inferred = *held.node.outputs.at(output, member++);
            const gert::Shape& shape = inferred.GetOriginShape();
            operand.tensor.view.type = static_cast<aclDataType>(inferred.GetDataType());
            operand.tensor.view.shape.assign(&shape[0], &shape[0] + std::min(shape.GetDimNum(), shape.kMaxDimNum));
        }
    }
}

}  // namespace ascsim::operators

using namespace ascsim;
using namespace ascsim::operators;

void ascsim_tiling_overflow(Call call, size_t bytes, size_t capacity) {
    Finding finding(call, "out-of-bounds/tiling-data", Outcome::WrongData);
    blame(finding, format("needs %zu bytes of tiling data, and there is room for %zu", bytes, capacity));
}

void ascsim_tiling_struct(Call call, TilingDescriber describe, const void* data) {
    if (running == nullptr || running->tiling == nullptr) return;
    running->tiling->layout = TilingLayout(describe, data);
    running->tiling->dataAt = call;
}

void ascsim_save_tiling(Call call, void* buffer, size_t capacity, const void* data, size_t bytes,
                        TilingDescriber describe, const void* object) {
    const bool isOperators = running != nullptr && buffer != nullptr && buffer == running->tilingData;
    if (isOperators && bytes > std::min(capacity, tilingCapacity))
        return ascsim_tiling_overflow(call, bytes, std::min(capacity, tilingCapacity));
    if (isOperators) ascsim_tiling_struct(call, describe, object);
    if (buffer != nullptr && capacity >= bytes) {
        std::copy_n(static_cast<const char*>(data), bytes, static_cast<char*>(buffer));
        return;
    }
    const std::lock_guard guard(machine::lock());
    Finding(call, "invalid-argument/tiling-buffer", Outcome::WrongData)
        .fact("needed", bytes)
        .fact("size", buffer == nullptr ? 0 : capacity)
        .report();
}

void ascsim_tiling_class_in_place(Call call) {
    Finding finding(call, "invalid-argument/tiling-class", Outcome::Exception);
    blame(finding, "gives GetTilingData a class of BEGIN_TILING_DATA_DEF");
}

void ascsim_key_refused(Call call, const char* name, uint64_t value, uint64_t expected) {
    Finding finding(call, "invalid-argument/template-key", Outcome::Exception);
    blame(finding, name == nullptr ? format("gives %lu values for the %lu parameters of its key", value, expected)
                                   : format("gives `%s` the value %lu, which its declaration lacks", name, value));
}

const void* ascsim_check_attribute(Call call, size_t index, AttributeKind actual, char kind, size_t width) {
    const bool isList = actual >= AttributeKind::ListBool;
    // An integer's low bytes are a narrower integer, and a string is its first character.
    const bool agrees = actual == AttributeKind::Float ? kind == 'f' && width == sizeof(float)
                        : isList                       ? kind == 's'
                                                       : kind != 'f' && kind != 's';
    if (kind == 0 || agrees || running == nullptr) return nullptr;
    if (kind == 'f' && width == sizeof(double) && running->invocation != nullptr) {
        if (const auto& given = running->invocation->attributes[index].asDouble) return &*given;
    }
    const std::lock_guard guard(machine::lock());
    Finding(call, "invalid-argument/attribute-type", Outcome::WrongData)
        .fact("attribute", running->custom.table->attributes[index].name)
        .fact("index", index)
        .fact("actual", kindName(actual))
        .fact("read", kind == 's'              ? "a list"
                      : kind != 'f'            ? "an integer"
                      : width == sizeof(float) ? "a float"
                                               : "a double")
        .report();
    return nullptr;
}

bool ascsim_operator_logs(int level) {
    return level >= DLOG_ERROR || runtime::logs(runtime::LogModule::Application, levelOf(level));
}

static void record(Call call, int level, const char* name, const char* pattern, va_list arguments) {
    char text[1024];
    std::vsnprintf(text, sizeof text, pattern, arguments);
    if (level == DLOG_ERROR && running != nullptr && running->complaint.empty()) {
        running->complaint = text;
        running->complainedAt = call;
    }
    const std::lock_guard guard(machine::lock());
    runtime::log(runtime::LogModule::Application, levelOf(level > DLOG_ERROR ? DLOG_INFO : level),
                 *name == 0 ? text : format("[%s] %s", name, text));
}

#define RECORD(level, name, pattern)                          \
    va_list arguments;                                        \
    va_start(arguments, pattern);                             \
    record(ASCSIM_CALL(""), level, name, pattern, arguments); \
    va_end(arguments)

void ascsim_operator_log(int level, const char* name, const char* pattern, ...) { RECORD(level, name, pattern); }

void DlogRecord(int32_t, int32_t level, const char* pattern, ...) { RECORD(level, "", pattern); }

int32_t AlogRecord(uint32_t, uint32_t, int32_t level, const char* pattern, ...) {
    RECORD(level, "", pattern);
    return 0;
}

int32_t CheckLogLevel(int32_t, int32_t level) { return ascsim_operator_logs(level); }
int32_t AlogCheckDebugLevel(uint32_t, int32_t level) { return ascsim_operator_logs(level); }
void DlogFlush() { std::fflush(nullptr); }
