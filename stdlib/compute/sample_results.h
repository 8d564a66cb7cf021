// The array that a model builtin gives, filled from a kernel's rows and from ordinary calls, in any order.
#pragma once

#include "stdlib/compute/samples.h"

#include <memory>

namespace ash {

class SampleResults {
public:
    SampleResults(Vm& vm, size_t count);

    void store(uint64_t index, Value value);

    // Makes the kernel's output rows, and tells the translation their width. False after raising.
    bool prepare(const ComputeCall& call, kernel::Translation& translation, pyre_kernel_call& request);

    Value finish();

private:
    Vm& vm;
    size_t count;
    Array* results;
    Array* strays; // indices and values that must be kept alive while the kernel writes into `results`
    const Root keepResults;
    const Root keepStrays;

    const kernel::Translation* translation = nullptr;
    std::unique_ptr<double[]> rows; // none if the results are numbers, which the kernel writes in place
    size_t width = 1;
};

} // namespace ash
