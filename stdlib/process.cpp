#include "base/clock.h"
#include "runtime/math/exact.h"
#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "vm/call_hints.h"

namespace ash {

namespace {

Value input(const BuiltinCall& call) {
    if (const int error = call.vm.output.flush())
        return call.vm.stopForOutput(error);
    std::string line;
    return call.vm.input.readLine(line) == Input::Result::Interrupted
               ? call.vm.stop(Failure::Kind::Interrupted)
               : call.vm.string(line);
}

Value argv(const BuiltinCall& call) {
    if (!call.args.empty())
        return call.misuse("argv() expects no arguments");
    Array* array = newArray(call.vm.heap, call.vm.scriptArguments.size());
    for (const std::string& argument : call.vm.scriptArguments)
        push(call.vm.heap, array, call.vm.string(argument));
    return Value(array);
}

Value exitScript(const BuiltinCall& call) {
    if (!matches<kNumber>(call.args))
        return call.misuse("exit(code) expected");
    // The system keeps eight bits, so 256 would read as success.
    if (!pyre::isInteger(call.args[0].number()) || std::fabs(call.args[0].number()) > 255)
        return call.misuse("exit() expects a whole number from 0 to 255");
    return call.vm.stop(Failure::Kind::Exit, static_cast<int>(pyre::toInteger(call.args[0].number()) & 255));
}

Value readClock(const BuiltinCall& call) {
    if (!call.args.empty())
        return call.misuse("clock() expects no arguments");
    return Value(base::clockSeconds());
}

constexpr Builtin kBuiltins[] = {
    {"input()",
     "A line of standard input, without its line feed; an empty string at the end.",
     input,
     {0, Arity::kUnlimited},
     kStrings},
    {"argv()",
     "A new array: the script or executable, then its arguments.",
     argv,
     0,
     kArrays,
     {.hints = hints::strings}},
    {"exit(status)", "Ends the program with the status, from 0 to 255. It cannot be caught.", exitScript, 1,
     kNones},
    {"clock()", "Seconds on a clock that never jumps. Only differences mean anything.", readClock, 0,
     kNumbers},
};

} // namespace

BuiltinGroup processBuiltins() {
    return {"The process", kBuiltins};
}

} // namespace ash
