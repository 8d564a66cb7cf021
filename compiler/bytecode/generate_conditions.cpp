// Conditions are jumps. Where the value of an equality or of logic is wanted, the jumps choose a constant.
#include "compiler/bytecode/generator.h"
#include "compiler/syntax/compile_error.h"

namespace ash {

namespace {

// Each test is followed by its opposite.
Opcode inSense(Opcode test, bool sense) {
    return static_cast<Opcode>(static_cast<int>(test) + (sense ? 0 : 1));
}

// The same comparison, for swapped operands.
TokenKind mirrored(TokenKind op) {
    switch (op) {
    case TokenKind::Less: return TokenKind::Greater;
    case TokenKind::Greater: return TokenKind::Less;
    case TokenKind::AtMost: return TokenKind::AtLeast;
    case TokenKind::AtLeast: return TokenKind::AtMost;
    default: return op;
    }
}

Opcode testAgainstConstant(TokenKind op) {
    switch (op) {
    case TokenKind::Less: return Opcode::JumpLessK;
    case TokenKind::Greater: return Opcode::JumpGreaterK;
    case TokenKind::AtMost: return Opcode::JumpAtMostK;
    case TokenKind::AtLeast: return Opcode::JumpAtLeastK;
    default: return Opcode::JumpEqualK;
    }
}

} // namespace

void Generator::branch(const Expr& condition, bool sense, Label target) {
    requireStack(file, condition.span);
    const Register first = code.firstFree();
    if (condition.kind == Expr::Kind::Compare) {
        compare(condition, sense, target);
    } else if (condition.kind == Expr::Kind::Unary && condition.op == TokenKind::Not) {
        branch(*condition.left, !sense, target);
    } else if (condition.kind == Expr::Kind::Logical) {
        // The truth of the left side that settles the whole.
        const bool settling = condition.op == TokenKind::Or;
        const Label skip = code.newLabel();
        branch(*condition.left, settling, settling == sense ? target : skip);
        branch(*condition.right, sense, target);
        code.place(skip);
    } else if (condition.kind == Expr::Kind::Constant && condition.value.isBoolean()) {
        if (condition.value.truth() == sense)
            code.emitJump(condition.span, Opcode::Jump, target);
    } else {
        code.emitJump(condition.span, inSense(Opcode::JumpIf, sense), target, operand(condition));
    }
    code.releaseFrom(first);
}

void Generator::compare(const Expr& expr, bool sense, Label target) {
    if (expr.op == TokenKind::NotEqual)
        sense = !sense;
    const bool swapped = constantOf(*expr.left).has_value();
    if (const std::optional<Value> constant = constantOf(swapped ? *expr.left : *expr.right)) {
        const Opcode test = testAgainstConstant(swapped ? mirrored(expr.op) : expr.op);
        code.emitJump(expr.span, inSense(test, sense), target, operand(swapped ? *expr.right : *expr.left),
                      {.value = *constant});
        return;
    }
    Register left = operand(*expr.left);
    Register right = operand(*expr.right);
    TokenKind op = expr.op;
    if (op == TokenKind::Greater || op == TokenKind::AtLeast) {
        std::swap(left, right);
        op = mirrored(op);
    }
    const Opcode test = op == TokenKind::Less     ? Opcode::JumpLess
                        : op == TokenKind::AtMost ? Opcode::JumpAtMost
                                                  : Opcode::JumpEqual;
    code.emitJump(expr.span, inSense(test, sense), target, left, {.whole = right});
}

void Generator::choose(const Expr& expr, Register destination) {
    const bool explicitChoice = expr.kind == Expr::Kind::Choice;
    const auto arm = [&](bool truth) {
        if (explicitChoice)
            into(*expr.items[truth ? 0 : 1], destination);
        else
            code.emit(expr.span, Opcode::Load, destination, 0, 0, {.value = Value::boolean(truth)});
    };
    const Label otherwise = code.newLabel();
    const Label end = code.newLabel();
    branch(explicitChoice ? *expr.left : expr, false, otherwise);
    arm(true);
    code.emitJump(expr.span, Opcode::Jump, end);
    code.place(otherwise);
    arm(false);
    code.place(end);
}

} // namespace ash
