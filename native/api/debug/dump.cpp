// DumpTensor and time stamps, in the device's format. A dump only looks: it orders nothing, so it hides no race.
#include <algorithm>
#include <cstdio>
#include <cstring>

#include "api/debug/format.h"
#include "ascsim/core/system.h"
#include "ascsim/reg/abi.h"
#include "machine/constraint.h"
#include "machine/core/core.h"
#include "machine/finding.h"
#include "machine/instruction.h"
#include "machine/memory/global_memory.h"

using namespace ascsim;
using namespace ascsim::machine;

namespace {

constexpr uint64_t maxShapeElements = 1 << 24;

std::string element(Type type, const uint8_t* data, uint64_t index) {
    const uint32_t width = widthInBits(type);
    uint64_t bits = 0;
    std::memcpy(&bits, data + index * width / 8, width / 8);
    switch (type) {
        case Type::Half:
            return std::to_string(static_cast<float>(fromBits<half>(bits)));
        case Type::BFloat16:
            return std::to_string(static_cast<float>(fromBits<bfloat16_t>(bits)));
        case Type::Float:
            return std::to_string(fromBits<float>(bits));
        case Type::Double:
            return std::to_string(fromBits<double>(bits));
        case Type::Int8:
        case Type::Int16:
        case Type::Int32:
        case Type::Int64:
            return std::to_string(static_cast<int64_t>(bits << (64 - width)) >> (64 - width));
        default:
            return std::to_string(bits);
    }
}

std::string flat(Type type, const uint8_t* data, uint32_t count) {
    std::string text = "[";
    for (uint32_t i = 0; i < count; ++i) text += (i == 0 ? "" : ", ") + element(type, data, i);
    return text + "]\n";
}

std::string shaped(Type type, const uint8_t* data, uint32_t count, const AscendC::ShapeInfo& shape, uint64_t size) {
    const int rank = shape.shapeDim;
    std::string text;
    if (size != count) {
        text = "shape is [";
        for (int i = 0; i < rank; ++i) text += (i == 0 ? "" : ", ") + std::to_string(shape.shape[i]);
        text += "], dumpSize is " + std::to_string(count);
        text += size < count ? ", dumpSize is greater than shapeSize.\n" : ", data is not enough.\n";
    }
    text.append(rank, '[');
    for (uint64_t i = 0; i < size; ++i) {
        text += i < count ? element(type, data, i) : "-";
        int closed = 0;
        for (uint64_t done = i + 1; closed < rank && done % shape.shape[rank - 1 - closed] == 0; ++closed) {
            done /= shape.shape[rank - 1 - closed];
        }
        text.append(closed, ']');
        if (i + 1 < size) text.append(closed == 0 ? "," : ",\n").append(closed, '[');
    }
    return text + "\n";
}

std::string heading(uint32_t label, uintptr_t address, Type type, const char* position, uint32_t count) {
    char text[160];
    std::snprintf(text, sizeof text, "DumpTensor: desc=%u, addr=0x%lx, data_type=%s, position=%s, dump_size=%u\n",
                  label, address, spec::elementTypes[indexOf(type)].dumpedName, position, count);
    return text;
}

}  // namespace

void ascsim_dump(Call call, Type type, const Tensor* tensor, uint32_t label, uint32_t count,
                 const AscendC::ShapeInfo* shape) {
    if (type == Type::Other || type == Type::Int4) unsupported(call, std::string(call.api) + " of " + nameOf(type));
    const uint8_t* data = count == 0 ? nullptr : peek(call, "tensor", *tensor, uint64_t{count} * widthInBits(type) / 8);
    const Memory memory = tensor->memory;
    checkConstraints(
        call, constraints::Dump{
                  .bytes = int64_t{count} * widthInBits(type) / 8,
                  .offsetOnChip =
                      memory == Memory::GM ? 0 : static_cast<uint32_t>(reinterpret_cast<uintptr_t>(tensor->address)),
                  .isDumpable =
                      memory == Memory::GM || memory == Memory::UB || memory == Memory::L1 || memory == Memory::L0C});
    const auto address = reinterpret_cast<uintptr_t>(tensor->address);
    const std::string head =
        heading(label, memory == Memory::GM ? address : address & UINT32_MAX, type, nameOf(memory), count);
    const uint64_t size = shape == nullptr || shape->shapeDim == 0 ? 0 : AscendC::GetShapeSize(*shape);
    const bool hasShape = size != 0 && requireRange(call, "shapeDim", shape->shapeDim, 1, AscendC::K_MAX_SHAPE_DIM) &&
                          requireRange(call, "the shape's size", size, 1, maxShapeElements, Outcome::Harmless);
    debug::emit(head + (hasShape ? shaped(type, data, count, *shape, size) : flat(type, data, count)));
}

void ascsim_dump_pointer(Call call, Type type, const void* address, uint32_t label, uint32_t count) {
    const Tensor tensor = rawTensor(address, allocationNear(address) != nullptr ? Memory::GM : Memory::UB);
    ascsim_dump(call, type, &tensor, label, count, nullptr);
}

void ascsim_dump_register(Call call, Type type, const uint8_t* bytes, uint32_t label, uint32_t count) {
    if (type == Type::Other || type == Type::Int4) unsupported(call, std::string(call.api) + " of " + nameOf(type));
    if (!requireRange(call, "dump_size", count, 0, 8 * registerBytes / widthInBits(type), Outcome::Harmless)) return;
    debug::emit(heading(label, 0, type, "REG", count) + flat(type, bytes, count));
}

void ascsim_print_tensor(Call call, Type type, const Tensor* tensor, uint32_t count) {
    if (type == Type::Other || type == Type::Int4) unsupported(call, std::string(call.api) + " of " + nameOf(type));
    const uint32_t width = widthInBits(type) / 8, perLine = blockBytes / width;
    const uint8_t* data = peek(call, "tensor", *tensor, uint64_t{count} * width);
    std::string text;
    for (uint32_t first = 0; first < count; first += perLine) {
        char head[16];
        std::snprintf(head, sizeof head, "%04u:", first);
        text += head;
        for (uint32_t i = first; i < std::min(count, first + perLine); ++i) text += " " + element(type, data, i);
        text += '\n';
    }
    debug::emit(text);
}

int32_t ascsim_save_tensor(Call call, const Tensor* tensor, const char* path) {
    needsOneThread();
    const uint8_t* data = peek(call, "tensor", *tensor, tensor->bytes);
    std::FILE* file = std::fopen(path, "wb");
    if (file == nullptr) return 1;
    const bool isWhole = std::fwrite(data, 1, tensor->bytes, file) == tensor->bytes;
    return std::fclose(file) == 0 && isWhole ? 0 : 1;
}

void ascsim_time_stamp(Call call, uint32_t label) {
    debug::emit("descId is " + std::to_string(label) + ", rsv is 0, timeStamp is " +
                std::to_string(ascsim_variable(call, Variable::SystemCycle)) + ", pcPtr is " +
                std::to_string(reinterpret_cast<uintptr_t>(call.site)) + ", entry is 0.\n");
}
