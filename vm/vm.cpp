#include "vm/vm.h"

#include "vm/collector.h"
#include "vm/limits.h"
#include "vm/memory_limit.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>

namespace ash {

Vm::Vm(std::span<const BuiltinGroup> builtins, int outputDescriptor)
    : output(outputDescriptor), builtins(builtins), noKeys(program.keyTable({})),
      outOfMemoryText(program.constant(kOutOfMemoryMessage)) {
    const char* stress = std::getenv("ASH_GC_STRESS");
    heap.setStress(stress && std::string_view(stress) == "1");
    for (size_t byte = 0; byte < characters.size(); ++byte)
        characters[byte] = program.constant(std::string(1, static_cast<char>(byte)));
    for (size_t type = 0; type < typeNames.size(); ++type)
        typeNames[type] = program.constant(typeName(static_cast<Type>(type)));
}

const Builtin* Vm::findBuiltin(std::string_view name, bool privateToo) const {
    for (const BuiltinGroup& group : builtins)
        for (const Builtin& builtin : group.builtins)
            if (builtin.signature[0] == name[0] && builtin.name() == name)
                return privateToo || !builtin.isPrivate() ? &builtin : nullptr;
    return nullptr;
}

Value Vm::run(Prototype& topLevel) {
    try {
        // A call through a builtin takes that builtin's arguments and roots as well.
        const size_t perCall = program.largestFunction() + ValueStack::kSlack;
        stack.reserve(program.largestTopLevel() + std::max(kMinStackValues, kMinCallDepth * perCall));
        if (accelerator)
            accelerator->beforeRun();
    } catch (const std::bad_alloc&) {
        return raiseOutOfMemory();
    }
    Value* registers = stack.bottom() + 1;
    if (!stack.reach(registers + topLevel.registers))
        return raiseStackOverflow();
    return enter(topLevel, registers);
}

void Vm::blame(const Builtin& builtin) {
    if (!failure.builtin && failure.depth == 0)
        failure.builtin = &builtin;
}

// A builtin written in Ash has no frames in a trace. An error from a function that it called back has one
// already, and stays that function's.
void Vm::traceFailure(const Prototype& function) {
    if (!function.file->builtin)
        failure.addToTrace(pc);
    else if (failure.depth == 0)
        adoptError(*this, *function.file->builtin);
}

Value Vm::stop(Failure::Kind kind, int code) {
    failure.kind = kind;
    failure.code = code;
    failure.value = Value::none();
    failure.explain = nullptr;
    failure.builtin = nullptr;
    failure.culprits.clear();
    failure.depth = 0;
    return Value::failed();
}

Value Vm::stopForOutput(int error) {
    return error == EINTR ? stop(Failure::Kind::Interrupted) : stop(Failure::Kind::OutputFailed, error);
}

Value Vm::raise(Value value) {
    stop(Failure::Kind::Error);
    failure.value = value;
    return Value::failed();
}

Value Vm::raise(std::string_view message, Failure::Explain explain, Arguments culprits) {
    raise(string(message));
    failure.culprits.assign(culprits.begin(), culprits.end());
    failure.explain = explain;
    return Value::failed();
}

Value Vm::raiseOutOfMemory() {
    heap.requestCollection();
    raise(Value(outOfMemoryText));
    blameLimit(failure, takePassedLimit());
    return Value::failed();
}

Value Vm::raiseStackOverflow() {
    return raise(kStackOverflowMessage);
}

void Vm::collect() {
    stack.clearAbove(top, std::max(program.largestFunction(), program.largestTopLevel()));
    heap.clearMarks();
    try {
        Collector collector(heap);
        collector.mark({stack.bottom(), top});
        collector.mark(hostValues);
        program.markRoots(collector);
        collector.finish();
    } catch (const std::bad_alloc&) {
        heap.keepEverything();
        throw;
    }
    heap.releaseUnmarked();
}

} // namespace ash
