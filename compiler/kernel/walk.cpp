// Follows a function's bytecode. Its only backward jumps are those of loops, whose test stands at the bottom.
#include "compiler/kernel/walk.h"

#include "compiler/flow/flow_graph.h"
#include "compiler/kernel/builtins.h"
#include "compiler/kernel/containers.h"
#include "compiler/kernel/formulas.h"
#include "compiler/kernel/loops.h"
#include "compiler/kernel/merge.h"
#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/scalars.h"

#include <algorithm>
#include <iterator>

namespace ash::kernel {

namespace {

constexpr size_t kMostSteps = 1'000'000;
constexpr size_t kDeepestCalls = 64;
constexpr size_t kMostTargets = 16;

// A function that is given functions may be inlined inside itself without being recursive, as in a double
// integral.
constexpr ptrdiff_t kMostNestedInstances = 8;
constexpr ptrdiff_t kFewestNestedInstances = 3; // where those made the kernel too large

// A function is inlined inside itself once, and beyond that for as long as its code stays small. Samples that
// go deeper are handed over.
constexpr ptrdiff_t kDeepestRecursion = 12;
constexpr size_t kLargestRecursion = 300; // as Draft::expandedSize counts

// For a function whose every sample would otherwise go too deep.
constexpr ptrdiff_t kFarRecursion = 32;
constexpr size_t kLargestFarRecursion = 4000;

// By the index of the instruction that they jump to.
using Jumps = std::map<uint32_t, std::vector<Edge>>;

class Walk {
public:
    Walk(Context& cx, const FlowGraph& graph)
        : cx(cx), graph(graph), prototype(graph.prototype), base(cx.frames.back().base) {}

    void run(uint32_t first, uint32_t end, Jumps& jumps) {
        // These belong to the instruction that has made this call, or that starts this loop.
        std::optional<Obstacle> unsettled = std::exchange(cx.unsettled, std::nullopt);
        const std::optional<Obstacle> attempt = cx.attempt;
        for (uint32_t index = first; index < end; ++index) {
            joinJumpsTo(index, jumps);
            settle();
            if (!cx.reachable)
                continue;
            if (++cx.steps > kMostSteps || isBelow(cx.vm.stackFloor))
                throw TooLarge{};
            cx.moveTo(prototype.file, prototype.spans[index]);
            cx.instruction = &prototype.code[index];
            if (!prototype.handlers.empty())
                cx.attempt = attemptAround(index, attempt);
            index = translateOrHandOver(index, jumps) - 1;
        }
        cx.unsettled = std::move(unsettled);
        cx.attempt = attempt;
    }

private:
    void settle() {
        if (const std::optional<Obstacle> obstacle = std::exchange(cx.unsettled, std::nullopt))
            cx.handOver(*obstacle);
    }

    // Only the host runs a handler, so the kernel has just the code that is attempted.
    std::optional<Obstacle> attemptAround(uint32_t index, const std::optional<Obstacle>& outer) {
        const Handler* handler = handlerFor(prototype, index);
        cx.metAttempt |= handler != nullptr;
        if (!handler || !cx.approach.handsOver)
            return outer;
        return Obstacle{"an error inside `attempt`", "test for the problem with `given`", cx.file, cx.span};
    }

    // Of one instruction, or of the loop that it starts. Returns the index after that. The host runs a sample
    // from its start, so one that would meet an obstacle on the way can be handed over before.
    uint32_t translateOrHandOver(uint32_t index, Jumps& jumps) {
        Region* const region = cx.draft.here;
        const size_t statements = region->statements.size();
        const size_t returns = cx.frames.back().returns.size();
        const size_t expandedSize = cx.draft.expandedSize;
        const auto loop = std::ranges::lower_bound(graph.loops, index + 1, {}, &Loop::first);
        Jumps made;
        uint32_t next = index + 1;
        if (loop != graph.loops.end() && loop->first == next)
            next = runLoop(*loop);
        else
            step(index, made);
        if (!cx.unsettled) {
            for (auto& [target, edges] : made)
                std::ranges::move(edges, std::back_inserter(jumps[target]));
            return next;
        }
        region->statements.resize(statements);
        cx.frames.back().returns.resize(returns);
        cx.draft.expandedSize = expandedSize;
        cx.draft.here = region;
        settle();
        return next;
    }

    Symbolic& reg(size_t number) { return cx.state.registers[base + number]; }

    Symbolic operand(const Instruction& instruction, size_t number) {
        const int source = operandRegister(instruction, number);
        return source == kNoRegister ? constantValue(cx, operandConstant(instruction, number)) : reg(source);
    }

