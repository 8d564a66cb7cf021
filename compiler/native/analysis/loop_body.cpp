#include "compiler/native/analysis/loop_body.h"

#include "compiler/native/analysis/direct_calls.h"
#include "compiler/native/analysis/program_analysis.h"

#include <algorithm>
#include <utility>

namespace ash {

using Kind = Term::Kind;

TermId LoopBody::add(Term term) {
    const auto keyOf = [](const Term& field) { return field.place.instruction().k.whole; };
    const auto same = std::ranges::find_if(terms, [&](const Term& other) {
        return other.kind == term.kind && other.operands == term.operands && other.detail == term.detail &&
               other.symbol == term.symbol && (term.kind != Kind::Field || keyOf(other) == keyOf(term));
    });
    const auto id = static_cast<TermId>(same - terms.begin());
    if (same == terms.end()) {
        for (const TermId operand : term.operands)
            term.varies = term.varies || terms[operand].varies;
        terms.push_back(term);
    }
    return id;
}

TermId LoopBody::negation(TermId condition) {
    return terms[condition].kind == Kind::Not ? terms[condition].operands[0] : add(Kind::Not, condition);
}

TermId LoopBody::both(TermId a, TermId b) {
    return a == kAlways ? b : add(Kind::And, a, b);
}

std::optional<double> LoopBody::constantOf(TermId term) const {
    if (terms[term].kind != Kind::Constant)
        return std::nullopt;
    return Value::fromBits(terms[term].detail).number();
}

namespace {

// In instructions, with those of the functions that it calls.
constexpr uint32_t kLongestRound = 500;

class RoundReader {
public:
    RoundReader(const ProgramAnalysis& analysis, const AnalysedFunction& function, const Loop& loop)
        : analysis(analysis), function(function), loop(loop),
          test(targetIndex(function.prototype(), loop.first - 1)) {}

    std::optional<LoopBody> read() {
        Frame frame{function, {kAlways, {}}};
        findVariables(frame.path);
        run(frame, test, loop.last);
        if (!frame.waiting.empty())
            return std::nullopt;
        readTest(frame);
        run(frame, loop.first, test);
        arrive(frame, test);
        if (refused || !frame.reached || !frame.waiting.empty() || !frame.returns.empty())
            return std::nullopt;
        for (LoopBody::Variable& variable : body.variables)
            variable.after = variable.home != kNoRegister ? slot(frame.path, variable.home)
                                                          : readCell(frame.path, variable.cell);
        return std::move(body);
    }

private:
    // One way through the branches so far.
    struct Path {
        TermId guard;
        std::vector<TermId> slots; // the cells that the loop assigns, and then the registers
    };

    struct Frame {
        const AnalysedFunction& function;
        Path path;
        TermId entryGuard = path.guard;
        bool reached = true;
        std::map<uint32_t, std::vector<Path>> waiting{}; // by the instruction that they jump to
        std::vector<Path> returns{};                     // each has the result as its one slot
    };

    TermId refuse() {
        refused = true;
        return kAlways;
    }

    TermId& slot(Path& path, size_t r) const { return path.slots[assignedCells.size() + r]; }

    TermId addVariable(int home, Place cell, bool varies) {
        const TermId input =
            body.add({.kind = Kind::Input, .detail = body.variables.size(), .varies = varies});
        body.variables.push_back({home, cell, input});
        return input;
    }

    void findVariables(Path& path) {
        const Prototype& prototype = function.prototype();
        RegisterSet named(prototype.registers);
        RegisterSet written(prototype.registers);
        for (uint32_t index = loop.first; index <= loop.last; ++index) {
            const Instruction& in = prototype.code[index];
            addReads(in, named);
            const Window writes = writesOf(in);
            for (uint32_t r = writes.first; r < writes.first + writes.count; ++r)
                written.add(r);
            if (in.opcode == Opcode::SetCell && std::ranges::count(assignedCells, in.k.cell) == 0) {
                assignedCells.push_back(in.k.cell);
                path.slots.push_back(addVariable(kNoRegister, {&prototype, index}, true));
            }
        }
        named.addAll(written);
        path.slots.resize(assignedCells.size() + prototype.registers);
        (named & function.graph.blocks[function.graph.blockAt(test)].liveIn).forEach([&](uint32_t r) {
            slot(path, r) = addVariable(static_cast<int>(r), {}, written.has(r));
        });
    }

