// How a builtin with deep helpers gives up: they throw, and `refusing` turns that into an error of the
// script.
#pragma once

#include "vm/process.h"
#include "vm/vm.h"

namespace ash {

struct Refusal {
    std::string reason;
    size_t line = 0; // of the text that is being read, if it matters
};

struct Interruption {};

inline void throwIfInterrupted() {
    if (interruptRequested.load(std::memory_order_relaxed))
        throw Interruption{};
}

// Text from a file or a script as a message shows it: in quotes, short, and without control characters.
std::string inQuotes(std::string_view text);

// "read_csv: prices.csv, line 3: the reason".
Value raiseRefusal(Vm& vm, std::string_view builtin, std::string_view file, const Refusal& refusal);

template <typename Body>
Value refusing(Vm& vm, std::string_view builtin, std::string_view file, Body body) {
    try {
        return body();
    } catch (const Refusal& refusal) {
        return raiseRefusal(vm, builtin, file, refusal);
    } catch (const Interruption&) {
        return vm.stop(Failure::Kind::Interrupted);
    }
}

} // namespace ash
