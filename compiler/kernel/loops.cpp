#include "compiler/kernel/loops.h"

#include "compiler/kernel/merge.h"

namespace ash::kernel {

namespace {

constexpr size_t kMostUnrolledSize = 600;
constexpr size_t kMostPasses = 64;

// Undoes a try at translating a loop. Its obstacles stay, since they are on paths that the function really
// has.
class Checkpoint {
public:
    explicit Checkpoint(Context& cx)
        : cx(cx), region(cx.draft.here), statements(region->statements.size()),
          expandedSize(cx.draft.expandedSize), returns(cx.frames.back().returns.size()),
          shortcuts(cx.shortcuts) {}

    void restore() const {
        cx.draft.here = region;
        cx.draft.expandedSize = expandedSize;
        cx.frames.back().returns.resize(returns);
        cx.shortcuts = shortcuts;
        cx.reachable = true;
    }

    void dropCode() const { region->statements.resize(statements); }

private:
    Context& cx;
    Region* region;
    size_t statements;
    size_t expandedSize;
    size_t returns;
    TypeShortcuts shortcuts;
};

// False, with nothing written, if the loop is too long or unrolling helps no array.
// Constant indices keep short arrays out of memory, and let them hold more than numbers.
bool unroll(Context& cx, const Iteration& iteration) {
    const Checkpoint checkpoint(cx);
    const State entry = cx.state;
    const size_t expandedSize = cx.draft.expandedSize;
    const size_t tupleUses = cx.tupleUses;
    std::vector<Edge> exits;
    cx.draft.enter(Op::Block);
    for (size_t iterations = 0; cx.reachable; ++iterations) {
        if (iterations > kShortArray || cx.draft.expandedSize - expandedSize > kMostUnrolledSize ||
            (iterations > 0 && cx.tupleUses == tupleUses)) {
            checkpoint.dropCode();
            checkpoint.restore();
            cx.state = entry;
            return false;
        }
        iteration(exits);
    }
    join(cx, std::move(exits));
    return true;
}

// Starts by assuming that the loop changes nothing. Each value that an iteration does change, or gives
// another type, is widened at the entry, and the iteration is translated again.
class RolledLoop {
public:
    RolledLoop(Context& cx, std::span<const size_t> assigned) : cx(cx) {
        entry() = {cx.draft.here, cx.state};
        align(cx, {edges.data(), 1});
        for (const size_t r : assigned) {
            Symbolic& value = entry().state.registers[r];
            value.varies = value.form == Symbolic::Form::Counter || value.types == kNumbers;
        }
    }

    // False if the iteration changed more than was assumed; the entry then allows for that.
    bool attempt(const Iteration& iteration) {
        const Checkpoint checkpoint(cx);
        Region* const scope = cx.draft.enter(Op::Block);
        const Ref nextIteration = open();
        const State header = cx.state;
        std::vector<Edge> exits;
        iteration(exits);
        if (cx.reachable) {
            back() = cx.suspend();
            checkpoint.dropCode(); // so that conversions on entry come before the loop
            if (widen()) {
                checkpoint.restore();
                return false;
            }
            entry().region->statements.push_back(scope->owner);
            close(header, nextIteration);
        }
        scope->finishedLoop = true;
        join(cx, std::move(exits));
        return true;
    }

private:
    Edge& entry() { return edges[0]; }
    Edge& back() { return edges[1]; }

    // Makes a Variable for each value that varies. Returns the Block to Break out of for the next iteration.
    Ref open() {
        cx.state = entry().state;
        for (Object& object : cx.state.objects)
            if (std::exchange(object.storageVaries, false))
                object.storage = cx.draft.array();
        moveBuffers(cx, entry().state, cx.state);
        const std::vector<Symbolic*> values = allValues(cx.state);
        variables.clear();
        for (size_t i = 0; i < values.size(); ++i)
            if (std::exchange(values[i]->varies, false))
                variables.emplace_back(i, cx.emit(Op::Variable, values[i]->ref));
        cx.draft.enter(Op::Loop);
        for (const auto& [i, variable] : variables)
            values[i]->ref = cx.emit(Op::Get, variable);
        return cx.draft.enter(Op::Block)->owner;
    }

    bool widen() {
        const State assumed = entry().state;
        align(cx, edges);
        const std::vector<Symbolic*> first = allValues(entry().state);
        const std::vector<Symbolic*> later = allValues(back().state);
        for (size_t i = 0; i < first.size(); ++i)
            first[i]->varies |= first[i]->ref != later[i]->ref;
        for (size_t i = 0; i < entry().state.objects.size(); ++i) {
            Object& object = entry().state.objects[i];
            object.storageVaries |= object.storage != back().state.objects[i].storage;
        }
        return entry().state != assumed;
    }

    void close(const State& header, Ref nextIteration) {
        cx.draft.here = back().region;
        moveBuffers(cx, back().state, header);
        const std::vector<Symbolic*> values = allValues(back().state);
        for (const auto& [i, variable] : variables)
            cx.emit(Op::Set, variable, values[i]->ref);
        cx.emit(Op::Break, nextIteration);
    }

    Context& cx;
    std::array<Edge, 2> edges;
    std::vector<std::pair<size_t, Ref>> variables; // by position in allValues()
};

} // namespace

void translateLoop(Context& cx, const void* identity, std::span<const size_t> assigned,
                   const Iteration& iteration) {
    if (!cx.reachable || (!cx.loopsLeftRolled.contains(identity) && unroll(cx, iteration)))
        return;
    cx.loopsLeftRolled.insert(identity);
    const auto [file, span] = std::pair(cx.file, cx.span);
    RolledLoop loop(cx, assigned);
    for (size_t pass = 0; pass < kMostPasses; ++pass)
        if (loop.attempt(iteration))
            return;
    cx.moveTo(file, span);
    cx.refuse("a loop that follows links more than " + std::to_string(kMostPasses) + " deep",
              "keep the items in an array, and link them by index");
    cx.reachable = false;
}

bool continueIf(Context& cx, Ref condition, std::vector<Edge>& exits) {
    const std::optional<uint64_t> known = cx.draft.bitsOf(condition);
    if (cx.reachable && known == 0)
        exits.push_back(cx.suspend());
    else if (cx.reachable && !known)
        exits.push_back({cx.draft.fork(condition), cx.state});
    return cx.reachable;
}

} // namespace ash::kernel