    size_t slotOfCell(const Instruction& in) const {
        return std::ranges::find(assignedCells, in.k.cell) - assignedCells.begin();
    }

    TermId readCell(const Path& path, Place place) {
        if (const size_t assigned = slotOfCell(place.instruction()); assigned < assignedCells.size())
            return path.slots[assigned];
        for (const LoopBody::Variable& variable : body.variables)
            if (variable.home == kNoRegister &&
                variable.cell.instruction().k.cell == place.instruction().k.cell)
                return variable.before;
        return addVariable(kNoRegister, place, false);
    }

    TermId constant(Value value) {
        return value.isObject() ? refuse() : body.add({.kind = Kind::Constant, .detail = value.bits()});
    }

    TermId operand(Path& path, const Instruction& in, size_t which) {
        const int source = operandRegister(in, which);
        return source == kNoRegister ? constant(operandConstant(in, which)) : slot(path, source);
    }

    // Every round would fail its checks where the hints rule out the type.
    void expect(TypeSet hinted, TypeSet wanted) {
        if (hinted != 0 && (hinted & wanted) == 0)
            refuse();
    }

    TermId checked(TermId term, TermId guard) {
        const auto covers = [&](const LoopBody::Check& check) {
            return check.term == term && (check.guard == guard || check.guard == kAlways);
        };
        if (std::ranges::none_of(body.checks, covers))
            body.checks.push_back({term, guard});
        return term;
    }

    // The check of the result stands for those of the operands.
    TermId formula(Kind kind, TermId guard, TermId a, TermId b = kAlways) {
        std::erase_if(body.checks, [&](const LoopBody::Check& check) {
            return (check.term == a || check.term == b) && (check.guard == guard || guard == kAlways);
        });
        return checked(body.add(kind, a, b), guard);
    }

    TermId onNumbers(Kind kind, TermId guard, TermId a, TermId b) {
        checked(a, guard);
        return body.add(kind, a, checked(b, guard));
    }

    TermId invariant(const Term& term) {
        const TermId id = body.add(term);
        return body.terms[id].varies ? refuse() : id;
    }

    TermId math(const char* symbol, TermId guard, TermId a, TermId b) {
        checked(a, guard);
        return invariant(
            {.kind = Kind::Math, .operands = {a, b == kAlways ? b : checked(b, guard)}, .symbol = symbol});
    }

    TermId select(TermId condition, TermId a, TermId b) {
        if (condition == kAlways || a == b)
            return a;
        return body.terms[condition].kind == Kind::Not ? select(body.negation(condition), b, a)
                                                       : body.add(Kind::Select, condition, a, b);
    }

    TermId either(TermId a, TermId b) {
        const Term first = body.terms[a];
        const Term second = body.terms[b];
        const bool areArms = first.kind == Kind::And && second.kind == Kind::And &&
                             first.operands[0] == second.operands[0] &&
                             body.negation(first.operands[1]) == second.operands[1];
        return areArms ? first.operands[0] : body.add(Kind::Or, a, b);
    }

    TermId element(TermId array, TermId index, TermId guard) {
        if (body.terms[array].varies)
            return refuse();
        const auto isUnguarded = [&](const Term& term) {
            return term.kind == Kind::Element && term.operands == std::array{array, index, kAlways};
        };
        const bool needsGuard = body.terms[index].varies && std::ranges::none_of(body.terms, isUnguarded);
        TermId value = body.add(Kind::Element, array, index, needsGuard ? guard : kAlways);
        body.terms[value].storesBefore = static_cast<uint32_t>(body.stores.size());
        for (const LoopBody::Store& store : body.stores)
            if (store.array == array && store.index == index)
                value = select(store.guard, store.value, value);
        return value;
    }

