// The contract between the compiler and every engine.
//
// An instruction is 16 bytes: an opcode, three 16-bit operands and a 64-bit one, k, that holds a constant or
// a pointer itself. So there is no constant table, and no limit on constants. What k points to belongs to
// the Program and never moves. R[n] is register n of the running call.
//
// A call's window starts at R[b]: that register holds the callee, if there is one, and then the way back;
// the c arguments follow, and become the callee's first registers. A lambda's copied variables come next.
// Every register above the window is dead.
//
// An instruction writes R[a] only when it has succeeded. Only a function's own instructions change its
// registers, since closures copy and shared file variables live in cells.
#pragma once

#include "vm/value.h"

#include <cstring>
#include <iterator>

namespace ash {

struct Builtin;
struct KeyTable;
struct Prototype;

// The operands that an opcode has. K is a value, I a whole number, and J a jump held in b and c.
// In ARJ the second register stands in k.
enum class Format : uint8_t {
    None,
    A,
    K,
    AB,
    AK,
    ABC,
    ABK,
    ABI,
    ACell,
    AList,
    ATable,
    AClosure,
    J,
    AJ,
    ARJ,
    AKJ,
    Call,
    CallNamed,
    CallBuiltin,
    Builtin1,
    Builtin2,
};

// clang-format off
#define ASH_OPCODES(X) \
    X(Move, AB)              /* R[a] = R[b] */ \
    X(Load, AK)              /* R[a] = k */ \
    X(GetCell, ACell)        /* R[a] = *k */ \
    X(SetCell, ACell)        /* *k = R[a] */ \
    X(Add, ABC)              /* R[a] = R[b] + R[c], and so on, in the order of Operator */ \
    X(Subtract, ABC) X(Multiply, ABC) X(Divide, ABC) X(Remainder, ABC) X(Power, ABC) \
    X(BitAnd, ABC) X(BitOr, ABC) X(BitXor, ABC) X(ShiftLeft, ABC) X(ShiftRight, ABC) \
    X(AddK, ABK)             /* R[a] = R[b] + k, likewise */ \
    X(SubtractK, ABK) X(MultiplyK, ABK) X(DivideK, ABK) X(RemainderK, ABK) X(PowerK, ABK) \
    X(BitAndK, ABK) X(BitOrK, ABK) X(BitXorK, ABK) X(ShiftLeftK, ABK) X(ShiftRightK, ABK) \
    X(KSubtract, ABK)        /* R[a] = k - R[b] */ \
    X(KDivide, ABK)          /* R[a] = k / R[b] */ \
    X(Negate, AB) X(BitNot, AB) \
    X(Less, ABC)             /* R[a] = R[b] < R[c], which for arrays is an array */ \
    X(AtMost, ABC) \
    X(Jump, J) \
    X(JumpIf, AJ)            /* by the truth of R[a]; each test is followed by its opposite */ \
    X(JumpIfNot, AJ) \
    X(JumpEqual, ARJ)        /* compares R[a] with R[k] */ \
    X(JumpNotEqual, ARJ) X(JumpLess, ARJ) X(JumpNotLess, ARJ) X(JumpAtMost, ARJ) X(JumpNotAtMost, ARJ) \
    X(JumpEqualK, AKJ)       /* compares R[a] with k */ \
    X(JumpNotEqualK, AKJ) X(JumpLessK, AKJ) X(JumpNotLessK, AKJ) X(JumpAtMostK, AKJ) X(JumpNotAtMostK, AKJ) \
    X(JumpGreaterK, AKJ) X(JumpNotGreaterK, AKJ) X(JumpAtLeastK, AKJ) X(JumpNotAtLeastK, AKJ) \
    X(StepLess, ABK)         /* AddK, which the interpreter fuses with the JumpLess on R[a] that follows */ \
    X(StepLessK, ABK) X(StepAtMost, ABK) X(StepAtMostK, ABK) \
    X(EachStart, AJ)         /* R[a] becomes an array or string to walk, R[a+1] its index; jumps */ \
    X(EachNext, AJ)          /* if there is a next item, puts it in R[a+2] and jumps */ \
    X(NewArray, AList)       /* R[a] = an array of the c values from R[b] on */ \
    X(Append, AList)         /* appends those to the array R[a] */ \
    X(NewMap, ATable)        /* R[a] = a map of the keys k and the values from R[b] on */ \
    X(NewClosure, AClosure)  /* R[a] = the lambda k, with copies from R[b] on */ \
    X(GetIndex, ABC)         /* R[a] = R[b][R[c]] */ \
    X(GetElement, ABI)       /* R[a] = R[b][k] */ \
    X(GetField, ABK)         /* R[a] = R[b][k], for a string k; c remembers the slot it was last in */ \
    X(SetIndex, ABC)         /* R[b][R[c]] = R[a] */ \
    X(SetElement, ABI) X(SetField, ABK) \
    X(Call, Call)            /* R[a] = R[b](arguments) */ \
    X(CallNamed, CallNamed)  /* R[a] = k(arguments), whose count is known to be right */ \
    X(CallBuiltin, CallBuiltin) \
    X(Len, Builtin1)         /* R[a] = k(R[b]), with the builtin's common case inline */ \
    X(Sqrt, Builtin1) X(Abs, Builtin1) X(Floor, Builtin1) X(Ord, Builtin1) X(Pop, Builtin1) \
    X(Push, Builtin2)        /* R[a] = k(R[b], R[c]), likewise */ \
    X(Has, Builtin2) \
    X(Return, A) X(ReturnK, K) X(Raise, A) X(Say, A) \
    X(Leave, None)           /* hands a result to the C++ code that made the call */
// clang-format on

enum class Opcode : uint16_t {
#define ASH_ENUMERATOR(name, format) name,
    ASH_OPCODES(ASH_ENUMERATOR)
#undef ASH_ENUMERATOR
};

struct OpcodeInfo {
    const char* name;
    Format format;
};

inline constexpr OpcodeInfo kOpcodes[] = {
#define ASH_INFO(name, format) {#name, Format::format},
    ASH_OPCODES(ASH_INFO)
#undef ASH_INFO
};

constexpr const OpcodeInfo& infoOf(Opcode opcode) {
    return kOpcodes[static_cast<int>(opcode)];
}

enum class Operator : uint8_t {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
};

// `first` is Opcode::Add or Opcode::AddK.
constexpr Opcode opcodeFor(Operator op, Opcode first) {
    return static_cast<Opcode>(static_cast<int>(first) + static_cast<int>(op));
}

constexpr Operator operatorOf(Opcode opcode, Opcode first) {
    return static_cast<Operator>(static_cast<int>(opcode) - static_cast<int>(first));
}

using Register = uint16_t;

struct Instruction {
    union Constant {
        uint64_t whole;
        Value value;
        Value* cell;
        KeyTable* table;
        Prototype* prototype;
        const Builtin* builtin;
    };

