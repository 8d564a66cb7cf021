// One instruction as written. A decoder takes the modifiers and operands that it understands, and whatever
// is left over is refused, so that no variant can be mistaken for a simpler one.
#pragma once

#include "tests/simulated_cuda/ptx/scope.h"
#include "tests/simulated_cuda/ptx/tokens.h"
#include "tests/simulated_cuda/ptx/warp.h"

#include <initializer_list>

namespace sim::ptx {

struct Address {
    Slot base;
    uint64_t offset;
};

class Statement {
public:
    // Reads the operands, up to the semicolon.
    Statement(std::string_view name, Tokens& tokens, Scope& scope, uint64_t target);

    bool is(std::string_view name) const { return opcode == name; }
    bool take(std::string_view modifier);
    void need(std::string_view modifier);
    // The first of these that is there, or else empty.
    std::string_view takeAny(std::initializer_list<std::string_view> choices);
    Type takeType();
    void needTarget(uint64_t capability) const;

    // Each of these takes the next operand.
    Slot result() { return resultRegister().slot; }
    Register resultRegister();
    Slot source(Type type);
    // A vector in braces, or a single operand as a vector of one.
    std::vector<Register> results();
    std::vector<Slot> sources(Type type);
    Address address();
    std::string_view word();

    // The q of "p|q" in the operand that was taken last, or kNoSlot.
    Slot secondResult();
    // Takes the "!" off the next operand.
    bool takeNegation();
    bool hasOperand() const { return taken < operands.size(); }
    bool hasVectorOperand(size_t ahead) const;
    Slot constant(uint64_t value) { return scope.constant(value); }
    Slot carryFlag() const { return scope.carryFlag; }

    void finish() const;

private:
    struct Operand {
        enum Form { Plain, Vector, Bracketed };

        Form form = Plain;
        std::vector<std::string_view> words;
        std::string_view second;
        uint64_t offset = 0;
        bool negated = false;
    };

    static Operand readOperand(Tokens& tokens);
    const Operand& nextOperand(Operand::Form form);
    const Operand& nextList();
    Register registerOf(std::string_view name);
    Slot valueOf(std::string_view text, Type type);

    Scope& scope;
    uint64_t target;
    std::string_view opcode;
    std::vector<std::string_view> modifiers;
    std::vector<Operand> operands;
    size_t taken = 0;
};

// Each returns nothing if the instruction is not of its family.
Action decodeInteger(Statement& statement);
Action decodeFloat(Statement& statement);
Action decodeComparison(Statement& statement);
Action decodeMove(Statement& statement);
Action decodeAccess(Statement& statement);
Action decodeCollective(Statement& statement, Instruction& instruction);

} // namespace sim::ptx
