// Where Buffers meet, all but one are copied. That is cheap only for those made in this round of the loop, so
// older ones that would have to move go to the heap, where only their references do.
#include "compiler/kernel/layouts.h"

#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/storing.h"

#include <algorithm>

namespace ash::kernel {

namespace {

// One value for each edge, which become one.
using Meeting = std::vector<Symbolic>;

// Where that value is, on any edge.
using Place = std::function<Symbolic&(size_t edge)>;

class Matcher {
public:
    Matcher(Context& cx, std::span<Edge> edges, bool entersLoop)
        : cx(cx), edges(edges), entersLoop(entersLoop) {}

    void run() {
        while (changed) {
            changed = false;
            meetings.clear();
            seen.clear();
            for (size_t r = 0; r < edges[0].state.registers.size(); ++r)
                visit([&](size_t e) -> Symbolic& { return edges[e].state.registers[r]; });
            if (!changed)
                findCostlyCopies();
        }
    }

private:
    Object& objectOf(const Meeting& values, size_t e) { return edges[e].state.objects[values[e].object]; }

    template <typename Test>
    bool onAllEdges(Test test) {
        bool all = true;
        for (size_t e = 0; e < edges.size() && all; ++e)
            onEdge(cx, edges[e], [&] { all = test(e); });
        return all;
    }

    void visit(const Place& place) {
        bool anyLocal = false;
        for (size_t e = 0; e < edges.size(); ++e) {
            Symbolic& value = place(e);
            if (value.form == Symbolic::Form::Dead || value.isRefused())
                return;
            if (value.isLocal() && edges[e].state.objects[value.object].kind == Object::Kind::Moved)
                value = edges[e].state.objects[value.object].items[0];
            anyLocal |= value.isLocal();
        }
        if (!anyLocal)
            return;
        Meeting values(edges.size());
        for (size_t e = 0; e < edges.size(); ++e)
            values[e] = place(e);
        if (std::ranges::all_of(values, &Symbolic::isLocal))
            visitObjects(values);
        else if (!copyOuterObjects(values, place))
            moveToHeap(values);
    }

    void visitObjects(const Meeting& values) {
        if (isBelow(cx.vm.stackFloor))
            throw TooLarge{};
        std::vector<uint32_t> objects(edges.size());
        std::ranges::transform(values, objects.begin(), &Symbolic::object);
        if (!seen.insert(objects).second)
            return;
        bool alike = true;
        for (size_t e = 1; e < edges.size(); ++e)
            alike &= areAlike(objectOf(values, 0), objectOf(values, e));
        const auto isArray = [](const Symbolic& value) { return value.types == kArrays; };
        if (!alike && !std::ranges::all_of(values, isArray))
            return moveToHeap(values);
        if (!alike) {
            if (canStoreAll(values))
                changed = onAllEdges([&](size_t e) { return moveToMemory(cx, values[e]); });
            return;
        }
        meetings.push_back(values);
        const auto isIntact = [&] {
            for (size_t e = 0; e < edges.size(); ++e)
                if (!areAlike(objectOf(values, 0), objectOf(values, e)))
                    return false;
            return true;
        };
        for (size_t i = 0; i < objectOf(values, 0).items.size() && (!changed || isIntact()); ++i)
            visit([&](size_t e) -> Symbolic& { return objectOf(values, e).items[i]; });
    }

    bool canStoreAll(const Meeting& values) {
        return onAllEdges([&](size_t e) { return canStore(cx, values[e]); });
    }

    void moveToHeap(const Meeting& values) {
        if (canStoreAll(values))
            changed = onAllEdges([&](size_t e) { return !storable(cx, values[e]).isRefused(); });
    }

    // So that a local object which starts as outer data, or sometimes is that, can keep its form.
    bool copyOuterObjects(const Meeting& values, const Place& place) {
        const auto local =
            static_cast<size_t>(std::ranges::find_if(values, &Symbolic::isLocal) - values.begin());
        const Object& example = objectOf(values, local);
        const auto items =
            example.kind == Object::Kind::Tuple ? std::optional(example.items.size()) : std::nullopt;
        const auto isWorthCopying = [&](size_t e) {
            const Symbolic& value = values[e];
            if (value.isLocal() || value.types != values[local].types || value.pool)
                return value.isLocal();
            return value.types == kMaps || (items && items == cx.outer.commonLength(*value.outer)) ||
                   cx.heap.roundStart == 0 || (entersLoop && e == 0);
        };
        if (!cx.approach.allowsCopies || !onAllEdges(isWorthCopying))
            return false;
        Meeting copies = values;
        const auto copy = [&](size_t e) {
            if (values[e].isLocal())
                return true;
            const std::optional<Symbolic> made = localCopy(cx, values[e], items);
            if (made)
                cx.objectOf(copies[e] = *made).readOnly = true;
            return made.has_value();
        };
        if (!onAllEdges(copy))
            return false;
        for (size_t e = 0; e < edges.size(); ++e)
            place(e) = copies[e];
        return changed = true;
    }

    void findCostlyCopies() {
        std::map<std::pair<size_t, uint32_t>, const Meeting*> namesOf;
        std::map<Ref, const Meeting*> ownersOf;
        std::set<const Meeting*> costly;
        const auto claim = [&](auto& claims, const auto& what, const Meeting& claimant) {
            if (const Meeting* first = claims.try_emplace(what, &claimant).first->second; first != &claimant)
                costly.insert({first, &claimant});
        };
        for (const Meeting& values : meetings) {
            std::set<Ref> old;
            for (size_t e = 0; e < edges.size(); ++e) {
                if (!cx.approach.allowsCopies)
                    claim(namesOf, std::pair(e, values[e].object), values);
                if (const Ref storage = objectOf(values, e).storage; storage < cx.heap.roundStart)
                    old.insert(storage);
            }
            for (const Ref storage : old)
                claim(ownersOf, storage, values);
            if (old.size() > 1)
                costly.insert(&values);
        }
        for (const Meeting* values : costly)
            moveToHeap(*values);
    }

    Context& cx;
    std::span<Edge> edges;
    bool entersLoop;
    bool changed = true;
    std::vector<Meeting> meetings; // of local objects that are alike
    std::set<std::vector<uint32_t>> seen;
};

} // namespace

void onEdge(Context& cx, Edge& edge, const std::function<void()>& action) {
    std::swap(cx.state, edge.state);
    std::swap(cx.draft.here, edge.region);
    action();
    std::swap(cx.draft.here, edge.region);
    std::swap(cx.state, edge.state);
}

bool areAlike(const Object& a, const Object& b) {
    return a.kind == b.kind && a.items.size() == b.items.size() && a.keys == b.keys &&
           a.prototype == b.prototype;
}

void matchLayouts(Context& cx, std::span<Edge> edges, bool entersLoop) {
    Matcher(cx, edges, entersLoop).run();
}

} // namespace ash::kernel
