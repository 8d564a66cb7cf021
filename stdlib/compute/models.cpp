#include "stdlib/compute/models.h"

#include "stdlib/arguments.h"
#include "stdlib/compute/sample_run.h"
#include "stdlib/numbers/conditioning.h"
#include "vm/text.h"

#include <algorithm>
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

// Squares of outcomes near 1e-170 or 1e160 leave the range of doubles. The samples are then run again, scaled
// by a power of two, which only a model without any effect allows. False after raising.
bool rescaleIfOutOfRange(Vm& vm, const ComputeCall& call, SampleJob& job, pyre_tally& tally) {
    const double largest = std::max(std::fabs(tally.min), std::fabs(tally.max));
    const bool isSound = std::isfinite(tally.sum) && (tally.min == tally.max || isInSafeRange(tally.spread));
    if (isSound || !std::isfinite(largest))
        return true;
    if (const kernel::Translation translation = kernel::translate(vm, job, SIZE_MAX);
        !translation.obstacles.empty() || translation.handsOver) {
        call.fail("outcomes as " + std::string(largest < 1 ? "small" : "large") + " as " + exactly(largest) +
                  " put their squares out of range, so there is no std; scale what the model yields");
        return false;
    }
    job.scale = std::ldexp(1.0, std::clamp(-std::ilogb(largest), -1000, 1000));
    job.threshold *= job.scale;
    return !runSamples(vm, call, job, &tally).isFailed();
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
    job.threshold = call.args[1].number();
    pyre_tally tally{};
    tally.size = sizeof tally;
    if (!call.whole("iterations", call.args[0], 1, job.count) ||
        !call.whole("seed", call.args[2], 0, job.seed) || !readFunction(call, "model", call.args[3], job) ||
        runSamples(call.vm, call, job, &tally).isFailed())
        return Value::failed();
    pyre_tally scaled = tally;
    if (!rescaleIfOutOfRange(call.vm, call, job, scaled))
        return Value::failed();

    const auto count = static_cast<double>(job.count);
    const auto meanOf = [&](double sum, double scaledSum, double terms) {
        return Value::foreign(std::isfinite(sum) ? sum / terms : scaledSum / terms / job.scale);
    };
    const double deviation = job.count > 1 ? std::sqrt(scaled.spread / (count - 1)) / job.scale : 0;
    const Value tailMean = meanOf(tally.tail_sum, scaled.tail_sum, static_cast<double>(tally.risky));
    const Value result = riskRecord(call.vm, job.count, tally.risky);
    for (const auto& [key, value] : {std::pair{"mean", meanOf(tally.sum, scaled.sum, count)},
                                     {"mean_error", Value::foreign(deviation / std::sqrt(count))},
                                     {"std", Value::foreign(deviation)},
                                     {"min", Value::foreign(tally.min)},
                                     {"max", Value::foreign(tally.max)},
                                     {"tail_mean", tally.risky > 0 ? tailMean : Value::none()}})
        store(call.vm.heap, result.map(), call.vm.program.constant(key), value);
    return result;
}

} // namespace ash
