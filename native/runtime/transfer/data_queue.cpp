// Queues of data inside one process, and the routes that pass it from one queue on to others.
#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "acl/acl_tdt_queue.h"
#include "runtime/memory/memory.h"
#include "runtime/streams/stream.h"

using namespace ascsim;
using namespace ascsim::runtime;

namespace {

struct Attributes : Handle {
    static constexpr HandleKind kind{"queue attributes", "acltdtDestroyQueueAttr"};

    std::string name;
    uint32_t depth = 8;
};

struct Link {
    uint32_t from = 0, to = 0;
    int32_t status = ACL_TDT_QUEUE_ROUTE_UNBIND;
};

struct Route : Handle, Link {
    static constexpr HandleKind kind{"route", "acltdtDestroyQueueRoute"};
};

struct RouteList : Handle {
    static constexpr HandleKind kind{"route list", "acltdtDestroyQueueRouteList"};

    std::vector<Link> links;
};

struct Query : Handle, Link {
    static constexpr HandleKind kind{"route query", "acltdtDestroyQueueRouteQueryInfo"};

    acltdtQueueRouteQueryMode mode = ACL_TDT_QUEUE_ROUTE_QUERY_SRC;
};

struct Message {
    std::vector<char> data, userData;
};

struct Queue {
    uint32_t depth;
    std::deque<Message> messages;
    std::set<uint32_t> targets;

    bool hasRoom() const { return messages.size() < depth; }
};

auto& queues = *new std::map<uint32_t, Queue>;

Queue& queueOf(Call call, uint32_t id) {
    const auto found = queues.find(id);
    if (found == queues.end()) refuse(call, ACL_ERROR_RT_PARAM_INVALID, format("there is no queue %u", id));
    return found->second;
}

bool leadsTo(uint32_t from, uint32_t to) {
    const std::set<uint32_t>& targets = queues.at(from).targets;
    return from == to || std::any_of(targets.begin(), targets.end(), [&](uint32_t next) { return leadsTo(next, to); });
}

void forwardMessages() {
    const auto hasRoom = [](uint32_t id) { return queues.at(id).hasRoom(); };
    for (bool moved = true; std::exchange(moved, false);) {
        for (auto& [id, queue] : queues) {
            const std::set<uint32_t>& targets = queue.targets;
            if (targets.empty() || queue.messages.empty() || !std::all_of(targets.begin(), targets.end(), hasRoom))
                continue;
            for (const uint32_t target : targets) queues.at(target).messages.push_back(queue.messages.front());
            queue.messages.pop_front();
            moved = true;
        }
    }
    wakeWaiters();
}

template <typename T>
T take(Call call, size_t bytes, const void* source) {
    if (source == nullptr || bytes != sizeof(T))
        refuse(call, ACL_ERROR_INVALID_PARAM, format("the value has %zu bytes", sizeof(T)));
    return *static_cast<const T*>(source);
}

template <typename T>
void give(Call call, T value, size_t capacity, size_t* bytes, void* target) {
    if (target == nullptr || capacity < sizeof value)
        refuse(call, ACL_ERROR_INVALID_PARAM, format("the value has %zu bytes", sizeof value));
    output(call, bytes, "paramRetSize") = sizeof value;
    std::memcpy(target, &value, sizeof value);
}

[[noreturn]] void refuseType(Call call) {
    refuse(call, ACL_ERROR_INVALID_PARAM, "type is not one of its enum's values");
}

}  // namespace

acltdtQueueAttr* acltdtCreateQueueAttr() {
    return ACL_VALUE(acltdtQueueAttr*, [&](Call call) { return create<Attributes>(call)->handle; });
}

aclError acltdtDestroyQueueAttr(const acltdtQueueAttr* attr) {
    return ACL_CALL([&](Call call) { destroy(*objectOf<Attributes>(call, attr)); });
}

aclError acltdtSetQueueAttr(acltdtQueueAttr* attr, acltdtQueueAttrType type, size_t len, const void* param) {
    return ACL_CALL([&](Call call) {
        Attributes& attributes = *objectOf<Attributes>(call, attr);
        if (type == ACL_TDT_QUEUE_NAME_PTR) {
            attributes.name = &output(call, take<const char*>(call, len, param), "the name");
        } else if (type == ACL_TDT_QUEUE_DEPTH_UINT32) {
            attributes.depth = take<uint32_t>(call, len, param);
        } else {
            refuseType(call);
        }
    });
}

