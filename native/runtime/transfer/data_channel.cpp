// Channels of tensors. No device-side operator reads them here, so what is sent is there for the host to receive.
#include "acl/acl_tdt.h"
#include "runtime/streams/stream.h"

using namespace ascsim;
using namespace ascsim::runtime;

namespace {

struct Item : Handle {
    static constexpr HandleKind kind{"data item", "acltdtDestroyDataItem"};

    acltdtTensorType role = ACL_TENSOR_DATA_UNDEFINED;
    aclDataType type = ACL_DT_UNDEFINED;
    std::vector<int64_t> dims;
    void* data = nullptr;
    size_t bytes = 0;
    std::vector<char> contents;  // Of an item that has been sent.
};

struct Dataset : Handle {
    static constexpr HandleKind kind{"dataset", "acltdtDestroyDataset"};

    std::vector<void*> items;
    bool wasReceived = false;  // Its items are then its own.
};

struct Channel : Handle {
    static constexpr HandleKind kind{"channel", "acltdtDestroyChannel"};

    size_t capacity = 0;
    bool stopped = false;
    std::deque<std::vector<Item>> datasets;
};

void waitOn(Call call, const Channel& channel, FunctionRef<bool()> can, int32_t milliseconds, aclError code) {
    const bool inTime = waitForWork([&] { return channel.stopped || can(); }, milliseconds);
    if (!inTime || !can()) throw Failure{code, format("EE1002: %s cannot go on.", call.api)};
    wakeWaiters();
}

}  // namespace

acltdtDataItem* acltdtCreateDataItem(acltdtTensorType tdtType, const int64_t* dims, size_t dimNum, aclDataType dataType,
                                     void* data, size_t size) {
    return ACL_VALUE(acltdtDataItem*, [&](Call call) {
        if ((dims == nullptr && dimNum != 0) || (data == nullptr && size != 0) || dimNum > 128) {
            refuse(call, ACL_ERROR_INVALID_PARAM, "dims or data is null, or there are more than 128 dimensions");
        }
        const auto item = create<Item>(call);
        *item = {{item->handle}, tdtType, dataType, {dims, dims + dimNum}, data, size, {}};
        return item->handle;
    });
}

aclError acltdtDestroyDataItem(acltdtDataItem* dataItem) {
    return ACL_CALL([&](Call call) { destroy(*objectOf<Item>(call, dataItem)); });
}

acltdtTensorType acltdtGetTensorTypeFromItem(const acltdtDataItem* dataItem) {
    acltdtTensorType role = ACL_TENSOR_DATA_UNDEFINED;
    ACL_CALL([&](Call call) { role = objectOf<Item>(call, dataItem)->role; });
    return role;
}

aclDataType acltdtGetDataTypeFromItem(const acltdtDataItem* dataItem) {
    aclDataType type = ACL_DT_UNDEFINED;
    ACL_CALL([&](Call call) { type = objectOf<Item>(call, dataItem)->type; });
    return type;
}

void* acltdtGetDataAddrFromItem(const acltdtDataItem* dataItem) {
    return ACL_VALUE(void*, [&](Call call) { return objectOf<Item>(call, dataItem)->data; });
}

size_t acltdtGetDataSizeFromItem(const acltdtDataItem* dataItem) {
    return ACL_VALUE(size_t, [&](Call call) { return objectOf<Item>(call, dataItem)->bytes; });
}

size_t acltdtGetDimNumFromItem(const acltdtDataItem* dataItem) {
    return ACL_VALUE(size_t, [&](Call call) { return objectOf<Item>(call, dataItem)->dims.size(); });
}

aclError acltdtGetDimsFromItem(const acltdtDataItem* dataItem, int64_t* dims, size_t dimNum) {
    return ACL_CALL([&](Call call) {
        const std::vector<int64_t>& own = objectOf<Item>(call, dataItem)->dims;
        if (dimNum < own.size())
            refuse(call, ACL_ERROR_INVALID_PARAM, format("the item has %zu dimensions", own.size()));
        if (!own.empty()) std::copy(own.begin(), own.end(), &output(call, dims, "dims"));
    });
}

// A tensor always travels whole.
aclError acltdtGetSliceInfoFromItem(const acltdtDataItem* dataItem, size_t* sliceNum, size_t* sliceId) {
    return ACL_CALL([&](Call call) {
        objectOf<Item>(call, dataItem);
        output(call, sliceNum, "sliceNum") = output(call, sliceId, "sliceId") = 0;
    });
}

acltdtDataset* acltdtCreateDataset() {
    return ACL_VALUE(acltdtDataset*, [&](Call call) { return create<Dataset>(call)->handle; });
}

