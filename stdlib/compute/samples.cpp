#include "stdlib/compute/samples.h"

#include "stdlib/derivatives/inputs.h"
#include "vm/operation.h"
#include "vm/text.h"

#include <algorithm>
#include <cmath>

namespace ash {

namespace {

using kernel::shallowCopy;

// The line of its `yield`, if it has just one, and else its first.
std::string sourceOf(const Prototype& function) {
    if (function.builtin)
        return std::string(function.builtin->name());
    std::vector<Span> yields;
    for (size_t i = 0; i < function.code.size(); ++i)
        if (operationOf(function.code[i]).action == Action::Return &&
            function.spans[i].offset != function.declaration.offset)
            yields.push_back(function.spans[i]);
    const Span span = yields.size() == 1 ? yields[0] : function.declaration;
    return function.file->name + ":" + std::to_string(function.file->lineOf(span.offset));
}

std::string shapeText(Value value) {
    if (!value.isArray())
        return typeWithArticle(value.type());
    const Array& array = *value.array();
    const size_t other = firstNonNumber(array);
    return other < array.count ? std::string("an array with ") + typeWithArticle(array.items[other].type())
                               : "an array of " + counted(array.count, "number");
}

} // namespace

Samples::Samples(Vm& vm, const ComputeCall& call, SampleJob& job)
    : vm(vm), call(call), job(job), keepElements(vm, job.elements) {
    if (job.isModel())
        model.emplace(vm, job.seed, job.sampling == pyre::ir::Sampling::Sobol);
}

void Samples::detachElements() {
    if (std::exchange(detached, true))
        return;
    job.elements = shallowCopy(vm, job.elements);
    keepElements.set(job.elements);
    // State vectors were checked, and have to stay so.
    if (job.stateWidth)
        for (Value& state : job.elements.array()->elements())
            state = shallowCopy(vm, state);
}

Value Samples::refuse(uint64_t index, Value culprit, const std::string& found,
                      const std::string& wanted) const {
    return call.failOn(culprit.isNumber() ? Value::none() : culprit,
                       job.role + (" (" + sourceOf(*job.function.function()->prototype)) + ") yielded " +
                           found + " for sample " + std::to_string(index) + ", not " + wanted);
}

Value Samples::refuseResult(uint64_t index, Value result, const std::string& wanted) const {
    const bool isNan = result.isNumber() && std::isnan(result.number());
    return refuse(index, result,
                  isNan                               ? "nan"
                  : job.kind == SampleJob::Kind::Risk ? typeWithArticle(result.type())
                                                      : shapeText(result),
                  wanted);
}

Value Samples::iterate(uint64_t index) {
    const Callback<1> step(vm, job.function);
    Value state = shallowCopy(vm, job.elements.array()->items[index]);
    for (uint64_t done = 0; done < job.repeats; ++done) {
        state = step(state);
        if (state.isNumber() && !job.stateWidth) [[likely]]
            continue;
        if (state.isFailed())
            return state;
        if (!job.stateWidth)
            return refuseResult(index, state, "a number");
        if (!state.isArray() || state.array()->count != *job.stateWidth ||
            firstNonNumber(*state.array()) != *job.stateWidth)
            return refuseResult(index, state, "an array of " + counted(*job.stateWidth, "number"));
        state = shallowCopy(vm, state);
    }
    return state;
}

Value Samples::callModel(uint64_t index) {
    startSample(index);
    return job.function.function()->prototype->arity == 1 ? Callback<1>(vm, job.function)(Value::count(index))
                                                          : Callback<0>(vm, job.function)();
}

Value Samples::outcomeOf(Value result, uint64_t index) const {
    if (result.isFailed() || !std::isnan(result.number()))
        return result;
    return result.isBoolean() ? Value(result.truth() ? 1.0 : 0.0)
                              : refuseResult(index, result, "a number or a boolean");
}

// Each call gets a copy, which it may change.
Value Samples::callOn(Value inputs, uint64_t index) {
    if (model)
        startSample(index);
    return outcomeOf(Callback<1>(vm, job.function)(deepCopy(vm, inputs)), index);
}

Value Samples::run(uint64_t index) {
    if (job.kind == SampleJob::Kind::Iterate)
        return iterate(index);
    if (job.passes == SampleJob::Passes::Inputs)
        return callOn(job.elements, index);
    if (job.passes == SampleJob::Passes::TwoInputs) {
        const Value upper = callOn(job.elements.array()->items[0], index);
        const Value lower = upper.isFailed() ? upper : callOn(job.elements.array()->items[1], index);
        return lower.isFailed() ? lower : outcomeOf(Value::foreign(upper.number() - lower.number()), index);
    }
    const Value result =
        model ? callModel(index)
              : Callback<1>(vm, job.function)(job.elements.isArray()
                                                  ? shallowCopy(vm, job.elements.array()->items[index])
                                                  : Value::count(index));
    return job.kind == SampleJob::Kind::Risk ? outcomeOf(result, index) : shallowCopy(vm, result);
}

} // namespace ash