aclError acltdtGetQueueAttr(const acltdtQueueAttr* attr, acltdtQueueAttrType type, size_t len, size_t* paramRetSize,
                            void* param) {
    return ACL_CALL([&](Call call) {
        const Attributes& attributes = *objectOf<Attributes>(call, attr);
        if (type == ACL_TDT_QUEUE_NAME_PTR) return give(call, attributes.name.c_str(), len, paramRetSize, param);
        if (type == ACL_TDT_QUEUE_DEPTH_UINT32) return give(call, attributes.depth, len, paramRetSize, param);
        refuseType(call);
    });
}

aclError acltdtCreateQueue(const acltdtQueueAttr* attr, uint32_t* qid) {
    return ACL_CALL([&](Call call) {
        static uint32_t made = 0;
        const uint32_t depth = attr == nullptr ? Attributes().depth : objectOf<Attributes>(call, attr)->depth;
        if (depth == 0) refuse(call, ACL_ERROR_INVALID_PARAM, "the depth is 0");
        queues[output(call, qid, "qid") = made++].depth = depth;
    });
}

aclError acltdtDestroyQueue(uint32_t qid) {
    return ACL_CALL([&](Call call) {
        const auto feeds = [&](const auto& other) { return other.second.targets.count(qid) != 0; };
        if (!queueOf(call, qid).targets.empty() || std::any_of(queues.begin(), queues.end(), feeds)) {
            refuse(call, ACL_ERROR_FAILURE, "the queue is still on a route");
        }
        queues.erase(qid);
    });
}

aclError acltdtEnqueueData(uint32_t qid, const void* data, size_t dataSize, const void* userData, size_t userDataSize,
                           int32_t timeout, uint32_t) {
    return ACL_CALL([&](Call call) {
        requireOwned(call, "data", data, dataSize);
        if (!waitForWork([&] { return queueOf(call, qid).hasRoom(); }, timeout)) {
            throw Failure{ACL_ERROR_RT_QUEUE_FULL, "EE1002: the queue is full."};
        }
        const char* extra = static_cast<const char*>(userData);
        Message message{std::vector<char>(dataSize), {extra, extra + (extra == nullptr ? 0 : userDataSize)}};
        machine::transfer(call, nextHostTask(), message.data.data(), data, dataSize);
        queueOf(call, qid).messages.push_back(std::move(message));
        forwardMessages();
    });
}

aclError acltdtDequeueData(uint32_t qid, void* data, size_t dataSize, size_t* retDataSize, void* userData,
                           size_t userDataSize, int32_t timeout) {
    return ACL_CALL([&](Call call) {
        requireOwned(call, "data", data, dataSize);
        if (!waitForWork([&] { return !queueOf(call, qid).messages.empty(); }, timeout)) {
            throw Failure{ACL_ERROR_RT_QUEUE_EMPTY, "EE1002: the queue is empty."};
        }
        const Message& message = queueOf(call, qid).messages.front();
        const size_t bytes = output(call, retDataSize, "retDataSize") = message.data.size();
        if (bytes > dataSize) refuse(call, ACL_ERROR_INVALID_PARAM, format("the data has %zu bytes", bytes));
        machine::transfer(call, nextHostTask(), data, message.data.data(), bytes);
        if (userData != nullptr) {
            std::copy_n(message.userData.begin(), std::min(userDataSize, message.userData.size()),
                        static_cast<char*>(userData));
        }
        queueOf(call, qid).messages.pop_front();
        forwardMessages();
    });
}

acltdtQueueRoute* acltdtCreateQueueRoute(uint32_t srcId, uint32_t dstId) {
    return ACL_VALUE(acltdtQueueRoute*, [&](Call call) {
        const auto route = create<Route>(call);
        static_cast<Link&>(*route) = {srcId, dstId};
        return route->handle;
    });
}

aclError acltdtDestroyQueueRoute(const acltdtQueueRoute* route) {
    return ACL_CALL([&](Call call) { destroy(*objectOf<Route>(call, route)); });
}

aclError acltdtGetQueueRouteParam(const acltdtQueueRoute* route, acltdtQueueRouteParamType type, size_t len,
                                  size_t* paramRetSize, void* param) {
    return ACL_CALL([&](Call call) {
        const Link& link = *objectOf<Route>(call, route);
        const uint32_t values[] = {link.from, link.to, static_cast<uint32_t>(link.status)};
        if (static_cast<size_t>(type) >= std::size(values)) refuseType(call);
        give(call, values[type], len, paramRetSize, param);
    });
}

