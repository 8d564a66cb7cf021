#include "compiler/native/jit_trace.h"

#include "compiler/native/analysis/program_analysis.h"
#include "vm/text.h"

namespace ash {

namespace {

using pyre::TraceLine;

// Under --jit=always, a long script has thousands of units. The others keep their bytecode.
constexpr uint64_t kMostListingNanoseconds = 5'000'000'000;

std::string idOf(ScriptTrace& script, const JitUnit& unit) {
    const Prototype& function = *unit.function;
    const bool topLevel = function.kind == Prototype::Kind::TopLevel;
    return "jit:" + std::to_string(script.placeOf(function.file, function.declaration).file + 1) + ":" +
           (topLevel ? "top" : std::to_string(function.declaration.offset)) +
           (unit.loop ? ":" + std::to_string(*unit.loop) : "");
}

std::span<const Instruction> instructionsOf(const JitUnit& unit) {
    for (const Loop& loop : unit.loop ? findLoops(*unit.function) : std::vector<Loop>()) {
        if (loop.first == unit.loop)
            return unit.function->code.subspan(loop.first, loop.size());
    }
    return unit.function->code;
}

void refuseAll(ScriptTrace& script, const std::vector<const Prototype*>& functions,
               const std::string& reason) {
    for (const Prototype* function : functions) {
        if (function->kind != Prototype::Kind::TopLevel && !script.ranAsKernel(*function))
            script.refuse("native", *function, reason);
    }
}

} // namespace

void JitTrace::noteCompiled(const JitRequest& request, const JitResult& result, uint64_t began,
                            uint64_t length) {
    TraceLine line("compile");
    line.number("t", began).number("ns", length).string("compiler", "JIT");
    line.string("unit", idOf(script, request.units.front())).remark("failure", result.error);
    if (request.units.size() > 1)
        line.string("name", counted(request.units.size(), "unit") + " at once");
    script.output().write(line);
    if (!result.error.empty()) {
        failure = "the JIT cannot run: " + result.error;
        script.fail("fallback", failure, nullptr, {});
    }
    native.insert(result.lowered.begin(), result.lowered.end());
    for (size_t index = 0; index < request.units.size(); ++index) {
        const JitUnit& unit = request.units[index];
        const bool alone = request.units.size() == 1;
        script.describe({idOf(script, unit), unit.loop ? "loop" : "function", *unit.function,
                         instructionsOf(unit), alone ? result.lowered : std::vector<const Prototype*>()});
        if (index < result.code.size() && result.code[index])
            compiled[unit] = request.distrust;
        else if (result.error.empty())
            tooLarge.insert(unit.function);
    }
}

void JitTrace::finish(NativeCompiler* compiler, const std::vector<const Prototype*>& functions,
                      const std::string& cold) {
    for (const Prototype* function : functions) {
        if (tooLarge.contains(function))
            script.refuse("native", *function,
                          native.contains(function)
                              ? "it is too large as a whole, so only loops of it were compiled"
                              : "it is too large");
        else if (!native.contains(function))
            refuseAll(script, {function}, failure.empty() ? cold : failure);
    }
    if (!compiler || compiled.empty())
        return;
    pyre::Trace& trace = script.output();
    const uint64_t began = trace.now();
    for (const auto& [unit, distrust] : compiled) {
        if (trace.now() - began > kMostListingNanoseconds)
            break;
        for (const pyre::CodeListing& stage :
             compiler->explain({functions, {unit}, distrust, 0, {}}, script.files()))
            trace.write(stage.event(idOf(script, unit)));
    }
    trace.write(TraceLine("compile")
                    .number("t", began)
                    .number("ns", trace.now() - began)
                    .string("compiler", "JIT")
                    .string("unit", "listings")
                    .string("name", "the listings for this trace"));
}

void traceInterpreted(ScriptTrace& script, const Program& program, const std::string& reason) {
    refuseAll(script, program.compiledFunctions(), reason);
}

} // namespace ash
