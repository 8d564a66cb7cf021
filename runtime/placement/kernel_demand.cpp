// When a kernel's code is wished for, and when a call waits for it.
#include "runtime/placement/kernel_schedule.h"

namespace pyre {

namespace {

// No ordinary call is quicker. Before any is measured, it tells that a sample of very many steps is long.
constexpr double kLeastStepSeconds = 5e-9;

// Fewer samples leave most of a GPU idle.
constexpr uint64_t kLeastGpuSamples = 1024;

// Work counts for this much towards code that is known to be of no use, in case that has changed.
constexpr double kLeastGain = 0.02;

// What a GPU is taken to need before its first piece, at least.
constexpr double kGpuStartSeconds = 0.2;

} // namespace

bool KernelSchedule::mayHaveCode(size_t target) const {
    return placer.targets[target].readiness != Readiness::Out && !barred[target] &&
           state.codeSite(target).code != Readiness::Out;
}

// With no code at hand: whether some is on its way that the host should not try to outrun.
bool KernelSchedule::awaitCode() {
    KernelSite& cpu = state.codeSite(kCpuOne);
    if (!terms.insists) {
        const double sampleSeconds =
            std::max(estimate(kHost, whole.rows).seconds / whole.items(),
                     host.pieces > 0 ? 0 : kLeastStepSeconds * static_cast<double>(whole.depth));
        if (sampleSeconds < cpu.codeSeconds + (cpuMayHaveCode() ? 0 : kGpuStartSeconds))
            return false;
    }
    if (cpuMayHaveCode()) {
        cpu.code = cpu.code == Readiness::Cold ? Readiness::Wanted : cpu.code;
        return true;
    }
    TargetSet hopeless;
    KernelSite* cold = nullptr;
    for (size_t index = 0; index < lanes.size(); ++index) {
        hopeless[index] = !mayHaveCode(index);
        if (hopeless[index] || placer.targets[index].readiness != Readiness::Ready)
            continue;
        if (state.sites[index].code != Readiness::Cold)
            return true;
        cold = cold ? cold : &state.sites[index];
    }
    if (cold)
        cold->code = Readiness::Wanted;
    return placer.demandAny(rest(), hopeless);
}

// The call takes `seconds` with its present leader. Code is wanted once the time that it would have saved, in
// this call and earlier ones, equals what it costs. The CPU's comes first, since it may be all that is
// needed.
void KernelSchedule::noteDemand(size_t leading, double seconds, bool closing) {
    const auto urge = [&](size_t target, size_t ratesFrom) {
        KernelSite& site = state.codeSite(target);
        if (site.code != Readiness::Cold || (!closing && site.urge + seconds < site.codeSeconds))
            return;
        const Estimate present = ratesOf(leading).estimate(whole), own = ratesOf(ratesFrom).estimate(whole);
        const double gain = present.trusted() && own.trusted()
                                ? std::max(kLeastGain, present.seconds / (present.seconds + own.seconds))
                                : 1;
        if (closing)
            site.urge += gain * seconds;
        else if (site.urge + gain * seconds >= site.codeSeconds)
            site.code = Readiness::Wanted;
    };
    if (cpuMayHaveCode() && state.codeSite(kCpuOne).code != Readiness::Ready)
        return urge(kCpuOne, mayHaveCode(kCpuAll) ? kCpuAll : kCpuOne);
    if (cpuMayHaveCode() && (leading == kHost || whole.rows < kLeastGpuSamples))
        return;
    for (size_t index = kFirstGpu; index < lanes.size(); ++index) {
        if (placer.targets[index].readiness == Readiness::Ready &&
            !placer.outshone(index, whole, state.sites))
            urge(index, index);
    }
    if (seconds > 1.5 * demandNoted) {
        placer.noteDemand(whole, seconds, seconds - demandNoted, state.sites);
        demandNoted = seconds;
    }
}

} // namespace pyre
