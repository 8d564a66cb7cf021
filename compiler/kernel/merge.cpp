#include "compiler/kernel/merge.h"

#include "compiler/kernel/numbers.h"
#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/scalars.h"

#include <algorithm>

namespace ash::kernel {

namespace {

// One value for each edge.
using Column = std::vector<Known>;

class Aligner {
public:
    Aligner(Context& cx, std::span<Edge> edges) : cx(cx), edges(edges), objects(edges.size()) {}

    void run() {
        Column column(edges.size());
        for (size_t r = 0; r < edges[0].state.registers.size(); ++r) {
            for (size_t e = 0; e < edges.size(); ++e)
                column[e] = edges[e].state.registers[r];
            align(column);
            for (size_t e = 0; e < edges.size(); ++e)
                edges[e].state.registers[r] = column[e];
        }
        freezeSplitObjects();
        for (size_t e = 0; e < edges.size(); ++e)
            edges[e].state.objects = std::move(objects[e]);
    }

private:
    template <typename Action>
    void onEdge(size_t e, Action action) {
        std::swap(cx.state, edges[e].state);
        std::swap(cx.draft.here, edges[e].region);
        action();
        std::swap(cx.draft.here, edges[e].region);
        std::swap(cx.state, edges[e].state);
    }

    Object& objectOf(const Column& column, size_t e) { return edges[e].state.objects[column[e].object]; }

    void align(Column& column) {
        const auto any = [&](Known::Form form) {
            return std::ranges::count(column, form, &Known::form) != 0;
        };
        if (any(Known::Form::Dead))
            std::ranges::fill(column, Known{});
        else if (any(Known::Form::Refused) || (any(Known::Form::Local) && !alignObjects(column)))
            std::ranges::fill(column, Known::refused());
        else if (any(Known::Form::Plain))
            alignPlain(column);
    }

    void alignPlain(Column& column) {
        Known all = column[0];
        bool message = false;
        for (const Known& value : column) {
            all.types |= value.types;
            all.outer = cx.outer.unite(all.outer, value.outer);
            all.text = all.text == value.text ? all.text : nullptr;
            message |= value.isMessage();
        }
        if (message)
            return void(
                std::ranges::fill(column, all.types == kStrings ? Known::message() : refuseMessage(cx)));
        for (size_t e = 0; e < edges.size(); ++e) {
            all.ref = column[e].ref;
            if (column[e].types != all.types)
                onEdge(e, [&] { all.ref = wordOf(cx, column[e]); });
            column[e] = all;
        }
    }

    bool refuseMixture(TypeSet types) {
        if (types == kFunctions)
            cx.refuse("a variable that holds a lambda made here on one path, and another function on another",
                      "call each function in its own branch");
        else if (types == kMaps)
            cx.refuse("a map whose keys depend on the path taken", "give it all its keys where it is made");
        else if (types == kArrays)
            refuseMixedArray(cx);
        else
            cx.refuse(
                "a value that is a local array, map or function on one path and something else on another",
                "give it one type throughout, and end every path of a function with `yield`");
        return false;
    }

    bool copyOuterObjects(Column& column) {
        const auto local =
            static_cast<size_t>(std::ranges::find_if(column, &Known::isLocal) - column.begin());
        const Object& example = objectOf(column, local);
        const auto items =
            example.kind == Object::Kind::Tuple ? std::optional(example.items.size()) : std::nullopt;
        for (size_t e = 0; e < edges.size(); ++e) {
            if (column[e].isLocal())
                continue;
            std::optional<Known> copy;
            onEdge(e, [&] { copy = localCopy(cx, column[e], items); });
            if (!copy)
                return false;
            column[e] = *copy;
            objectOf(column, e).frozen = true;
        }
        return true;
    }

    bool alignLayouts(const Column& column) {
        bool alike = true;
        for (size_t e = 1; e < edges.size(); ++e) {
            const Object& first = objectOf(column, 0);
            const Object& other = objectOf(column, e);
            alike &= first.kind == other.kind && first.items.size() == other.items.size() &&
                     first.keys == other.keys && first.prototype == other.prototype;
        }
        if (column[0].types != kArrays || (alike && objectOf(column, 0).kind == Object::Kind::Tuple))
            return alike;
        bool moved = true;
        for (size_t e = 0; e < edges.size(); ++e)
            onEdge(e, [&] { moved &= moveToMemory(cx, cx.objectOf(column[e])); });
        return moved && alignContents(column);
    }

    // An empty Buffer can become one of anything.
    bool alignContents(const Column& column) {
        TypeSet holds = 0;
        OuterSet* outer = nullptr;
        for (size_t e = 0; e < edges.size(); ++e) {
            const Object& buffer = objectOf(column, e);
            if (buffer.holds != kNumbers || cx.draft.bitsOf(buffer.items[0].ref) != 0)
                holds |= buffer.holds;
            outer = cx.outer.unite(outer, buffer.outer);
        }
        if ((holds & kNumbers) != 0 && holds != kNumbers)
            return false;
        for (size_t e = 0; e < edges.size(); ++e) {
            objectOf(column, e).holds = holds != 0 ? holds : kNumbers;
            objectOf(column, e).outer = outer;
        }
        return true;
    }

