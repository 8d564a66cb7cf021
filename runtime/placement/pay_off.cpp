#include "runtime/placement/pay_off.h"

namespace pyre {

PayOff payOff(const Placer& placer, size_t target, Op op) {
    return payOff(placer.targets[target].learned.rates,
                  std::span(placer.targets).subspan(kOneThread, target == kAllThreads ? 1 : 2),
                  target == kAllThreads ? "cpu:1" : "the CPU", op);
}

PayOff payOff(const Rates& rates, std::span<const Target> rivals, const char* baseline, Op op) {
    PayOff found{baseline, true, {}};
    for (double units = 2 * rates.cells(op).back().shape.units();
         units >= rates.cells(op).front().shape.units() / 2 && units >= 1; units /= 2) {
        const Work work = Work::typical(op, std::min(units, 0x1p62));
        double other = -1;
        for (const Target& rival : rivals) {
            const Estimate estimate = rival.learned.rates.estimate(work);
            if (estimate.known() && (other < 0 || estimate.seconds < other))
                other = estimate.seconds;
        }
        if (other < 0)
            return {found.baseline, false, {}};
        if (rates.estimate(work).seconds >= 0.95 * other)
            break;
        found.from = work;
    }
    return found;
}

} // namespace pyre
