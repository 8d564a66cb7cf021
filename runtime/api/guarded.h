// The edge of the library, which no exception crosses.
#pragma once

#include "runtime/devices/failure.h"
#include "runtime/devices/host.h"

#include <string_view>

namespace pyre {

// Turns the exception that is being handled into a status and this thread's error message.
pyre_status reportException() noexcept;

template <typename Action>
pyre_status guarded(Action action) noexcept {
    const StandardFloats floats;
    try {
        action();
        return PYRE_OK;
    } catch (...) {
        return reportException();
    }
}

// Cuts what does not fit.
template <size_t Size>
void copyText(char (&into)[Size], std::string_view from) {
    into[from.copy(into, Size - 1)] = '\0';
}

} // namespace pyre