    bool alignObjects(Column& column) {
        TypeSet types = 0;
        for (const Known& value : column)
            types |= value.types;
        if (!std::has_single_bit(types) || !copyOuterObjects(column))
            return refuseMixture(types);
        std::vector<uint32_t> sources(edges.size());
        std::ranges::transform(column, sources.begin(), &Known::object);
        if (!merged.contains(sources) && !alignLayouts(column))
            return refuseMixture(types);

        const auto [entry, added] = merged.try_emplace(sources, static_cast<uint32_t>(objects[0].size()));
        const uint32_t number = entry->second;
        for (size_t e = 0; added && e < edges.size(); ++e)
            objects[e].push_back(objectOf(column, e));
        for (Known& value : column)
            value.object = number;
        Column items(edges.size());
        for (size_t i = 0; added && i < objects[0][number].items.size(); ++i) {
            for (size_t e = 0; e < edges.size(); ++e)
                items[e] = objects[e][number].items[i];
            align(items);
            for (size_t e = 0; e < edges.size(); ++e)
                objects[e][number].items[i] = items[e];
        }
        return true;
    }

    // An object that went into two merged ones can no longer be changed in both at once.
    void freezeSplitObjects() {
        std::map<std::pair<size_t, uint32_t>, size_t> uses;
        for (const auto& [sources, number] : merged)
            for (size_t e = 0; e < edges.size(); ++e)
                ++uses[{e, sources[e]}];
        for (const auto& [sources, number] : merged) {
            bool frozen = false;
            for (size_t e = 0; e < edges.size(); ++e)
                frozen |= objects[e][number].frozen || uses[{e, sources[e]}] > 1;
            for (size_t e = 0; e < edges.size(); ++e)
                objects[e][number].frozen = frozen;
        }
    }

    Context& cx;
    std::span<Edge> edges;
    std::vector<std::vector<Object>> objects;
    std::map<std::vector<uint32_t>, uint32_t> merged;
};

} // namespace

void align(Context& cx, std::span<Edge> edges) {
    cx.alive = true;
    cx.steps += edges.size() * edges[0].state.registers.size() / 8;
    Aligner(cx, edges).run();
}

std::vector<Known*> knownsOf(State& state) {
    std::vector<Known*> knowns;
    knowns.reserve(state.registers.size());
    for (Known& value : state.registers)
        knowns.push_back(&value);
    for (Object& object : state.objects)
        for (Known& item : object.items)
            knowns.push_back(&item);
    return knowns;
}

void moveBuffers(Context& cx, const State& from, const State& to) {
    std::vector<std::pair<Numbers, Ref>> moves;
    for (size_t i = 0; i < from.objects.size(); ++i)
        if (const Object& source = from.objects[i]; source.storage != to.objects[i].storage)
            moves.emplace_back(Numbers{.length = source.items[0].ref, .storage = source.storage},
                               to.objects[i].storage);
    // Arrays may be changing places.
    for (auto& [source, destination] : moves)
        if (std::ranges::count(moves, source.storage, &std::pair<Numbers, Ref>::second) != 0)
            source.storage = bufferOf(cx, source).storage;
    for (const auto& [source, destination] : moves) {
        cx.draft.reserve(destination, source.length);
        copyNumbers(cx, source, destination);
    }
}

void join(Context& cx, std::vector<Edge> edges) {
    cx.alive = !edges.empty();
    if (!cx.alive)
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
    const std::vector<Known*> results = knownsOf(joined);
    std::vector<std::vector<Known*>> given;
    for (Edge& edge : edges) {
        given.push_back(knownsOf(edge.state));
        for (size_t i = 0; i < joined.objects.size(); ++i)
            joined.objects[i].storageVaries |= edge.state.objects[i].storage != joined.objects[i].storage;
    }
    for (Object& object : joined.objects)
        if (std::exchange(object.storageVaries, false))
            object.storage = cx.draft.array();
    std::vector<std::pair<size_t, Ref>> variables;
    for (size_t i = 0; i < results.size(); ++i) {
        const Ref ref = results[i]->ref;
        const auto differs = [&](const std::vector<Known*>& knowns) { return knowns[i]->ref != ref; };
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

Known choose(Context& cx, size_t count, const std::function<Ref(size_t)>& test,
             const std::function<Known(size_t)>& alternative) {
    if (!cx.alive)
        return Known::refused();
    const State before = cx.state;
    std::vector<Edge> edges;
    for (size_t i = 0; i < count; ++i) {
        Region* const otherwise = cx.draft.fork(test(i));
        const Known value = alternative(i);
        cx.state.registers.push_back(value);
        if (cx.alive)
            edges.push_back(cx.leave());
        cx.draft.here = otherwise;
        cx.state = before;
        cx.alive = true;
    }
    cx.fail();
    join(cx, std::move(edges));
    if (!cx.alive)
        return Known::refused();
    const Known result = cx.state.registers.back();
    cx.state.registers.pop_back();
    return result;
}

} // namespace ash::kernel
