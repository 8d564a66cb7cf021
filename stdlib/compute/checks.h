// What the builtins that compute on arrays share.
#pragma once

#include "stdlib/compute/pyre_library.h"
#include "vm/vm.h"

namespace ash {

// The call of a builtin that uses Pyre.
class ComputeCall : public BuiltinCall {
public:
    explicit ComputeCall(const BuiltinCall& call) : BuiltinCall(call), builtinName(call.builtin.name()) {}

    const char* name() const { return builtinName.c_str(); }

    // Null or false after raising.
    const PyreLibrary* library() const;
    bool succeeded(pyre_status status) const;

private:
    std::string builtinName;
};

// The `function` of such a builtin's entry.
template <Value (*kFunction)(const ComputeCall&)>
Value withPyre(const BuiltinCall& call) {
    return kFunction(ComputeCall(call));
}

// The position of the first element that is no number, or the count.
size_t firstNonNumber(const Array& array);

// A number is its own bits.
inline double* numbersOf(const Array& array) {
    return reinterpret_cast<double*>(array.items);
}

// Its elements are for a kernel to fill in.
Array* newResultArray(Heap& heap, size_t count);

} // namespace ash
