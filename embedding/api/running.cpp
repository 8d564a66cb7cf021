// Loading and calling: the functions of ash.h that run the script's code.
#include "base/standard_floats.h"
#include "embedding/api/guest.h"
#include "vm/callback.h"
#include "vm/failure_report.h"

#include <algorithm>

using namespace ash;

namespace {

// For its scope, the thread is as a script expects it, whatever the host has set.
class Running {
public:
    explicit Running(ash_vm& guest)
        : guest(guest), isOutermost(checkState(guest)), state(guest.state, ash_vm::State::Running),
          flag(base::threadCancellation, guest.cancelled.get()),
          floor(guest.session.vm.stackFloor, nativeStackFloor()),
          locale(guest.hostLocale, uselocale(plainLocale())) {
        if (!isOutermost)
            return;
        guest.cancelled->store(false, std::memory_order_relaxed);
        guest.session.vm.top = guest.session.vm.stack.bottom();
    }
    ~Running() { uselocale(guest.hostLocale); }
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;

    // Hands the result to the host, or throws the failure.
    void conclude(Value result, ash_value* place) const {
        if (result.isFailed())
            throw faultOf(guest.session.vm);
        if (place)
            *place = guest.handles.hold(result);
    }

private:
    static bool checkState(const ash_vm& guest) {
        require(guest.state != ash_vm::State::Running, "another thread is using the VM");
        require(guest.state != ash_vm::State::InHook, "the script is in the middle of writing");
        return guest.state == ash_vm::State::Idle;
    }

    static locale_t plainLocale() {
        static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
        return plain;
    }

    static Fault faultOf(const Vm& vm) {
        Diagnostic diagnostic = diagnose(vm);
        if (vm.failure.kind == Failure::Kind::Exit) {
            diagnostic.message = "the script tried to exit with status " + std::to_string(vm.failure.code);
            diagnostic.notes = "it may not end the program that has loaded it; use 'yield' or 'raise'";
        }
        return {vm.failure.kind == Failure::Kind::Interrupted ? ASH_CANCELLED : ASH_ERROR,
                render(diagnostic, false)};
    }

    ash_vm& guest;
    const bool isOutermost;
    const Override<ash_vm::State> state;
    const Override<std::atomic<bool>*> flag;
    const Override<const char*> floor;
    const Override<locale_t> locale;
    const base::StandardFloats floats;
};

template <typename Read>
void load(ash_vm& guest, const char* name, Read read, ash_value* echo) {
    require(name, "the name is NULL");
    require(guest.state == ash_vm::State::Idle, "nothing can be loaded while the script runs");
    require(guest.options.interactive || guest.script == ash_vm::Script::Absent,
            "a VM that is not interactive takes one source");
    const Running running(guest);
    Session& session = guest.session;
    if (isBelow(session.vm.stackFloor))
        running.conclude(session.vm.raiseStackOverflow(), nullptr);
    session.vm.scriptArguments[0] = name;
    CompiledUnit unit;
    try {
        Source source = read();
        guest.script = guest.options.interactive ? ash_vm::Script::Loaded : ash_vm::Script::Failed;
        if (guest.options.interactive)
            session.compiler.freeUnused();
        unit = session.compiler.compile(std::move(source));
    } catch (const CompileError& error) {
        throw Fault{*guest.cancelled ? ASH_CANCELLED : ASH_ERROR, render(error.diagnostic, false)};
    }
    for (const Diagnostic& warning : unit.warnings)
        session.vm.output.writeError(render(warning, false));
    running.conclude(session.run(unit), echo);
    guest.script = ash_vm::Script::Loaded;
}

// The function and its arguments go on the stack, as for a call in the script.
Value call(ash_vm& guest, Value function, std::span<const ash_value> given) {
    Vm& vm = guest.session.vm;
    Prototype& prototype = *function.function()->prototype;
    Value* const registers = vm.top + 2;
    if (!vm.stack.reach(registers + std::max<size_t>(prototype.registers, given.size())) ||
        isBelow(vm.stackFloor))
        return vm.raiseStackOverflow();
    for (size_t i = 0; i < given.size(); ++i)
        registers[i] = guest.valueOf(given[i], "an argument");
    const Arguments arguments(registers, given.size());
    const Root keep(vm, function);
    if (prototype.arity != arguments.size()) {
        vm.top = registers + arguments.size();
        return callIndirectly(vm, function, arguments);
    }
    if (std::optional<Jit>& jit = guest.session.jit)
        jit->noteArguments(prototype, arguments);
    std::copy_n(function.function()->captured(), prototype.captures, registers + arguments.size());
    return vm.enter(prototype, registers);
}

} // namespace

ash_status ash_load_file(ash_vm* vm, const char* path) {
    return guarded(vm, __func__, [&] { load(*vm, path, [&] { return readSource(path); }, nullptr); });
}

ash_status ash_load_text(ash_vm* vm, const char* name, const char* text, size_t length, ash_value* echo) {
    return guarded(vm, __func__, [&] {
        require(text || length == 0, "the text is NULL");
        const Grammar grammar = vm->options.interactive ? Grammar::Prompt : Grammar::File;
        load(
            *vm, name,
            [&] { return Source{name, std::string(std::string_view(text, length)), false, grammar}; }, echo);
    });
}

ash_status ash_call(ash_vm* vm, ash_value function, const ash_value* arguments, size_t count,
                    ash_value* result) {
    return guarded(vm, __func__, [&] {
        require(arguments || count == 0, "the arguments are NULL");
        const Running running(*vm);
        const Value callee = vm->valueOf(function, "the function", kFunctions);
        const Value outcome = call(*vm, callee, {arguments, count});
        running.conclude(outcome, result);
    });
}
