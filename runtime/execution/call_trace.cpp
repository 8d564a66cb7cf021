#include "runtime/execution/call_trace.h"

#include "runtime/devices/host.h"

#include <utility>

namespace pyre {

namespace {

constexpr size_t kUsualPredictionBytes = 96;

constinit std::atomic<uint64_t> callCount = 0;
constinit thread_local CallTrace* innermost = nullptr;

const char* describe(PieceStatus status) {
    switch (status) {
    case PieceStatus::Done: break;
    case PieceStatus::Cancelled: return "called off";
    case PieceStatus::OutOfMemory: return "ran out of memory";
    case PieceStatus::DeviceLost: return "the device was lost";
    }
    return "";
}

} // namespace

CallTrace::CallTrace(Trace& trace, const Work& work, const Caller& caller)
    : trace(trace), work(work), id(++callCount), outer(std::exchange(innermost, this)), caller(caller),
      site(trace.script()  ? trace.script()->callSite()
           : caller.origin ? caller.origin->site
                           : SourcePlace()),
      began(trace.now()) {
    trace.callsRunning.fetch_add(1, std::memory_order_relaxed);
}

CallTrace::~CallTrace() {
    trace.callsRunning.fetch_sub(1, std::memory_order_relaxed);
    innermost = outer;
}

CallTrace* CallTrace::current() {
    return innermost;
}

void CallTrace::begin() {
    if (work.op == Op::Kernel)
        function = trace.script()  ? trace.script()->describeCallee("")
                   : caller.origin ? caller.origin->functionUnit
                                   : "";
    if (!outer)
        trace.write(opening("begin", began));
}

void CallTrace::nameKernel(const std::string& name, bool isNew) {
    kernel = name;
    if (trace.script())
        trace.script()->describeCallee(name);
    else if (isNew && !function.empty())
        trace.write(unitLine(*caller.origin, name, "kernel"));
}

void CallTrace::noteHostShare(const pyre_host_share& share, std::string_view reason) {
    hostShare = share;
    hostReason = reason;
}

void CallTrace::predict(const Placer& placer, const Work& rest, const KernelState* kernel) {
    predictions.reserve(kUsualPredictionBytes);
    placer.predict(rest, kernel, [&](const Target& target, double seconds, bool) {
        ((predictions += predictions.empty() ? "\"" : ",\"") += target.id) += "\":";
        if (seconds < 0)
            predictions += "null";
        else
            appendNumber(predictions, Trace::nanoseconds(seconds));
    });
}

void CallTrace::notePiece(const PieceNote& piece) const noexcept try {
    const bool whole = piece.items == work.items() && piece.status == PieceStatus::Done && !piece.role;
    if (whole && (piece.target.starts_with("cpu") || piece.target == "host"))
        return;
    trace.write(TraceLine("piece")
                    .number("call", id)
                    .number("t", trace.at(piece.began))
                    .number("ns", Trace::nanoseconds(piece.seconds))
                    .string("target", piece.target)
                    .number("items", static_cast<uint64_t>(piece.items))
                    .remark("role", piece.role ? piece.role : "")
                    .remark("failure", describe(piece.status)));
} catch (const std::bad_alloc&) {
    return;
}

void CallTrace::noteTransfer(std::string_view target, Direction direction, uint64_t bytes,
                             double start) const noexcept try {
    trace.write(spanSince(trace, "transfer", start)
                    .number("call", id)
                    .string("target", target)
                    .string("direction", direction == Direction::In ? "in" : "out")
                    .number("bytes", bytes));
} catch (const std::bad_alloc&) {
    return;
}

TraceLine CallTrace::opening(std::string_view event, uint64_t start) const {
    TraceLine line(event);
    const std::string_view op = work.op != Op::Kernel ? nameOf(work.op)
                                : !kernel.empty()     ? kernel.c_str()
                                : !function.empty()   ? function.c_str()
                                                      : "function";
    line.number("id", id).number("t", start).string("op", op).string("shape", work.shape()).place(site);
    line.remark("function", function);
    if (caller.origin)
        line.remark("builtin", caller.origin->names.builtin);
    if (caller.partOf != 0)
        line.number("part_of", caller.partOf);
    return line;
}

TraceLine CallTrace::callLine(uint64_t start, uint64_t length, std::string_view targets,
                              std::string_view reason) const {
    TraceLine line = opening("call", start);
    line.number("ns", length).string("target", targets).string("reason", reason);
    if (outer)
        line.number("within", outer->id);
    if (!predictions.empty())
        line.object("predictions", predictions);
    return line;
}

void CallTrace::finish(const CallRecord& record, std::string_view targets, std::string_view reason,
                       std::string_view kernelReason) {
    TraceLine line = callLine(trace.at(record.ended - record.seconds), Trace::nanoseconds(record.seconds),
                              targets, reason);
    line.remark("kernel_reason", kernelReason);
    if (ownRank)
        line.number("items", static_cast<uint64_t>(record.work.items()));
    if (hostShare.left > 0)
        line.number("tried", hostShare.tried)
            .number("left", hostShare.left)
            .remark("host_reason", hostReason);
    if (work.op == Op::Kernel && trace.script())
        trace.script()->noteCallee(record.compiled, kernelReason);
    trace.write(record.predicted < 0 ? line : line.number("predicted", Trace::nanoseconds(record.predicted)));
}

void CallTrace::abandon(const std::exception& error) noexcept try {
    trace.write(
        callLine(began, trace.now() - began, "none", std::string("it did not finish: ") + error.what()));
} catch (const std::bad_alloc&) {
    return;
}

} // namespace pyre
