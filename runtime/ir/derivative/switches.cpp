#include "runtime/ir/derivative/switches.h"

#include "runtime/ir/derivative/dependence.h"
#include "runtime/ir/derivative/math_partials.h"
#include "runtime/ir/derivative/tangent.h"
#include "runtime/ir/simplify.h"

#include <algorithm>

namespace pyre::ir::derivative {

namespace {

// Each costs two columns.
constexpr size_t kMostGroups = 8;

bool compares(Op op) {
    return op >= Op::Equal && op <= Op::AtMost;
}

bool mayJumpIn(const Kernel& kernel, const Instruction& instruction, size_t operand) {
    const Op op = instruction.op;
    if (compares(op))
        return kernel.code[instruction.a].type == Type::Real && instruction.a != instruction.b;
    if (op == Op::Math || op == Op::Draw)
        return !carriesDerivative(instruction, operand) || isMath(instruction, MathFunction::Remainder) ||
               isMath(instruction, MathFunction::Atan2);
    return (op >= Op::Floor && op <= Op::Trunc) || op == Op::ToWhole;
}

// Whether each comparison only ever picks one of the two values that it compared.
std::vector<bool> findHarmless(const Kernel& kernel, const std::vector<bool>& influence) {
    const std::vector<Instruction>& code = kernel.code;
    std::vector<bool> harmless(code.size(), true);
    // A Not stands after its operand and before its users.
    for (auto position = static_cast<Ref>(code.size()); position-- > 0;) {
        const Instruction& user = code[position];
        for (size_t i = 0; i < user.operandCount() && influence[position]; ++i) {
            const Instruction& given = code[user.operand(i)];
            const Instruction& test = given.op == Op::Not ? code[given.a] : given;
            const bool picks = user.op == Op::Select && (test.op == Op::Less || test.op == Op::AtMost) &&
                               std::minmax(user.b, user.c) == std::minmax(test.a, test.b);
            if (!picks && !(user.op == Op::Not && harmless[position]))
                harmless[user.operand(i)] = false;
        }
        harmless[position] = harmless[position] && (compares(user.op) || user.op == Op::Not);
    }
    return harmless;
}

// A Truth, a Whole or a Real, which changes exactly when the switch goes another way.
Emitted choiceOf(Writer& out, Ref position) {
    const Instruction& instruction = out.source.code[position];
    const Emitted result = out[position];
    if (isMath(instruction, MathFunction::Remainder))
        return quotientOf(out[instruction.a], out[instruction.b], result);
    if (isMath(instruction, MathFunction::Atan2))
        return Real(result) < -2.0;
    if (isMath(instruction, MathFunction::PoissonCdf) || isMath(instruction, MathFunction::BinomialCdf))
        return floor(Real(out[instruction.a]));
    return result;
}

Word bitsOfChoice(Writer& out, Emitted choice) {
    const Type type = out.at(choice.ref).type;
    if (type == Type::Whole)
        return choice;
    if (type == Type::Truth)
        return select(Flag(choice), Word(1), Word(0));
    return bitsOf(select(Real(choice) == Real(choice), Real(choice), Real(0.0))); // devices differ in NaNs
}

// Every step can be undone, so one other choice always changes it.
Word mixedIn(Word hash, Word bits) {
    const Word sum = (hash ^ bits) * 0x5851F42D4C957F2D + 1;
    return sum ^ (sum >> 29);
}

Real hashAsNumber(Word hash) {
    return toReal((hash ^ (hash >> 32)) & UINT32_MAX);
}

} // namespace

std::vector<Switch> findSwitches(const Kernel& kernel) {
    const Regions regions(kernel);
    const Randomness random(kernel, regions);
    const std::vector<bool> moving = findMoving(kernel, markedInputs(kernel));
    const std::vector<bool> influence = findInfluence(kernel, regions);
    const std::vector<bool> harmless = findHarmless(kernel, influence);
    std::vector<Switch> switches;
    for (Ref position = 0; position < kernel.code.size(); ++position) {
        const Instruction& instruction = kernel.code[position];
        bool mayJump = false;
        for (size_t i = 0; i < instruction.operandCount(); ++i)
            mayJump |= moving[instruction.operand(i)] && mayJumpIn(kernel, instruction, i);
        if (mayJump && influence[position] && !harmless[position])
            switches.push_back({position, random[position]});
    }
    return switches;
}

Kernel noteSides(const Kernel& kernel, size_t& columns) {
    std::vector<Switch> switches = findSwitches(kernel);
    std::erase_if(switches, std::not_fn(&Switch::isRandom));
    Writer out(kernel);
    std::vector<Ref> seen(2 * std::min(switches.size(), kMostGroups));
    for (Ref& variable : seen)
        variable = out.variable(Flag(false));
    size_t next = 0;
    for (Ref position = 0; position < kernel.code.size(); ++position) {
        out.copy(position);
        if (next == switches.size() || switches[next].position != position)
            continue;
        const Emitted choice = choiceOf(out, position);
        const Type type = out.at(choice.ref).type;
        const Flag side = type == Type::Truth   ? Flag(choice)
                          : type == Type::Whole ? Word(choice) != 0
                                                : Real(choice) != 0.0;
        const size_t first = 2 * (next++ % kMostGroups);
        const Flag opposite = !side;
        out.set(seen[first], opposite || Flag(out.get(seen[first])));
        out.set(seen[first + 1], side || Flag(out.get(seen[first + 1])));
    }
    for (size_t i = 0; i < seen.size(); ++i)
        out.output(1 + i, out.asCell(out.get(seen[i])));
    columns = seen.size();
    return simplify(out.kernel);
}

Kernel probeOf(const Kernel& kernel, const std::vector<Switch>& switches, bool isFull) {
    const std::vector<bool> moving = findMoving(kernel, markedInputs(kernel));
    Kernel watched;
    {
        Writer out(kernel);
        const Word limit = out.setting(Setting::Limit);
        const Word listed = out.setting(Setting::Width);
        const std::array hashes{out.variable(Word(0)), out.variable(Word(0))};
        const Ref passed = out.variable(Word(0));
        size_t next = 0;
        for (Ref position = 0; position < kernel.code.size(); ++position) {
            const Instruction given = out.take(position);
            out.renamed[position] = given.op == Op::Draw && moving[position]
                                        ? out.math(quantileOf(static_cast<Distribution>(given.bits)),
                                                   out.draw(Distribution::Uniform), given.a, given.b)
                                        : out.add(given);
            if (next == switches.size() || switches[next].position != position)
                continue;
            const size_t number = next++;
            if (!isFull && !switches[number].isRandom)
                continue;
            const Word bits = bitsOfChoice(out, choiceOf(out, position));
            const Ref hash = hashes[switches[number].isRandom ? 0 : 1];
            out.set(hash, mixedIn(out.get(hash), bits));
            const Word count = out.get(passed);
            out.emit(Op::Require, out.less(count, limit).ref);
            out.set(passed, count + 1);
            if (isFull)
                out.when(out.less(count, listed), [&] {
                    const Word column = count * 2 + int{kProbeColumns};
                    out.output(column, static_cast<double>(number));
                    const Real choice = hashAsNumber(mixedIn(0, bits));
                    out.output(column + 1, choice);
                });
        }
        out.output(int{kRandomChoices}, hashAsNumber(out.get(hashes[0])));
        out.output(int{kCommonChoices}, hashAsNumber(out.get(hashes[1])));
        out.output(int{kPassed}, toReal(Word(out.get(passed))));
        watched = simplify(out.kernel);
    }
    return alongDirection(watched);
}

} // namespace pyre::ir::derivative
