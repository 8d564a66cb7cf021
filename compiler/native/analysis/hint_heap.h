// The model of the heap behind the hints. Objects that ever meet in one place count as one from then on,
// which keeps the analysis nearly linear.
#pragma once

#include "compiler/flow/flow_graph.h"
#include "compiler/native/analysis/fact.h"
#include "vm/call_hints.h"

namespace ash {

struct ObjectGroup {
    Guess elements;
    Guess entries; // what is stored in maps under computed keys
    std::map<const String*, Guess> fields;
    std::vector<const Prototype*> functions;
    Place literal;          // that made its maps, or some of them
    bool irregular = false; // its maps differ in their keys
    bool opaque = false;    // comes from a builtin of which nothing is known

    KeyTable* shape() const { return literal.function ? literal.instruction().k.table : nullptr; }
};

// For a constant key. Unlike KeyTable::find it writes nothing, so any thread may call it.
uint32_t slotOf(KeyTable* shape, const String* key);

class HintHeap {
public:
    HintHeap();

    // One group for each place that makes objects.
    Guess madeAt(const void* place, TypeSet types);
    Guess unknown() const { return {kAnything, kOpaqueGroup}; }

    void join(Guess& into, Guess from);
    Guess either(Guess first, Guess second);

    Guess elementsOf(Guess container);
    Guess fieldOf(Guess container, const String* key);
    Guess valuesOf(Guess container);

    void storeElement(Guess container, Guess value);
    void storeField(Guess container, String* key, Guess value);
    void storeEntry(Guess container, Guess value);
    void makeIrregular(Guess container);

    ObjectGroup& groupOf(Guess guess) { return groups[find(guess.group)]; }

    bool changed = false;

private:
    static constexpr uint32_t kOpaqueGroup = 1;

    uint32_t find(uint32_t group);
    void joinLater(Guess& into, Guess from);
    void merge(uint32_t kept, uint32_t other);

    std::deque<ObjectGroup> groups;
    std::vector<uint32_t> parents;
    std::vector<std::pair<uint32_t, uint32_t>> toMerge;
    std::unordered_map<const void*, uint32_t> byPlace;
};

} // namespace ash