    static constexpr int kRoutineBits = 9;

    Opcode opcode : 16 - kRoutineBits;
    uint16_t routine : kRoutineBits; // the interpreter's own: see routines.h
    Register a;
    Register b;
    Register c;
    Constant k;

    constexpr Instruction(Opcode opcode = Opcode::Move, Register a = 0, Register b = 0, Register c = 0,
                          Constant k = {})
        : opcode(opcode), routine(static_cast<uint16_t>(opcode)), a(a), b(b), c(c), k(k) {}

    // The distance is kept in bytes, which saves the interpreter a shift.
    Instruction* target() {
        int32_t bytes = 0;
        std::memcpy(&bytes, reinterpret_cast<const char*>(this) + 4, sizeof bytes);
        return reinterpret_cast<Instruction*>(reinterpret_cast<char*>(this) + bytes);
    }
    const Instruction* target() const { return const_cast<Instruction*>(this)->target(); }

    void setDistance(int32_t instructions) {
        const int32_t bytes = instructions * static_cast<int32_t>(sizeof(Instruction));
        std::memcpy(reinterpret_cast<char*>(this) + 4, &bytes, sizeof bytes);
    }
};

static_assert(sizeof(Instruction) == 16);
static_assert(std::size(kOpcodes) <= 1 << (16 - Instruction::kRoutineBits));

} // namespace ash