acltdtQueueRouteList* acltdtCreateQueueRouteList() {
    return ACL_VALUE(acltdtQueueRouteList*, [&](Call call) { return create<RouteList>(call)->handle; });
}

aclError acltdtDestroyQueueRouteList(const acltdtQueueRouteList* routeList) {
    return ACL_CALL([&](Call call) { destroy(*objectOf<RouteList>(call, routeList)); });
}

aclError acltdtAddQueueRoute(acltdtQueueRouteList* routeList, const acltdtQueueRoute* route) {
    return ACL_CALL(
        [&](Call call) { objectOf<RouteList>(call, routeList)->links.push_back(*objectOf<Route>(call, route)); });
}

aclError acltdtGetQueueRoute(const acltdtQueueRouteList* routeList, size_t index, acltdtQueueRoute* route) {
    return ACL_CALL([&](Call call) {
        const std::vector<Link>& links = objectOf<RouteList>(call, routeList)->links;
        if (index >= links.size())
            refuse(call, ACL_ERROR_INVALID_PARAM, format("the list has %zu routes", links.size()));
        static_cast<Link&>(*objectOf<Route>(call, route)) = links[index];
    });
}

size_t acltdtGetQueueRouteNum(const acltdtQueueRouteList* routeList) {
    return ACL_VALUE(size_t, [&](Call call) { return objectOf<RouteList>(call, routeList)->links.size(); });
}

aclError acltdtBindQueueRoutes(acltdtQueueRouteList* qRouteList) {
    return ACL_CALL([&](Call call) {
        for (Link& link : objectOf<RouteList>(call, qRouteList)->links) {
            Queue& source = queueOf(call, link.from);
            queueOf(call, link.to);
            if (leadsTo(link.to, link.from)) refuse(call, ACL_ERROR_FAILURE, "the routes would form a ring");
            source.targets.insert(link.to);
            link.status = ACL_TDT_QUEUE_ROUTE_BIND;
        }
        forwardMessages();
    });
}

aclError acltdtUnbindQueueRoutes(acltdtQueueRouteList* qRouteList) {
    return ACL_CALL([&](Call call) {
        for (Link& link : objectOf<RouteList>(call, qRouteList)->links) {
            queueOf(call, link.from).targets.erase(link.to);
            link.status = ACL_TDT_QUEUE_ROUTE_UNBIND;
        }
        forwardMessages();
    });
}

acltdtQueueRouteQueryInfo* acltdtCreateQueueRouteQueryInfo() {
    return ACL_VALUE(acltdtQueueRouteQueryInfo*, [&](Call call) { return create<Query>(call)->handle; });
}

aclError acltdtDestroyQueueRouteQueryInfo(const acltdtQueueRouteQueryInfo* info) {
    return ACL_CALL([&](Call call) { destroy(*objectOf<Query>(call, info)); });
}

aclError acltdtSetQueueRouteQueryInfo(acltdtQueueRouteQueryInfo* param, acltdtQueueRouteQueryInfoParamType type,
                                      size_t len, const void* value) {
    return ACL_CALL([&](Call call) {
        Query& query = *objectOf<Query>(call, param);
        if (static_cast<uint32_t>(type) > ACL_TDT_QUEUE_ROUTE_QUERY_DST_ID_UINT32) refuseType(call);
        if (type == ACL_TDT_QUEUE_ROUTE_QUERY_MODE_ENUM) {
            query.mode = take<acltdtQueueRouteQueryMode>(call, len, value);
        } else {
            (type == ACL_TDT_QUEUE_ROUTE_QUERY_SRC_ID_UINT32 ? query.from : query.to) =
                take<uint32_t>(call, len, value);
        }
    });
}

aclError acltdtQueryQueueRoutes(const acltdtQueueRouteQueryInfo* queryInfo, acltdtQueueRouteList* qRouteList) {
    return ACL_CALL([&](Call call) {
        const Query& query = *objectOf<Query>(call, queryInfo);
        std::vector<Link>& links = objectOf<RouteList>(call, qRouteList)->links;
        if (query.mode == ACL_TDT_QUEUE_ROUTE_QUERY_ABNORMAL) return;
        for (const auto& [from, queue] : queues) {
            for (const uint32_t to : queue.targets) {
                if (from != query.from && query.mode != ACL_TDT_QUEUE_ROUTE_QUERY_DST) continue;
                if (to != query.to && query.mode != ACL_TDT_QUEUE_ROUTE_QUERY_SRC) continue;
                links.push_back({from, to, ACL_TDT_QUEUE_ROUTE_BIND});
            }
        }
    });
}
