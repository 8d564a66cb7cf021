#include "compiler/syntax/misleading_operators.h"

#include "compiler/syntax/compile_error.h"

#include <optional>

namespace ash {

namespace {

using enum TokenKind;

bool isBitOperation(const Expr& expr) {
    return expr.kind == Expr::Kind::Binary && isBetween(expr.op, Ampersand, ShiftRight);
}

std::optional<double> decimalLiteral(const Expr& expr) {
    const bool isDecimal = expr.kind == Expr::Kind::Constant && expr.op == Number &&
                           expr.text.find_first_of("xX") == std::string_view::npos;
    return isDecimal ? std::optional(expr.value.number()) : std::nullopt;
}

// The operand that is written next to the operator: in `3 * x ^ 2 + 1`, x and 2. Whoever writes `**` there
// knows what `^` is.
const Expr& neighbour(const Expr& operand, Expr* Expr::* side) {
    for (const Expr* expr = &operand;;) {
        if (expr->kind == Expr::Kind::Unary && expr->op == Minus)
            expr = expr->left;
        else if (expr->kind == Expr::Kind::Binary && expr->op != StarStar && !expr->parenthesised)
            expr = expr->*side;
        else
            return *expr;
    }
}

void checkCaret(const SourceFile& file, const Expr& expr) {
    const double base = decimalLiteral(neighbour(*expr.left, &Expr::right)).value_or(0);
    const double exponent = decimalLiteral(neighbour(*expr.right, &Expr::left)).value_or(0);
    if (base == 2 || base == 10 || (exponent >= 2 && exponent <= 9))
        failAt(file, expr.span, "'^' is exclusive or, not a power",
               "a power is written with '**', as in x ** 2\n"
               "for exclusive or, write the number in hex, as in x ^ 0x2");
}

bool isBareComparison(const Expr& expr) {
    return expr.kind == Expr::Kind::Compare && !expr.parenthesised;
}

// In a chain of bit operations, the earlier links have been checked, so the last operand speaks for all.
bool isTest(const Expr& expr) {
    const Expr& last = isBitOperation(expr) ? *expr.right : expr;
    return last.kind == Expr::Kind::Compare || last.kind == Expr::Kind::Logical ||
           (last.kind == Expr::Kind::Unary && last.op == Not);
}

// `a < 1 | b < 2` has only one reading, since comparisons do not chain.
void checkComparison(const SourceFile& file, const Expr& expr) {
    if (!isBareComparison(*expr.left) && !isBareComparison(*expr.right))
        return;
    if (isTest(*expr.left) && isTest(*expr.right) && expr.op < ShiftLeft)
        return;
    const bool first = isBareComparison(*expr.left);
    const std::string op(expr.text);
    const std::string comparison((first ? expr.left : expr.right)->text);
    const std::string& former = first ? comparison : op;
    const std::string& latter = first ? op : comparison;
    failAt(file, expr.span, "'" + op + "' beside '" + comparison + "' needs brackets",
           "write (a " + former + " b) " + latter + " c, or a " + former + " (b " + latter + " c)");
}

// As C and Python rank them.
int rankElsewhere(TokenKind op) {
    return op == Bar ? 0 : op == Caret ? 1 : op == Ampersand ? 2 : 3;
}

void checkGrouping(const SourceFile& file, const Expr& expr) {
    const Expr& left = *expr.left;
    if (!isBitOperation(left) || left.parenthesised || rankElsewhere(left.op) >= rankElsewhere(expr.op))
        return;
    const std::string former(left.text);
    const std::string latter(expr.text);
    failAt(file, expr.span, "'" + latter + "' after '" + former + "' needs brackets",
           "write (a " + former + " b) " + latter + " c, or a " + former + " (b " + latter + " c)");
}

} // namespace

void checkBitOperator(const SourceFile& file, const Expr& expr) {
    if (expr.op == Caret)
        checkCaret(file, expr);
    checkComparison(file, expr);
    checkGrouping(file, expr);
}

void failOnLooseNot(const SourceFile& file, const Token& notWord, const Token& following) {
    const std::string op(following.text);
    failAt(file, notWord.span, "'not' before '" + op + "' needs brackets",
           "write not (a " + op + " b) to negate the whole, or (not a) " + op + " b");
}

} // namespace ash
