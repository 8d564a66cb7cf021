#include "backends/codegen/llvm/compile.h"

#include <llvm-c/DebugInfo.h>

#include <algorithm>
#include <charconv>
#include <sstream>

namespace pyre::codegen {

namespace {

// A location's column holds the number of the script's file. A function's own line is no place in it.
constexpr uint32_t kColumnOfFirstFile = 1;

uint32_t takeNumber(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
    uint32_t number = 0;
    text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), number).ptr - text.data());
    return number;
}

// From text such as "7 12 2" or "!7 = !DILocation(line: 12, column: 2", once the first number is taken.
ir::Place placeIn(std::string_view text) {
    const uint32_t line = takeNumber(text);
    const uint32_t column = line == 0 ? 0 : takeNumber(text);
    return column == 0 ? ir::Place{} : ir::Place{column - kColumnOfFirstFile, line};
}

std::vector<std::string> linesOf(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);)
        lines.push_back(line);
    return lines;
}

ir::Listing listingOfModule(const Ir& code) {
    const std::vector<std::string> lines = linesOf(textOf(code));
    std::map<uint32_t, ir::Place> places;
    for (std::string_view line : lines)
        if (line.starts_with('!') && line.find("!DILocation(") != std::string::npos) {
            const uint32_t node = takeNumber(line);
            places[node] = placeIn(line);
        }
    ir::Listing listing;
    for (std::string line : lines) {
        if (line.starts_with('!') || (line.empty() && (listing.empty() || listing.back().text.empty())))
            continue;
        ir::Place place;
        if (const size_t at = line.find(" !dbg !"); at != std::string::npos) {
            std::string_view rest = std::string_view(line).substr(at);
            place = places[takeNumber(rest)];
            line = line.substr(0, line[at - 1] == ',' ? at - 1 : at) + std::string(rest);
        }
        listing.push_back({line, place});
    }
    return listing;
}

ir::Listing listingOfAssembly(const std::string& assembly) {
    ir::Listing listing;
    ir::Place place;
    for (const std::string& line : linesOf(assembly)) {
        std::string_view text = line;
        text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
        if (text.starts_with(".loc\t") || text.starts_with(".loc ")) {
            takeNumber(text);
            place = placeIn(text);
        } else if (text.starts_with(".section") && text.find(".debug_") != std::string::npos) {
            break;
        } else if (!text.starts_with(".cfi_") && !text.starts_with(".file") && !text.starts_with(".Ltmp") &&
                   !text.starts_with("$L__tmp")) {
            const bool isInstruction = !text.empty() && text.size() < line.size() && text.front() != '.';
            listing.push_back({line, isInstruction ? place : ir::Place{}});
        }
    }
    return listing;
}

LLVMMetadataRef describe(Ir& code, Ssa function) {
    if (!LLVMGetModuleFlag(code.module, "Debug Info Version", 18))
        LLVMAddModuleFlag(code.module, LLVMModuleFlagBehaviorWarning, "Debug Info Version", 18,
                          LLVMValueAsMetadata(code.integer(code.i32, LLVMDebugMetadataVersion())));
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(code.module);
    LLVMMetadataRef file = LLVMDIBuilderCreateFile(builder, "kernel", 6, "", 0);
    LLVMDIBuilderCreateCompileUnit(builder, LLVMDWARFSourceLanguageC, file, "", 0, 1, "", 0, 0, "", 0,
                                   LLVMDWARFEmissionLineTablesOnly, 0, 0, 0, "", 0, "", 0);
    LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(builder, file, nullptr, 0, LLVMDIFlagZero);
    LLVMMetadataRef scope = LLVMDIBuilderCreateFunction(builder, file, "kernel", 6, "", 0, file, 0, type, 0,
                                                        1, 0, LLVMDIFlagZero, 1);
    LLVMSetSubprogram(function, scope);
    LLVMDIBuilderFinalize(builder);
    LLVMDisposeDIBuilder(builder);
    return scope;
}

void fill(Ir& code, const Machine& machine, const Lowering& lower, bool withPlaces) {
    machine.prepare(code);
    Places places(code, withPlaces);
    lower(code, places);
}

} // namespace

void Places::mark(ir::Place place) {
    if (!wanted)
        return;
    Ssa function = LLVMGetBasicBlockParent(code.block());
    LLVMMetadataRef& scope = scopes[function];
    if (!scope)
        scope = describe(code, function);
    const uint32_t column = place.line == 0 ? 0 : place.file + kColumnOfFirstFile;
    LLVMSetCurrentDebugLocation2(
        code.builder, LLVMDIBuilderCreateDebugLocation(code.context, place.line, column, scope, nullptr));
}

std::vector<Stage> stagesOf(const Machine& machine, Ir& code, const std::string& assemblyName) {
    std::vector<Stage> stages;
    stages.push_back({"llvm", listingOfModule(code)});
    machine.optimise(code);
    stages.push_back({"llvm-optimised", listingOfModule(code)});
    stages.push_back({assemblyName, listingOfAssembly(machine.emit(code, LLVMAssemblyFile))});
    return stages;
}

GeneratedCode compile(const Machine& machine, LLVMCodeGenFileType output, const Lowering& lower,
                      bool withStages, const std::string& assemblyName) {
    GeneratedCode generated;
    {
        Ir code;
        fill(code, machine, lower, false);
        machine.optimise(code);
        generated.bytes = machine.emit(code, output);
    }
    if (withStages) {
        Ir code;
        fill(code, machine, lower, true);
        generated.stages = stagesOf(machine, code, assemblyName);
    }
    return generated;
}

} // namespace pyre::codegen
