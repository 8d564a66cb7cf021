#include "stdlib/builtins.h"
#include "stdlib/compute/checks.h"
#include "stdlib/compute/matrix_mul.h"
#include "stdlib/compute/models.h"
#include "stdlib/compute/progress.h"

namespace ash {

namespace {

Value chaosIterate(Vm& vm, Arguments args) {
    const ComputeCall call(vm, "chaos_iterate");
    if (!call.takes(args, 2, 3))
        return Value::failed();
    if (!args[0].isArray())
        return call.failType("data", args[0], "an array");
    if (args.size() == 3)
        return iterateStep(vm, call, args);
    const Array& data = *args[0].array();
    if (const size_t bad = firstNonNumber(data); bad < data.count)
        return call.failType("data[" + std::to_string(bad) + "]", data.items[bad], "a number");
    uint64_t iterations = 0;
    const PyreLibrary* pyre = call.whole("iterations", args[1], 0, iterations) ? call.library() : nullptr;
    if (!pyre)
        return Value::failed();

    Array* result = newResultArray(vm.heap, data.count);
    Progress progress(call.name());
    const pyre_status status =
        pyre->pyre_chaos(numbersOf(data), numbersOf(*result), data.count, iterations, progress.options());
    return call.succeeded(status) ? Value(result) : Value::failed();
}

Value monteCarloRisk(Vm& vm, Arguments args) {
    const ComputeCall call(vm, "monte_carlo_risk");
    uint64_t iterations = 0;
    uint64_t seed = 0;
    if (!call.takes(args, 2, 4) || !call.whole("iterations", args[0], 1, iterations))
        return Value::failed();
    if (!args[1].isNumber())
        return call.failType("threshold", args[1], "a number");
    if (args.size() == 4)
        return riskOfModel(vm, call, args);
    const PyreLibrary* pyre =
        args.size() == 2 || call.whole("seed", args[2], 0, seed) ? call.library() : nullptr;
    if (!pyre)
        return Value::failed();

    uint64_t risky = 0;
    Progress progress(call.name());
    if (!call.succeeded(
            pyre->pyre_monte_carlo(iterations, args[1].number(), seed, &risky, progress.options())))
        return Value::failed();
    return riskRecord(vm, iterations, risky);
}

constexpr Builtin kBuiltins[] = {
    {"matrix_mul(a, b)",
     "The product of two arrays of rows. One may be a flat array, a row for `a` or a column for `b`; the "
     "result is then flat.",
     matrixMul},
    {"chaos_iterate(data, iterations), or chaos_iterate(data, iterations, step)",
     "A new array in which each element went so many times through `step(x)`, or without one through "
     "`x = sqrt(abs(x) + 1) * 0.99999 + 0.00001`. With a step, elements may be equally long arrays of "
     "numbers.",
     chaosIterate},
    {"monte_carlo_risk(iterations, threshold, seed), or monte_carlo_risk(iterations, threshold, seed, model)",
     "Counts the samples that exceed the threshold. Gives a map of `iterations`, `risky`, `probability` and "
     "`std_error`, and with a model also `mean`, `mean_error`, `std`, `min`, `max` and `tail_mean`. Without "
     "one, a sample is the product of two uniform numbers, and the seed may be left out for 0.",
     monteCarloRisk},
    {"parallel_map(data, f), or parallel_map(n, f)",
     "A new array of `f(x)` for each element, or of `f(i)` for i from 0 to n - 1.", parallelMap},
    {"simulate(iterations, seed, model)",
     "The array of what `model()` yields for each sample. A model with a parameter gets the sample's index.",
     simulate},
};

} // namespace

BuiltinGroup kernelBuiltins() {
    return {"Heavy math", kBuiltins};
}

} // namespace ash
