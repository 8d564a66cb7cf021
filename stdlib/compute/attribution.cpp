#include "stdlib/compute/attribution.h"

#include "stdlib/compute/sample_run.h"
#include "vm/text.h"

#include <utility>

namespace ash {

namespace {

struct Site {
    const Builtin* builtin = nullptr;
    const Prototype* callee = nullptr;
    const pyre::KnownOrigin* origin = nullptr;
};

using Sites = std::unordered_map<const Instruction*, Site>;

bool isUsers(const Prototype* function) {
    return function && function->file && !function->file->builtin;
}

const char* baseName(const std::string& path) {
    return path.c_str() + (path.rfind('/') + 1);
}

const pyre::KnownOrigin* originOf(const ComputeCall& call, const Prototype* caller, const Prototype* callee) {
    const Vm& vm = call.vm;
    const std::string function = callee ? signatureOf(*callee) : "";
    const char* program = vm.scriptArguments.empty() ? "" : baseName(vm.scriptArguments[0]);
    pyre::CallNames names{program, call.name(), "", 0, function.c_str(), "", 0, 0};
    std::string outerBuiltin;
    if (isUsers(caller)) {
        names.file = baseName(caller->file->name);
        names.line = caller->file->lineOf(caller->spans[vm.pc - caller->entry].offset);
    } else if (caller && caller->file) {
        outerBuiltin = caller->file->builtin->name();
        names.builtin = outerBuiltin.starts_with('_') ? "" : outerBuiltin.c_str();
    }
    if (isUsers(callee)) {
        names.functionFile = baseName(callee->file->name);
        names.functionLine = callee->file->lineOf(callee->declaration.offset);
        names.functionColumn = callee->file->columnOf(callee->declaration.offset);
    }
    return pyreLibrary().pyre_private_origin(&names);
}

} // namespace

Attribution::Attribution(const ComputeCall& call) {
    const auto given = std::ranges::find_if(call.args, &Value::isFunction);
    const Prototype* callee = given == call.args.end() ? nullptr : given->function()->prototype;
    const Prototype* caller = call.vm.program.findPrototype(call.vm.pc);

    // What is kept with a function is freed with it, as at a prompt.
    Site unkept;
    const Prototype* keeper = isUsers(callee) ? callee : caller;
    std::shared_ptr<void>* slot = keeper ? &originsOf(const_cast<Prototype*>(keeper)) : nullptr;
    if (slot && !*slot)
        *slot = std::make_shared<Sites>();
    Site& site = slot ? (*static_cast<Sites*>(slot->get()))[call.vm.pc] : unkept;
    if (site.builtin != &call.builtin || site.callee != callee)
        site = {&call.builtin, callee, originOf(call, caller, callee)};
    pyreLibrary().pyre_private_attribute(site.origin);
    if (ScriptTrace* trace = ScriptTrace::active())
        outerCallee = std::exchange(trace->callee, callee);
}

Attribution::~Attribution() {
    if (ScriptTrace* trace = ScriptTrace::active())
        trace->callee = outerCallee;
}

} // namespace ash
