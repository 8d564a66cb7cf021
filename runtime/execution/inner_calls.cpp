#include "runtime/execution/inner_calls.h"

#include "runtime/execution/record.h"
#include "runtime/support/text.h"

namespace pyre {

namespace {

constexpr uint64_t kShortCallsShown = 4;
constexpr double kShortSeconds = 1e-3;

constinit thread_local InnerCalls* outermost = nullptr;

} // namespace

InnerCalls::InnerCalls() {
    outermost = outermost ? outermost : this;
}

InnerCalls::~InnerCalls() {
    if (outermost != this)
        return;
    outermost = nullptr;
    if (shortCalls <= kShortCallsShown)
        return;
    try {
        printTraceLine(text("further short calls inside the function: {}, which took {}",
                            shortCalls - kShortCallsShown, durationText(absorbedSeconds)));
    } catch (const std::bad_alloc&) {
        return;
    }
}

bool InnerCalls::absorb(double seconds) {
    if (!outermost || seconds >= kShortSeconds || ++outermost->shortCalls <= kShortCallsShown)
        return false;
    outermost->absorbedSeconds += seconds;
    return true;
}

} // namespace pyre
