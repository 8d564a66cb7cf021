#include "compiler/bytecode/stored_lambdas.h"

#include <algorithm>

namespace ash {

const Copy* Store::copyOf(const Symbol* variable) const {
    const auto found = std::ranges::find(copies, variable, &Copy::variable);
    return found == copies.end() ? nullptr : &*found;
}

std::span<StoredLambdas::Entry> StoredLambdas::slotsOf(const Symbol* variable) {
    return std::ranges::equal_range(entries, variable, {},
                                    [](const Entry& entry) { return entry.slot.variable; });
}

StoredLambdas::Entry* StoredLambdas::find(const Slot& slot) {
    const auto found = std::ranges::lower_bound(entries, slot, {}, &Entry::slot);
    return found != entries.end() && found->slot == slot ? &*found : nullptr;
}

void StoredLambdas::put(Entry entry) {
    if (Entry* existing = find(entry.slot)) {
        *existing = std::move(entry);
    } else if (!entry.store->copies.empty()) {
        const auto place = std::ranges::lower_bound(entries, entry.slot, {}, &Entry::slot);
        entries.insert(place, std::move(entry));
        forgetOldest();
    }
}

void StoredLambdas::forgetOldest() {
    while (entries.size() > kMostEntries)
        entries.erase(
            std::ranges::min_element(entries, {}, [](const Entry& entry) { return entry.store->time; }));
}

void StoredLambdas::noteAssignment(const Symbol* variable, const Mention& where) {
    for (Entry& entry : entries) {
        if (!entry.changed && entry.store->copyOf(variable)) {
            entry.changed = variable;
            entry.assignment = where;
        }
    }
}

void StoredLambdas::join(const StoredLambdas& other) {
    if (!other.reachable)
        return;
    if (!reachable) {
        *this = other;
        return;
    }
    auto mine = entries.begin();
    for (const Entry& theirs : other.entries) {
        while (mine != entries.end() && mine->slot < theirs.slot)
            ++mine;
        if (mine == entries.end() || mine->slot != theirs.slot)
            mine = entries.insert(mine, theirs);
        else if (theirs.store == mine->store ? theirs.changed && !mine->changed
                                             : theirs.store->time > mine->store->time)
            *mine = theirs;
    }
    forgetOldest();
}

} // namespace ash