aclError acltdtDestroyDataset(acltdtDataset* dataset) {
    return ACL_CALL([&](Call call) {
        const auto destroyed = objectOf<Dataset>(call, dataset);
        for (void* item : destroyed->items) {
            if (destroyed->wasReceived) handles<Item>().erase(item);
        }
        destroy(*destroyed);
    });
}

aclError acltdtAddDataItem(acltdtDataset* dataset, acltdtDataItem* dataItem) {
    return ACL_CALL([&](Call call) {
        const auto added = objectOf<Dataset>(call, dataset);
        if (added->wasReceived)
            refuse(call, ACL_ERROR_FEATURE_UNSUPPORTED, "a dataset that was received takes no items");
        added->items.push_back(objectOf<Item>(call, dataItem)->handle);
    });
}

acltdtDataItem* acltdtGetDataItem(const acltdtDataset* dataset, size_t index) {
    return ACL_VALUE(acltdtDataItem*, [&](Call call) {
        const std::vector<void*>& items = objectOf<Dataset>(call, dataset)->items;
        if (index >= items.size())
            refuse(call, ACL_ERROR_INVALID_PARAM, format("the dataset has %zu items", items.size()));
        return items[index];
    });
}

size_t acltdtGetDatasetSize(const acltdtDataset* dataset) {
    return ACL_VALUE(size_t, [&](Call call) { return objectOf<Dataset>(call, dataset)->items.size(); });
}

// Only a device gives a dataset a name.
const char* acltdtGetDatasetName(const acltdtDataset* dataset) {
    return ACL_VALUE(const char*, [&](Call call) { return objectOf<Dataset>(call, dataset), ""; });
}

acltdtChannelHandle* acltdtCreateChannelWithCapacity(uint32_t deviceId, const char* name, size_t capacity) {
    return ACL_VALUE(acltdtChannelHandle*, [&](Call call) {
        requireDevice(call, deviceId);
        output(call, name, "name");
        if (capacity < 2 || capacity > 8192) refuse(call, ACL_ERROR_INVALID_PARAM, "capacity must be 2 to 8192");
        const auto channel = create<Channel>(call);
        channel->capacity = capacity;
        return channel->handle;
    });
}

aclError acltdtDestroyChannel(acltdtChannelHandle* handle) {
    return ACL_CALL([&](Call call) { destroy(*objectOf<Channel>(call, handle)); });
}

aclError acltdtStopChannel(acltdtChannelHandle* handle) {
    return ACL_CALL([&](Call call) {
        objectOf<Channel>(call, handle)->stopped = true;
        wakeWaiters();
    });
}

aclError acltdtCleanChannel(acltdtChannelHandle* handle) {
    return ACL_CALL([&](Call call) {
        objectOf<Channel>(call, handle)->datasets.clear();
        wakeWaiters();
    });
}

aclError acltdtQueryChannelSize(const acltdtChannelHandle* handle, size_t* size) {
    return ACL_CALL([&](Call call) { output(call, size, "size") = objectOf<Channel>(call, handle)->datasets.size(); });
}

aclError acltdtSendTensor(const acltdtChannelHandle* handle, const acltdtDataset* dataset, int32_t timeout) {
    return ACL_CALL([&](Call call) {
        const auto channel = objectOf<Channel>(call, handle);
        std::vector<Item> items;
        for (void* handle : objectOf<Dataset>(call, dataset)->items) {
            Item& item = items.emplace_back(*objectOf<Item>(call, handle));
            item.contents.assign(static_cast<char*>(item.data), static_cast<char*>(item.data) + item.bytes);
        }
        waitOn(
            call, *channel, [&] { return channel->datasets.size() < channel->capacity; }, timeout,
            ACL_ERROR_RT_QUEUE_FULL);
        channel->datasets.push_back(std::move(items));
    });
}

aclError acltdtReceiveTensor(const acltdtChannelHandle* handle, acltdtDataset* dataset, int32_t timeout) {
    return ACL_CALL([&](Call call) {
        const auto channel = objectOf<Channel>(call, handle);
        const auto filled = objectOf<Dataset>(call, dataset);
        if (!filled->items.empty()) refuse(call, ACL_ERROR_INVALID_PARAM, "the dataset is not empty");
        waitOn(call, *channel, [&] { return !channel->datasets.empty(); }, timeout, ACL_ERROR_RT_QUEUE_EMPTY);
        filled->wasReceived = true;
        for (Item& sent : channel->datasets.front()) {
            const auto item = create<Item>();
            filled->items.push_back(sent.handle = item->handle);
            *item = std::move(sent);
            item->data = item->contents.data();
        }
        channel->datasets.pop_front();
    });
}