    std::vector<Symbolic> window(const Instruction& instruction) {
        const auto [first, count] = windowOf(instruction);
        const auto start = cx.state.registers.begin() + static_cast<ptrdiff_t>(base + first);
        return {start, start + count};
    }

    // Clears the dead registers, which could otherwise conflict where paths meet.
    void clearDead(State& state, const RegisterSet& live) const {
        for (size_t r = 0; r < prototype.registers; ++r)
            if (!live.has(r))
                state.registers[base + r] = {};
    }

    const RegisterSet& liveAt(uint32_t index) const { return graph.blocks[graph.blockAt(index)].liveIn; }

    void clearDeadAfter(uint32_t index) {
        const BasicBlock& block = graph.blocks[graph.blockAt(index)];
        auto [entry, added] = liveness.try_emplace(block.first);
        if (added)
            entry->second = graph.livenessIn(block);
        clearDead(cx.state, entry->second[index + 1 - block.first]);
        if (operationOf(prototype.code[index]).writes)
            reg(prototype.code[index].a) = {};
    }

    void joinJumpsTo(uint32_t index, Jumps& jumps) {
        auto waiting = jumps.extract(index);
        if (!waiting || waiting.mapped().empty())
            return;
        if (cx.reachable)
            waiting.mapped().push_back(cx.suspend());
        for (Edge& edge : waiting.mapped())
            clearDead(edge.state, liveAt(index));
        join(cx, std::move(waiting.mapped()));
    }

    // Returns the index after the loop.
    uint32_t runLoop(const Loop& loop) {
        const Instruction& start = prototype.code[loop.first - 1];
        if (start.opcode == Opcode::EachStart) {
            const Symbolic source = reg(start.a);
            const Symbolic sequence = source.isRefused() ? source : sequenceOf(cx, source);
            reg(start.a) = sequence;
            reg(start.a + 1) = Symbolic::counter(cx.whole(0));
        }
        const uint32_t test = targetIndex(prototype, loop.first - 1);
        uint32_t end = loop.last + 1;
        std::vector<size_t> assigned;
        for (uint32_t index = loop.first; index < end; ++index) {
            if (operationOf(prototype.code[index]).jumps())
                end = std::max(end, targetIndex(prototype, index));
            const Window writes = writesOf(prototype.code[index]);
            for (uint32_t r = writes.first; r < writes.first + writes.count; ++r)
                assigned.push_back(base + r);
        }
        clearDead(cx.state, liveAt(test));
        translateLoop(cx, &start, assigned, [&](std::vector<Edge>& exits) {
            Jumps jumps;
            run(test, end, jumps);
            if (cx.reachable)
                jumps[end].push_back(cx.suspend());
            run(loop.first, test, jumps);
            joinJumpsTo(test, jumps);
            if (cx.reachable)
                clearDead(cx.state, liveAt(test));
            cx.moveTo(prototype.file, prototype.spans[loop.first - 1]);
            for (Edge& exit : jumps[end]) {
                clearDead(exit.state, liveAt(end));
                exits.push_back(std::move(exit));
            }
        });
        return end;
    }

    void jumpIf(Ref condition, std::vector<Edge>& target) {
        continueIf(cx, cx.emit(Op::Not, condition), target);
    }

    Ref outcomeOf(const Instruction& instruction) {
        const Action action = operationOf(instruction).action;
        const Symbolic a = operand(instruction, 0);
        const Symbolic b = operand(instruction, 1);
        if (a.isRefused() || b.isRefused())
            return unknownTruth(cx);
        if (action == Action::Truth)
            return toTruth(cx, a);
        return action == Action::Equal ? areEqual(cx, a, b)
                                       : compare(cx, action == Action::Less ? Op::Less : Op::AtMost, a, b);
    }

    // This is the whole test of its loop, so falling through leaves the loop.
    void nextItem(uint32_t index, Jumps& jumps) {
        const Register first = prototype.code[index].a;
        const Symbolic array = reg(first);
        const Ref position = reg(first + 1).ref;
        if (!continueIf(cx, cx.emit(Op::Less, position, lengthOf(cx, array)), jumps[index + 1]))
            return;
        countTupleUse(array);
        const Symbolic item = elementOf(cx, array, position);
        if (!cx.reachable)
            return;
        reg(first + 1).ref = cx.emit(Op::Add, reg(first + 1).ref, cx.whole(1));
        reg(first + 2) = item;
        jumps[targetIndex(prototype, index)].push_back(cx.suspend());
    }

