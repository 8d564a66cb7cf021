// The numbers that derivatives are taken in, among whatever else a script passes with them.
#pragma once

#include "vm/callback.h"

#include <functional>

namespace ash {

// Holds a copy of its own, in which no array or map stands twice. So each number is an input by itself, and
// is not mistaken for outer data that the function reads by another name.
class Inputs {
public:
    // `name` is that of the argument. Throws a Refusal for over `most` numbers, or arrays and maps without
    // end.
    Inputs(Vm& vm, Value given, const char* name, size_t most);

    const Value& copy() const { return root; }
    const std::vector<double>& numbers() const { return given; }

    // Changes the copy.
    void set(size_t input, double number) { *cells[input] = Value(number); }

    // New arrays and maps like the copy, with those numbers, and none for each other value.
    Value shapedLike(const std::function<double(size_t input)>& numberOf) const;

    // In backticks, such as `spots[2]`.
    std::string nameOf(size_t input) const;

    // Of each input: itself, or the earlier one that it mirrors in a symmetric matrix.
    std::vector<size_t> twins;

private:
    void collect(Value& value);
    void findTwins(const Array& rows, size_t first);

    Vm& vm;
    const char* name;
    Value root;
    const Root keepRoot;
    std::vector<Value*> cells;
    std::vector<double> given;
};

// Of arrays and maps at any depth, within the limits of Inputs.
Value deepCopy(Vm& vm, Value value);

} // namespace ash
