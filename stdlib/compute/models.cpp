#include "stdlib/compute/models.h"

#include "stdlib/arguments.h"
#include "stdlib/compute/summary.h"
#include "vm/text.h"

#include <cmath>

namespace ash {

namespace {

bool readFunction(const ComputeCall& call, const char* role, Value value, SampleJob& job) {
    job.role = role;
    job.function = value;
    if (!value.isFunction())
        call.failType(role, value, "a function");
    return value.isFunction();
}

// The first element decides whether they are numbers or state vectors.
bool readStates(const ComputeCall& call, const Array& data, SampleJob& job) {
    const auto name = [](size_t index) { return "data[" + std::to_string(index) + "]"; };
    if (data.count == 0 || !data.items[0].isArray()) {
        const size_t bad = firstNonNumber(data);
        if (bad < data.count)
            call.failType(name(bad), data.items[bad],
                          bad == 0 ? "a number or an array of numbers" : "a number");
        return job.numberElements = bad == data.count;
    }
    const size_t width = data.items[0].array()->count;
    job.stateWidth = width;
    for (size_t i = 0; i < data.count; ++i) {
        if (!data.items[i].isArray())
            return call.failType(name(i), data.items[i], "an array"), false;
        const Array& state = *data.items[i].array();
        if (state.count != width)
            return call.fail(name(i) + " has " + counted(state.count, "element") + " but data[0] has " +
                             std::to_string(width)),
                   false;
        if (const size_t bad = firstNonNumber(state); bad < width)
            return call.failType(name(i) + "[" + std::to_string(bad) + "]", state.items[bad], "a number"),
                   false;
    }
    return true;
}

} // namespace

Value iterateStep(const ComputeCall& call) {
    SampleJob job{{.kind = SampleJob::Kind::Iterate, .elements = call.args[0]}, call.args[0].array()->count};
    if (!readStates(call, *call.args[0].array(), job) ||
        !call.whole("iterations", call.args[1], 0, job.repeats) ||
        !readFunction(call, "step", call.args[2], job))
        return Value::failed();
    return runSamples(call.vm, call, job);
}

Value parallelMap(const ComputeCall& call) {
    SampleJob job{{.kind = SampleJob::Kind::Map}};
    if (!call.checkArity())
        return Value::failed();
    if (call.args[0].isArray()) {
        job.elements = call.args[0];
        job.count = call.args[0].array()->count;
        job.numberElements = firstNonNumber(*call.args[0].array()) == job.count;
    } else if (!call.args[0].isNumber()) {
        return call.failType("data", call.args[0], "an array or a count");
    } else if (!call.whole("n", call.args[0], 0, job.count)) {
        return Value::failed();
    }
    return readFunction(call, "f", call.args[1], job) ? runSamples(call.vm, call, job) : Value::failed();
}

Value simulate(const ComputeCall& call) {
    SampleJob job{{.kind = SampleJob::Kind::Simulate}};
    if (!call.checkArity() || !call.whole("iterations", call.args[0], 0, job.count) ||
        !call.whole("seed", call.args[1], 0, job.seed) || !readFunction(call, "model", call.args[2], job))
        return Value::failed();
    return runSamples(call.vm, call, job);
}

Value riskRecord(Vm& vm, uint64_t iterations, uint64_t risky) {
    const auto count = static_cast<double>(iterations);
    const double probability = static_cast<double>(risky) / count;
    return record(vm, {{"iterations", Value(count)},
                       {"risky", Value::count(risky)},
                       {"probability", Value(probability)},
                       {"std_error", Value(std::sqrt(probability * (1 - probability) / count))}});
}

Value riskOfModel(const ComputeCall& call) {
    SampleJob job{{.kind = SampleJob::Kind::Risk}};
    if (!call.whole("iterations", call.args[0], 1, job.count) ||
        !call.whole("seed", call.args[2], 0, job.seed) || !readFunction(call, "model", call.args[3], job))
        return Value::failed();
    const auto runOnHost = [](Samples& samples, uint64_t index, double* row) {
        const Value outcome = samples.run(index);
        *row = outcome.number();
        return !outcome.isFailed();
    };
    const std::optional<Summary> summary =
        summarise(call, job, {.runOnHost = runOnHost, .threshold = call.args[1].number()});
    if (!summary)
        return Value::failed();

    const ColumnSummary& found = summary->columns[0];
    const Value result = riskRecord(call.vm, job.count, found.risky);
    for (const auto& [key, value] :
         {std::pair{"mean", Value::foreign(found.mean)},
          {"mean_error", Value::foreign(found.meanError)},
          {"std", Value::foreign(found.deviation)},
          {"min", Value::foreign(found.least)},
          {"max", Value::foreign(found.most)},
          {"tail_mean", found.risky > 0 ? Value::foreign(found.riskyMean) : Value::none()}})
        store(call.vm.heap, result.map(), call.vm.program.constant(key), value);
    return result;
}

} // namespace ash
