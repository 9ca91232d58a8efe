#include "library/matmul/mailbox.h"

#include <algorithm>
#include <deque>

#include "device/observer.h"
#include "device/progress.h"
#include "device/scheduler.h"
#include "device/sync.h"
#include "library/matmul/engine.h"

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
    std::map<uint64_t, Knowledge> replies;  // Those that it has yet to take.
    bool hasEnded = false;
    Tensor staging{};
};

struct Group {
    std::vector<Client> clients;
    std::vector<MatmulState*> objects;
};

Group& group() {
    static auto& byBlock = *new std::map<uint32_t, Group>;
    static uint32_t ofTask = 0;
    if (std::exchange(ofTask, currentTask().firstActor) != currentTask().firstActor) byBlock.clear();
    Group& found = byBlock[core().block];
    found.clients.resize(currentTask().shape.vectorsPerBlock);
    return found;
}

Client& self() { return group().clients[core().subBlock]; }

class Endings final : public Observer {
    void coreEnds(Core& ended) override {
        if (!ended.isCube && currentTask().shape.cubesPerBlock != 0) self().hasEnded = true;
    }
};

const bool isWatching = (observe(new Endings, 0), true);

bool hasAskedForShared(const Client& client) { return !client.requests.empty() && client.requests.front().isShared; }

bool allWaitForShared(const Group& all) {
    return std::all_of(all.clients.begin(), all.clients.end(), [](const Client& each) {
        return hasAskedForShared(each) || (each.hasEnded && each.requests.empty());
    });
}

bool canServe(const Group& all, const Client& client) {
    return !client.requests.empty() && (!client.requests.front().isShared || allWaitForShared(all));
}

void answer(Call call, const std::vector<Client*>& askers, const Work& work) {
    Core& cube = enter(call);
    for (const Client* client : askers) learn(cube, call, client->requests.front().known);
    tell(cube, call, Chore::MatmulCall);
    tell(cube, {call, SyncEvent::Action::Await, {Pipe::S, Pipe::S}, -1});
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
    ++progress.events;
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
    tell(current, call, Chore::MatmulCall);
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
}

void serve(Call call, MatmulState* const* objects, uint32_t count) {
    Group& all = group();
    all.objects.assign(objects, objects + count);
    const auto isOver = [&] {
        return std::all_of(all.clients.begin(), all.clients.end(),
                           [](const Client& each) { return each.hasEnded && each.requests.empty(); });
    };
    for (size_t turn = 0; !isOver(); ++turn) {
        waitFor(call, [&] {
            return isOver() || std::any_of(all.clients.begin(), all.clients.end(),
                                           [&](const Client& each) { return canServe(all, each); });
        });
        Client& client = all.clients[turn % all.clients.size()];
        while (canServe(all, client)) {
            const Request& next = client.requests.front();
            const std::vector<Client*> askers = next.isShared ? askersOfShared(all) : std::vector{&client};
            answer(next.call, askers, askers.front()->requests.front().work);
            // The core whose sums are in L0C gets the chance to ask for them before the other is served.
            if (client.requests.empty() && Engine::current().awaitsStore()) yield();
        }
    }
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

const Tensor& stagingArea(Call call, uint64_t bytes) {
    Tensor& area = self().staging;
    if (area.address == nullptr) area = privateMemory(call, bytes);
    return area;
}

}  // namespace ascsim::matmul
