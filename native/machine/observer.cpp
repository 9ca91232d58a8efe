#include "machine/observer.h"

#include <algorithm>

namespace ascsim::machine {

void Observers::add(Observer& observer, unsigned interests) {
    all.push_back(&observer);
    if ((interests & Observer::Before) != 0) before.push_back(&observer);
    if ((interests & Observer::After) != 0) after.push_back(&observer);
    if ((interests & Observer::OnceUnusual) != 0) onceUnusual.push_back(&observer);
    if ((interests & Observer::Syncs) != 0) syncs.push_back(&observer);
    if ((interests & Observer::BufferEvents) != 0) bufferEvents.push_back(&observer);
    if ((interests & Observer::AnyThread) == 0) needOneThread.push_back(&observer);
}

void Observers::remove(Observer& observer) {
    for (auto* list : {&all, &before, &after, &onceUnusual, &syncs, &bufferEvents, &needOneThread})
        list->erase(std::remove(list->begin(), list->end(), &observer), list->end());
}

}  // namespace ascsim::machine
