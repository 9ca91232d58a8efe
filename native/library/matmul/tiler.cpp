// Chooses a TCubeTiling. Kernels often ignore tails, so shares and blocks that divide the shape are preferred.
#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>

#include "ascsim/matmul/tiler.h"
#include "machine/chip.h"
#include "machine/constraint.h"
#include "machine/host.h"

using namespace ascsim;
using namespace ascsim::machine;
using AscendC::tiling::TCubeTiling;
using matmul_tiling::DataType;
using matmul_tiling::MatTilingType;
using matmul_tiling::TPosition;

namespace {

constexpr int64_t side = 16;
constexpr int64_t mostCores = 65535;
// An uneven split must be this many times better to be chosen.
constexpr double tailPenalty = 1.6;

struct Refusal {
    std::string reason;
};

using machine::divideUp;
constexpr int64_t up(int64_t value, int64_t unit) { return divideUp(value, unit) * unit; }
constexpr int64_t orElse(int64_t value, int64_t fallback) { return value > 0 ? value : fallback; }

int64_t bitsOf(const MatTilingType& operand, const char* name) {
    if (chip().cubeHasSmallReals && operand.dataType >= DataType::DT_HIFLOAT8 && operand.dataType < DataType::DT_MAX)
        return operand.dataType == DataType::DT_FLOAT4_E2M1 || operand.dataType == DataType::DT_FLOAT4_E1M2 ? 4 : 8;
    switch (operand.dataType) {
        case DataType::DT_INT4:
            return 4;
        case DataType::DT_INT8:
        case DataType::DT_UINT8:
            return 8;
        case DataType::DT_FLOAT16:
        case DataType::DT_BF16:
        case DataType::DT_BFLOAT16:
            return 16;
        case DataType::DT_FLOAT:
        case DataType::DT_INT32:
            return 32;
        default:
            throw Refusal{std::string("the cube does not take the type of ") + name};
    }
}

bool isTurned(const MatTilingType& operand) {
    return operand.isTrans != (operand.type == matmul_tiling::CubeFormat::COLUMN_MAJOR);
}

bool isInL1(const MatTilingType& operand) {
    return operand.pos == TPosition::TSCM || operand.pos == TPosition::A1 || operand.pos == TPosition::B1;
}
bool isInUb(const MatTilingType& operand) {
    return operand.pos >= TPosition::VECIN && operand.pos <= TPosition::VECCALC;
}

int64_t capacity(Memory memory, int64_t given) {
    const int64_t whole = chip().memoryBytes[indexOf(memory)];
    return given < 0 ? whole : std::min(given, whole);
}

struct Share {
    int64_t length, count;
    bool isEven;
};

struct Axis {
    const char* name;
    int64_t length;
    int64_t fixed, least, most, unit;
    bool maySplit;

    std::vector<Share> shares(int64_t cores) const {
        if (fixed > 0) return {{std::min(fixed, length), divideUp(length, fixed), length % fixed == 0}};
        std::vector<Share> all;
        for (int64_t count = 1; count <= (maySplit ? cores : 1); ++count) {
            const int64_t share = std::min(length, up(std::max(divideUp(length, count), least), unit));
            const bool isNew = all.empty() || all.back().length != share;
            if (isNew && share <= orElse(most, share))
                all.push_back({share, divideUp(length, share), length % share == 0});
        }
        if (all.empty()) throw Refusal{std::string("no share of ") + name + " is within the range of SetSingleRange"};
        return all;
    }
};

class Tiler {
public:
    explicit Tiler(const TilingRequest& request)
        : asked(request),
          t(request.given),
          bits(bitsOf(request.a, "A")),
          outBits(bitsOf(request.c, "C")),
          depthUnit(std::max<int64_t>(request.isScaled ? 64 : side, 256 / bits)),
          rowUnit(isTurned(request.a) ? std::max(side, 256 / bits) : side),
          columnUnit(std::max({side, isTurned(request.b) ? side : 256 / bits, 256 / outBits})) {}

