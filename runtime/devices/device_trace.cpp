#include "runtime/devices/device_trace.h"

#include "runtime/devices/failure.h"
#include "runtime/devices/fleet.h"
#include "runtime/devices/host.h"

namespace pyre {

constinit std::atomic<Trace*> activeTrace = nullptr;

TraceLine spanSince(const Trace& trace, const char* event, double began) {
    TraceLine line(event);
    line.number("t", trace.at(began)).number("ns", Trace::nanoseconds(clockSeconds() - began));
    return line;
}

Trace& requireTrace(const std::string& path) {
    if (Trace* trace = activeTrace.load(std::memory_order_acquire))
        return *trace;
    static const std::string problem = [&] {
        std::string reason;
        activeTrace = Trace::open(path, reason);
        guardProcessExit(); // so that the runtime has its say before the trace ends
        return reason;
    }();
    if (!problem.empty())
        throw Failure(PYRE_BAD_ENVIRONMENT, problem);
    return *activeTrace;
}

void traceWarmUp(std::string_view target, const char* step, double began, std::string_view failure) {
    if (Trace* trace = activeTrace)
        trace->write(spanSince(*trace, "warmup", began)
                         .string("target", target)
                         .string("step", step)
                         .remark("failure", failure));
}

void traceDeviceFailure(std::string_view target, std::string_view what) {
    if (Trace* trace = activeTrace)
        trace->write(TraceLine("failure")
                         .number("t", trace->now())
                         .string("kind", "device")
                         .string("message", what)
                         .string("target", target));
}

} // namespace pyre
