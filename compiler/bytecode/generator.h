// Turns a resolved function into bytecode.
//
// An expression writes its destination only with its last instruction. So `x = f(x) + x` can be computed
// straight into x, and an error on the way leaves x as it was. A local variable is read in place, with no
// copy: nothing can assign to it in the middle of an expression.
#pragma once

#include "compiler/bytecode/code_builder.h"
#include "compiler/bytecode/symbols.h"
#include "compiler/syntax/ast.h"
#include "vm/vm.h"

#include <optional>

namespace ash {

// Sets what callers need to know of a function before it has code.
Prototype& declareFunction(Program& program, const SourceFile& file, const FunctionNode& function);

inline bool isOrder(TokenKind comparison) {
    return comparison == TokenKind::Less || comparison == TokenKind::Greater ||
           comparison == TokenKind::AtMost || comparison == TokenKind::AtLeast;
}

// Throws CompileError when a limit is passed.
class Generator {
public:
    Generator(Vm& vm, Prototype& prototype)
        : vm(vm), program(vm.program), file(*prototype.file), code(prototype) {}

    void generateFunction(const FunctionNode& function);
    void generateTopLevel(const SyntaxTree& tree);

private:
    using Label = CodeBuilder::Label;

    struct Loop {
        Label next;
        Label end;
    };

    // An element or field whose container and key have been evaluated.
    struct Place {
        Opcode get;
        Opcode set;
        Span span;
        Register container;
        Register key = 0;
        Instruction::Constant k{};
    };

    // A number that a loop over a range needs: known now, or else kept in a register.
    struct RangePart {
        std::optional<double> constant{};
        Register home = 0;
    };

    struct RangeParts {
        RangePart start;
        RangePart step;
        RangePart length{};
    };

    void block(Block statements);
    void statement(const Stmt& stmt);
    void assignVariable(const Symbol& variable, const Expr& value, Span span);
    void assign(const Stmt& stmt);
    void update(const Stmt& stmt);
    void given(const Stmt& stmt);
    void loop(const Stmt& stmt);
    void loopBody(const Stmt& stmt, const Loop& labels);
    void attempt(const Stmt& stmt);

    static bool walksRange(const Stmt& stmt);
    void rangeLoop(const Stmt& stmt);
    RangeParts evaluateRange(const Expr& call);
    void rangeElement(const RangeParts& range, Register counter, Register element, Span span);

    // `destination` need not have been taken.
    void into(const Expr& expr, Register destination);
    // Into a newly taken register.
    Register push(const Expr& expr);
    // A variable's own register, or else a newly taken one.
    Register operand(const Expr& expr);

    // As those two, for an operand of an element-wise operation. `later` are the operands that follow it.
    Register formulaOperand(const Expr& expr, std::span<Expr* const> later = {});
    void pushFormulaOperand(const Expr& expr, std::span<Expr* const> later);

    // Code that wants only the oldest keys of a map should not take time for the others. So where the array
    // from `keys` is seen at once to be indexed or walked, a private builtin is called that makes no such
    // array.
    static bool callsKeys(const Expr& expr);
    Register pushInPlaceOfKeys(const Expr& call, std::string_view builtin);

    std::optional<Value> constantOf(const Expr& expr);
    void load(const Symbol& symbol, Register destination, Span span);
    void binary(const Expr& expr, Register destination);
    void arithmetic(Operator op, Register destination, Register left, const Expr& right, Span span);
    Place placeOf(const Expr& expr);
    void access(Opcode opcode, const Place& place, Register value);
    void call(const Expr& expr, Register destination);
    void array(const Expr& expr, Register destination);
    void map(const Expr& expr, Register destination);
    void lambda(const Expr& expr, Register destination);

    // Jumps to `target` if the truth of `condition` is `sense`, and otherwise goes on.
    void branch(const Expr& condition, bool sense, Label target);
    void compare(const Expr& expr, bool sense, Label target);
    void comparison(const Expr& expr, Register destination);
    void choose(const Expr& expr, Register destination);

    Vm& vm;
    Program& program;
    const SourceFile& file;
    CodeBuilder code;
    std::vector<Loop> loops;
};

} // namespace ash
