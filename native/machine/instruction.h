// The instructions that move or compute data. Every such API call lowers to these, and observers see nothing else:
//
//     Instruction add(call, Op::Elementwise, Pipe::V, type);
//     uint8_t* dst = add.write("dst", *to, bytes).grain(bits).start;
//     const uint8_t* src = add.read("src", *from, bytes).grain(bits).start;
//     add.issue([&] { ... });
//
// issue() runs the body only if every operand lies inside its memory, so a body may touch exactly the bytes that its
// operands declare, with no checks of its own. Build one instruction at a time: they share scratch space.
#pragma once

#include <cstddef>
#include <cstring>
#include <vector>

#include "machine/links.h"
#include "machine/memory/byte_set.h"
#include "machine/operations.h"
#include "machine/types.h"
#include "os/function_ref.h"
#include "os/process.h"

namespace ascsim::machine {

struct Buffer;
struct Core;
struct Region;
struct SiteInfo;
class Rerun;

enum class Access : uint8_t {
    Read,
    Write,
    Update,  // Read, then written: the destination of Axpy.
    Atomic,  // An update of global memory that does not race with another.
};

// What an operand has to do with the values that the instruction produces.
enum class Content : uint8_t {
    Data,      // Written: depends on the data that is read. Read: feeds the data that is written.
    Separate,  // Written: a constant, such as padding. Read: feeds nothing.
    Junk,      // Written: left with unspecified values, such as scratch space.
};

// How a scalar access to global memory meets the core's data cache.
enum class Caching : uint8_t { None, Cached, Bypassed };

// An on-chip pointer below 4 GiB may be an offset into that memory.
uint8_t* addressOfOffset(const Tensor& tensor);

struct Run {
    int64_t offset;  // From the operand's start.
    uint64_t bytes;
};

// A set of byte runs in one memory: `count` runs of `bytes`, `stride` apart, or those given to add(), or a scalar
// batch's marks.
struct Operand {
    const char* name;  // The parameter's name in the API.
    const Tensor* tensor;
    uint8_t* start;
    uint64_t bytes;
    uint64_t count;
    int64_t stride;  // From here to `grainBits`, all start as zero.
    std::vector<Run>* listed;
    const Marks* marks;
    // issue() sets these: the extent, from `start`; the memory or allocation; and the on-chip buffer, if it is known.
    int64_t low, high;
    Region* region;
    Buffer* buffer;
    uint32_t grainBits;
    uint16_t alignment;
    uint8_t index;
    Memory memory;
    Access access;
    Content content;

    __attribute__((always_inline)) void prepare(const char* called, const Tensor& of, Access how, uint64_t length) {
        name = called;
        tensor = &of;
        start = reinterpret_cast<uintptr_t>(of.address) >> 32 != 0 ? of.address : addressOfOffset(of);
        bytes = length;
        count = 1;
        std::memset(&stride, 0, offsetof(Operand, grainBits) - offsetof(Operand, stride));
        grainBits = 8;
        alignment = of.memory == Memory::GM ? 1 : blockBytes;
        memory = of.memory;
        access = how;
        content = Content::Data;
    }

    Operand& strided(uint64_t runs, int64_t startToStart) {
        count = runs;
        stride = startToStart;
        return *this;
    }

    // Appends a run to an operand that was declared with no bytes. Give runs in the order of their elements.
    Operand& add(int64_t offset, uint64_t length);

    // By default an on-chip operand starts on 32 bytes, and one in global memory anywhere.
    Operand& aligned(uint16_t unit) {
        alignment = unit;
        return *this;
    }

    // Taking the runs in order, the n-th grain that is written depends on the n-th grain of each operand that is read.
    // A grain is a byte unless set. Arithmetic gives its element, Compare one bit of its result, a reduction a whole
    // group of its source. A source's last grain may be short.
    Operand& grain(uint32_t bits) {
        grainBits = bits;
        return *this;
    }

    Operand& holds(Content what) {
        content = what;
        return *this;
    }

    bool reads() const { return access != Access::Write; }
    bool writes() const { return access != Access::Read; }
    bool empty() const { return low == high; }

    // Whether the runs leave no gap in the extent. False for those that are listed or marked.
    bool dense() const {
        return listed == nullptr && marks == nullptr &&
               (count == 1 || static_cast<uint64_t>(stride < 0 ? -stride : stride) <= bytes);
    }

