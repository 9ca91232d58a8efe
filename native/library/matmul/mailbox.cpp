#include "library/matmul/mailbox.h"

#include <algorithm>
#include <deque>

#include "api/sync/pipes.h"
#include "library/matmul/engine.h"
#include "machine/constraint.h"
#include "machine/core/parcels.h"
#include "machine/observer.h"
#include "machine/order/tasks.h"
#include "machine/scheduler/scheduler.h"

namespace ascsim::matmul {

namespace {

struct Request {
    Call call;
    Work work;
    bool isShared;
    Knowledge known;
};

struct Client {
    std::deque<Request> requests;
    uint64_t asked = 0, answered = 0;
    int64_t pairedCalls = 0;
    Call lastPaired{};
    std::map<uint64_t, Knowledge> replies;  // Those that it has yet to take.
    Tensor staging{};
    const ResidentBlock* block = nullptr;
    uint32_t rank = 0;  // Among its cores.

    bool isDone() const { return (block->endedCores >> rank & 1) != 0 && requests.empty(); }
};

struct Group {
    std::vector<Client> clients;
    std::vector<MatmulState*> objects;
};

Group& group() {
    Group& found = core().ownBlock->parts.get<Group>();
    if (!found.clients.empty()) return found;
    found.clients.resize(currentTask().shape.vectorsPerBlock);
    for (uint32_t i = 0; i < found.clients.size(); ++i) {
        found.clients[i].block = core().ownBlock;
        found.clients[i].rank = currentTask().shape.cubesPerBlock + i;
    }
    return found;
}

Client& self() { return group().clients[core().subBlock]; }

bool hasAskedForShared(const Client& client) { return !client.requests.empty() && client.requests.front().isShared; }

bool allWaitForShared(const Group& all) {
    return std::all_of(all.clients.begin(), all.clients.end(),
                       [](const Client& client) { return hasAskedForShared(client) || client.isDone(); });
}

bool canServe(const Group& all, const Client& client) {
    return !client.requests.empty() && (!client.requests.front().isShared || allWaitForShared(all));
}

void answer(Call call, const std::vector<Client*>& askers, const Work& work) {
    Core& cube = enter(call);
    for (const Client* client : askers) learn(cube, call, client->requests.front().known);
    tell(cube, call, ScalarWork::MatmulCall);
    tell(cube, {call, SyncEvent::Action::Await, {Pipe::S, Pipe::S}, -1});
    receiveParcels(cube);
    // One request may read what the last one wrote.
    orderPipes(call, Pipe::Fix, Pipe::MTE2);
    work();
    Knowledge done;
    publish(cube, call, Pipe::M, done);
    publish(cube, call, Pipe::Fix, done);
    tell(cube, {call, SyncEvent::Action::Signal, {Pipe::Fix, Pipe::Fix}, -1});
    for (Client* client : askers) {
        client->requests.pop_front();
        client->replies[++client->answered] = done;
    }
    noteEvent(cube);
}

std::vector<Client*> askersOfShared(Group& all) {
    std::vector<Client*> askers;
    for (Client& client : all.clients) {
        if (hasAskedForShared(client)) askers.push_back(&client);
    }
    return askers;
}

}  // namespace

uint64_t request(Call call, Work work, bool isShared) {
    Core& current = enter(call);
    if (currentTask().shape.cubesPerBlock == 0) Finding(call, "deadlock/matmul-without-cube", Outcome::Hang).stop();
    // On the device the request is itself a store to global memory, after the core's earlier ones.
    Request message{call, std::move(work), isShared, {}};
    tell(current, call, ScalarWork::MatmulCall);
    publish(current, call, Pipe::S, message.known);
    publish(current, call, Pipe::MTE3, message.known);
    tell(current, {call, SyncEvent::Action::Signal, {Pipe::MTE3, Pipe::MTE3}, -1});
    self().requests.push_back(std::move(message));
    return ++self().asked;
}

void awaitReply(Call call, uint64_t ticket) {
    Core& current = enter(call);
    if (current.isCube || currentTask().shape.cubesPerBlock == 0) return;
    Client& client = self();
    ticket = std::min(ticket, client.asked);
    waitFor(call, [&] { return client.answered >= ticket; });
    const auto reply = client.replies.find(ticket);
    if (reply == client.replies.end()) return;
    learn(current, call, reply->second);
    client.replies.erase(client.replies.begin(), std::next(reply));
    tell(current, {call, SyncEvent::Action::Await, {Pipe::S, Pipe::S}, -1});
    receiveParcels(current);
}

void serve(Call call, MatmulState* const* objects, uint32_t count) {
    Group& all = group();
    all.objects.assign(objects, objects + count);
    const auto isOver = [&] {
        return std::all_of(all.clients.begin(), all.clients.end(),
                           [](const Client& client) { return client.isDone(); });
    };
    for (size_t turn = 0; !isOver(); ++turn) {
        waitFor(call, [&] {
            return isOver() || std::any_of(all.clients.begin(), all.clients.end(),
                                           [&](const Client& client) { return canServe(all, client); });
        });
        Client& client = all.clients[turn % all.clients.size()];
        while (canServe(all, client)) {
            const Request& next = client.requests.front();
            const std::vector<Client*> askers = next.isShared ? askersOfShared(all) : std::vector{&client};
            answer(next.call, askers, askers.front()->requests.front().work);
            // The core whose sums are in L0C gets the chance to ask for them before the other is served.
            if (client.requests.empty() && Engine::current().awaitsStore()) yieldInBlock();
        }
    }
    if (all.clients.empty()) return;
    const auto [fewest, most] =
        std::minmax_element(all.clients.begin(), all.clients.end(),
                            [](const Client& a, const Client& b) { return a.pairedCalls < b.pairedCalls; });
    checkConstraints(most->lastPaired,
                     constraints::MatmulSharing{.mostCalls = most->pairedCalls, .fewestCalls = fewest->pairedCalls});
}

void notePairedCall(Call call) {
    ++self().pairedCalls;
    self().lastPaired = call;
}

void answerWith(Call call, const Work& work) {
    Group& all = group();
    enter(call);
    waitFor(call, [&] { return allWaitForShared(all); });
    answer(call, askersOfShared(all), work);
}

const MatmulState* servedObject(uint32_t index) {
    return index < group().objects.size() ? group().objects[index] : nullptr;
}

const Tensor& stagingArea(Call call, uint64_t bytes, uint32_t subBlock) {
    Tensor& area = group().clients[subBlock].staging;
    if (area.address == nullptr) area = privateMemory(call, bytes);
    return area;
}

}  // namespace ascsim::matmul
