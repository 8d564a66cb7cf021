// What a script has declared: its file variables and its named functions.
#include "embedding/api/guest.h"
#include "vm/diagnostic.h"
#include "vm/suggest.h"

#include <algorithm>

using namespace ash;

namespace {

const Module& moduleOf(const ash_vm& guest) {
    require(guest.script == ash_vm::Script::Loaded, "no script is loaded");
    return guest.session.compiler.entryModule();
}

// A variable hides a function, as it does in top-level code.
const Symbol& symbolOf(const ash_vm& guest, const char* name) {
    require(name, "the name is NULL");
    const Module& module = moduleOf(guest);
    for (const SymbolTable* table : {&module.variables, &module.functions})
        if (const Symbol* symbol = lookUp(*table, name))
            return *symbol;
    Suggester suggester(name);
    for (const SymbolTable* table : {&module.variables, &module.functions})
        for (const auto& [known, symbol] : *table)
            suggester.consider(known);
    const std::string best(suggester.best());
    throw Fault{ASH_INVALID_ARGUMENT, module.name + " has no '" + name + "'" +
                                          (best.empty() ? "" : "; did you mean '" + best + "'?")};
}

Value* cellOf(const Symbol& symbol) {
    return symbol.cell ? symbol.cell : symbol.finalCell;
}

Value arrayOf(Vm& vm, std::span<const std::string_view> texts) {
    Array* array = newArray(vm.heap, texts.size());
    for (const std::string_view text : texts)
        push(vm.heap, array, vm.string(text));
    return Value(array);
}

Value sortedNames(Vm& vm, const SymbolTable& table, const SymbolTable& hiding) {
    std::vector<std::string_view> names;
    for (const auto& [name, symbol] : table)
        if (!hiding.contains(name))
            names.push_back(name);
    std::ranges::sort(names);
    return arrayOf(vm, names);
}

std::string commentAbove(const Prototype& function) {
    const SourceFile& file = *function.file;
    const std::vector<uint32_t>& starts = file.lines();
    const auto lineAt = [&](size_t index) {
        std::string_view line(file.text.data() + starts[index], starts[index + 1] - starts[index]);
        line.remove_prefix(line.find_first_not_of(" \t"));
        return line.substr(0, line.find_last_not_of("\r\n") + 1);
    };
    const size_t own = file.lineOf(function.declaration.offset) - 1;
    size_t first = own;
    while (first > 0 && lineAt(first - 1).starts_with("//"))
        --first;
    std::string comment;
    for (size_t index = first; index < own; ++index) {
        const std::string_view line = lineAt(index);
        comment.append(index > first ? "\n" : "").append(line.substr(line.starts_with("// ") ? 3 : 2));
    }
    return comment;
}

} // namespace

ash_status ash_names(ash_vm* vm, ash_value* functions, ash_value* variables) {
    return allocating(vm, __func__, [&] {
        require(functions && variables, "a place for the names is NULL");
        const Module& module = moduleOf(*vm);
        const Value ofFunctions = sortedNames(vm->session.vm, module.functions, module.variables);
        const Value ofVariables = sortedNames(vm->session.vm, module.variables, {});
        vm->handles.reserve(2);
        *functions = vm->handles.hold(ofFunctions);
        *variables = vm->handles.hold(ofVariables);
    });
}

ash_status ash_get(ash_vm* vm, const char* name, ash_value* value) {
    return guarded(vm, __func__, [&] {
        require(value, "the place for the value is NULL");
        const Symbol& symbol = symbolOf(*vm, name);
        const Value* cell = cellOf(symbol);
        *value = vm->handles.hold(cell ? *cell : vm->session.vm.program.valueOf(*symbol.prototype));
    });
}

ash_status ash_set(ash_vm* vm, const char* name, ash_value value) {
    return guarded(vm, __func__, [&] {
        require(vm->state != ash_vm::State::InHook, "the script is in the middle of writing");
        const Symbol& symbol = symbolOf(*vm, name);
        if (symbol.prototype)
            throw Fault{ASH_INVALID_ARGUMENT, name + std::string(" is a function, not a file variable")};
        const Value stored = vm->valueOf(value, "the value");
        vm->session.jit->noteStore(cellOf(symbol), stored);
        *cellOf(symbol) = stored;
    });
}

ash_status ash_describe(ash_vm* vm, ash_value function, ash_value* description) {
    return allocating(vm, __func__, [&] {
        require(description, "the place for the description is NULL");
        const Prototype& prototype = *vm->valueOf(function, "the function", kFunctions).function()->prototype;
        const Builtin* builtin = prototype.builtin;
        const bool isLambda = prototype.kind == Prototype::Kind::Lambda;
        Vm& script = vm->session.vm;
        Map* map = script.emptyMap();
        const auto add = [&](const char* key, Value value) {
            store(script.heap, map, script.string(key).string(), value);
        };
        add("name", script.string(isLambda ? "" : prototype.name));
        add("place", script.string(builtin ? "" : placeOf(*prototype.file, prototype.declaration)));
        add("comment", script.string(builtin ? builtin->summary : isLambda ? "" : commentAbove(prototype)));
        add("parameters", builtin ? Value::none() : arrayOf(script, prototype.parameters));
        *description = vm->handles.hold(Value(map));
    });
}
