#include "runtime/math/exact.h"
#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "stdlib/clock.h"

namespace ash {

namespace {

Value input(Vm& vm, Arguments) {
    if (const int error = vm.output.flush())
        return vm.stopForOutput(error);
    std::string line;
    return vm.input.readLine(line) == Input::Result::Interrupted ? vm.stop(Failure::Kind::Interrupted)
                                                                 : vm.string(line);
}

Value argv(Vm& vm, Arguments args) {
    if (!args.empty())
        return misuse(vm, args, "argv() expects no arguments");
    Array* array = newArray(vm.heap, vm.scriptArguments.size());
    for (const std::string& argument : vm.scriptArguments)
        push(vm.heap, array, vm.string(argument));
    return Value(array);
}

Value exitScript(Vm& vm, Arguments args) {
    if (!matches<kNumber>(args))
        return misuse(vm, args, "exit(code) expected");
    // The system keeps eight bits, so 256 would read as success.
    if (!pyre::isInteger(args[0].number()) || std::fabs(args[0].number()) > 255)
        return misuse(vm, args, "exit() expects a whole number from 0 to 255");
    return vm.stop(Failure::Kind::Exit, static_cast<int>(pyre::toInteger(args[0].number()) & 255));
}

Value readClock(Vm& vm, Arguments args) {
    if (!args.empty())
        return misuse(vm, args, "clock() expects no arguments");
    return Value(secondsNow());
}

constexpr Builtin kBuiltins[] = {
    {"input()", "A line of standard input, without its line feed; an empty string at the end.", input},
    {"argv()", "A new array: the script or executable, then its arguments.", argv},
    {"exit(status)", "Ends the program with the status, from 0 to 255. It cannot be caught.", exitScript},
    {"clock()", "Seconds on a clock that never jumps. Only differences mean anything.", readClock},
};

} // namespace

BuiltinGroup processBuiltins() {
    return {"The process", kBuiltins};
}

} // namespace ash
