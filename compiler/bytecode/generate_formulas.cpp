// Marks the operations whose work on arrays can wait for the end of their formula (vm/formula/formula.h).
#include "compiler/bytecode/generator.h"
#include "vm/operation.h"

#include <algorithm>

namespace ash {

namespace {

// An operand with more nodes than this is not looked into.
constexpr int kMostNodes = 64;

const Builtin* calledBuiltin(const Expr& expr) {
    return expr.kind == Expr::Kind::Call && expr.left->kind == Expr::Kind::Name ? expr.left->symbol->builtin
                                                                                : nullptr;
}

bool isElementwise(const Expr& expr) {
    switch (expr.kind) {
    case Expr::Kind::Unary: return expr.op != TokenKind::Not;
    case Expr::Kind::Binary: return elementwiseOf(static_cast<Operator>(expr.op)) != Elementwise::None;
    case Expr::Kind::Compare: return isOrder(expr.op);
    default:
        return calledBuiltin(expr) &&
               calledBuiltin(expr)->elementwiseWith(expr.items.size()) != Elementwise::None;
    }
}

// It neither jumps nor changes an array.
bool isInert(const Expr* expr, int& nodesLeft) {
    if (!expr)
        return true;
    const Builtin* builtin = calledBuiltin(*expr);
    const bool reads = expr->kind <= Expr::Kind::Name || expr->kind == Expr::Kind::Index ||
                       expr->kind == Expr::Kind::Field ||
                       (builtin && (builtin->traits.direct.symbol || builtin->traits.opcode == Opcode::Len));
    --nodesLeft;
    return nodesLeft >= 0 && (reads || isElementwise(*expr)) && isInert(expr->left, nodesLeft) &&
           isInert(expr->right, nodesLeft) &&
           std::ranges::all_of(expr->items, [&](const Expr* item) { return isInert(item, nodesLeft); });
}

bool mayWait(const Expr& expr, std::span<Expr* const> later) {
    int nodesLeft = kMostNodes;
    return isElementwise(expr) &&
           std::ranges::all_of(later, [&](const Expr* next) { return isInert(next, nodesLeft); });
}

} // namespace

Register Generator::formulaOperand(const Expr& expr, std::span<Expr* const> later) {
    const Register home = operand(expr);
    if (mayWait(expr, later))
        code.feedFormula();
    return home;
}

void Generator::pushFormulaOperand(const Expr& expr, std::span<Expr* const> later) {
    push(expr);
    if (mayWait(expr, later))
        code.feedFormula();
}

void Generator::comparison(const Expr& expr, Register destination) {
    const Register left = formulaOperand(*expr.left, {&expr.right, 1});
    const Register right = formulaOperand(*expr.right);
    const bool isMirrored = expr.op == TokenKind::Greater || expr.op == TokenKind::AtLeast;
    const bool isStrict = expr.op == TokenKind::Less || expr.op == TokenKind::Greater;
    code.emit(expr.span, isStrict ? Opcode::Less : Opcode::AtMost, destination, isMirrored ? right : left,
              isMirrored ? left : right);
}

} // namespace ash
