#include "vm/failure_report.h"

#include "vm/text.h"

#include <cerrno>
#include <csignal>
#include <optional>

namespace ash {

namespace {

std::string messageOf(const Failure& failure) {
    if (failure.kind == Failure::Kind::Interrupted)
        return "interrupted";
    if (failure.kind == Failure::Kind::OutputFailed)
        return std::string("could not write to standard output: ") + std::strerror(failure.code);
    const std::string prefix = failure.value.isString() ? "" : "uncaught non-string value: ";
    try {
        std::string message = prefix;
        appendText(message, failure.value, NumberStyle::Rounded);
        return message;
    } catch (const std::bad_alloc&) {
        return prefix + preview(failure.value);
    }
}

std::string frameText(const Prototype& prototype, const Instruction* place) {
    const std::string name = prototype.kind == Prototype::Kind::Named    ? prototype.name + "()"
                             : prototype.kind == Prototype::Kind::Lambda ? "a lambda"
                                                                         : "the top level";
    return "in " + name + " at " + placeOf(*prototype.file, prototype.spans[place - prototype.entry]);
}

// Among the culprits, or the elements of those.
std::optional<Value> findNoResult(const Failure& failure) {
    for (const Value& culprit : failure.culprits)
        for (const Value value : culprit.isArray() ? culprit.array()->elements() : Arguments(&culprit, 1))
            if (value.isNoResult())
                return value;
    return std::nullopt;
}

// Empty if its code is gone, as it can be at a prompt.
std::string explainNoResult(const Program& program, Value none) {
    for (const Prototype* function : program.compiledFunctions()) {
        for (size_t i = 0; i < function->code.size(); ++i) {
            if (function->code[i].opcode != Opcode::ReturnK || function->code[i].k.whole != none.bits())
                continue;
            const std::string name =
                function->kind == Prototype::Kind::Named ? function->name + "()" : "the lambda";
            const std::string place = placeOf(*function->file, function->spans[i]);
            const bool atEnd = function->spans[i].offset == function->declaration.offset;
            return std::string("the none came from ").append(name).append(" at ").append(place) +
                   (atEnd ? ", which reached its end without 'yield'" : ", where 'yield' has no value") +
                   "\nend each of its paths with 'yield' and a value";
        }
    }
    return {};
}

int reportFailure(Vm& vm) {
    const Failure& failure = vm.failure;
    if (failure.kind == Failure::Kind::Exit)
        return failure.code;
    // The reader has what it wanted, as with `| head`.
    if (failure.kind == Failure::Kind::OutputFailed && failure.code == EPIPE)
        return 128 + SIGPIPE;
    report(diagnose(vm));
    return failure.kind == Failure::Kind::Interrupted ? interruptStatus() : kErrorStatus;
}

} // namespace

Diagnostic diagnose(const Vm& vm) {
    const Failure& failure = vm.failure;
    Diagnostic diagnostic{messageOf(failure)};
    if (failure.explain)
        diagnostic.notes = failure.explain(failure);
    if (const std::optional<Value> none = findNoResult(failure))
        diagnostic.notes += (diagnostic.notes.empty() ? "" : "\n") + explainNoResult(vm.program, *none);
    if (failure.depth == 0)
        return diagnostic;

    const Prototype& innermost = vm.program.prototypeAt(failure.trace[0]);
    diagnostic.file = innermost.file;
    diagnostic.span = innermost.spans[failure.trace[0] - innermost.entry];
    if (failure.depth == 1)
        return diagnostic;
    for (size_t frame = 0; frame < failure.depth; ++frame) {
        if (frame == Failure::kTraceEnd && failure.depth > failure.trace.size()) {
            diagnostic.trace.push_back("... " + counted(failure.depth - failure.trace.size(), "more call") +
                                       " ...");
            frame = failure.depth - Failure::kTraceEnd;
        }
        const Instruction* place = failure.trace[Failure::traceSlot(frame)];
        diagnostic.trace.push_back(frameText(vm.program.prototypeAt(place), place));
    }
    return diagnostic;
}

int conclude(Vm& vm, Value result) {
    // First, or the signal that ended the run would cut its output short too.
    if (result.isFailed() && vm.failure.kind == Failure::Kind::Interrupted)
        vm.interruptRequested = false;
    const int flushError = vm.output.flush();
    const int status = result.isFailed() ? reportFailure(vm) : 0;
    if (flushError == 0)
        return status;
    vm.stopForOutput(flushError);
    const int flushStatus = reportFailure(vm);
    return status != 0 ? status : flushStatus;
}

int concludeWithLine(Vm& vm, std::string_view text) {
    const int error = vm.output.writeLine(text);
    return conclude(vm, error == 0 ? Value::none() : vm.stopForOutput(error));
}

} // namespace ash
