#include "compiler/native/llvm/orc_jit.h"

#include "compiler/native/llvm/code_module.h"

namespace ash {

namespace {

std::optional<Piece> pieceFor(const JitUnit& unit, const ProgramAnalysis& analysis) {
    const AnalysedFunction* function = analysis.find(unit.function);
    if (function && !unit.loop && function->fitsOneUnit)
        return Piece{unit.function, Form::Entry};
    if (function && unit.loop && function->atLoop.contains(*unit.loop)) {
        const Loop& loop = *std::ranges::find(function->graph.loops, *unit.loop, &Loop::first);
        if (function->graph.fitsOneUnit(&loop))
            return Piece{unit.function, Form::Loop, loop};
    }
    return std::nullopt;
}

} // namespace

OrcJit::OrcJit(std::span<const NativeSymbol> symbols) {
    require(LLVMOrcCreateLLJIT(&jit, nullptr));
    // The lookup that fails reports it, and standard error belongs to the script.
    LLVMOrcExecutionSessionSetErrorReporter(
        LLVMOrcLLJITGetExecutionSession(jit), [](void*, LLVMErrorRef error) { LLVMConsumeError(error); },
        nullptr);
    std::vector<LLVMOrcCSymbolMapPair> pairs;
    for (const NativeSymbol& symbol : symbols)
        pairs.push_back({LLVMOrcLLJITMangleAndIntern(jit, symbol.name),
                         {reinterpret_cast<LLVMOrcExecutorAddress>(symbol.address),
                          {LLVMJITSymbolGenericFlagsExported, 0}}});
    require(LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(jit),
                                  LLVMOrcAbsoluteSymbols(pairs.data(), pairs.size())));
}

std::vector<void*> OrcJit::compile(const JitRequest& request) {
    const ProgramAnalysis analysis(request.functions, request.distrust);
    CodeModule code(analysis, {.jitId = request.id});
    machine.prepare(code);
    std::vector<std::string> symbols;
    for (const JitUnit& unit : request.units) {
        const std::optional<Piece> piece = pieceFor(unit, analysis);
        symbols.push_back(piece ? code.define(*piece) : "");
    }
    machine.optimise(code);
    const std::string object = machine.emit(code, LLVMObjectFile);
    require(LLVMOrcLLJITAddObjectFile(
        jit, LLVMOrcLLJITGetMainJITDylib(jit),
        LLVMCreateMemoryBufferWithMemoryRangeCopy(object.data(), object.size(), "ash")));

    std::vector<void*> addresses;
    for (const std::string& symbol : symbols) {
        LLVMOrcExecutorAddress address = 0;
        if (!symbol.empty())
            require(LLVMOrcLLJITLookup(jit, &address, symbol.c_str()));
        addresses.push_back(reinterpret_cast<void*>(address));
    }
    return addresses;
}

} // namespace ash