    TCubeTiling choose() {
        if (bitsOf(asked.b, "B") != bits) throw Refusal{"A and B have different types"};
        shareAmongCores();
        chooseBlock();
        fillL1();
        return t;
    }

private:
    void shareAmongCores() {
        const int64_t m = orElse(asked.shape.m, t.M), n = orElse(asked.shape.n, t.N),
                      k = orElse(asked.shape.k, std::min(t.Ka, t.Kb));
        if (m <= 0 || n <= 0 || k <= 0)
            throw Refusal{"M, N and K must be above 0; give them to SetShape or SetOrgShape"};
        t.M = orElse(t.M, m), t.N = orElse(t.N, n), t.Ka = orElse(t.Ka, k), t.Kb = orElse(t.Kb, k);
        const int64_t cores = asked.cores < 0 ? chip().cubeCores : asked.cores;
        if (cores == 0 || cores > mostCores) throw Refusal{"SetDim must be given 1 to 65535 cores"};

        const auto axis = [&](const char* name, int64_t length, int32_t Extents::* of, int64_t unit, bool maySplit) {
            const int64_t wanted = orElse(asked.singleUnit.*of, std::lcm(orElse(asked.base.*of, unit), unit));
            return Axis{name, length, asked.single.*of, asked.leastSingle.*of, asked.mostSingle.*of, wanted, maySplit};
        };
        const auto rows = axis("M", m, &Extents::m, rowUnit, !isInL1(asked.a)).shares(cores);
        const auto columns = axis("N", n, &Extents::n, columnUnit, !isInL1(asked.b)).shares(cores);
        const auto depths = axis("K", k, &Extents::k, depthUnit, asked.splitsK).shares(cores);
        // The work of one core comes first. Among equals, kernels in the wild expect N to be split where they fix the
        // blocks, and otherwise the smallest loads, with M split first.
        std::optional<std::tuple<bool, double, int64_t, int64_t, int64_t>> best;
        for (const Share& row : rows) {
            for (const Share& column : columns) {
                for (const Share& depth : depths) {
                    const int64_t used = std::min(row.count * column.count, mostCores + 1) * depth.count;
                    const bool isEven = row.isEven && column.isEven && depth.isEven;
                    const double work = 1.0 * row.length * column.length * depth.length * (isEven ? 1 : tailPenalty);
                    const int64_t loads = asked.base.n > 0 ? 0 : row.length + column.length;
                    const std::tuple cost{used > cores, used > cores ? used : work, -depth.count, loads,
                                          asked.base.n > 0 ? -column.count : -row.count};
                    if (best && cost >= *best) continue;
                    best = cost;
                    t.singleCoreM = row.length, t.singleCoreN = column.length, t.singleCoreK = depth.length;
                    t.usedCoreNum = std::min(used, cores);
                }
            }
        }
        // A kernel may loop over the shares that it fixes itself.
        const bool isFixed = asked.single.m > 0 || asked.single.n > 0 || asked.single.k > 0;
        if (std::get<0>(*best) && !isFixed)
            throw Refusal{"the range of SetSingleRange needs more cores than SetDim gives"};
    }

    // The largest multiple of the unit up to the limit, or one at least half as large that divides the length.
    int64_t blockOf(const char* name, int32_t Extents::* of, int64_t length, int64_t unit, int64_t limit) const {
        if (const int64_t fixed = asked.base.*of; fixed > 0) {
            if (fixed % side != 0 && of != &Extents::k)
                throw Refusal{std::string(name) + " of SetFixSplit is not a multiple of 16"};
            if (fixed > up(length, unit) && of != &Extents::k)
                throw Refusal{std::string(name) + " of SetFixSplit is larger than one core's share"};
            return fixed;
        }
        const int64_t least = up(std::min(orElse(asked.leastBase.*of, 1), length), unit);
        const int64_t largest = std::min({up(length, unit), limit, orElse(asked.mostBase.*of, limit)}) / unit * unit;
        if (largest < least)
            throw Refusal{std::string("no ") + name + " fits the memories and the range of SetSplitRange"};
        for (int64_t block = largest; largest < length && 2 * block >= largest && block >= least; block -= unit) {
            if (length % block == 0) return block;
        }
        return largest;
    }

