#include "compiler/bytecode/ash_builtins.h"

#include "compiler/bytecode/generator.h"
#include "compiler/bytecode/resolver.h"
#include "compiler/syntax/compile_error.h"
#include "compiler/syntax/parse.h"
#include "vm/text.h"

namespace ash {

namespace {

// Each file is a module of its own, so neither it nor a script sees the other's functions.
struct BuiltinFile {
    SyntaxTree tree;
    Module module{};
};

SyntaxTree parseBuiltin(Program& program, const Builtin& builtin) {
    const SourceFile& file = program.addFile("<builtin " + std::string(builtin.name()) + ">",
                                             std::string(builtin.traits.source(builtin)), &builtin);
    SyntaxTree tree = parse(file, Grammar::File);
    // There is no moment at which its top level could run.
    if (!tree.imports.empty() || !tree.statements.empty())
        failAt(file, tree.imports.empty() ? tree.statements[0]->span : tree.imports[0].span,
               "only 'forge' is allowed at the top level of a builtin");
    return tree;
}

// Returns the function that has the builtin's name.
Prototype& declareFunctions(Program& program, const Builtin& builtin, BuiltinFile& file) {
    const SourceFile& source = *file.tree.file;
    for (FunctionNode* function : file.tree.functions) {
        auto& [name, span, symbol] = function->declaration;
        symbol = &file.module.symbols.emplace_back(Symbol{
            .kind = Symbol::Kind::Function, .prototype = &declareFunction(program, source, *function)});
        if (!file.module.functions.emplace(name, symbol).second)
            failAt(source, span, "duplicate function: " + std::string(name));
    }
    const Symbol* body = lookUp(file.module.functions, builtin.name());
    if (!body || body->prototype->arity != builtin.arity.most)
        failAt(source, {},
               "this file must declare " + std::string(builtin.name()) + " with " +
                   counted(builtin.arity.most, "parameter"));
    return *body->prototype;
}

} // namespace

void compileAshBuiltins(Vm& vm, std::vector<const Builtin*> wanted) {
    Program& program = vm.program;
    std::list<BuiltinFile> files;
    try {
        // Builtins may call each other, so all are declared before any is generated.
        while (!wanted.empty()) {
            const Builtin& builtin = *wanted.back();
            wanted.pop_back();
            if (program.bodyOf(builtin))
                continue;
            BuiltinFile& file = files.emplace_back(BuiltinFile{parseBuiltin(program, builtin)});
            program.setBody(builtin, declareFunctions(program, builtin, file));
            for (const Builtin* named : resolve(vm, file.tree, file.module, {}))
                wanted.push_back(named);
        }
        for (const BuiltinFile& file : files)
            for (const FunctionNode* function : file.tree.functions)
                Generator(vm, *function->declaration.symbol->prototype).generateFunction(*function);
    } catch (...) {
        for (const BuiltinFile& file : files)
            program.forgetBody(*file.tree.file->builtin);
        throw;
    }
}

} // namespace ash