    void countTupleUse(const Symbolic& container) {
        if (container.isLocal() && cx.objectOf(container).kind != Object::Kind::Buffer)
            ++cx.tupleUses;
    }

    void step(uint32_t index, Jumps& jumps) {
        const Instruction& instruction = prototype.code[index];
        const Operation& operation = operationOf(instruction);
        if (operation.isTest()) {
            const Ref outcome = outcomeOf(instruction);
            jumpIf(operation.sense ? outcome : cx.emit(Op::Not, outcome),
                   jumps[targetIndex(prototype, index)]);
        } else if (operation.action == Action::Jump) {
            jumps[targetIndex(prototype, index)].push_back(cx.suspend());
        } else if (operation.action == Action::EachNext) {
            nextItem(index, jumps);
        } else if (operation.action == Action::Return) {
            const Symbolic result = operand(instruction, 0);
            cx.state.registers.resize(base);
            cx.state.registers.push_back(result);
            cx.frames.back().returns.push_back(cx.suspend());
        } else if (const Symbolic result = resultOf(index); cx.reachable && operation.writes) {
            reg(instruction.a) =
                result.isComputedString() && cx.approach.handsOverText ? refuseComputedString(cx) : result;
        }
    }

    Symbolic resultOf(uint32_t index) {
        const Instruction& instruction = prototype.code[index];
        const Action action = operationOf(instruction).action;
        const std::array operands{operand(instruction, 0), operand(instruction, 1), operand(instruction, 2)};
        std::vector<Symbolic> items = window(instruction);
        if (const Elementwise op = elementwiseOf(instruction); op != Elementwise::None) {
            if (action == Action::CallBuiltin)
                clearDeadAfter(index);
            else
                items.assign(operands.begin(),
                             operands.begin() + static_cast<ptrdiff_t>(infoOf(op).operands));
            return applyByElement(cx, op, items, prototype.feedsFormula(&instruction));
        }
        switch (action) {
        case Action::Say: return cx.refuse("`say`", "yield the value, and print the results afterwards");
        case Action::Raise: return cx.fail();
        case Action::GetCell: return outerValue(cx, *instruction.k.cell);
        case Action::SetCell:
            return cx.refuse("an assignment to a file variable", "use a `local`, or yield the value");
        case Action::NewArray: return cx.newLocal({.items = std::move(items)});
        case Action::Append:
            for (const Symbolic& item : items)
                pushElement(cx, operands[0], item);
            return {};
        case Action::NewMap: {
            String** keys = instruction.k.table->keys();
            return cx.newLocal({Object::Kind::Record, items, {keys, keys + items.size()}});
        }
        case Action::NewClosure:
            return cx.newLocal({Object::Kind::Closure, std::move(items), {}, instruction.k.prototype});
        case Action::Call: clearDeadAfter(index); return callFunction(cx, operands[0], std::move(items));
        case Action::CallNamed:
            clearDeadAfter(index);
            return callFunction(cx, constantValue(cx, cx.vm.program.valueOf(*instruction.k.prototype)),
                                std::move(items));
        case Action::CallBuiltin:
            clearDeadAfter(index);
            return callBuiltin(cx, *instruction.k.builtin, items);
        default: break;
        }
        if (action >= Action::Len)
            return callBuiltin(cx, *instruction.k.builtin,
                               {operands.data(), action >= Action::Push ? 2U : 1U});
        if (operands[0].isRefused() || operands[1].isRefused())
            return Symbolic::refused();
        return apply(instruction, operands);
    }

    Symbolic apply(const Instruction& instruction, const std::array<Symbolic, 3>& operands) {
        const auto& [a, b, c] = operands;
        switch (operationOf(instruction).action) {
        case Action::Arithmetic: return applyOperator(cx, operationOf(instruction).op, a, b);
        case Action::GetIndex:
        case Action::GetField:
            if (instruction.opcode == Opcode::GetIndex)
                countTupleUse(a);
            return getIndex(cx, a, b);
        case Action::SetIndex:
        case Action::SetField:
            if (instruction.opcode == Opcode::SetIndex)
                countTupleUse(a);
            setIndex(cx, a, b, c);
            return {};
        default: return a;
        }
    }

