#include "compiler/kernel/library.h"
#include "stdlib/builtins.h"
#include "stdlib/compute/checks.h"
#include "stdlib/compute/estimate.h"
#include "stdlib/compute/matrix_mul.h"
#include "stdlib/compute/models.h"
#include "stdlib/compute/progress.h"
#include "vm/call_hints.h"

namespace ash {

namespace {

Value chaosIterate(const ComputeCall& call) {
    if (!call.checkArity())
        return Value::failed();
    if (!call.args[0].isArray())
        return call.failType("data", call.args[0], "an array");
    if (call.args.size() == 3)
        return iterateStep(call);
    const Array& data = *call.args[0].array();
    if (const size_t bad = firstNonNumber(data); bad < data.count)
        return call.failType("data[" + std::to_string(bad) + "]", data.items[bad], "a number");
    uint64_t iterations = 0;
    const PyreLibrary* pyre =
        call.whole("iterations", call.args[1], 0, iterations) ? call.library() : nullptr;
    if (!pyre)
        return Value::failed();

    Array* result = newResultArray(call.vm.heap, data.count);
    Progress progress(call);
    const pyre_status status =
        pyre->pyre_chaos(numbersOf(data), numbersOf(*result), data.count, iterations, progress.options());
    return call.succeeded(status) ? Value(result) : Value::failed();
}

Value monteCarloRisk(const ComputeCall& call) {
    uint64_t iterations = 0;
    uint64_t seed = 0;
    if (!call.checkArity() || !call.whole("iterations", call.args[0], 1, iterations))
        return Value::failed();
    if (!call.args[1].isNumber())
        return call.failType("threshold", call.args[1], "a number");
    if (call.args.size() == 4)
        return riskOfModel(call);
    const PyreLibrary* pyre =
        call.args.size() == 2 || call.whole("seed", call.args[2], 0, seed) ? call.library() : nullptr;
    if (!pyre)
        return Value::failed();

    uint64_t risky = 0;
    Progress progress(call);
    if (!call.succeeded(
            pyre->pyre_monte_carlo(iterations, call.args[1].number(), seed, &risky, progress.options())))
        return Value::failed();
    return riskRecord(call.vm, iterations, risky);
}

Guess matrixMulHints(CallHints& call) {
    return call.arrayOf(call.either({kNumbers}, call.rowOf({kNumbers})));
}

// The result's array also stands for the states between steps.
Guess chaosIterateHints(CallHints& call) {
    if (call.count() != 3)
        return hints::numbers(call);
    return call.arrayOf(call.callBack(call[2], {call.elementsOf(call.arrayOf(call.element()))}));
}

// A model may take the sample's index.
Guess outcomeOf(CallHints& call, Guess model) {
    return call.either(call.callBack(model, {}), call.callBack(model, {Guess{kNumbers}}));
}

Guess monteCarloRiskHints(CallHints& call) {
    outcomeOf(call, call[3]);
    return call.unknown().only(kMaps);
}

Guess estimateHints(CallHints& call) {
    outcomeOf(call, call[2]);
    return call.unknown().only(kMaps);
}

Guess parallelMapHints(CallHints& call) {
    return call.arrayOf(call.callBack(call[1], {call.either(call.element(), call[0].only(kNumbers))}));
}

Guess simulateHints(CallHints& call) {
    return call.arrayOf(outcomeOf(call, call[2]));
}

constexpr Needs kRunsModels{.pyre = true, .codeGenerators = true};

constexpr Builtin kBuiltins[] = {
    {"matrix_mul(a, b)",
     "The product of two arrays of rows. One may be a flat array, a row for `a` or a column for `b`; the "
     "result is then flat.",
     withPyre<matrixMul>,
     2,
     kArrays,
     {.kernel = {kernel::matrixProduct}, .hints = matrixMulHints, .needs = {.pyre = true}}},
    {"chaos_iterate(data, iterations), or chaos_iterate(data, iterations, step)",
     "A new array in which each element went so many times through `step(x)`, or without one through "
     "`x = sqrt(abs(x) + 1) * 0.99999 + 0.00001`. With a step, elements may be equally long arrays of "
     "numbers.",
     withPyre<chaosIterate>,
     {2, 3},
     kArrays,
     {.hints = chaosIterateHints, .needs = kRunsModels}},
    {"estimate(samples, seed, model), or estimate(samples, seed, model, options)",
     "Summarises what `model()` yields, a number or arrays and maps of numbers, without storing the samples. "
     "Gives `samples`, and `mean`, `mean_error`, `std`, `min` and `max` in the shape of an outcome. The "
     "options "
     "are `quantiles`, `tail_of`, `histogram`, `sampling` and `error`.",
     withPyre<estimate>,
     {3, 4},
     kMaps,
     {.hints = estimateHints, .needs = kRunsModels}},
    {"monte_carlo_risk(iterations, threshold, seed), or monte_carlo_risk(iterations, threshold, seed, model)",
     "Counts the samples that exceed the threshold. Gives a map of `iterations`, `risky`, `probability` and "
     "`std_error`, and with a model also `mean`, `mean_error`, `std`, `min`, `max` and `tail_mean`. Without "
     "one, a sample is the product of two uniform numbers, and the seed may be left out for 0.",
     withPyre<monteCarloRisk>,
     {2, 4},
     kMaps,
     {.hints = monteCarloRiskHints, .needs = kRunsModels}},
    {"parallel_map(data, f), or parallel_map(n, f)",
     "A new array of `f(x)` for each element, or of `f(i)` for i from 0 to n - 1.",
     withPyre<parallelMap>,
     2,
     kArrays,
     {.hints = parallelMapHints, .needs = kRunsModels}},
    {"simulate(iterations, seed, model)",
     "The array of what `model()` yields for each sample. A model with a parameter gets the sample's index.",
     withPyre<simulate>,
     3,
     kArrays,
     {.hints = simulateHints, .needs = kRunsModels}},
};

} // namespace

BuiltinGroup kernelBuiltins() {
    return {"Heavy math", kBuiltins};
}

} // namespace ash
