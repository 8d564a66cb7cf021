#include "runtime/execution/operation_call.h"

#include "runtime/support/text.h"

#include <cstdio>

namespace pyre {

void OperationCall::compute(Run& run) {
    const Region& region = run.assignment.region;
    Piece part = partOf(piece, region);
    std::vector<double> scratch(run.assignment.rehearsal ? region.rows * region.columns : 0);
    if (run.assignment.rehearsal) {
        Operands operands = operandsOf(part);
        operands.output = {.base = scratch.data(), .stride = region.columns};
        part = withOperands(part, operands);
    }
    run.result = run.device.run(part, run.context);
}

// With data that is half overwritten, an error would leave the caller neither the input nor the result.
void OperationCall::strand(Lock& lock) {
    const Operands operands = operandsOf(piece);
    if (operands.width == 0 || operands.byRow.row(0) != operands.output.row(0) || schedule.used().none())
        return Call::strand(lock);
    const RunContext context{id, fleet.threadsFor(kAllThreads), nullptr};
    const std::string notice =
        text("pyre: {}; the CPU finishes this call, whose data is half overwritten\n", failures);
    lock.unlock();
    std::fputs(notice.c_str(), stderr);
    while (!schedule.allAssigned())
        fleet.cpuDevice().run(partOf(piece, schedule.unassigned().take(work.items())), context);
    lock.lock();
}

} // namespace pyre
