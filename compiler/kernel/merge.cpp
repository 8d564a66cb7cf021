#include "compiler/kernel/merge.h"

#include "compiler/kernel/layouts.h"
#include "compiler/kernel/numbers.h"
#include "compiler/kernel/scalars.h"
#include "compiler/kernel/storing.h"

#include <algorithm>

namespace ash::kernel {

namespace {

// One value for each edge.
using PerEdge = std::vector<Symbolic>;

class Aligner {
public:
    Aligner(Context& cx, std::span<Edge> edges) : cx(cx), edges(edges), objects(edges.size()) {}

    void run() {
        PerEdge values(edges.size());
        for (size_t r = 0; r < edges[0].state.registers.size(); ++r) {
            for (size_t e = 0; e < edges.size(); ++e)
                values[e] = edges[e].state.registers[r];
            align(values);
            for (size_t e = 0; e < edges.size(); ++e)
                edges[e].state.registers[r] = values[e];
        }
        protectSplitObjects();
        for (size_t e = 0; e < edges.size(); ++e)
            edges[e].state.objects = std::move(objects[e]);
    }

private:
    Object& objectOf(const PerEdge& values, size_t e) { return edges[e].state.objects[values[e].object]; }

    void align(PerEdge& values) {
        const auto any = [&](Symbolic::Form form) {
            return std::ranges::count(values, form, &Symbolic::form) != 0;
        };
        if (any(Symbolic::Form::Dead))
            std::ranges::fill(values, Symbolic{});
        else if (any(Symbolic::Form::Refused) || (any(Symbolic::Form::Local) && !alignObjects(values)))
            std::ranges::fill(values, Symbolic::refused());
        else if (any(Symbolic::Form::Plain))
            alignPlain(values);
    }

    void alignPlain(PerEdge& values) {
        Symbolic all = values[0];
        Contents contents;
        bool computed = false;
        for (const Symbolic& value : values) {
            contents = unite(cx, contents, value.contents());
            all.text = all.text == value.text ? all.text : nullptr;
            computed |= value.isComputedString();
        }
        all.types = contents.types;
        all.outer = contents.outer;
        all.pool = contents.pool;
        if (computed)
            return void(std::ranges::fill(values, all.types == kStrings ? Symbolic::computedString()
                                                                        : refuseComputedString(cx)));
        for (size_t e = 0; e < edges.size(); ++e) {
            all.ref = values[e].ref;
            if (values[e].types != all.types)
                onEdge(cx, edges[e], [&] { all.ref = wordOf(cx, values[e]); });
            values[e] = all;
        }
    }

    bool refuseMixture(TypeSet types) {
        if (types == kFunctions)
            cx.refuse("a variable that holds a lambda made here on one path, and another function on another",
                      "call each function in its own branch");
        else if ((types & kFunctions) == 0)
            refuseUnstorable(cx);
        else
            cx.refuse("a value that is a lambda made here on one path and something else on another",
                      "give it one type throughout, and end every path of a function with `yield`");
        return false;
    }

    void alignContents(const PerEdge& values) {
        Contents holds;
        for (size_t e = 0; e < edges.size(); ++e)
            holds = unite(cx, holds, objectOf(values, e).holds);
        for (size_t e = 0; e < edges.size(); ++e)
            onEdge(cx, edges[e], [&] {
                admit(cx, cx.objectOf(values[e]), {holds.types});
                cx.objectOf(values[e]).holds = holds;
            });
    }

    bool alignObjects(PerEdge& values) {
        TypeSet types = 0;
        bool alike = true;
        for (size_t e = 0; e < edges.size(); ++e) {
            types |= values[e].types;
            alike = alike && values[e].isLocal() && areAlike(objectOf(values, 0), objectOf(values, e));
        }
        if (!alike)
            return refuseMixture(types);
        std::vector<uint32_t> sources(edges.size());
        std::ranges::transform(values, sources.begin(), &Symbolic::object);
        if (!merged.contains(sources) && objectOf(values, 0).kind == Object::Kind::Buffer)
            alignContents(values);

        const auto [entry, added] = merged.try_emplace(sources, static_cast<uint32_t>(objects[0].size()));
        const uint32_t number = entry->second;
        for (size_t e = 0; added && e < edges.size(); ++e)
            objects[e].push_back(objectOf(values, e));
        for (Symbolic& value : values)
            value.object = number;
        PerEdge items(edges.size());
        for (size_t i = 0; added && i < objects[0][number].items.size(); ++i) {
            for (size_t e = 0; e < edges.size(); ++e)
                items[e] = objects[e][number].items[i];
            align(items);
            for (size_t e = 0; e < edges.size(); ++e)
                objects[e][number].items[i] = items[e];
        }
        return true;
    }

