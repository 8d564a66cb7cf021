#include "compiler/native/llvm/orc_jit.h"

#include "backends/codegen/llvm/compile.h"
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
    for (const NativeSymbol& symbol : symbols)
        linker.define(symbol.name, symbol.address);
}

JitResult OrcJit::compile(const JitRequest& request) {
    const ProgramAnalysis analysis(request.functions, request.distrust, request.hostInputs);
    CodeModule code(analysis, {.jitId = request.id,
                               .notes = request.traced ? Notes::Lines : Notes::None,
                               .vectors = vectorUnitOf("native"),
                               .loopLengths = request.loopLengths});
    machine.prepare(code);
    std::vector<std::string> symbols;
    for (const JitUnit& unit : request.units) {
        const std::optional<Piece> piece = pieceFor(unit, analysis);
        symbols.push_back(piece ? code.define(*piece) : "");
    }
    machine.optimise(code);
    linker.add(machine.emit(code, LLVMObjectFile));

    std::vector<void*> addresses(symbols.size());
    for (size_t i = 0; i < symbols.size(); ++i)
        if (!symbols[i].empty())
            addresses[i] = linker.find(symbols[i].c_str());
    return {addresses, {}, code.lowered(), code.vectorForms()};
}

std::vector<pyre::CodeListing> OrcJit::explain(const JitRequest& request,
                                               const std::vector<const SourceFile*>& files) const {
    const ProgramAnalysis analysis(request.functions, request.distrust, request.hostInputs);
    const std::optional<Piece> piece = pieceFor(request.units.front(), analysis);
    if (!piece)
        return {};
    CodeModule code(analysis, {.vectors = vectorUnitOf("native"), .loopLengths = request.loopLengths});
    pyre::codegen::Places places(code, true);
    code.onLocate = [&](const SourceFile& file, Span span) {
        places.mark({static_cast<uint32_t>(std::ranges::find(files, &file) - files.begin()),
                     file.lineOf(span.offset)});
    };
    machine.prepare(code);
    code.define(*piece);
    std::vector<pyre::CodeListing> listings;
    for (const pyre::Stage& stage : pyre::codegen::stagesOf(machine, code, "assembly")) {
        listings.emplace_back(stage.name);
        for (const auto& [text, place] : stage.listing)
            listings.back().add(text, {place.file, place.line});
    }
    return listings;
}

} // namespace ash
