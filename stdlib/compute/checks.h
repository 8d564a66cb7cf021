// Argument checks and errors of the compute builtins. Every message starts with the builtin's name.
#pragma once

#include "stdlib/compute/pyre_library.h"
#include "vm/memory_limit.h"
#include "vm/vm.h"

namespace ash {

// Each check that answers false or null has raised.
class ComputeCall {
public:
    ComputeCall(Vm& vm, const char* name) : vm(vm), builtinName(name) {}

    const char* name() const { return builtinName; }

    Value fail(const std::string& problem) const;
    Value fail(const std::string& problem, MemoryLimit passed) const;
    Value failOn(Value culprit, const std::string& problem) const;
    Value failType(const std::string& argument, Value found, const char* wanted) const;

    bool takes(Arguments arguments, size_t least, size_t most) const;

    // A whole number from `least` to 2^53.
    bool whole(const char* argument, Value value, uint64_t least, uint64_t& result) const;

    const PyreLibrary* library() const;
    bool succeeded(pyre_status status) const;

private:
    Vm& vm;
    const char* builtinName;
};

// The position of the first element that is no number, or the count.
size_t firstNonNumber(const Array& array);

// A number is its own bits.
inline double* numbersOf(const Array& array) {
    return reinterpret_cast<double*>(array.items);
}

// Its elements are for a kernel to fill in.
Array* newResultArray(Heap& heap, size_t count);

} // namespace ash
