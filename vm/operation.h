// Instructions with their many forms folded away, for the native compiler and the helpers that its code
// calls. An operation has up to three operands, each a register or a constant, or else a window of registers.
#pragma once

#include "vm/bytecode.h"
#include "vm/formula/elementwise.h"

#include <array>

namespace ash {

// clang-format off
enum class Action : uint8_t {
    Copy, GetCell, SetCell, Arithmetic, Negate, BitNot, IsLess, IsAtMost,
    Jump, Truth, Equal, Less, AtMost, EachStart, EachNext,         // these jump
    NewArray, Append, NewMap, NewClosure, Call, CallNamed, CallBuiltin, // these have a window
    GetIndex, SetIndex, GetField, SetField,                        // container, key, and the value to store
    Len, Sqrt, Abs, Floor, Ord, Pop, Push, Has,
    Return, Raise, Say,
};
// clang-format on

// Where an operand stands in its instruction.
enum class OperandSource : uint8_t { None, A, B, C, RegisterK, ValueK, WholeK };

struct Operation {
    Action action = Action::Jump;
    std::array<OperandSource, 3> sources{};
    bool writes = false; // R[a]
    Operator op = Operator::Add;
    bool sense = true; // a test jumps if its outcome is this

    bool jumps() const { return action >= Action::Jump && action <= Action::EachNext; }
    bool isTest() const { return action >= Action::Truth && action <= Action::AtMost; }
    bool hasWindow() const { return action >= Action::NewArray && action <= Action::CallBuiltin; }
    bool calls() const { return action >= Action::Call && action <= Action::CallBuiltin; }
    bool goesOn() const {
        return action != Action::Jump && action != Action::EachStart && action != Action::Return &&
               action != Action::Raise;
    }
};

extern const std::array<Operation, std::size(kOpcodes)> kOperations;

inline const Operation& operationOf(const Instruction& instruction) {
    return kOperations[static_cast<size_t>(instruction.opcode)];
}

constexpr int kNoRegister = -1;

// Or kNoRegister, for a constant and for an operand that is not there.
inline int operandRegister(const Instruction& instruction, size_t operand) {
    switch (operationOf(instruction).sources[operand]) {
    case OperandSource::A: return instruction.a;
    case OperandSource::B: return instruction.b;
    case OperandSource::C: return instruction.c;
    case OperandSource::RegisterK: return static_cast<int>(instruction.k.whole);
    default: return kNoRegister;
    }
}

// For an operand that is no register. One that is not there is none.
inline Value operandConstant(const Instruction& instruction, size_t operand) {
    switch (operationOf(instruction).sources[operand]) {
    case OperandSource::ValueK: return instruction.k.value;
    case OperandSource::WholeK: return Value::count(instruction.k.whole);
    default: return Value::none();
    }
}

// The elements, copied variables or arguments. A callee in R[b] is an operand, and not part of this.
struct Window {
    uint32_t first = 0;
    uint32_t count = 0;
};

Window windowOf(const Instruction& instruction);

// None for a shift.
constexpr Elementwise elementwiseOf(Operator op) {
    return op < Operator::ShiftLeft ? static_cast<Elementwise>(op) : Elementwise::None;
}

// What it does if an operand is an array, or None.
Elementwise elementwiseOf(const Instruction& instruction);

} // namespace ash
