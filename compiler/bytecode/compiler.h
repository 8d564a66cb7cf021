// The way from source text to runnable code: load the imports, declare, resolve, generate.
#pragma once

#include "compiler/bytecode/import_path.h"
#include "compiler/bytecode/source.h"
#include "compiler/bytecode/stale_captures.h"
#include "compiler/bytecode/symbols.h"
#include "compiler/syntax/compile_error.h"
#include "vm/vm.h"

#include <functional>

namespace ash {

struct CompiledUnit {
    std::vector<Prototype*> imports; // the top-level code of each file that is new, in the order to run
    Prototype* entry = nullptr;
    bool echoes = false;              // the entry returns a value to show
    std::vector<Diagnostic> warnings; // only for an entry at a prompt
};

class Compiler {
public:
    enum class Mode {
        Script,      // one source
        Library,     // one source, whose file variables outlive its top-level code
        Interactive, // many, each seeing and redefining the variables and functions of those before
    };

    Compiler(Vm& vm, Mode mode) : vm(vm), mode(mode) {}

    // Throws CompileError or std::bad_alloc, and is then as it was before.
    CompiledUnit compile(Source source);

    // Forgets what the latest source declared and imported.
    void undoLatest();

    // Between two sources, while nothing runs: now and then frees the code that can no longer be reached.
    // Earlier units are then void, and undoLatest() does nothing.
    void freeUnused();

    const Module& entryModule() const { return entry; }
    const Namespaces& namespaces() const { return spaces; }

private:
    struct Loaded {
        SyntaxTree tree;
        Module* module;
    };

    void load(const SourceFile& file, Grammar grammar, const FilePath& path, Module& module);
    void loadImport(const Import& import, const SourceFile& file, const FilePath& importer);
    void declare(SyntaxTree& tree, Module& module);
    void bind(SymbolTable& table, std::string_view name, Symbol* symbol);
    Prototype& generate(const SyntaxTree& tree);

    Vm& vm;
    Mode mode;
    Module entry;
    FilePath entryPath;
    std::list<Module> imported;
    std::map<std::string, Module*> byRealPath;
    Namespaces spaces;
    StaleCaptures staleCaptures;
    size_t weightKept = 0;  // of the sources that freeUnused() left
    size_t weightAdded = 0; // of those since

    // For the source at hand.
    std::vector<FilePath> importChain;
    std::vector<Loaded> loaded;
    std::vector<std::function<void()>> undoSteps;
};

// Runs the imports and then the entry, up to the first failure.
Value run(Vm& vm, const CompiledUnit& unit);

} // namespace ash