    Context& cx;
    const FlowGraph& graph;
    const Prototype& prototype;
    size_t base;
    std::map<uint32_t, std::vector<RegisterSet>> liveness; // by the first instruction of a block
};

const FlowGraph& graphOf(Context& cx, const Prototype& prototype) {
    std::shared_ptr<const FlowGraph>& graph = cx.graphs[&prototype];
    if (!graph && !FlowGraph::isAffordable(prototype))
        throw TooLarge{};
    if (!graph)
        graph = std::make_shared<FlowGraph>(prototype);
    return *graph;
}

bool mayInline(Context& cx, const Prototype& prototype, const std::vector<Symbolic>& values) {
    const ptrdiff_t instances = std::ranges::count(cx.frames, &prototype, &Frame::prototype);
    if (instances == 0)
        return true;
    cx.metRecursion = true;
    const bool givenFunctions =
        std::ranges::any_of(values, [](const Symbolic& value) { return value.mayBe(kFunctions); });
    if (!cx.approach.inlinesRecursion)
        return givenFunctions && instances < kFewestNestedInstances;
    if (instances < (givenFunctions ? kMostNestedInstances : 2))
        return true;
    const Frame& outermost = *std::ranges::find(cx.frames, &prototype, &Frame::prototype);
    const bool far = cx.approach.recursesFar;
    return instances < (far ? kFarRecursion : kDeepestRecursion) &&
           cx.draft.expandedSize < outermost.sizeBefore + (far ? kLargestFarRecursion : kLargestRecursion);
}

Symbolic inlineCall(Context& cx, const Prototype& prototype, const std::vector<Symbolic>& values) {
    if (!mayInline(cx, prototype, values)) {
        if (cx.approach.recursesFar)
            throw TooLarge{}; // so much code pays only if it is all there
        return cx.refuse("deep recursion", "write it as a loop");
    }
    if (cx.frames.size() > kDeepestCalls)
        throw TooLarge{};

    const auto [file, span] = std::pair(cx.file, cx.span);
    const size_t base = cx.state.registers.size();
    cx.state.registers.insert(cx.state.registers.end(), values.begin(), values.end());
    cx.state.registers.resize(base + prototype.registers);
    cx.frames.push_back({&prototype, base, cx.draft.expandedSize});
    Jumps jumps;
    Walk(cx, graphOf(cx, prototype)).run(0, static_cast<uint32_t>(prototype.code.size()), jumps);
    std::vector<Edge> returns = std::move(cx.frames.back().returns);
    cx.frames.pop_back();
    join(cx, std::move(returns));
    cx.moveTo(file, span);
    if (!cx.reachable)
        return Symbolic::refused();
    const Symbolic result = cx.state.registers.back();
    cx.state.registers.pop_back();
    return result;
}

Symbolic callTarget(Context& cx, const Symbolic& function, const Prototype& prototype,
                    std::vector<Symbolic> arguments) {
    if (const Builtin* builtin = prototype.builtin) {
        const Prototype* body = cx.vm.program.bodyOf(*builtin);
        if (!body || !builtin->arity.allows(arguments.size()))
            return callBuiltin(cx, *builtin, arguments);
        arguments.resize(body->arity, constantValue(cx, Value::none()));
        return inlineCall(cx, *body, arguments);
    }
    if (prototype.arity != arguments.size())
        return cx.fail();
    for (size_t i = 0; i < prototype.captures; ++i)
        arguments.push_back(function.isLocal() ? cx.objectOf(function).items[i]
                                               : outerField(cx, function, {Field::Kind::Capture, i}));
    return inlineCall(cx, prototype, arguments);
}

} // namespace

Symbolic callFunction(Context& cx, const Symbolic& callee, std::vector<Symbolic> arguments) {
    const Symbolic function = narrow(cx, callee, kFunctions);
    if (function.isRefused() || !cx.reachable)
        return Symbolic::refused();
    if (function.isLocal())
        return callTarget(cx, function, *cx.objectOf(function).prototype, std::move(arguments));
    const std::vector<Target>& targets = cx.outer.targetsOf(*function.outer);
    if (targets.size() == 1)
        return callTarget(cx, function, *targets[0].prototype, std::move(arguments));
    if (targets.size() > kMostTargets)
        return cx.refuse("a call that can reach more than " + std::to_string(kMostTargets) +
                             " different functions",
                         "make them one function with parameters");
    const Ref number = outerField(cx, function, {Field::Kind::Target}).ref;
    return choose(
        cx, targets.size(),
        [&](size_t i) { return cx.emit(Op::Equal, number, cx.real(static_cast<double>(targets[i].number))); },
        [&](size_t i) {
            Symbolic one = function;
            one.outer = targets[i].functions;
            return callTarget(cx, one, *targets[i].prototype, arguments);
        });
}

} // namespace ash::kernel
