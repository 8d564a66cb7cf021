#include "compiler/native/llvm/code_module.h"

#include "vm/native_runtime.h"

#include <llvm-c/DebugInfo.h>

#include <algorithm>
#include <filesystem>

namespace ash {

namespace {

// How much of its callees a module of the JIT takes in. Further ones are reached through the runtime.
constexpr size_t kMostCalleeInstructions = 1500;

uint64_t tagFor(TypeSet type) {
    return Value::tagOf(static_cast<Type>(std::countr_zero(type)));
}

std::string nameOf(const Prototype& function) {
    if (function.kind == Prototype::Kind::Named)
        return function.name;
    return function.kind == Prototype::Kind::Lambda ? "lambda" : "top_level";
}

} // namespace

VectorUnit vectorUnitOf([[maybe_unused]] const std::string& cpu) {
#if defined(__x86_64__)
    if (cpu != "native")
        return VectorUnit::Avx2IfPresent;
    return __builtin_cpu_supports("avx512vl") ? VectorUnit::Masked
           : __builtin_cpu_supports("avx2")   ? VectorUnit::Plain
                                              : VectorUnit::None;
#else
    return VectorUnit::Plain;
#endif
}

bool isSpecialisedWhole(const ProgramAnalysis& analysis, const Prototype& function) {
    const AnalysedFunction* analysed = analysis.find(&function);
    return analysed && analysed->hints.called && analysed->fitsOneUnit &&
           function.kind != Prototype::Kind::TopLevel;
}

std::vector<Loop> specialisedLoops(const ProgramAnalysis& analysis, const Prototype& function) {
    const AnalysedFunction* analysed = analysis.find(&function);
    if (!analysed || !analysed->hints.called || isSpecialisedWhole(analysis, function))
        return {};
    std::vector<Loop> loops = analysed->graph.loopsToSpecialise();
    std::erase_if(loops, [&](const Loop& loop) { return !analysed->atLoop.contains(loop.first); });
    return loops;
}

CodeModule::~CodeModule() {
    if (debug)
        LLVMDisposeDIBuilder(debug);
}

std::string CodeModule::symbolOf(const Piece& piece) {
    constexpr const char* kSuffixes[] = {".entry", "", ".pure", ".unfolded", ".plain", ".loop", ".vector"};
    const size_t number = options.executable ? options.executable->functions.at(piece.function).number
                                             : numberOf(piece.function);
    std::string symbol =
        nameOf(*piece.function) + "." + std::to_string(number) + kSuffixes[static_cast<int>(piece.form)];
    if (piece.form >= Form::Loop)
        symbol += std::to_string(piece.loop.first);
    for (const bool isInteger : piece.integers)
        symbol += isInteger ? 'i' : 'v';
    return options.executable ? symbol : symbol + ".jit" + std::to_string(options.jitId);
}

Ssa CodeModule::declare(const Piece& piece) {
    const std::string symbol = symbolOf(piece);
    if (Ssa declared = LLVMGetNamedFunction(module, symbol.c_str()))
        return declared;
    if (piece.form == Form::Vector)
        return declareVectorForm(piece, symbol);
    std::vector<IrType> parameters{ptr, ptr};
    if (piece.form == Form::Plain)
        parameters.push_back(i32);
    const bool typed = piece.form >= Form::Specialised && piece.form <= Form::Unfolded;
    const AnalysedFunction* analysed = analysis.find(piece.function);
    for (size_t i = 0; typed && i < analysed->signature.size(); ++i)
        parameters.push_back(typeFor(analysed->signature[i]));
    Ssa function = addFunction(symbol, piece.form == Form::Loop ? i32 : i64, parameters);

    const bool inlined = typed && (analysed->inlines || piece.form == Form::Unfolded);
    if (inlined || (typed && !options.executable)) {
        LLVMSetLinkage(function, LLVMInternalLinkage);
        if (inlined)
            addAttribute(function, "alwaysinline");
        wanted.push_back(piece);
    } else if (options.executable) {
        LLVMSetVisibility(function, LLVMHiddenVisibility);
    }
    return function;
}

Ssa CodeModule::declareVectorForm(const Piece& piece, const std::string& symbol) {
    const VectorLoop& loop = *vectorLoopOf(*analysis.find(piece.function), piece.loop);
    std::vector<IrType> results(loop.carried.size(), i64);
    Ssa function = addFunction(symbol, LLVMStructTypeInContext(context, results.data(), results.size(), 0),
                               std::vector(loop.variables.size() + 1, i64), {"noinline"});
    LLVMSetLinkage(function, LLVMInternalLinkage);
    if (options.vectors == VectorUnit::Avx2IfPresent)
        LLVMAddTargetDependentFunctionAttr(function, "target-features", "+avx2");
    ++vectorFormCount;
    wanted.push_back(piece);
    return function;
}

const VectorLoop* CodeModule::vectorLoopOf(const AnalysedFunction& function, const Loop& loop) {
    if (options.vectors == VectorUnit::None || !options.copiesCode)
        return nullptr;
    const auto [entry, isNew] = vectorLoops.try_emplace(function.prototype().entry + loop.first);
    std::optional<VectorLoop>& found = entry->second;
    if (isNew)
        found = vectorise(analysis, function, loop);
    return found ? &*found : nullptr;
}

Ssa CodeModule::directCallee(const AnalysedFunction& callee, Form form) {
    const Piece piece{&callee.prototype(), form};
    if (!callee.inlines && options.executable && !isSpecialisedWhole(analysis, callee.prototype()))
        return nullptr;
    if (!callee.inlines && !options.executable && !LLVMGetNamedFunction(module, symbolOf(piece).c_str())) {
        if (!callee.fitsOneUnit ||
            calleeInstructions + callee.prototype().code.size() > kMostCalleeInstructions)
            return nullptr;
        calleeInstructions += callee.prototype().code.size();
    }
    return declare(piece);
}

std::string CodeModule::define(const Piece& piece) {
    lower(piece);
    while (!wanted.empty()) {
        const Piece next = wanted.back();
        wanted.pop_back();
        lower(next);
    }
    return symbolOf(piece);
}

void CodeModule::lower(const Piece& piece) {
    Ssa function = declare(piece);
    if (LLVMCountBasicBlocks(function) > 0)
        return;
    start(function);
    if (!options.executable && std::ranges::count(loweredFunctions, piece.function) == 0)
        loweredFunctions.push_back(piece.function);
    if (options.debugInfo)
        describe(piece, function);
    const Prototype& prototype = *piece.function;
    locate(prototype, piece.form >= Form::Loop ? prototype.spans[piece.loop.last] : prototype.declaration);
    if (piece.form == Form::Plain) {
        addAttribute(function, "noinline");
        addAttribute(function, "optnone");
        lowerPlain(*this, *piece.function, specialisedLoops(analysis, *piece.function), function);
    } else if (piece.form == Form::Vector) {
        lowerVectorLoop(*this, piece, function);
    } else if (piece.form == Form::Entry && options.executable &&
               !isSpecialisedWhole(analysis, *piece.function)) {
        leave(resume(*piece.function, LLVMGetParam(function, 0), LLVMGetParam(function, 1), 0));
    } else {
        lowerSpecialised(*this, piece, function);
    }
}

void CodeModule::describe(const Piece& piece, Ssa function) {
    const Prototype& prototype = *piece.function;
    const std::string& path = prototype.file->name;
    const std::string folder = std::filesystem::current_path();
    const bool first = !debug;
    if (first)
        debug = LLVMCreateDIBuilder(module);
    LLVMMetadataRef file =
        LLVMDIBuilderCreateFile(debug, path.data(), path.size(), folder.data(), folder.size());
    if (first) {
        LLVMDIBuilderCreateCompileUnit(debug, LLVMDWARFSourceLanguageC, file, "kiln", 4, 1, "", 0, 0, "", 0,
                                       LLVMDWARFEmissionFull, 0, 0, 0, "", 0, "", 0);
        const std::string_view flag = "Debug Info Version";
        LLVMAddModuleFlag(module, LLVMModuleFlagBehaviorWarning, flag.data(), flag.size(),
                          LLVMValueAsMetadata(integer(i32, LLVMDebugMetadataVersion())));
    }
    const std::string name = nameOf(prototype);
    const uint32_t line = prototype.file->lineOf(prototype.declaration.offset);
    LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(debug, file, nullptr, 0, LLVMDIFlagZero);
    scope = LLVMDIBuilderCreateFunction(debug, file, name.data(), name.size(), "", 0, file, line, type, 0, 1,
                                        line, LLVMDIFlagZero, 1);
    LLVMSetSubprogram(function, scope);
    constexpr uint64_t kAtEveryInstruction = 2;
    addAttribute(function, "uwtable", kAtEveryInstruction);
}

void CodeModule::locate(const Prototype& function, Span span) {
    if (onLocate)
        onLocate(*function.file, span);
    if (debug)
        LLVMSetCurrentDebugLocation2(
            builder,
            LLVMDIBuilderCreateDebugLocation(context, function.file->lineOf(span.offset), 0, scope, nullptr));
}

void CodeModule::notePlace(const Prototype& function, Ssa vm, uint32_t index) {
    // Under a kind of its own, so that it keeps no load from being moved.
    store(place(function, index), offset(vm, NativeLayout::kPc), "place");
    LLVMSetVolatile(LLVMGetLastInstruction(block()), 1);
}

void CodeModule::finish() {
    LLVMSetCurrentDebugLocation2(builder, nullptr);
    if (debug)
        LLVMDIBuilderFinalize(debug);
}

Ssa CodeModule::global(const char* name) {
    Ssa variable = LLVMGetNamedGlobal(module, name);
    if (!variable) {
        variable = LLVMAddGlobal(module, i8, name);
        if (options.executable)
            LLVMSetVisibility(variable, LLVMHiddenVisibility);
    }
    return variable;
}

Ssa CodeModule::hasType(Ssa boxed, TypeSet type) const {
    if (type == kNumbers)
        return compare(LLVMIntULT, boxed, word(Value::tagOf(Type::Boolean)));
    // A signed shift makes the tag a small constant.
    return compare(LLVMIntEQ, binary(LLVMAShr, boxed, word(48)),
                   word(static_cast<int64_t>(tagFor(type)) >> 48));
}

Ssa CodeModule::pointerIn(Ssa boxed, TypeSet type) const {
    return cast(LLVMIntToPtr, binary(LLVMSub, boxed, word(tagFor(type))), ptr);
}

Ssa CodeModule::tagged(Ssa pointer, TypeSet type) const {
    return binary(LLVMAdd, cast(LLVMPtrToInt, pointer, i64), word(tagFor(type)));
}

Ssa CodeModule::truncated(Ssa number) {
#if defined(__x86_64__)
    Ssa pair = LLVMBuildInsertElement(builder, LLVMGetPoison(LLVMVectorType(f64, 2)), number, word(0), "");
    return callExternal("llvm.x86.sse2.cvttsd2si64", i64, {pair});
#else
    Ssa fits = compare(LLVMRealOLT, callExternal("llvm.fabs.f64", f64, {number}), real(0x1p63));
    return select(fits, cast(LLVMFPToSI, number, i64), word(uint64_t{1} << 63));
#endif
}

Ssa CodeModule::isUninterrupted() {
    return compare(LLVMIntEQ, loadVolatile(i8, global("ash_interrupt_requested")), integer(i8, 0));
}

Ssa CodeModule::place(const Prototype& function, uint32_t index) {
    if (!options.executable)
        return address(function.entry + index);
    return offset(global("ash_code"), (options.executable->functions.at(&function).firstInstruction + index) *
                                          sizeof(Instruction));
}

Ssa CodeModule::constantOf(const Prototype& function, uint32_t index) {
    const uint64_t constant = function.code[index].k.whole;
    if (!options.executable)
        return word(constant);
    // From one place each time, so that LLVM sees that it is the same.
    Ssa holder = holders.try_emplace(constant, place(function, index)).first->second;
    return loadConstant(i64, offset(holder, offsetof(Instruction, k)));
}

void CodeModule::noteExit(const Prototype& function, Ssa vm, uint32_t index, uint32_t count) {
    if (!options.executable)
        callExternal("ash_note_exit", nothing,
                     {vm, integer(i32, options.jitId), place(function, index), integer(i32, count)},
                     Effects::Cold);
}

void CodeModule::noteResumePoint(const Prototype& function, uint32_t index) {
    if (options.executable)
        options.executable->functions.at(&function).resumePoints.insert(index);
}

Ssa CodeModule::resume(const Prototype& function, Ssa vm, Ssa registers, uint32_t index) {
    if (!options.executable)
        return callExternal("ash_resume", i64, {vm, place(function, index), registers}, Effects::Cold);
    noteResumePoint(function, index);
    return call(declare({&function, Form::Plain}), std::array{vm, registers, integer(i32, index)});
}

} // namespace ash