    // After `b = flag ? a : c`, a and b are one object on one path but two from here on. A change to one
    // would not show in the other, so both become read-only.
    void protectSplitObjects() {
        std::map<std::pair<size_t, uint32_t>, size_t> uses;
        for (const auto& [sources, number] : merged)
            for (size_t e = 0; e < edges.size(); ++e)
                ++uses[{e, sources[e]}];
        for (const auto& [sources, number] : merged) {
            bool readOnly = false;
            for (size_t e = 0; e < edges.size(); ++e)
                readOnly |= objects[e][number].readOnly || uses[{e, sources[e]}] > 1;
            for (size_t e = 0; e < edges.size(); ++e)
                objects[e][number].readOnly = readOnly;
        }
    }

    Context& cx;
    std::span<Edge> edges;
    std::vector<std::vector<Object>> objects;
    std::map<std::vector<uint32_t>, uint32_t> merged;
};

// Where the Buffers that meet are copied to. At most one of them is older than this round, and it stays.
Ref commonStorage(Context& cx, std::span<const Edge> edges, size_t object) {
    const auto storageOf = [&](const Edge& edge) { return edge.state.objects[object].storage; };
    const auto [oldest, newest] = std::ranges::minmax_element(edges, {}, storageOf);
    const Ref storage = storageOf(*oldest);
    return storage == storageOf(*newest) || storage < cx.heap.roundStart ? storage : cx.draft.array();
}

} // namespace

void align(Context& cx, std::span<Edge> edges, bool entersLoop) {
    cx.reachable = true;
    cx.steps += edges.size() * edges[0].state.registers.size() / 8;
    matchLayouts(cx, edges, entersLoop);
    Aligner(cx, edges).run();
}

std::vector<Symbolic*> allValues(State& state) {
    std::vector<Symbolic*> values;
    values.reserve(state.registers.size());
    for (Symbolic& value : state.registers)
        values.push_back(&value);
    for (Object& object : state.objects)
        for (Symbolic& item : object.items)
            values.push_back(&item);
    return values;
}

void moveBuffers(Context& cx, const State& from, const State& to) {
    for (size_t i = 0; i < from.objects.size(); ++i) {
        const Object& source = from.objects[i];
        if (source.storage == to.objects[i].storage)
            continue;
        cx.heap.removals += source.holds.pool ? 1 : 0;
        cx.draft.reserve(to.objects[i].storage, source.items[0].ref);
        copyNumbers(cx, {.length = source.items[0].ref, .storage = source.storage}, to.objects[i].storage);
    }
}

void join(Context& cx, std::vector<Edge> edges) {
    cx.reachable = !edges.empty();
    if (!cx.reachable)
        return;
    std::vector<Region*> tails(edges.size());
    std::ranges::transform(edges, tails.begin(), &Edge::region);
    const Region* const block = cx.draft.gather(tails);
    if (!block) {
        cx.state = std::move(edges[0].state);
        return;
    }
    align(cx, edges);

    State joined = edges[0].state;
    const std::vector<Symbolic*> results = allValues(joined);
    std::vector<std::vector<Symbolic*>> given;
    given.reserve(edges.size());
    for (Edge& edge : edges)
        given.push_back(allValues(edge.state));
    for (size_t i = 0; i < joined.objects.size(); ++i)
        joined.objects[i].storage = commonStorage(cx, edges, i);
    std::vector<std::pair<size_t, Ref>> variables;
    for (size_t i = 0; i < results.size(); ++i) {
        const Ref ref = results[i]->ref;
        const auto differs = [&](const std::vector<Symbolic*>& values) { return values[i]->ref != ref; };
        if (ref != kNoRef && (std::ranges::any_of(given, differs) || !cx.draft.isVisible(ref)))
            variables.emplace_back(i, cx.draft.declareBeforeLast(cx.draft.typeOf(ref)));
    }

    Region* const after = cx.draft.here;
    for (size_t e = 0; e < edges.size(); ++e) {
        cx.draft.here = edges[e].region;
        moveBuffers(cx, edges[e].state, joined);
        for (const auto& [i, variable] : variables)
            cx.emit(Op::Set, variable, given[e][i]->ref);
        cx.emit(Op::Break, block->owner);
    }
    cx.draft.here = after;
    for (const auto& [i, variable] : variables)
        results[i]->ref = cx.emit(Op::Get, variable);
    cx.state = std::move(joined);
}

Symbolic choose(Context& cx, size_t count, const std::function<Ref(size_t)>& test,
                const std::function<Symbolic(size_t)>& alternative) {
    if (!cx.reachable)
        return Symbolic::refused();
    const State before = cx.state;
    std::vector<Edge> edges;
    for (size_t i = 0; i < count; ++i) {
        Region* const otherwise = cx.draft.fork(test(i));
        const Symbolic value = alternative(i);
        cx.state.registers.push_back(value);
        if (cx.reachable)
            edges.push_back(cx.suspend());
        cx.draft.here = otherwise;
        cx.state = before;
        cx.reachable = true;
    }
    cx.fail();
    join(cx, std::move(edges));
    if (!cx.reachable)
        return Symbolic::refused();
    const Symbolic result = cx.state.registers.back();
    cx.state.registers.pop_back();
    return result;
}

} // namespace ash::kernel
