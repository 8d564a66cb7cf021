// Turns a function, as it is now with all that it can reach, into kernel IR.
//
// A kernel runs one sample: one call of the function. The translator executes the bytecode symbolically
// (symbolic.h), and writes the IR that would compute each value. Calls are inlined. Maps and short arrays
// that the sample makes are replaced by their items. Values from outside are copied into the kernel's data,
// so only their types shape its code. Where the function would raise, the kernel marks the sample as failed,
// and the host runs it again as an ordinary call to get the real error. Where the function does something
// that no kernel can, the kernel hands the sample over, and the host runs it likewise.
#pragma once

#include "compiler/kernel/outline.h"
#include "compiler/kernel/shape.h"
#include "runtime/ir/kernel.h"
#include "vm/vm.h"

#include <memory>
#include <optional>

namespace ash::kernel {

class OuterData;

struct Job {
    enum class Kind : uint8_t { Iterate, Map, Simulate, Risk };

    // For derivatives, `elements` is the function's argument. Of a pair of them, the outcome is the
    // difference between two calls on the same draws.
    enum class Passes : uint8_t { AsUsual, Inputs, TwoInputs };

    Kind kind = Kind::Map;
    Value function = Value::none();
    Value elements = Value::none();           // for Map, an array; without one the function gets the index
    bool numberElements = false;              // all are numbers, and come as the kernel's input
    std::optional<size_t> stateWidth{};       // for Iterate, the length of each state vector
    std::shared_ptr<const Outline> outline{}; // for Risk, of each outcome; without one it is a number
    pyre::ir::Sampling sampling{};
    Passes passes = Passes::AsUsual;
    std::optional<size_t> resultLength{}; // with Inputs, if the function yields an array and not a number

    bool isModel() const { return kind == Kind::Simulate || kind == Kind::Risk; }
};

// Something in the function that a kernel cannot do.
struct Obstacle {
    std::string what;
    std::string advice;
    const SourceFile* file = nullptr;
    Span span{};
    bool isForeseen = false; // a sample that it hands over runs only code that was translated

    // "main.ash:12: what; advice"
    std::string text() const;
    bool isSameAs(const Obstacle& other) const; // on the same line
};

struct Translation {
    // If there is an obstacle, or the budget ran out, the other fields mean nothing.
    std::vector<Obstacle> obstacles{};
    bool overBudget = false;

    pyre::ir::Kernel kernel{};
    std::vector<uint64_t> data{};
    Shape shape{};
    size_t fixedWidth = 1;
    std::optional<size_t>
        widthWord{};                // if results vary in length, the word of `data` to take the row's width
    std::vector<String*> strings{}; // by their numbers in the kernel

    // Why a sample goes to the host, by the number of a HandOver. The first is for one that fails in the
    // kernel and raises no error.
    std::vector<Obstacle> sites{};
    bool handsOver = false; // so the function may print, or do anything else but change outer data

    std::shared_ptr<OuterData> outer{}; // what the kernel reads, and what it takes for granted
    size_t valuesRead = 0;              // as the budget counts them
};

// Gives up as over budget rather than look at more than `budget` outer values. Allocates, but never collects.
Translation translate(Vm& vm, const Job& job, size_t budget);

// A kernel for this process's CPU that reads outer data where it lies, so that a call costs nothing for what
// it leaves unread. It fails a sample that meets an unexpected type. Not every function has one.
std::optional<Translation> translateInPlace(Vm& vm, const Job& job);

// A change that the function may make to outer data, if there is any.
std::optional<Obstacle> outerChangeOf(Vm& vm, const Job& job);

enum class Reuse { Done, DoesNotFit, OverBudget };

// Gives the translation the data of another call, whose job differs only in its function and elements.
Reuse reuse(Translation& translation, const Job& job, size_t budget);

// Frees its data, until it is reused.
void releaseData(Translation& translation);

} // namespace ash::kernel