    // Calls visit(address, bytes) for each run, in order.
    template <typename Visit>
    void forEachRun(Visit&& visit) const {
        if (listed != nullptr) {
            for (const Run& run : *listed) visit(start + run.offset, run.bytes);
        } else if (marks != nullptr) {
            forEachMarkedRun(
                *marks, [&](uintptr_t begin, uintptr_t end) { visit(reinterpret_cast<uint8_t*>(begin), end - begin); });
        } else if (bytes != 0) {
            for (uint64_t i = 0; i < count; ++i) visit(start + static_cast<int64_t>(i) * stride, bytes);
        }
    }
};

// Calls visit(address, bytes) for runs that cover the same bytes as the operand's, in no promised order.
template <typename Visit>
void forEachSpan(const Operand& operand, Visit&& visit) {
    if (!operand.dense()) return operand.forEachRun(visit);
    visit(operand.start + operand.low, static_cast<uint64_t>(operand.high - operand.low));
}

class Instruction {
public:
    static constexpr size_t maxOperands = 10;

    __attribute__((always_inline)) Instruction(Call at, Op what, Pipe onPipe, Type ofType,
                                               Type ofSourceType = Type::None)
        : Instruction(enterForInstruction(at), what, onPipe, ofType, ofSourceType) {
        keep(call, at);
    }
    Instruction(const Instruction&) = delete;
    Instruction& operator=(const Instruction&) = delete;

    // The tensor must outlive the instruction.
    Operand& use(const char* name, const Tensor& tensor, Access access, uint64_t bytes = 0) {
        if (operandCount == maxOperands) fail("an instruction has too many operands");
        Operand& operand = operands[operandCount];
        operand.index = operandCount++;
        operand.prepare(name, tensor, access, bytes);
        reachesBeyondUb |= operand.memory > Memory::UB;
        return operand;
    }
    Operand& read(const char* name, const Tensor& tensor, uint64_t bytes = 0) {
        return use(name, tensor, Access::Read, bytes);
    }
    Operand& write(const char* name, const Tensor& tensor, uint64_t bytes = 0) {
        return use(name, tensor, Access::Write, bytes);
    }

    template <typename Body>
    void issue(Body&& body) {
        if (!announce()) return;
        body();
        finish();
    }

    // For data flow that grains cannot describe (Select, transposes, sorting). `links` is called before the body, and
    // only if a source holds data that was never written, or to explain a value. It calls its argument for each
    // dependency.
    template <typename Body>
    void issue(Body&& body, FunctionRef<void(Link)> links) {
        dependencies = &links;
        issue(body);
    }

    // In place of issue(), for a step inside a vector function. See rerun.h.
    void tell(Rerun& rerun, FunctionRef<void()> body);

    const Operand* begin() const { return operands; }
    const Operand* end() const { return operands + operandCount; }

    Call call;
    Op operation;
    Kind kind;
    Pipe pipe;
    Type type;        // Of the destination.
    Type sourceType;  // None if it is the same.
    Caching caching = Caching::None;
    bool mayChange = true;        // False for scalar stores known to have stored what was there.
    bool isBatch = false;         // Scalar accesses that have already been made.
    bool callerAccesses = false;  // A scalar access that the user's code makes itself, once this is issued.
    bool zeroWins = false;        // A zero byte in one source gives a zero, whatever the other holds.
    bool mayOverflow = false;     // Finite sources may well give an infinity.
    uint8_t operandCount = 0;
    bool touchesGlobal = false;  // issue() sets this.
    uint8_t subBlock = 0;        // The vector core whose UB the cube writes.
    Pace pace;
    uint16_t variant = 0;  // See operations.h. For a scalar batch, the width of an access.
    uint64_t scalar = 0;   // The bits of a source that is no tensor.
    uint8_t passes =
        0;  // For a high-level call: about how many instructions, each on the last one's result, it stands for.
    uint32_t site = 0;  // The call's index in the table of sites.
    uint64_t work = 0;  // Repeats of a vector instruction, bursts of a copy, accesses in a scalar batch.
    const FunctionRef<void(Link)>* dependencies = nullptr;
    Operand operands[maxOperands];

private:
    __attribute__((always_inline)) Instruction(Core& core, Op what, Pipe onPipe, Type ofType, Type ofSourceType)
        : operation(what),
          kind(operationTraits[indexOf(what)].kind),
          pipe(onPipe),
          type(ofType),
          sourceType(ofSourceType),
          pace(operationTraits[indexOf(what)].pace),
          issuer(core) {}
    static Core& enterForInstruction(Call call);

    Core& issuer;
    bool reachesBeyondUb = false;

    bool announce();
    void placeGlobal(Operand& operand, SiteInfo& info);
    bool isForVectorCore() const;
    bool isForCubeCore() const;
    void finish();
};

// The first `bytes` of a tensor, for a lowering that must see indices before it can name its operands. Stops the
// kernel if they lie outside the memory. Declare them as an operand too.
const uint8_t* peek(Call call, const char* name, const Tensor& tensor, uint64_t bytes);

}  // namespace ascsim::machine