    // Joins the paths that meet at an instruction.
    void arrive(Frame& frame, uint32_t index) {
        const auto jumps = frame.waiting.extract(index);
        if (!jumps)
            return;
        const FlowGraph& graph = frame.function.graph;
        const RegisterSet& live = graph.blocks[graph.blockAt(index)].liveIn;
        for (const Path& other : jumps.mapped()) {
            if (!std::exchange(frame.reached, true)) {
                frame.path = other;
                continue;
            }
            for (size_t i = 0; i < other.slots.size(); ++i)
                if (i < assignedCells.size() || live.has(i - assignedCells.size()))
                    frame.path.slots[i] = select(other.guard, other.slots[i], frame.path.slots[i]);
            frame.path.guard = either(other.guard, frame.path.guard);
        }
        if (frame.waiting.empty() && frame.returns.empty())
            frame.path.guard = frame.entryGuard;
    }

    void run(Frame& frame, uint32_t first, uint32_t end) {
        for (uint32_t index = first; index < end && !refused; ++index) {
            arrive(frame, index);
            if (++instructions > kLongestRound)
                refuse();
            else if (frame.reached)
                step(frame, index);
        }
    }

    TermId condition(Frame& frame, uint32_t index) {
        const Instruction& in = frame.function.prototype().code[index];
        const SiteHint& hint = frame.function.hints.sites[index];
        const Action action = operationOf(in).action;
        const TermId x = operand(frame.path, in, 0);
        if (action == Action::Truth) {
            expect(hint.first, kNumbers | kBooleans);
            return checked(body.add(Kind::Truth, x), frame.path.guard);
        }
        expect(hint.first, kNumbers);
        expect(hint.second, kNumbers);
        const Kind kind = action == Action::Equal                              ? Kind::Equal
                          : action == Action::Less || action == Action::IsLess ? Kind::Less
                                                                               : Kind::AtMost;
        return onNumbers(kind, frame.path.guard, x, operand(frame.path, in, 1));
    }

    void readTest(Frame& frame) {
        const Instruction& in = function.prototype().code[loop.last];
        const Operation& operation = operationOf(in);
        if (refused || !frame.reached)
            return;
        if (operation.action == Action::EachNext) {
            const SiteHint& source = function.hints.sites[loop.first - 1];
            expect(source.first, kArrays);
            expect(source.elements, kNumbers | kBooleans);
            const TermId sequence = slot(frame.path, in.a);
            const TermId cursor = slot(frame.path, in.a + 1);
            body.test = body.add(Kind::Less, cursor, invariant({Kind::Length, {sequence}}));
            slot(frame.path, in.a + 2) = element(sequence, cursor, kAlways);
            slot(frame.path, in.a + 1) = body.add(Kind::Add, cursor, constant(Value(1.0)));
        } else if ((operation.action == Action::Less || operation.action == Action::AtMost) &&
                   operation.sense) {
            body.test = condition(frame, loop.last);
        } else {
            refuse();
        }
    }

    void step(Frame& frame, uint32_t index) {
        const Prototype& prototype = frame.function.prototype();
        const Instruction& in = prototype.code[index];
        const Operation& operation = operationOf(in);
        Path& path = frame.path;
        if (operation.isTest()) {
            const TermId outcome = condition(frame, index);
            const TermId jumps = operation.sense ? outcome : body.negation(outcome);
            frame.waiting[targetIndex(prototype, index)].push_back(
                {body.both(path.guard, jumps), path.slots});
            path.guard = body.both(path.guard, body.negation(jumps));
        } else if (operation.action == Action::Jump) {
            frame.waiting[targetIndex(prototype, index)].push_back(path);
        } else if (operation.action == Action::Return) {
            frame.returns.push_back({path.guard, {operand(path, in, 0)}});
        } else if (operation.action == Action::SetCell) {
            path.slots[slotOfCell(in)] = operand(path, in, 0);
        } else if (operation.action == Action::SetIndex) {
            expect(frame.function.hints.sites[index].first, kArrays);
            body.stores.push_back(
                {operand(path, in, 0), operand(path, in, 1), operand(path, in, 2), path.guard, index});
        } else if (operation.writes && !operation.jumps()) {
            const TermId value = result(frame, index);
            slot(path, in.a) = value;
        } else {
            refuse();
        }
        frame.reached = operation.goesOn();
    }

