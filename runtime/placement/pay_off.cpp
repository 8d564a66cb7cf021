#include "runtime/placement/pay_off.h"

namespace pyre {

PayOff payOff(const Placer& placer, size_t target, Op op) {
    const Rates& rates = placer.targets[target].memory.rates;
    PayOff found{target == kCpuAll ? "cpu:1" : "the CPU", true, {}};
    for (double units = 2 * rates.cells(op).back().shape.units();
         units >= rates.cells(op).front().shape.units() / 2 && units >= 1; units /= 2) {
        const Work work = Work::typical(op, std::min(units, 0x1p62));
        double other = -1;
        for (size_t cpu = kCpuOne; cpu < std::min(target, kFirstGpu); ++cpu) {
            const Estimate estimate = placer.targets[cpu].memory.rates.estimate(work);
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
