// `each x in range(...)` becomes the counted loop that one would write with `during`, so no array is made:
//
//         length = range_length(arguments)     left out if they are constants
//         counter = 0
//         jump to test
//   body: x = start + counter * step           less what changes no bit
//         ...
//   next: counter += 1
//   test: jump to body if counter < length
#include "compiler/bytecode/generator.h"
#include "vm/range.h"

#include <algorithm>
#include <cmath>

namespace ash {

namespace {

bool isNumberConstant(const Expr* expr) {
    return expr->kind == Expr::Kind::Constant && expr->value.isNumber();
}

std::optional<uint64_t> constantLength(std::span<Expr*> arguments) {
    if (!std::ranges::all_of(arguments, isNumberConstant))
        return std::nullopt;
    std::array<Value, 3> values{};
    std::ranges::transform(arguments, values.begin(), &Expr::value);
    return Range::of({values.data(), arguments.size()}).length();
}

} // namespace

bool Generator::walksRange(const Stmt& stmt) {
    const Expr& call = *stmt.value;
    if (stmt.kind != Stmt::Kind::Each || call.kind != Expr::Kind::Call || call.left->kind != Expr::Kind::Name)
        return false;
    const Builtin* builtin = call.left->symbol->builtin;
    return builtin && builtin->name() == "range" && !call.items.empty() && call.items.size() <= 3;
}

Generator::RangeParts Generator::evaluateRange(const Expr& call) {
    const auto part = [&](size_t index, double otherwise) -> RangePart {
        if (call.items.size() < 2 || index >= call.items.size())
            return {otherwise};
        if (isNumberConstant(call.items[index]))
            return {call.items[index]->value.number()};
        return {std::nullopt, code.take(call.span)};
    };
    RangeParts range{.start = part(0, 0), .step = part(2, 1)};
    if (const std::optional<uint64_t> length = constantLength(call.items)) {
        range.length.constant = static_cast<double>(*length);
        return range;
    }
    const Register window = range.length.home = code.take(call.span);
    for (const Expr* argument : call.items)
        push(*argument);
    if (!range.start.constant)
        code.emit(call.span, Opcode::Move, range.start.home, window + 1);
    if (!range.step.constant)
        code.emit(call.span, Opcode::Move, range.step.home, window + 3);
    code.emit(call.span, Opcode::CallBuiltin, window, window, static_cast<Register>(call.items.size()),
              {.builtin = &kRangeLength});
    code.releaseFrom(window + 1);
    return range;
}

void Generator::rangeElement(const RangeParts& range, Register counter, Register element, Span span) {
    const auto& [start, step, length] = range;
    // Subtracting gives the same bits as adding a negative product, which could be -0 and so is no integer.
    const bool falls = step.constant && *step.constant < 0;
    Register offset = element;
    if (!step.constant)
        code.emit(span, Opcode::Multiply, element, counter, step.home);
    else if (std::abs(*step.constant) != 1)
        code.emit(span, Opcode::MultiplyK, element, counter, 0, {.value = Value(std::abs(*step.constant))});
    else
        offset = counter;

    if (!start.constant)
        code.emit(span, falls ? Opcode::Subtract : Opcode::Add, element, start.home, offset);
    else if (start.constant != 0 || !step.constant || falls)
        code.emit(span, falls ? Opcode::KSubtract : Opcode::AddK, element, offset, 0,
                  {.value = Value(*start.constant)});
    else if (offset != element)
        code.emit(span, Opcode::Move, element, offset);
}

void Generator::rangeLoop(const Stmt& stmt) {
    const RangeParts range = evaluateRange(*stmt.value);
    Symbol& variable = *stmt.variable.symbol;
    const Register counter = code.take(stmt.span);
    const bool isCounter = range.start.constant == 0 && range.step.constant == 1 && !variable.assigned;
    variable.home = isCounter ? counter : code.take(stmt.variable.span);

    const Label body = code.newLabel();
    const Label test = code.newLabel();
    const Loop labels{code.newLabel(), code.newLabel()};
    code.emit(stmt.span, Opcode::Load, counter, 0, 0, {.value = Value(0.0)});
    code.emitJump(stmt.span, Opcode::Jump, test);
    code.place(body);
    rangeElement(range, counter, variable.home, stmt.variable.span);
    loopBody(stmt, labels);
    code.emit(stmt.span, Opcode::AddK, counter, counter, 0, {.value = Value(1.0)});
    code.place(test);
    if (range.length.constant)
        code.emitJump(stmt.span, Opcode::JumpLessK, body, counter, {.value = Value(*range.length.constant)});
    else
        code.emitJump(stmt.span, Opcode::JumpLess, body, counter, {.whole = range.length.home});
    code.place(labels.end);
}

} // namespace ash