    TermId result(Frame& frame, uint32_t index) {
        const Place place{&frame.function.prototype(), index};
        const Instruction& in = place.instruction();
        const SiteHint& hint = frame.function.hints.sites[index];
        const TermId guard = frame.path.guard;
        const TermId x = operand(frame.path, in, 0);
        if (hint.onArrays)
            return refuse();
        switch (operationOf(in).action) {
        case Action::Copy: return x;
        case Action::IsLess:
        case Action::IsAtMost: {
            const TermId outcome = condition(frame, index);
            const TermId ifSo = constant(Value::boolean(true));
            return select(outcome, ifSo, constant(Value::boolean(false)));
        }
        case Action::GetCell: return readCell(frame.path, place);
        case Action::Arithmetic:
            expect(hint.first, kNumbers);
            expect(hint.second, kNumbers);
            return arithmetic(in, guard, x, operand(frame.path, in, 1));
        case Action::Negate: return formula(Kind::Negate, guard, x);
        case Action::Abs: return formula(Kind::Abs, guard, x);
        case Action::Sqrt: return formula(Kind::Sqrt, guard, x);
        case Action::Floor: return formula(Kind::Floor, guard, x);
        case Action::GetIndex:
            expect(hint.first, kArrays);
            return element(x, operand(frame.path, in, 1), guard);
        case Action::GetField:
            expect(hint.first, kMaps);
            return invariant({.kind = Kind::Field, .operands = {x}, .place = place});
        case Action::Len: expect(hint.first, kArrays); return invariant({Kind::Length, {x}});
        case Action::CallBuiltin: return callsMath(in) ? callMath(frame.path, in) : refuse();
        case Action::CallNamed: return callPure(frame.path, in);
        default: return refuse();
        }
    }

    TermId arithmetic(const Instruction& in, TermId guard, TermId x, TermId y) {
        switch (operationOf(in).op) {
        case Operator::Add: return formula(Kind::Add, guard, x, y);
        case Operator::Subtract: return formula(Kind::Subtract, guard, x, y);
        case Operator::Multiply: return formula(Kind::Multiply, guard, x, y);
        case Operator::Divide: return formula(Kind::Divide, guard, x, y);
        case Operator::Remainder: return onNumbers(Kind::Remainder, guard, x, y);
        case Operator::Power:
            return body.constantOf(y) == 2 ? formula(Kind::Multiply, guard, x, x)
                                           : math("ash_pow", guard, x, y);
        default: return refuse();
        }
    }

    TermId callMath(Path& path, const Instruction& in) {
        const DirectCall& direct = *directCallOf(in);
        const Window window = windowOf(in);
        TermId value = slot(path, window.first);
        if (!direct.picks())
            return math(direct.symbol, path.guard, value, in.c == 2 ? slot(path, window.first + 1) : kAlways);
        for (uint32_t r = window.first + 1; r < window.first + window.count; ++r)
            value = onNumbers(direct.kind == DirectCall::Kind::Min ? Kind::Min : Kind::Max, path.guard, value,
                              slot(path, r));
        return value;
    }

    TermId callPure(Path& path, const Instruction& in) {
        const AnalysedFunction* callee = analysis.find(in.k.prototype);
        if (!callee || !callee->pure)
            return refuse();
        Frame frame{*callee, path};
        frame.path.slots.resize(assignedCells.size() + callee->prototype().registers);
        for (uint32_t i = 0; i < in.c; ++i)
            slot(frame.path, i) = slot(path, windowOf(in).first + i);
        run(frame, 0, static_cast<uint32_t>(callee->prototype().code.size()));
        if (refused)
            return kAlways;
        TermId value = frame.returns.back().slots[0];
        for (const Path& other : frame.returns)
            if (&other != &frame.returns.back())
                value = select(other.guard, other.slots[0], value);
        return value;
    }

    const ProgramAnalysis& analysis;
    const AnalysedFunction& function;
    const Loop& loop;
    uint32_t test; // its first instruction
    std::vector<const Value*> assignedCells;
    LoopBody body;
    uint32_t instructions = 0;
    bool refused = false;
};

} // namespace

std::optional<LoopBody> describeRound(const ProgramAnalysis& analysis, const AnalysedFunction& function,
                                      const Loop& loop) {
    if (!loop.innermost || loop.size() > kLongestRound)
        return std::nullopt;
    return RoundReader(analysis, function, loop).read();
}

} // namespace ash
