// Requests from the vector cores of a block to its cube core. A request and its reply each carry the sender's order.
#pragma once

#include <functional>

#include "library/matmul/moves.h"

namespace ascsim::matmul {

using Work = std::function<void()>;

// Returns a ticket. Work that is shared is done once, when each vector core has asked for it.
uint64_t request(Call call, Work work, bool isShared);

// Waits until that request has been done. Ticket 0 is none, and `everyTicket` is all of this core's.
constexpr uint64_t everyTicket = UINT64_MAX;
void awaitReply(Call call, uint64_t ticket);

// On the cube core: does requests until the vector cores have ended.
void serve(Call call, MatmulState* const* objects, uint32_t count);

// On the cube core: does its own work as the answer to one shared request of each vector core.
void answerWith(Call call, const Work& work);

// While a request is done: the cube core's own copy of an object, or null.
const MatmulState* servedObject(uint32_t index);

// The running vector core's private memory.
const Tensor& stagingArea(Call call, uint64_t bytes, uint32_t subBlock);

// For a call that each vector core of the block must make as often as the other.
void notePairedCall(Call call);

}  // namespace ascsim::matmul
