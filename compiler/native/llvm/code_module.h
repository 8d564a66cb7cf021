// One LLVM module of Ash code: its functions, and the few things in which the JIT and `kiln` differ.
//
// A function has several forms. Its entry checks the arguments against the signature and calls the
// specialised form, which guesses. Where a guess fails, the call goes on in the interpreter, or in an
// executable in the plain form, which guesses nothing. The pure form is inlined into callers, and the
// unfolded one into the function itself. A loop may have a form of its own to be entered by, and a vector
// form.
#pragma once

#include "backends/codegen/llvm/setup/ir.h"
#include "compiler/native/analysis/program_analysis.h"
#include "compiler/native/analysis/vector_loop.h"

#include <functional>

namespace ash {

using pyre::codegen::Ir;
using pyre::codegen::IrBlock;
using pyre::codegen::IrType;
using pyre::codegen::Ssa;

enum class Form : uint8_t { Entry, Specialised, Pure, Unfolded, Plain, Loop, Vector };

struct Piece {
    const Prototype* function;
    Form form;
    Loop loop{};
    std::vector<bool> integers{}; // which variables a vector form takes, and gives back, unboxed
};

// Shared by the modules of one executable.
struct ExecutableLayout {
    struct Function {
        size_t number;
        size_t firstInstruction;
        std::set<uint32_t> resumePoints{}; // where the plain form may be entered, besides its start
    };

    std::unordered_map<const Prototype*, Function> functions;
};

// When code puts its place in Vm::pc, where a trace samples it. An executable cannot know whether it will be
// traced, and can afford that only on the way into and out of a loop.
enum class Notes : uint8_t { None, Loops, Lines };

enum class VectorUnit : uint8_t {
    None,
    Avx2IfPresent, // the code looks when it runs
    Plain,         // AVX2 or NEON
    Masked,        // AVX-512
};

// For a `cpu` as in BuildRequest.
VectorUnit vectorUnitOf(const std::string& cpu);

struct ModuleOptions {
    ExecutableLayout* executable = nullptr; // null for the JIT
    uint32_t jitId = 0;
    bool copiesCode = true; // to peel loops and unfold recursion
    bool debugInfo = false;
    Notes notes = Notes::None;
    VectorUnit vectors = VectorUnit::None;
    std::set<const Instruction*> longLoops{}; // as in JitRequest
};

class CodeModule : public Ir {
public:
    CodeModule(const ProgramAnalysis& analysis, ModuleOptions options)
        : analysis(analysis), options(std::move(options)) {}
    ~CodeModule();

    // Lowers the piece, and whatever it calls that no other module has. Gives its symbol.
    std::string define(const Piece& piece);

    // Before the passes run.
    void finish();

    Ssa declare(const Piece& piece);

    // Null if calls have to go through the runtime.
    Ssa directCallee(const AnalysedFunction& callee, Form form);

    // Null if the loop stays scalar.
    const VectorLoop* vectorLoopOf(const AnalysedFunction& function, const Loop& loop);

    Ssa hasType(Ssa word, TypeSet type) const;
    Ssa pointerIn(Ssa word, TypeSet type) const;
    Ssa tagged(Ssa pointer, TypeSet type) const;
    Ssa truncated(Ssa real); // as pyre::toInteger
    Ssa isUninterrupted();

    Ssa place(const Prototype& function, uint32_t index);
    Ssa constantOf(const Prototype& function, uint32_t index); // the instruction's k, as a word
    Ssa global(const char* name);

    // Numbers things as they appear, so that the output does not depend on addresses.
    size_t numberOf(const void* thing) { return numbers.try_emplace(thing, numbers.size()).first->second; }

    // How a value with this fact is held: as an integer, a double, or boxed in a word.
    IrType typeFor(const Fact& fact) const { return fact.types == kNumbers && !fact.isInteger() ? f64 : i64; }

    // Tells of a wrong guess in so many instructions from `index` on, and where the call goes on.
    void noteExit(const Prototype& function, Ssa vm, uint32_t index, uint32_t count);
    void noteResumePoint(const Prototype& function, uint32_t index);
    Ssa resume(const Prototype& function, Ssa vm, Ssa registers, uint32_t index);

    // Sets the source line of the instructions that follow.
    void locate(const Prototype& function, Span span);
    std::function<void(const SourceFile& file, Span span)> onLocate; // for listings

    void notePlace(const Prototype& function, Ssa vm, uint32_t index);

    // For the JIT: the functions that have code here, in any form.
    const std::vector<const Prototype*>& lowered() const { return loweredFunctions; }
    size_t vectorForms() const { return vectorFormCount; }

    const ProgramAnalysis& analysis;
    const ModuleOptions options;

private:
    std::string symbolOf(const Piece& piece);
    Ssa declareVectorForm(const Piece& piece, const std::string& symbol);
    void lower(const Piece& piece);
    void describe(const Piece& piece, Ssa function);

    std::vector<Piece> wanted;
    std::vector<const Prototype*> loweredFunctions;
    std::unordered_map<const void*, size_t> numbers;
    std::unordered_map<uint64_t, Ssa> holders; // an instruction that has the constant
    std::map<const Instruction*, std::optional<VectorLoop>> vectorLoops; // by the start of the body
    size_t vectorFormCount = 0;
    size_t calleeInstructions = 0;
    LLVMDIBuilderRef debug = nullptr;
    LLVMMetadataRef scope = nullptr;
};

// Lowers Entry, Specialised, Pure, Unfolded or Loop into the function, whose first block is current.
void lowerSpecialised(CodeModule& module, const Piece& piece, Ssa function);

void lowerVectorLoop(CodeModule& module, const Piece& piece, Ssa function);

// `loops` have specialised code, which the plain form enters.
void lowerPlain(CodeModule& module, const Prototype& prototype, std::span<const Loop> loops, Ssa function);

// Of a function in an executable: whether it is specialised as a whole, and if not, which of its loops are.
bool isSpecialisedWhole(const ProgramAnalysis& analysis, const Prototype& function);
std::vector<Loop> specialisedLoops(const ProgramAnalysis& analysis, const Prototype& function);

} // namespace ash