    void chooseBlock() {
        const int64_t l0cBytes = capacity(Memory::L0C, asked.l0cBytes), l0Bytes = capacity(Memory::L0A, -1);
        int64_t area = l0cBytes / 4;
        // A kernel that takes blocks into UB needs room for its own results too.
        if (isInUb(asked.c))
            area =
                std::min(area, std::max(capacity(Memory::UB, asked.ubBytes) / 3 * 8 / outBits, rowUnit * columnUnit));
        const int64_t l1Lines = (capacity(Memory::L1, asked.l1Bytes) - tableBytes(256)) * 8 / bits / depthUnit;
        const int64_t longest = std::min<int64_t>(256, l1Lines / 2),
                      wide = asked.base.m > 0 ? area / asked.base.m
                                              : area / std::min<int64_t>(128, up(t.singleCoreM, rowUnit));
        t.baseN =
            blockOf("baseN", &Extents::n, t.singleCoreN, columnUnit, std::min(longest, std::max(wide, columnUnit)));
        t.baseM =
            blockOf("baseM", &Extents::m, t.singleCoreM, rowUnit, std::min(longest, std::max(area / t.baseN, rowUnit)));
        const int64_t sumBytes = int64_t{t.baseM} * t.baseN * 4;
        if (sumBytes > l0cBytes) throw Refusal{"a block of baseM by baseN sums does not fit L0C"};
        if (t.isBias != 0 && t.baseN * 4 > capacity(Memory::Bias, -1))
            throw Refusal{"a bias of baseN does not fit the bias buffer"};

        const int64_t lineBits = std::max(up(t.baseM, rowUnit), up(t.baseN, columnUnit)) * bits;
        const int64_t inL1 = (capacity(Memory::L1, asked.l1Bytes) - tableBytes(t.baseN)) * 8 / bits /
                             (up(t.baseM, rowUnit) + up(t.baseN, columnUnit));
        t.baseK = blockOf("baseK", &Extents::k, t.singleCoreK, depthUnit,
                          std::min(inL1, std::max(l0Bytes * 4 / lineBits, depthUnit)));
        if (lineBits * t.baseK > l0Bytes * 8) throw Refusal{"a block of A or B does not fit L0"};
        t.dbL0A = 2 * blockBytes(t.baseM, rowUnit) <= l0Bytes ? 2 : 1;
        t.dbL0B = 2 * blockBytes(t.baseN, columnUnit) <= l0Bytes ? 2 : 1;
        // Programs enlarge the block afterwards, and two of those might not fit.
        t.dbL0C = 1;
        t.shareL0CSize = sumBytes;
    }

    int64_t blockBytes(int64_t lines, int64_t unit) const { return up(lines, unit) * t.baseK * bits / 8; }
    int64_t tableBytes(int64_t columns) const { return columns * (4 * (t.isBias != 0) + 8 * asked.hasScales); }

    void fillL1() {
        const int64_t pairBytes = blockBytes(t.baseM, rowUnit) + blockBytes(t.baseN, columnUnit);
        const int64_t pairs = (capacity(Memory::L1, asked.l1Bytes) - tableBytes(t.baseN)) / pairBytes;
        if (pairs < 1) throw Refusal{"a block of A and one of B do not fit L1"};
        const int64_t steps = divideUp(t.singleCoreK, t.baseK);
        // A power of two, as the vendor's samples assume: they deepen one side into the room that this leaves.
        int64_t step = 1;
        while (4 * step <= pairs) step *= 2;
        t.stepKa = t.stepKb = steps <= pairs ? steps : step;
        t.depthA1 = t.depthB1 = 2 * t.stepKa <= pairs ? 2 * t.stepKa : t.stepKa;
        t.stepM = t.stepN = t.batchM = t.batchN = t.singleBatchM = t.singleBatchN = 1;
        t.shareL1Size = t.depthA1 * pairBytes + tableBytes(t.baseN);
        t.transLength = isInUb(asked.c) ? t.baseM * t.baseN * outBits / 8 : 0;
    }

    const TilingRequest& asked;
    TCubeTiling t;
    int64_t bits, outBits;
    int64_t depthUnit, rowUnit, columnUnit;
};

}  // namespace

int ascsim_tile_matmul(Call call, const TilingRequest* request, TCubeTiling* tiling) {
    const std::lock_guard<std::recursive_mutex> guard(lock());
    checkConstraints(call, constraints::MatmulTiler{.splitsK = request->splitsK,
                                                    .isBias = request->given.isBias != 0,
                                                    .writesGlobal = request->c.pos == TPosition::GM});
    try {
        *tiling = Tiler(*request).choose();
        return 0;
    } catch (const Refusal& refusal) {
        Finding(call, "invalid-argument/no-tiling", Outcome::Harmless)
            .warning()
            .fact("reason", refusal.reason)
            .report();
        return -1;
    }
}
