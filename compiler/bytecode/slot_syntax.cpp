#include "compiler/bytecode/slot_syntax.h"

namespace ash {

bool isVariable(const Expr& expr) {
    return expr.kind == Expr::Kind::Name && expr.symbol->kind == Symbol::Kind::Variable;
}

std::string_view builtinCalledBy(const Expr& expr) {
    const bool named = expr.kind == Expr::Kind::Call && expr.left->kind == Expr::Kind::Name;
    return named && expr.left->symbol->builtin ? expr.left->symbol->builtin->name() : "";
}

bool givesBack(const Expr& value, const Symbol* variable) {
    const std::string_view name = builtinCalledBy(value);
    return (name == "push" || name == "insert" || name == "delete" || name == "sort") &&
           !value.items.empty() && value.items[0]->symbol == variable;
}

const Expr* valueAddedBy(const Expr& expr) {
    const std::string_view name = builtinCalledBy(expr);
    const bool adds =
        (name == "push" && expr.items.size() == 2) || (name == "insert" && expr.items.size() == 3);
    return adds ? expr.items.back() : nullptr;
}

Slot fieldOf(const Symbol* variable, std::string_view key) {
    return {variable, Slot::Kind::Field, std::hash<std::string_view>()(key)};
}

Slot slotOf(const Expr& expr) {
    if (isVariable(expr))
        return {expr.symbol};
    if ((expr.kind != Expr::Kind::Field && expr.kind != Expr::Kind::Index) || !isVariable(*expr.left))
        return {};
    const Expr& key = expr.kind == Expr::Kind::Field ? expr : *expr.right;
    if (&key == &expr || key.kind == Expr::Kind::String)
        return fieldOf(expr.left->symbol, key.text);
    if (key.kind == Expr::Kind::Constant && key.value.number() >= 0 && key.value.number() < 0x1p31)
        return {expr.left->symbol, Slot::Kind::Element, static_cast<size_t>(key.value.number())};
    return {};
}

} // namespace ash
