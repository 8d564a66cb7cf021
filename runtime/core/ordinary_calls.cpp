#include "runtime/core/ordinary_calls.h"

#include "runtime/core/call.h"
#include "runtime/core/failure.h"
#include "runtime/core/host.h"
#include "runtime/placement/host_chunks.h"
#include "runtime/support/text.h"

namespace pyre {

std::span<const double> OrdinaryCalls::run(uint64_t first, uint64_t count) {
    outcomes.resize(call.tally ? count : 0);
    const uint64_t finished =
        call.run_on_host(call.user, first, count, call.tally ? outcomes.data() : nullptr);
    if (finished < count)
        throw Failure(PYRE_SAMPLE_RAISED, text("sample {} raised an error", first + finished));
    return outcomes;
}

OutcomeTree startTree(const pyre_kernel_call& call) {
    OutcomeTree tree(call.threshold);
    if (call.tally && call.done > 0)
        tree.add(0, {call.output, call.done});
    return tree;
}

Tally runAsOrdinaryCalls(const pyre_kernel_call& call, const pyre_options* options) {
    OutcomeTree tree = startTree(call);
    OrdinaryCalls host(call);
    HostChunks chunks;
    ProgressReporter progress(options, clockSeconds());
    for (uint64_t first = call.done; first < call.count;) {
        if (!progress.report(static_cast<double>(first) / static_cast<double>(call.count)))
            throw Failure(PYRE_CANCELLED, kCancelled);
        const uint64_t count = std::min(chunks.next(), call.count - first);
        const double began = clockSeconds();
        tree.add(first, host.run(first, count));
        chunks.note(count, clockSeconds() - began);
        first += count;
    }
    return tree.total();
}

} // namespace pyre
