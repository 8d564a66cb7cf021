// The trace that libpyre writes to (docs/trace.md), and its events about devices.
#pragma once

#include "runtime/trace/trace.h"

namespace pyre {

// The engine's, or the library's own from the first call on. Otherwise null.
extern std::atomic<Trace*> activeTrace;

// Opens the trace unless there is one. Throws a Failure.
Trace& requireTrace(const std::string& path);

// An event that ends now. Times are by clockSeconds().
TraceLine spanSince(const Trace& trace, const char* event, double began);

// These two do nothing without a trace.
void traceWarmUp(std::string_view target, const char* step, double began, std::string_view failure);
void traceDeviceFailure(std::string_view target, std::string_view what);

} // namespace pyre
