#include "api/reg/function.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "api/sync/pipes.h"
#include "machine/memory/placement.h"
#include "machine/worker.h"

namespace ascsim::reg {

namespace {

// After so many steps forward, a site that walks off its buffer has overrun it, and has not turned to the next.
constexpr uint32_t stepsOfLoop = 2;

[[gnu::cold]] void reportUnfinished(Call store) {
    Finding(store, "register-misuse/unfinished-store", Outcome::WrongData).report();
}

}  // namespace

void Function::begin(Call call) {
    if (depth++ != 0) return;
    if (enter(call).task != nullptr) Finding(call, "not-on-device/nested-function", Outcome::Exception).stop();
    owner.task = this;
    operationsBefore = owner.ownWork.operations;
    begun = call;
    if (Rerun* rerun = followerOf(owner)) teller.emplace(owner, *rerun);
    demand = {}, isTimed = owner.countsOwnWork;
    schedule.begin();
    hazards.begin();
}

void Function::end() {
    if (--depth != 0) return;
    hazards.end();
    owner.task = nullptr;
    // Its loops and addresses are the vector unit's, which has hardware for them.
    owner.ownWork.operations = std::min(owner.ownWork.operations, operationsBefore);
    for (const Unfinished& each : std::exchange(unfinished, {})) reportUnfinished(each.call);
    announceWork(begun, Op::RegisterFunction, isTimed ? schedule.cycles() : demand.leastHalfCycles() / 2);
    for (size_t i = 0; i < streamsInUse && !teller; ++i) {
        Stream& stream = streams[i];
        joinRuns(stream.runs);
        announceBatch(stream.call, Op::RegisterAccess, stream.stretch.tensorAt(stream.stretch.begin),
                      stream.stores ? Access::Write : Access::Read, stream.runs);
    }
    streamsInUse = 0;
    std::fill(std::begin(buckets), std::end(buckets), nullptr);
}

uint32_t Function::idOf(const Origin& origin) {
    const auto known = std::find(origins.rbegin(), origins.rend() - 2, origin);
    if (known != origins.rend() - 2) return origins.rend() - known - 1;
    origins.push_back(origin);
    return origins.size() - 1;
}

void Function::fillBlank(Call call, Register& blank) {
    Origin origin;
    origin.site = siteOf(call).id, origin.actor = owner.actor, origin.flow = Flow::Computed;
    std::memset(blank.bytes, unwrittenByte, registerBytes);
    std::memset(blank.doubted, 1, registerBytes);
    blank.home = nullptr, blank.loads = blank.maker = 0, blank.extent = registerBytes, blank.prefixWidth = 0;
    blank.origin = owner.worker->checks ? idOf(origin) : Register::sound;
}

uint32_t Function::mixedOrigin(Call call, uint32_t id) {
    Origin origin = origins[id];
    if (std::exchange(origin.flow, Flow::Reduced) != Flow::Reduced) origin.site = siteOf(call).id;
    return idOf(origin);
}

Stream& Function::findStream(Call call, const uint8_t* address, bool stores) {
    Stream*& first = buckets[reinterpret_cast<uintptr_t>(call.site) / 4 % std::size(buckets)];
    Stream* overrun = nullptr;
    for (Stream* each = first; each != nullptr; each = each->next) {
        if (each->call.site != call.site || each->stores != stores) continue;
        if (address >= each->stretch.begin && address < each->stretch.end) return *each;
        if (each->steps >= stepsOfLoop && address > each->last && address <= each->last + 2 * registerBytes)
            overrun = each;
    }
    if (overrun != nullptr && overrun->stretch.buffer != nullptr) {
        std::vector<Site> callers;
        listCallers(owner, call.site, callers);
        if (callers == overrun->callers) return *overrun;
    }
    const UbStretch stretch(owner, address);
    Stream fresh{call, stretch, stores, false, stretch.buffer != nullptr ? stretch.end : ub.start + ub.paddedBytes,
                 first};
    if (streamsInUse == streams.size()) {
        streams.push_back(fresh);
    } else {
        (fresh.runs = std::move(streams[streamsInUse].runs)).clear();
        streams[streamsInUse] = std::move(fresh);
    }
    return *(first = &streams[streamsInUse++]);
}

Stream& Function::streamOf(Call call, const volatile void* given, uint8_t*& address, uint32_t alignment, bool stores) {
    if (depth == 0) Finding(call, "not-on-device/register-outside-function", Outcome::Exception).stop();
    const auto number = reinterpret_cast<uintptr_t>(given);
    address = number >> 32 == 0 ? ub.start + number : reinterpret_cast<uint8_t*>(number);
    if (ub.offsetOf(address) + onChipReach >= 2 * onChipReach && number >> 32 != 0)
        Finding(call, "not-on-device/register-pointer", Outcome::Exception).stop();
    Stream* latest = buckets[reinterpret_cast<uintptr_t>(call.site) / 4 % std::size(buckets)];
    const bool goesOn = latest != nullptr && latest->call.site == call.site && latest->stores == stores &&
                        address >= latest->stretch.begin && address < latest->stretch.end;
    Stream& stream = goesOn ? *latest : findStream(call, address, stores);
    if (number % alignment != 0) {
        const Tensor tensor = stream.stretch.tensorAt(address);
        Instruction refused(call, Op::RegisterAccess, Pipe::V, Type::None);
        refused.use(stores ? "dst" : "src", tensor, Access::Read, 1).aligned(alignment).holds(Content::Separate);
        refused.issue([] {});
    }
    if (std::exchange(stream.last, address) < address && stream.steps < stepsOfLoop && ++stream.steps == stepsOfLoop)
        listCallers(owner, call.site, stream.callers);
    ++(stores ? demand.stores : demand.loads);
    return stream;
}

void Function::requireInUb(const Stream& stream, const uint8_t* address, uint32_t count, bool stores) {
    if (ub.holds(address, count)) return;
    const Tensor tensor = rawTensor(address, Memory::UB);
    Instruction refused(stream.call, Op::RegisterAccess, Pipe::V, Type::None);
    refused.use(stores ? "dst" : "src", tensor, stores ? Access::Write : Access::Read, count);
    refused.issue([] {});
}

uint32_t Function::fetch(Stream& stream, const uint8_t* address, uint32_t count, uint8_t* bytes, uint8_t* doubted) {
    if (!ub.holds(address, count)) {
        std::memset(bytes, unwrittenByte, count);
        ub.clip(address, count, [&](uint64_t begin, uint64_t end) {
            std::memcpy(bytes + (ub.start + begin - address), ub.start + begin, end - begin);
        });
        return owner.worker->checks ? findDoubts(stream, address, count, doubted) : Register::sound;
    }
    std::memcpy(bytes, address, count);
    if (!owner.worker->checks) return Register::sound;
    Buffer* buffer = stream.stretch.buffer;
    if (buffer != nullptr && address + count - buffer->start > buffer->keptFrom)
        owner.worker->definedness.markStale(owner, ub, *buffer);
    const uint64_t begin = ub.offsetOf(address);
    const bool isSound = address + count <= stream.limit && ub.written.all(begin, begin + count);
    return isSound ? Register::sound : findDoubts(stream, address, count, doubted);
}

// The origin is that of the first doubted byte, which is the likeliest to be used.
uint32_t Function::findDoubts(Stream& stream, const uint8_t* address, uint32_t count, uint8_t* doubted) {
    std::optional<Origin> first;
    std::memset(doubted, 1, count);
    ub.clip(address, std::clamp<int64_t>(stream.limit - address, 0, count), [&](uint64_t low, uint64_t high) {
        const int64_t shift = ub.offsetOf(address);
        std::memset(doubted + (low - shift), 0, high - low);
        forEachOrigin(ub, low, high, [&](const Origin& origin, uint64_t begin, uint64_t end) {
            std::memset(doubted + (begin - shift), 1, end - begin);
            if (!first) first = origin;
        });
    });
    Origin origin = first.value_or(Origin{});
    const Buffer* buffer = stream.stretch.buffer;
    if (origin.flow == Flow::Untouched && buffer != nullptr) {
        origin.setUp = buffer->setUp.site;
        if (buffer->lastWrite > buffer->allocatedAt) origin.causeSite = buffer->lastWriteSite;
    }
    if (origin.site == 0) origin.site = siteOf(stream.call).id, origin.actor = owner.actor;
    origin.flow = std::max(origin.flow, Flow::Computed);
    return idOf(origin);
}

void Function::store(Stream& stream, uint8_t* address, const Stored& stored, uint32_t offset, uint32_t count) {
    if (count == 0) return;
    requireInUb(stream, address, count, true);
    const auto copy = [&] { std::memcpy(address, stored.bytes + offset, count); };
    const uint8_t* home = stored.home == nullptr ? nullptr : stored.home + offset;
    if (stored.bytes != nullptr)
        teller ? teller->stored(address, home, count, stored.index, stored.indexBytes, copy) : copy();
    const uint64_t begin = ub.offsetOf(address), end = begin + count;
    ub.usedBytes = std::max(ub.usedBytes, end);
    if (!owner.worker->checks) return stream.add(address, count);
    hazards.store(stream, address, count, stored.identity, stored.loads);
    if (Buffer* buffer = stream.stretch.buffer)
        buffer->keptFrom = std::max<int64_t>(buffer->keptFrom, address + count - buffer->start);
    ub.written.set(begin, end);
    if (stored.origin == Register::sound) return;
    Origin origin = origins[stored.origin];
    origin.storeSite = siteOf(stream.call).id;
    const uint8_t *flags = stored.doubted + offset, *stop = flags + count;
    for (const uint8_t* from = std::find(flags, stop, 1); from != stop;) {
        const uint8_t* to = std::find(from, stop, 0);
        owner.worker->definedness.apply({&ub, begin + (from - flags), begin + (to - flags), origin});
        from = std::find(to, stop, 1);
    }
}

bool Function::access(const TaskAccess& access) {
    if (ub.offsetOf(access.address) + onChipReach >= 2 * onChipReach) return false;
    if (teller) return announceAlone(rawTensor(access.address, Memory::UB), access), true;
    uint8_t* address;
    Stream& stream = streamOf(access.call, access.address, address, 1, access.stores);
    stream.isScalar = true;
    if (access.stores)
        return store(stream, address, {nullptr, nullptr, Register::sound, 0, &stream}, 0, access.bytes), true;
    requireInUb(stream, address, access.bytes, false);
    hazards.loadNow(stream, address, access.bytes, &stream);
    return true;
}

void Function::storeWithCarry(Call call, const Carry* carry, const uint8_t* address, uint64_t count) {
    const auto isOwn = [&](const Unfinished& each) { return each.carry == carry; };
    const auto last = std::find_if(unfinished.begin(), unfinished.end(), isOwn);
    if (last != unfinished.end() && last->end != address) reportUnfinished(last->call);
    const bool holdsBytes = count != 0 || last != unfinished.end();
    finishStores(carry);
    if (holdsBytes && reinterpret_cast<uintptr_t>(address + count) % blockBytes != 0)
        unfinished.push_back({carry, address + count, call});
}

void Function::finishStores(const Carry* carry) {
    const auto isOwn = [&](const Unfinished& each) { return each.carry == carry; };
    unfinished.erase(std::remove_if(unfinished.begin(), unfinished.end(), isOwn), unfinished.end());
}

}  // namespace ascsim::reg

using namespace ascsim;

void ascsim_reg_begin(Call call) { reg::functionOf(call).begin(call); }

void ascsim_reg_end() { reg::functionOf({}).end(); }

void ascsim_reg_barrier(Call call, Accessor earlier, Accessor later) { reg::functionOf(call).barrier(earlier, later); }

void ascsim_reg_clear_offset(Call call) { reg::functionOf(call).offset = 0; }

int64_t ascsim_reg_offset(Call call) {
    // The scalar unit has the value only when the functions before it have ended.
    machine::orderPipes(call, Pipe::V, Pipe::S);
    return reg::functionOf(call).offset.value_or(0);
}
