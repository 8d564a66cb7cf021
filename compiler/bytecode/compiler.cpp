#include "compiler/bytecode/compiler.h"

#include "compiler/bytecode/ash_builtins.h"
#include "compiler/bytecode/generator.h"
#include "compiler/bytecode/hidden_variables.h"
#include "compiler/bytecode/resolver.h"
#include "vm/code_collector.h"
#include "vm/limits.h"

#include <algorithm>

namespace ash {

namespace {

// Further file variables live in cells, so that their number has no limit.
constexpr size_t kMostFileVariablesInRegisters = 4096;

void requireOnlyDeclarations(const SyntaxTree& tree) {
    for (const Stmt* statement : tree.statements)
        if (statement->kind != Stmt::Kind::Local)
            failAt(*tree.file, statement->span,
                   "only 'forge' and 'local' are allowed at an imported file's top level");
}

// What is a warning at a prompt, where the lambda may have been typed long ago.
[[noreturn]] void failOn(Diagnostic warning) {
    warning.isWarning = false;
    throw CompileError{std::move(warning)};
}

} // namespace

CompiledUnit Compiler::compile(Source source) {
    undoSteps.clear();
    importChain.clear();
    if (source.text.size() > kMaxSourceBytes)
        throw CompileError{{explainUnreadableSource(EFBIG)}};
    const FilePath path = source.isFile ? identifyFile(source.name) : FilePath{{}, source.name};
    if (source.isFile)
        entryPath = path;
    entry.name = source.name;

    const auto isTyped = [&](const Loaded& file) {
        return source.grammar == Grammar::Prompt && file.module == &entry;
    };
    CompiledUnit unit;
    try {
        load(vm.program.addFile(std::move(source.name), std::move(source.text)), source.grammar, path, entry);
        // Namespaces are program-wide, so no file is resolved until all are declared.
        for (Loaded& file : loaded)
            compileAshBuiltins(vm, resolve(vm, file.tree, *file.module, spaces));
        for (const Loaded& file : loaded)
            unit.imports.push_back(&generate(file.tree));
        for (const Loaded& file : loaded)
            checkHiddenVariables(file.tree, *file.module, isTyped(file));
        for (const Loaded& file : loaded) {
            staleCaptures.check(file.tree, unit.warnings);
            if (!isTyped(file) && !unit.warnings.empty())
                failOn(std::move(unit.warnings.front()));
        }
    } catch (...) {
        loaded.clear();
        undoLatest();
        throw;
    }
    unit.entry = unit.imports.back();
    unit.imports.pop_back();
    const Block statements = loaded.back().tree.statements;
    unit.echoes = !statements.empty() && statements.back()->kind == Stmt::Kind::Echo;
    loaded.clear();
    return unit;
}

void Compiler::undoLatest() {
    for (; !undoSteps.empty(); undoSteps.pop_back())
        undoSteps.back()();
}

void Compiler::load(const SourceFile& file, Grammar grammar, const FilePath& path, Module& module) {
    weightAdded += CodeCollector::weightOf(file.text.size());
    SyntaxTree tree = parse(file, grammar);
    if (&module != &entry)
        requireOnlyDeclarations(tree);
    importChain.push_back(path);
    for (const Import& import : tree.imports)
        loadImport(import, file, path);
    importChain.pop_back();
    declare(tree, module);
    loaded.push_back({std::move(tree), &module});
}

void Compiler::loadImport(const Import& import, const SourceFile& file, const FilePath& importer) {
    const ImportTarget target = locateImport(import, file, importer, entryPath);
    const FilePath& path = target.path;
    if (auto link = std::ranges::find(importChain, path.real, &FilePath::real); link != importChain.end()) {
        std::string chain;
        for (; link != importChain.end(); ++link)
            chain += link->shown + " -> ";
        failAt(file, import.span, "circular import: " + chain + path.shown);
    }

    if (!byRealPath.contains(path.real)) {
        if (importChain.size() > kMaxImportDepth)
            failAt(file, import.span, "imports are nested too deeply",
                   "the limit is " + std::to_string(kMaxImportDepth) + " files");
        requireStack(file, import.span);
        std::string text;
        if (const int error = readWholeFile(path.real, kMaxSourceBytes, text))
            failAt(file, import.span, "could not resolve '" + std::string(import.path) + "'",
                   path.shown + ": " + explainUnreadableSource(error));
        Module& module = imported.emplace_back();
        module.name = path.shown;
        undoSteps.emplace_back([this, real = path.real] { byRealPath.erase(real); });
        byRealPath[path.real] = &module;
        load(vm.program.addFile(path.shown, std::move(text)), Grammar::File, path, module);
    }

    Module* module = byRealPath[path.real];
    const auto [space, isNew] = spaces.emplace(target.namespaceName, module);
    if (isNew)
        undoSteps.emplace_back([this, name = space->first] { spaces.erase(name); });
    else if (space->second != module)
        failAt(file, import.span, "namespace '" + space->first + "' already used",
               "it stands for " + space->second->name + "; add 'as' and another name to one of the imports");
}

// A null symbol removes the name.
void Compiler::bind(SymbolTable& table, std::string_view name, Symbol* symbol) {
    const auto set = [&table, name](Symbol* value) {
        if (value)
            table[name] = value;
        else
            table.erase(name);
    };
    if (mode == Mode::Interactive)
        undoSteps.emplace_back([set, before = lookUp(table, name)] { set(before); });
    set(symbol);
}

void Compiler::declare(SyntaxTree& tree, Module& module) {
    const bool redefinable = mode == Mode::Interactive && &module == &entry;
    for (FunctionNode* function : tree.functions) {
        auto& [name, span, symbol] = function->declaration;
        const Symbol* earlier = lookUp(module.functions, name);
        if (earlier && earlier->prototype->file == tree.file)
            failAt(*tree.file, span, "duplicate function: " + std::string(name),
                   "the first is at " + placeOf(*tree.file, earlier->prototype->declaration));
        symbol = &module.symbols.emplace_back(
            Symbol{.kind = Symbol::Kind::Function,
                   .prototype = &declareFunction(vm.program, *tree.file, *function)});
        bind(module.functions, name, symbol);
        if (redefinable) {
            symbol->cell = earlier ? earlier->cell : vm.program.addCell();
            bind(module.variables, name, nullptr); // an older variable would hide it
        }
    }
    for (const Stmt* statement : tree.statements) {
        if (statement->kind != Stmt::Kind::Local || lookUp(module.variables, statement->variable.name))
            continue;
        Symbol& variable = module.symbols.emplace_back();
        if (redefinable || &module != &entry || module.variables.size() >= kMostFileVariablesInRegisters)
            variable.cell = vm.program.addCell();
        else if (mode == Mode::Library)
            variable.finalCell = vm.program.addCell();
        bind(module.variables, statement->variable.name, &variable);
    }
}

Prototype& Compiler::generate(const SyntaxTree& tree) {
    Prototype& topLevel = vm.program.addPrototype(Prototype::Kind::TopLevel, {});
    topLevel.file = tree.file;
    for (const FunctionNode* function : tree.functions)
        Generator(vm, *function->declaration.symbol->prototype).generateFunction(*function);
    Generator(vm, topLevel).generateTopLevel(tree);
    return topLevel;
}

Value run(Vm& vm, const CompiledUnit& unit) {
    for (Prototype* import : unit.imports)
        if (vm.run(*import).isFailed())
            return Value::failed();
    return vm.run(*unit.entry);
}

} // namespace ash
