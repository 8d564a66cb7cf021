#include "compiler/bytecode/generator.h"
#include "compiler/syntax/compile_error.h"
#include "runtime/math/exact.h"

#include <algorithm>

namespace ash {

namespace {

// A long literal goes through the registers in parts.
constexpr size_t kElementsAtOnce = 64;

bool livesInRegister(const Expr& expr) {
    return expr.kind == Expr::Kind::Name && expr.symbol->kind == Symbol::Kind::Variable && !expr.symbol->cell;
}

bool hasOwnOpcode(const Builtin& builtin, size_t arguments) {
    const Format format = infoOf(builtin.traits.opcode).format;
    return (format == Format::Builtin1 && arguments == 1) || (format == Format::Builtin2 && arguments == 2);
}

} // namespace

std::optional<Value> Generator::constantOf(const Expr& expr) {
    if (expr.kind == Expr::Kind::Constant)
        return expr.value;
    if (expr.kind == Expr::Kind::String)
        return Value(program.constant(expr.text));
    return std::nullopt;
}

Register Generator::push(const Expr& expr) {
    into(expr, code.firstFree());
    return code.take(expr.span);
}

Register Generator::operand(const Expr& expr) {
    return livesInRegister(expr) ? expr.symbol->home : push(expr);
}

void Generator::into(const Expr& expr, Register destination) {
    requireStack(file, expr.span);
    const Register first = code.firstFree();
    switch (expr.kind) {
    case Expr::Kind::Constant:
    case Expr::Kind::String:
        code.emit(expr.span, Opcode::Load, destination, 0, 0,
                  {.value = constantOf(expr).value_or(Value::none())});
        break;
    case Expr::Kind::Name: load(*expr.symbol, destination, expr.span); break;
    case Expr::Kind::Unary:
        if (expr.op == TokenKind::Not)
            choose(expr, destination);
        else
            code.emit(expr.span, expr.op == TokenKind::Minus ? Opcode::Negate : Opcode::BitNot, destination,
                      formulaOperand(*expr.left));
        break;
    case Expr::Kind::Binary: binary(expr, destination); break;
    case Expr::Kind::Compare:
        isOrder(expr.op) ? comparison(expr, destination) : choose(expr, destination);
        break;
    case Expr::Kind::Logical:
    case Expr::Kind::Choice: choose(expr, destination); break;
    case Expr::Kind::Index:
    case Expr::Kind::Field: {
        const Place place = placeOf(expr);
        access(place.get, place, destination);
        break;
    }
    case Expr::Kind::Call: call(expr, destination); break;
    case Expr::Kind::Array: array(expr, destination); break;
    case Expr::Kind::Map: map(expr, destination); break;
    case Expr::Kind::Lambda: lambda(expr, destination); break;
    }
    code.releaseFrom(first);
}

void Generator::load(const Symbol& symbol, Register destination, Span span) {
    if (symbol.cell)
        code.emit(span, Opcode::GetCell, destination, 0, 0, {.cell = symbol.cell});
    else if (symbol.kind != Symbol::Kind::Variable)
        code.emit(span, Opcode::Load, destination, 0, 0,
                  {.value = symbol.builtin ? program.valueOf(*symbol.builtin)
                                           : program.valueOf(*symbol.prototype)});
    else if (symbol.home != destination)
        code.emit(span, Opcode::Move, destination, symbol.home);
}

void Generator::binary(const Expr& expr, Register destination) {
    const auto op = static_cast<Operator>(expr.op);
    if (expr.left->kind != Expr::Kind::Constant || op > Operator::Divide) {
        const Register left =
            op < Operator::ShiftLeft ? formulaOperand(*expr.left, {&expr.right, 1}) : operand(*expr.left);
        arithmetic(op, destination, left, *expr.right, expr.span);
        return;
    }
    // Sums and products of numbers do not depend on the order of their operands.
    const Opcode opcode = op == Operator::Subtract ? Opcode::KSubtract
                          : op == Operator::Divide ? Opcode::KDivide
                                                   : opcodeFor(op, Opcode::AddK);
    code.emit(expr.span, opcode, destination, formulaOperand(*expr.right), 0, {.value = expr.left->value});
}

void Generator::arithmetic(Operator op, Register destination, Register left, const Expr& right, Span span) {
    if (const std::optional<Value> constant = constantOf(right))
        code.emit(span, opcodeFor(op, Opcode::AddK), destination, left, 0, {.value = *constant});
    else
        code.emit(span, opcodeFor(op, Opcode::Add), destination, left,
                  op < Operator::ShiftLeft ? formulaOperand(right) : operand(right));
}

bool Generator::callsKeys(const Expr& expr) {
    if (expr.kind != Expr::Kind::Call || expr.left->kind != Expr::Kind::Name || expr.items.size() != 1)
        return false;
    const Builtin* builtin = expr.left->symbol->builtin;
    return builtin && builtin->name() == "keys";
}

Register Generator::pushInPlaceOfKeys(const Expr& call, std::string_view builtin) {
    const Register window = code.take(call.span);
    push(*call.items[0]);
    code.emit(call.span, Opcode::CallBuiltin, window, window, 1, {.builtin = vm.findBuiltin(builtin, true)});
    code.releaseFrom(window + 1);
    return window;
}

Generator::Place Generator::placeOf(const Expr& expr) {
    const bool isFirst = expr.kind == Expr::Kind::Index && expr.right->kind == Expr::Kind::Constant &&
                         expr.right->value.number() == 0;
    const Register container =
        isFirst && callsKeys(*expr.left) ? pushInPlaceOfKeys(*expr.left, "_first_key") : operand(*expr.left);
    const Expr& key = expr.kind == Expr::Kind::Field ? expr : *expr.right;
    if (&key == &expr || key.kind == Expr::Kind::String)
        return {Opcode::GetField,
                Opcode::SetField,
                expr.span,
                container,
                0,
                {.value = Value(program.constant(key.text))}};
    const int64_t position = pyre::toInteger(key.value.number());
    if (key.kind == Expr::Kind::Constant && position >= 0 &&
        static_cast<double>(position) == key.value.number())
        return {Opcode::GetElement,
                Opcode::SetElement,
                expr.span,
                container,
                0,
                {.whole = static_cast<uint64_t>(position)}};
    return {Opcode::GetIndex, Opcode::SetIndex, expr.span, container, operand(key)};
}

void Generator::access(Opcode opcode, const Place& place, Register value) {
    code.emit(place.span, opcode, value, place.container, place.key, place.k);
}

void Generator::call(const Expr& expr, Register destination) {
    const Symbol* named = expr.left->kind == Expr::Kind::Name ? expr.left->symbol : nullptr;
    const Builtin* builtin = named ? named->builtin : nullptr;
    const size_t count = expr.items.size();
    const bool isElementwise = builtin && builtin->elementwiseWith(count) != Elementwise::None;
    if (builtin && hasOwnOpcode(*builtin, count)) {
        const Register first = isElementwise ? formulaOperand(*expr.items[0]) : operand(*expr.items[0]);
        const Register second = count == 2 ? operand(*expr.items[1]) : first;
        code.emit(expr.span, builtin->traits.opcode, destination, first, second, {.builtin = builtin});
        return;
    }

    Prototype* direct = named && named->prototype && !named->cell && named->prototype->arity == count
                            ? named->prototype
                            : nullptr;
    if (builtin && builtin->traits.source && builtin->arity.allows(count))
        direct = program.bodyOf(*builtin);
    const Register window = builtin || direct ? code.take(expr.span) : push(*expr.left);
    for (size_t i = 0; i < count; ++i) {
        if (isElementwise)
            pushFormulaOperand(*expr.items[i], expr.items.subspan(i + 1));
        else
            push(*expr.items[i]);
    }
    auto arguments = static_cast<Register>(count);
    for (; direct && arguments < direct->arity; ++arguments) // a builtin's optional ones
        code.emit(expr.span, Opcode::Load, code.take(expr.span), 0, 0, {.value = Value::none()});
    if (direct)
        code.emit(expr.span, Opcode::CallNamed, destination, window, arguments, {.prototype = direct});
    else if (builtin)
        code.emit(expr.span, Opcode::CallBuiltin, destination, window, arguments, {.builtin = builtin});
    else
        code.emit(expr.span, Opcode::Call, destination, window, arguments);
}

void Generator::array(const Expr& expr, Register destination) {
    const Register built = expr.items.size() <= kElementsAtOnce ? destination : code.take(expr.span);
    const Register first = code.firstFree();
    size_t done = 0;
    do {
        const size_t count = std::min(kElementsAtOnce, expr.items.size() - done);
        for (const Expr* item : expr.items.subspan(done, count))
            push(*item);
        code.emit(expr.span, done == 0 ? Opcode::NewArray : Opcode::Append, built, first,
                  static_cast<Register>(count));
        code.releaseFrom(first);
        done += count;
    } while (done < expr.items.size());
    if (built != destination)
        code.emit(expr.span, Opcode::Move, destination, built);
}

// The leading keys that differ make a shared table; the rest are stored one by one.
void Generator::map(const Expr& expr, Register destination) {
    const Register first = code.firstFree();
    std::vector<String*> keys;
    size_t item = 0;
    for (; item < expr.items.size() && keys.size() < kMostSharedKeys; item += 2) {
        String* key = program.constant(expr.items[item]->text);
        if (std::ranges::find(keys, key) != keys.end())
            break;
        keys.push_back(key);
        push(*expr.items[item + 1]);
    }
    const Register built = item == expr.items.size() ? destination : first;
    code.emit(expr.span, Opcode::NewMap, built, first, 0, {.table = program.keyTable(keys)});
    for (; item < expr.items.size(); item += 2) {
        code.releaseFrom(first + 1);
        code.emit(expr.span, Opcode::SetField, operand(*expr.items[item + 1]), built, 0,
                  {.value = Value(program.constant(expr.items[item]->text))});
    }
    if (built != destination)
        code.emit(expr.span, Opcode::Move, destination, built);
}

[[gnu::noinline]] void Generator::lambda(const Expr& expr, Register destination) {
    Prototype& prototype = declareFunction(program, file, *expr.function);
    Generator(vm, prototype).generateFunction(*expr.function);
    expr.function->prototype = &prototype;
    const Register first = code.firstFree();
    for (const Capture& capture : expr.function->captures)
        load(*capture.outer, code.take(expr.span), expr.span);
    code.emit(expr.span, Opcode::NewClosure, destination, first, 0, {.prototype = &prototype});
}

} // namespace ash
