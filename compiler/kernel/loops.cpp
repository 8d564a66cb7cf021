#include "compiler/kernel/loops.h"

#include "compiler/kernel/merge.h"

namespace ash::kernel {

namespace {

constexpr size_t kMostUnrolledWeight = 600;
constexpr size_t kMostPasses = 64;

// Takes back an attempt. Its obstacles stand, since they are on paths that the function really has.
class Checkpoint {
public:
    explicit Checkpoint(Context& cx)
        : cx(cx), region(cx.draft.here), statements(region->statements.size()), weight(cx.draft.weight),
          returns(cx.frames.back().returns.size()), reliance(cx.reliance) {}

    void restore() const {
        cx.draft.here = region;
        cx.draft.weight = weight;
        cx.frames.back().returns.resize(returns);
        cx.reliance = reliance;
        cx.alive = true;
    }

    void dropCode() const { region->statements.resize(statements); }

private:
    Context& cx;
    Region* region;
    size_t statements;
    size_t weight;
    size_t returns;
    TypeReliance reliance;
};

// Constant indices keep short arrays out of memory, and let them hold more than numbers.
bool unroll(Context& cx, const Round& round) {
    const Checkpoint checkpoint(cx);
    const State entry = cx.state;
    const size_t weight = cx.draft.weight;
    const size_t tupleUses = cx.tupleUses;
    std::vector<Edge> exits;
    cx.draft.enter(Op::Block);
    for (size_t rounds = 0; cx.alive; ++rounds) {
        if (rounds > kShortArray || cx.draft.weight - weight > kMostUnrolledWeight ||
            (rounds > 0 && cx.tupleUses == tupleUses)) {
            checkpoint.dropCode();
            checkpoint.restore();
            cx.state = entry;
            return false;
        }
        round(exits);
    }
    join(cx, std::move(exits));
    return true;
}

class RolledLoop {
public:
    RolledLoop(Context& cx, std::span<const size_t> assigned) : cx(cx) {
        entry() = {cx.draft.here, cx.state};
        align(cx, {edges.data(), 1});
        for (const size_t r : assigned) {
            Known& value = entry().state.registers[r];
            value.varies = value.form == Known::Form::Counter || value.types == kNumbers;
        }
    }

    // False if the round changed more than was assumed; the entry then allows for that.
    bool attempt(const Round& round) {
        const Checkpoint checkpoint(cx);
        Region* const scope = cx.draft.enter(Op::Block);
        const Ref nextRound = open();
        const State header = cx.state;
        std::vector<Edge> exits;
        round(exits);
        if (cx.alive) {
            back() = cx.leave();
            checkpoint.dropCode(); // so that conversions on entry come before the loop
            if (widen()) {
                checkpoint.restore();
                return false;
            }
            entry().region->statements.push_back(scope->owner);
            close(header, nextRound);
        }
        scope->finishedLoop = true;
        join(cx, std::move(exits));
        return true;
    }

private:
    Edge& entry() { return edges[0]; }
    Edge& back() { return edges[1]; }

    // Returns the Block whose end is that of a round.
    Ref open() {
        cx.state = entry().state;
        for (Object& object : cx.state.objects)
            if (std::exchange(object.storageVaries, false))
                object.storage = cx.draft.array();
        moveBuffers(cx, entry().state, cx.state);
        const std::vector<Known*> knowns = knownsOf(cx.state);
        variables.clear();
        for (size_t i = 0; i < knowns.size(); ++i)
            if (std::exchange(knowns[i]->varies, false))
                variables.emplace_back(i, cx.emit(Op::Variable, knowns[i]->ref));
        cx.draft.enter(Op::Loop);
        for (const auto& [i, variable] : variables)
            knowns[i]->ref = cx.emit(Op::Get, variable);
        return cx.draft.enter(Op::Block)->owner;
    }

    bool widen() {
        const State assumed = entry().state;
        align(cx, edges);
        const std::vector<Known*> first = knownsOf(entry().state);
        const std::vector<Known*> later = knownsOf(back().state);
        for (size_t i = 0; i < first.size(); ++i)
            first[i]->varies |= first[i]->ref != later[i]->ref;
        for (size_t i = 0; i < entry().state.objects.size(); ++i) {
            Object& object = entry().state.objects[i];
            object.storageVaries |= object.storage != back().state.objects[i].storage;
        }
        return entry().state != assumed;
    }

    void close(const State& header, Ref nextRound) {
        cx.draft.here = back().region;
        moveBuffers(cx, back().state, header);
        const std::vector<Known*> knowns = knownsOf(back().state);
        for (const auto& [i, variable] : variables)
            cx.emit(Op::Set, variable, knowns[i]->ref);
        cx.emit(Op::Break, nextRound);
    }

    Context& cx;
    std::array<Edge, 2> edges;
    std::vector<std::pair<size_t, Ref>> variables; // by position among the knowns
};

} // namespace

void translateLoop(Context& cx, const void* identity, std::span<const size_t> assigned, const Round& round) {
    if (!cx.alive || (!cx.loopsLeftRolled.contains(identity) && unroll(cx, round)))
        return;
    cx.loopsLeftRolled.insert(identity);
    const auto [file, span] = std::pair(cx.file, cx.span);
    RolledLoop loop(cx, assigned);
    for (size_t pass = 0; pass < kMostPasses; ++pass)
        if (loop.attempt(round))
            return;
    cx.moveTo(file, span);
    cx.refuse("a loop that follows links more than " + std::to_string(kMostPasses) + " deep",
              "keep the items in an array, and link them by index");
    cx.alive = false;
}

bool continueIf(Context& cx, Ref condition, std::vector<Edge>& exits) {
    const std::optional<uint64_t> known = cx.draft.bitsOf(condition);
    if (cx.alive && known == 0)
        exits.push_back(cx.leave());
    else if (cx.alive && !known)
        exits.push_back({cx.draft.fork(condition), cx.state});
    return cx.alive;
}

} // namespace ash::kernel
