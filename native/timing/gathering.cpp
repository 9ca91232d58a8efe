// Puts together what the workers have traced.
#include <algorithm>
#include <map>

#include "timing/tracer.h"

namespace ascsim::timing {

namespace {

constexpr uint32_t unnumbered = UINT32_MAX;

// What a notebook's numbers become.
struct Renumbering {
    std::vector<uint32_t> entries, allocations;
};

}  // namespace

void TracedLaunch::gather(Catalogue& catalogue) {
    std::map<const Notebook*, Renumbering> renumberings;
    std::map<const Steps*, bool> doneLists;  // Whether each awaits a signal.
    for (size_t index = 0; index < trace.cores.size(); ++index) {
        if (notebooks[index] == nullptr) continue;
        const Notebook& notebook = *notebooks[index];
        CoreTrace& core = trace.cores[index];
        Renumbering& numbers = renumberings[&notebook];
        numbers.entries.resize(notebook.catalogue.entries.size(), unnumbered);
        numbers.allocations.resize(notebook.allocations.size(), unnumbered);
        const auto [list, isNew] = doneLists.try_emplace(core.steps.get(), false);
        bool& awaits = list->second;
        if (isNew) {
            for (uint32_t& step : *core.steps) {
                if (numbers.entries[step] == unnumbered)
                    numbers.entries[step] = catalogue.adopt(notebook.catalogue, step);
                step = numbers.entries[step];
                awaits |= catalogue.entries[step].action == Action::Await;
            }
        }
        const auto renumber = [&](uint64_t& address) {
            const uint64_t own = (address >> allocationShift) - 1;
            uint32_t& number = numbers.allocations[own];
            if (number == unnumbered) number = placeIn(allocations, notebook.allocations[own]);
            address += (number - own) << allocationShift;
        };
        if (awaits) {
            forEachPayload(catalogue.entries, core, [&](const Entry& entry, uint64_t& payload) {
                if (entry.action != Action::Await) renumber(payload);
            });
        } else {
            std::for_each(core.payloads.begin(), core.payloads.end(), renumber);
        }
    }
    trace.entries = &catalogue.entries;
}

}  // namespace ascsim::timing
