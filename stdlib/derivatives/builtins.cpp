#include "stdlib/builtins.h"

#include "compiler/kernel/library.h"
#include "stdlib/compute/estimate.h"
#include "stdlib/derivatives/differentiated.h"
#include "stdlib/derivatives/sensitivities.h"
#include "vm/call_hints.h"

#include <algorithm>
#include <cmath>

namespace ash {

namespace {

constexpr size_t kMostNumbers = size_t{1} << 21; // of a gradient

template <Value (*kFunction)(const ComputeCall&)>
Value guarded(const BuiltinCall& call) try {
    return call.checkArity() ? call.catching("", [&] { return kFunction(ComputeCall(call)); })
                             : Value::failed();
} catch (const Raised&) {
    return Value::failed();
}

bool takesOne(Value function) {
    const Prototype& code = *function.function()->prototype;
    return code.builtin ? code.builtin->arity.allows(1) : code.arity == 1;
}

SampleJob jobFor(const ComputeCall& call, SampleJob::Kind kind, const char* role, Value function) {
    if (!function.isFunction()) {
        call.failType(role, function, "a function");
        throw Raised{};
    }
    if (!takesOne(function))
        throw Refusal{std::string(role) + " must have one parameter, which gets the inputs"};
    SampleJob job{{.kind = kind, .function = function}};
    job.role = role;
    job.count = 1;
    return job;
}

Value sensitivitiesOf(const ComputeCall& call) {
    uint64_t samples = 0, seed = 0;
    if (!call.whole("samples", call.args[0], 1, samples) || !call.whole("seed", call.args[1], 0, seed) ||
        !mayRunModel(call))
        return Value::failed();
    SampleJob job = jobFor(call, SampleJob::Kind::Risk, "model", call.args[3]);
    job.count = samples;
    job.seed = seed;
    const OptionMap options(argumentOrNone(call.args, 4), {"method", "sampling", "step"});
    job.sampling = samplingOf(options);
    const bool bumps = options.choice("method", {"pathwise", "bump"}) == 1;
    const std::optional<double> step = options.number("step");
    if (step && !(*step >= 1e-12 && *step < 1))
        options.refuse("step", "a part of each input, from 1e-12 to below 1");
    if (step && !bumps)
        throw Refusal{"the option \"step\" needs {\"method\": \"bump\"}"};

    Inputs inputs(call.vm, call.args[2], "inputs", kMostSensitivities);
    const Sensitivities found = bumps ? byBumping(call, job, inputs, step) : alongPaths(call, job, inputs);
    return record(call.vm,
                  {{"samples", Value::count(samples)},
                   {"mean", Value::foreign(found.outcome.mean)},
                   {"mean_error", Value::foreign(found.outcome.meanError)},
                   {"gradient", inputs.shapedLike([&](size_t i) { return found.gradient[i]; })},
                   {"gradient_error", inputs.shapedLike([&](size_t i) { return found.errors[i]; })}});
}

Value gradientOf(const ComputeCall& call) {
    SampleJob job = jobFor(call, SampleJob::Kind::Map, "f", call.args[0]);
    Inputs inputs(call.vm, call.args[1], "x", kMostNumbers);
    const Differentiated f(call, job, inputs, ", or use sensitivities(1, 0, x, f, {\"method\": \"bump\"})");
    f.requireKernel();
    const derivative::Runner runner = runnerFor(call);
    derivative::JumpSearch search(f.derivatives(), f.point(), runner, 1, 0);
    f.requireNone(search.search());
    const derivative::Gradient gradient(f.derivatives(), f.point(), runner);
    const SingleRow single = runSingle(gradient, runner);
    const std::span<const double> columns = std::span(single.row).subspan(gradient.firstColumn());
    if (!single.isFinished)
        f.refuseSample(0, single.site, columns);
    f.requireChecked(search, columns);
    return inputs.shapedLike([&](size_t input) { return columns[input]; });
}

Value arrayOf(Vm& vm, std::span<const double> numbers) {
    Array* array = newResultArray(vm.heap, numbers.size());
    std::ranges::copy(numbers, numbersOf(*array));
    return Value(array);
}

Value slopesOf(const ComputeCall& call) {
    const Value function = call.args[0];
    uint64_t length = 0;
    if (!call.args[2].isNone() && !call.whole("count", call.args[2], 0, length))
        return Value::failed();
    if (!function.isFunction() || !takesOne(function))
        return Value::boolean(false);
    SampleJob job = jobFor(call, SampleJob::Kind::Map, "f", function);
    job.resultLength = call.args[2].isNone() ? std::nullopt : std::optional(length);
    Inputs inputs(call.vm, call.args[1], "start", kMostNumbers);
    const Differentiated f(call, job, inputs, "");
    if (!f.isPlainlySmooth())
        return Value::boolean(false);
    const derivative::Runner runner = runnerFor(call, true);
    if (!job.resultLength) {
        const derivative::Gradient gradient(f.derivatives(), f.point(), runner);
        const SingleRow single = runSingle(gradient, runner);
        return single.isFinished ? arrayOf(call.vm, std::span(single.row).subspan(gradient.firstColumn()))
                                 : Value::none();
    }
    const std::optional<std::vector<double>> rows =
        derivative::jacobianAt(f.derivatives(), f.point(), length, runner);
    if (!rows || !std::ranges::all_of(*rows, [](double x) { return std::isfinite(x); }))
        return Value::none();
    Array* columns = newArray(call.vm.heap, inputs.numbers().size());
    for (size_t input = 0; input < inputs.numbers().size(); ++input)
        push(call.vm.heap, columns, arrayOf(call.vm, std::span(*rows).subspan(input * length, length)));
    return Value(columns);
}

Value implicitRoot(const BuiltinCall& call) {
    if (!call.checkArity())
        return Value::failed();
    return call.args[1].isNumber() ? call.args[1] : call.failType("root", call.args[1], "a number");
}

Guess sensitivitiesHints(CallHints& call) {
    call.callBack(call[3], {call[2]});
    return call.unknown();
}

} // namespace

// With these symbols, kiln can leave them out of an executable. See Needs::ownCode.
Value sensitivities(const BuiltinCall& call) asm("ash_sensitivities");
Value gradient(const BuiltinCall& call) asm("ash_gradient");
Value slopes(const BuiltinCall& call) asm("ash__slopes");

Value sensitivities(const BuiltinCall& call) {
    return guarded<sensitivitiesOf>(call);
}

Value gradient(const BuiltinCall& call) {
    return guarded<gradientOf>(call);
}

Value slopes(const BuiltinCall& call) {
    return guarded<slopesOf>(call);
}

namespace {

constexpr Needs kRunsKernels{.pyre = true, .codeGenerators = true, .ownCode = true};

constexpr Builtin kBuiltins[] = {
    {"sensitivities(samples, seed, inputs, model), or sensitivities(samples, seed, inputs, model, options)",
     "The `mean` of what `model(inputs)` yields, with its `gradient` in each number of `inputs`, the "
     "`mean_error`, "
     "the `gradient_error` and `samples`. A jump in the outcome is an error. The options are `method`, "
     "`step` and "
     "`sampling`.",
     sensitivities,
     {4, 5},
     kMaps,
     {.hints = sensitivitiesHints, .needs = kRunsKernels}},
    {"gradient(f, x)",
     "The derivatives of `f` at `x`, which is a number, or arrays and maps of them, in the shape of `x`.",
     gradient,
     2,
     kNumbers | kArrays | kMaps,
     {.needs = kRunsKernels}},
    {"_slopes(f, x, count)",
     "The derivatives of `f` in each number of `x`: numbers, or for a `count` arrays of so many. It is `no` "
     "if `f` may "
     "jump or is no kernel, and none if they are not finite here.",
     slopes,
     3,
     kArrays | kBooleans | kNones,
     {.needs = {.ownCode = true}}},
    {"_as_root_of(f, root)",
     "The root, with the derivative that keeps `f` at 0.",
     implicitRoot,
     2,
     kNumbers,
     {.kernel = {kernel::asRootOf}}},
};

} // namespace

BuiltinGroup derivativeBuiltins() {
    return {"Derivatives", kBuiltins};
}

} // namespace ash
