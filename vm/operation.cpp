#include "vm/operation.h"

#include "vm/program.h"

namespace ash {

namespace {

using enum OperandSource;

constexpr Operation result(Action action, OperandSource x = None, OperandSource y = None,
                           Operator op = Operator::Add) {
    return {action, {x, y, None}, true, op};
}

constexpr Operation effect(Action action, OperandSource x = None, OperandSource y = None,
                           OperandSource z = None) {
    return {action, {x, y, z}};
}

constexpr Operation test(Opcode opcode, Opcode positive, Action action, OperandSource x,
                         OperandSource y = None) {
    return {action, {x, y, None}, false, Operator::Add, opcode == positive};
}

constexpr Operation describe(Opcode opcode) {
    using enum Opcode;
    if (opcode >= Add && opcode <= ShiftRight)
        return result(Action::Arithmetic, B, C, operatorOf(opcode, Add));
    if (opcode >= AddK && opcode <= ShiftRightK)
        return result(Action::Arithmetic, B, ValueK, operatorOf(opcode, AddK));
    // clang-format off
    switch (opcode) {
    case Move: return result(Action::Copy, B);
    case Load: return result(Action::Copy, ValueK);
    case GetCell: return result(Action::GetCell);
    case SetCell: return effect(Action::SetCell, A);
    case KSubtract: return result(Action::Arithmetic, ValueK, B, Operator::Subtract);
    case KDivide: return result(Action::Arithmetic, ValueK, B, Operator::Divide);
    case StepLess: case StepLessK: case StepAtMost: case StepAtMostK: return result(Action::Arithmetic, B, ValueK);
    case Negate: return result(Action::Negate, B);
    case BitNot: return result(Action::BitNot, B);
    case Less: return result(Action::IsLess, B, C);
    case AtMost: return result(Action::IsAtMost, B, C);
    case JumpIf: case JumpIfNot: return test(opcode, JumpIf, Action::Truth, A);
    case JumpEqual: case JumpNotEqual: return test(opcode, JumpEqual, Action::Equal, A, RegisterK);
    case JumpLess: case JumpNotLess: return test(opcode, JumpLess, Action::Less, A, RegisterK);
    case JumpAtMost: case JumpNotAtMost: return test(opcode, JumpAtMost, Action::AtMost, A, RegisterK);
    case JumpEqualK: case JumpNotEqualK: return test(opcode, JumpEqualK, Action::Equal, A, ValueK);
    case JumpLessK: case JumpNotLessK: return test(opcode, JumpLessK, Action::Less, A, ValueK);
    case JumpAtMostK: case JumpNotAtMostK: return test(opcode, JumpAtMostK, Action::AtMost, A, ValueK);
    case JumpGreaterK: case JumpNotGreaterK: return test(opcode, JumpGreaterK, Action::Less, ValueK, A);
    case JumpAtLeastK: case JumpNotAtLeastK: return test(opcode, JumpAtLeastK, Action::AtMost, ValueK, A);
    case EachStart: return result(Action::EachStart, A);
    case EachNext: return effect(Action::EachNext, A);
    case NewArray: return result(Action::NewArray);
    case Append: return effect(Action::Append, A);
    case NewMap: return result(Action::NewMap);
    case NewClosure: return result(Action::NewClosure);
    case GetIndex: return result(Action::GetIndex, B, C);
    case GetElement: return result(Action::GetIndex, B, WholeK);
    case GetField: return result(Action::GetField, B, ValueK);
    case SetIndex: return effect(Action::SetIndex, B, C, A);
    case SetElement: return effect(Action::SetIndex, B, WholeK, A);
    case SetField: return effect(Action::SetField, B, ValueK, A);
    case Call: return result(Action::Call, B);
    case CallNamed: return result(Action::CallNamed);
    case CallBuiltin: return result(Action::CallBuiltin);
    case Len: return result(Action::Len, B);
    case Sqrt: return result(Action::Sqrt, B);
    case Abs: return result(Action::Abs, B);
    case Floor: return result(Action::Floor, B);
    case Ord: return result(Action::Ord, B);
    case Pop: return result(Action::Pop, B);
    case Push: return result(Action::Push, B, C);
    case Has: return result(Action::Has, B, C);
    case Return: return effect(Action::Return, A);
    case ReturnK: return effect(Action::Return, ValueK);
    case Raise: return effect(Action::Raise, A);
    case Say: return effect(Action::Say, A);
    default: return effect(Action::Jump);
    }
    // clang-format on
}

} // namespace

constexpr std::array<Operation, std::size(kOpcodes)> kOperations = [] {
    std::array<Operation, std::size(kOpcodes)> operations;
    for (size_t opcode = 0; opcode < operations.size(); ++opcode)
        operations[opcode] = describe(static_cast<Opcode>(opcode));
    return operations;
}();

Window windowOf(const Instruction& instruction) {
    const Operation& operation = operationOf(instruction);
    if (!operation.hasWindow())
        return {};
    if (operation.action == Action::NewMap)
        return {instruction.b, instruction.k.table->count};
    if (operation.action == Action::NewClosure)
        return {instruction.b, instruction.k.prototype->captures};
    return {instruction.b + (operation.calls() ? 1U : 0U), instruction.c};
}

Elementwise elementwiseOf(const Instruction& instruction) {
    static_assert(elementwiseOf(Operator::Power) == Elementwise::Power &&
                  elementwiseOf(Operator::BitXor) == Elementwise::Xor);
    switch (operationOf(instruction).action) {
    case Action::Arithmetic: return elementwiseOf(operationOf(instruction).op);
    case Action::Negate: return Elementwise::Negate;
    case Action::BitNot: return Elementwise::Not;
    case Action::IsLess: return Elementwise::Less;
    case Action::IsAtMost: return Elementwise::AtMost;
    case Action::Sqrt:
    case Action::Abs:
    case Action::Floor: return instruction.k.builtin->traits.elementwise;
    case Action::CallBuiltin: return instruction.k.builtin->elementwiseWith(instruction.c);
    default: return Elementwise::None;
    }
}

} // namespace ash
