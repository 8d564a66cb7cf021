// Whether a function can change outer data, in any code that it can reach.
//
// The translator does not follow a sample beyond where it goes to the host. Yet a kernel may already have run
// later samples by then, on the data as it was. So the whole function is checked here, by a points-to
// analysis that takes every branch: each store must go to an array or map that the sample itself has made.
#pragma once

#include "compiler/kernel/outer_data.h"
#include "compiler/kernel/translate.h"

namespace ash::kernel {

// A change that it may make, or nothing if it certainly makes none. What that rests on becomes assumptions of
// `outer`.
std::optional<Obstacle> findOuterChange(Vm& vm, const Job& job, OuterData& outer);

// What a builtin in C++ does with the arrays, maps and functions that it is given.
enum class BuiltinEffect {
    Reads,   // what it gives is new, and may hold their elements, or the elements of those
    Selects, // likewise, and only their elements
    Changes, // its first argument, and gives that. It may store the last there, or call it on elements
    Pops,    // changes its argument, and gives an element
    Maps,
    Filters,
    Reduces,
    Calls, // any argument, with anything
};

BuiltinEffect effectOf(const Builtin& builtin);

} // namespace ash::kernel
