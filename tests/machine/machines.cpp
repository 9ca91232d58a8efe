// Two machines of different chips, each driven by a thread of its own, at the same time. Prints a line for each.
#include <cstdio>
#include <thread>

#include "kernel_operator.h"
#include "machine/machine.h"
#include "runtime/equipment.h"

using namespace ascsim;

namespace {

constexpr uint32_t blocks = 8, share = 256, launches = 200;

struct Arguments {
    float* data;
    uint32_t bufferBytes;
};

void addOne(const void* given) {
    using namespace AscendC;
    const auto& [data, bufferBytes] = *static_cast<const Arguments*>(given);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, bufferBytes);
    const LocalTensor<float> row = buffer.Get<float>();
    GlobalTensor<float> own;
    own.SetGlobalBuffer(data + share * GetBlockIdx());
    DataCopy(row, own, share);
    PipeBarrier<PIPE_ALL>();
    Adds(row, row, 1.0f, share);
    PipeBarrier<PIPE_ALL>();
    DataCopy(own, row, share);
}

std::string rulesIn(const std::string& lines) {
    const std::string key = "\"name\":\"";
    std::vector<std::string> rules;
    for (size_t at = 0; (at = lines.find(key, at)) != std::string::npos;) {
        at += key.size();
        rules.push_back(jsonString(lines.substr(at, lines.find('/', at) - at).c_str()));
    }
    return jsonList(rules);
}

std::string drive(const char* chip) {
    machine::Options options;
    options.chip = chip;
    options.threads = 3;
    Record record;
    machine::Machine own(options, record);
    runtime::equip(own);
    const machine::Machine::Choice choice(own);
    keepRecord("/tmp");

    const Call call{reinterpret_cast<Site>(addOne), "launch"};
    const Kernel kernel{"addOne", KernelKind::Vector, true, addOne, nullptr};
    std::vector<float> host(blocks * share);
    const size_t bytes = host.size() * sizeof(float);
    auto* data = reinterpret_cast<float*>(machine::allocate(call, bytes, bytes)->start);
    machine::TaskOrder order{0, {0}};
    const auto next = [&]() -> const machine::TaskOrder& { return ++order.known[0], order; };
    machine::transfer(call, next(), data, host.data(), bytes);
    uint32_t right = 0;
    for (uint32_t sum = 1; sum <= launches; ++sum) {
        const Arguments arguments{data, share * sizeof(float)};
        machine::launch(next(), {call, kernel, blocks, &arguments});
        machine::transfer(call, next(), host.data(), data, bytes);
        right += host == std::vector<float>(host.size(), sum);
    }
    const Arguments large{data, 200 << 10};
    machine::launch(next(), {call, kernel, blocks, &large});
    return JsonObject()
        .text("chip", own.chip().name)
        .number("right", right)
        .raw("findings", rulesIn(takeRecord()))
        .str();
}

}  // namespace

int main() {
    std::string second;
    std::thread other([&] { second = drive("Ascend310B1"); });
    const std::string first = drive("Ascend910B3");
    other.join();
    std::printf("%s\n%s\n", first.c_str(), second.c_str());
}
