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

CallTrace::CallTrace(Trace& trace, const Work& work)
    : trace(trace), work(work), id(++callCount), outer(std::exchange(innermost, this)),
      site(trace.script() ? trace.script()->callSite() : SourcePlace()), began(trace.now()) {
    trace.callsRunning.fetch_add(1, std::memory_order_relaxed);
}

CallTrace::~CallTrace() {
    trace.callsRunning.fetch_sub(1, std::memory_order_relaxed);
    innermost = outer;
}

CallTrace* CallTrace::current() {
    return innermost;
}

void CallTrace::nameCallee(const std::string& kernel) {
    op = trace.script() ? trace.script()->describeCallee(kernel) : kernel;
    op = op.empty() ? "function" : op;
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

TraceLine CallTrace::callLine(uint64_t start, uint64_t length, std::string_view targets,
                              std::string_view reason) const {
    TraceLine line("call");
    line.number("id", id)
        .number("t", start)
        .number("ns", length)
        .string("op", op.empty() ? nameOf(work.op) : op);
    line.string("shape", work.shape()).string("target", targets).string("reason", reason).place(site);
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
