// The samples of one call of a model builtin as ordinary calls, which define its result.
#pragma once

#include "compiler/kernel/translate.h"
#include "stdlib/compute/checks.h"
#include "stdlib/random.h"
#include "vm/callback.h"

namespace ash {

struct SampleJob : kernel::Job {
    uint64_t count = 0;
    uint64_t repeats = 1;
    uint64_t seed = 0;
    const char* role = "model"; // what the builtin calls the function
};

class Samples {
public:
    Samples(Vm& vm, const ComputeCall& call, SampleJob& job);

    // Before calls that might change the array of elements: from now on the job has its own.
    void detachElements();

    // Each sample's result is a copy, or for a risk model a number. Value::failed() after raising.
    Value run(uint64_t index);

    // What a model yields, as it is.
    Value callModel(uint64_t index);

    // Makes the draws that follow those of a model's sample, from their start.
    void startSample(uint64_t index) {
        if (model)
            model->startSample(index);
    }

    // Raises "model (file:line) yielded FOUND for sample N, not WANTED".
    Value refuse(uint64_t index, Value culprit, const std::string& found, const std::string& wanted) const;

private:
    Value iterate(uint64_t index);
    Value callOn(Value inputs, uint64_t index);
    Value outcomeOf(Value result, uint64_t index) const;
    Value refuseResult(uint64_t index, Value result, const std::string& wanted) const;

    Vm& vm;
    const ComputeCall& call;
    SampleJob& job;
    const Root keepElements;
    bool detached = false;
    std::optional<ModelScope> model;
};

} // namespace ash
