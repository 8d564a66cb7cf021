// The array that a model builtin gives, filled from a kernel's rows and from ordinary calls, in any order.
#pragma once

#include "stdlib/compute/samples.h"

#include <cstdlib>
#include <memory>

namespace ash {

class SampleResults {
public:
    SampleResults(Vm& vm, const ComputeCall& call, size_t count);

    void store(uint64_t index, Value value);

    // Makes the kernel's output rows, unless it needs windows. False after raising.
    bool prepare(kernel::Translation& translation, pyre_kernel_call& request);

    // Whether the rows vary in length, or are too many to keep beside the results.
    bool needsWindows() const;

    // As pyre_kernel_call::open_window. Tells the translation the rows' width.
    void openWindow(pyre_window& window);

    Value finish();

private:
    // Of the parts of results that vary, in numbers.
    struct Widths {
        size_t shortest = SIZE_MAX;
        size_t longest = 0;
        size_t total = 0;
    };

    size_t evenRows() const;
    double* makeRows(size_t numbers);
    Widths takeRows(size_t end);

    Vm& vm;
    const ComputeCall& call;
    size_t count;
    Array* results;
    Array* strays; // indices and values that must be kept alive while the kernel writes into `results`
    const Root keepResults;
    const Root keepStrays;

    kernel::Translation* translation = nullptr;
    bool hasGarbage = false;
    bool hasRows = false; // not if the results are numbers, which the kernel writes in place
    std::unique_ptr<double, void (*)(void*)> rows{nullptr, std::free};
    size_t room = 0;  // in numbers
    size_t first = 0; // the sample of the first row
    size_t width = 1;
    size_t numbersTaken = 0;
};

} // namespace ash
