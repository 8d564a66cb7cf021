// Whether a kernel pays: when a function is translated, when its code is requested, and when ordinary calls
// run in its place.
#include "runtime/placement/schedule.h"

#include <cmath>

namespace pyre {

using namespace tuning;

std::optional<double> Schedule::translationBudget() const {
    if (!mayTranslate || backlog.empty() || !idle())
        return std::nullopt;
    const FunctionHistory& history = *terms.history;
    const Worker& host = workers[kHost];
    // Early chunks pay for fresh pages or a collection, which can outweigh thousands of samples. So the
    // fastest speaks for the rest. If that is too hopeful, the time already spent makes up for it.
    const double perItem = host.pieces == 0 ? history.secondsPerStep * static_cast<double>(whole.depth)
                           : host.pieces < kChunksToJudge ? 0
                                                          : bestChunkRate;
    const double ahead = perItem * (backlog.items() + static_cast<double>(withheld));
    const double budget = kFreeTranslation + host.seconds + ahead;
    if (missedBudget > 0)
        return host.seconds > kChunkSeconds && budget >= 2 * missedBudget ? std::optional(budget)
                                                                          : std::nullopt;

    const double cost = history.translationSeconds;
    const double patience = cost * (history.inVain ? kPatienceAfterRefusal : kTranslationPatience);
    // The last term tries again whenever the function's time has doubled, since a first translation is slow.
    const bool due = cost == 0 || (!history.inVain && ahead > kTranslationMargin * cost) ||
                     host.seconds > patience ||
                     history.ordinarySeconds > 2 * history.secondsAtTranslation + patience;
    return due ? std::optional(budget) : std::nullopt;
}

void Schedule::translated(Translated outcome, double seconds) {
    FunctionHistory& history = *terms.history;
    missedBudget = outcome == Translated::OverBudget ? translationBudget().value_or(0) : 0;
    mayTranslate = outcome == Translated::OverBudget;
    history.inVain = outcome == Translated::Refused;
    // One slow translation may be chance.
    const double before = history.translationSeconds;
    history.translationSeconds =
        std::max(before > 0 && !mayTranslate ? std::min(seconds, 2 * before) : seconds, 1e-9);
}

void Schedule::useKernel(KernelState& state, bool onlyOnCpu) {
    kernel = &state;
    cpuOnly = onlyOnCpu;
    if (!terms.history)
        return;
    // The calls that were not translated would have gained from the code too.
    const FunctionHistory& history = *terms.history;
    state.ownerOfCode(kOneThread).demand +=
        std::max(0.0, history.ordinarySeconds - history.secondsAtTranslation -
                          history.untranslatedCalls * history.translationSeconds);
}

void Schedule::updateHistory() {
    FunctionHistory& history = *terms.history;
    const Worker& host = workers[kHost];
    if (host.items > 0)
        history.secondsPerStep = host.seconds / (host.items * static_cast<double>(whole.depth));
    history.ordinarySeconds += host.seconds;
    ++history.untranslatedCalls;
    if (mayTranslate && missedBudget == 0)
        return;
    history.secondsAtTranslation = history.ordinarySeconds;
    history.untranslatedCalls = 0;
    history.inVain |= leftKernel;
}

bool Schedule::cpuMayHaveCode() const {
    return readinessOf(kOneThread) != Readiness::Out || readinessOf(kAllThreads) != Readiness::Out;
}

// What a sample is taken to cost as an ordinary call, or zero if the host is no rival to compiled code.
double Schedule::hostSecondsPerItem(const Candidate& rival) const {
    if (!hostMayCompete())
        return 0;
    if (workers[kHost].steady)
        return workers[kHost].secondsPerItem;
    // If the data has become dearer, it has for the host too, and a sample there cannot be called back.
    const Estimate host = ratesOf(kHost).estimate(rest), stored = ratesOf(rival.target).estimate(rest);
    const bool affordable =
        !stored.known() || host.seconds < stored.seconds * std::max(1.0, kLargestHostProbe * rest.items());
    return host.known() && affordable ? host.seconds / rest.items() : 0;
}

// They are no fair sample of ordinary calls, so the host neither leads by them nor learns from them.
Assignment Schedule::assignHandedOver() {
    Worker& host = workers[kHost];
    host.region = backlog.takeRows(backlog.front(), UINT64_MAX);
    host.running = true;
    ++running;
    return {kHost, host.region};
}

// Ordinary calls get faster as they warm up, so a long call gives them a few chunks now and then.
bool Schedule::retriesHost(const Candidate& best, double now) {
    Worker& host = workers[kHost];
    if (estimateRest(kHost, rest.items()).seconds > kMostWarmUp * best.seconds())
        return false;
    const double feared =
        std::max(host.secondsPerItem, kFearedHostSlowdown * workers[best.target].secondsPerItem);
    const double waited = now - (host.pieces > 0 ? host.began : began);
    if (best.remote || !idle() || feared == 0 || kExploringShare * waited < std::max(feared, kShortSlice))
        return false;
    host.mostRows = 1;
    hostSpell = kShortSlice;
    return true;
}

bool Schedule::retryIsDue(const Worker& code, double hostSeconds, double now) const {
    return !code.running && kGrowth * code.took < hostSeconds &&
           now - code.began > std::ldexp(code.took, 2 * codeRetries + 1);
}

bool Schedule::hostsTurn(const Candidate* best, double now) {
    const Region::Need need = backlog.front().need;
    if (!kernel || need == Region::Need::Host || hostSpell > 0)
        return true;
    // Without code for the CPU, ordinary calls stand in for it.
    const bool standsIn = !best || candidates[0].remote;
    if (standsIn && need == Region::Need::Cpu)
        return true;
    if (!best)
        return !awaitCode(now);
    if (!hostMayCompete())
        return false;
    const double seconds = hostSecondsPerItem(*best) * rest.items();
    if (!best->estimate.known())
        return standsIn && estimateRest(kHost, rest.items()).seconds < kAlwaysThreadedSeconds;
    if (seconds == 0 || seconds >= kHostGain * best->seconds())
        return retriesHost(*best, now);
    // Code that has lost may have been unlucky, as with threads that had to start. So it is tried again
    // whenever its time out of use has doubled, and within a long call at growing intervals.
    const Worker& code = workers[best->target];
    bool retry = false;
    if (code.steady) {
        retry = retryIsDue(code, seconds, now);
        codeRetries += retry ? 1 : 0;
    } else if (!leftKernel && kernel->secondsUnused >= 2 * kernel->secondsAtRetry) {
        retry = true;
        kernel->secondsAtRetry = std::max(kernel->secondsUnused, seconds / 2);
    }
    leftKernel |= !retry;
    return !retry;
}

// With no code at hand: whether some is on its way that the host should not try to outrun.
bool Schedule::awaitCode(double now) {
    KernelOnTarget& cpu = kernel->ownerOfCode(kOneThread);
    if (!terms.needsCode) {
        const double sampleSeconds =
            std::max(estimateRest(kHost, rest.items()).seconds / rest.items(),
                     workers[kHost].pieces > 0 ? 0 : kLeastStepSeconds * static_cast<double>(whole.depth));
        // Ordinary calls would finish next to nothing meanwhile, and take cores from the compiler.
        const bool isVeryLong = isUnderWay(cpu.code) && workers[kHost].pieces >= kChunksToJudge &&
                                bestChunkRate * rest.items() > kVeryLongCall * cpu.codeSeconds &&
                                now - began < kLongestWaitForCode * cpu.codeSeconds;
        if (!isVeryLong && sampleSeconds < cpu.codeSeconds + (cpuMayHaveCode() ? 0 : kGpuStartSeconds))
            return false;
    }
    if (cpuMayHaveCode()) {
        cpu.code = cpu.code == Readiness::Cold ? Readiness::Wanted : cpu.code;
        return true;
    }
    if (cpuOnly)
        return false;
    TargetSet without;
    KernelOnTarget* cold = nullptr;
    for (size_t index = kHost + 1; index < workers.size(); ++index) {
        without[index] = readinessOf(index) == Readiness::Out;
        if (without[index] || placer.targets[index].readiness != Readiness::Ready)
            continue;
        if (kernel->code(index) != Readiness::Cold)
            return true;
        cold = cold ? cold : &kernel->on[index];
    }
    if (cold)
        cold->code = Readiness::Wanted;
    return placer.demandAny(rest, without);
}

// Code is wanted once the time that it would have saved, in this call and earlier ones, equals what it costs.
// The CPU's comes first, since it may be all that is needed.
void Schedule::requestCode(size_t leading, bool closing) {
    if (!kernel)
        return;
    // What the call takes with its present leader. The first ordinary calls are cold, and say little.
    const Worker& worker = workers[leading];
    const bool measured =
        leading == kHost ? worker.pieces > 1 && worker.seconds > kTellingSeconds / 2 : worker.steady;
    const double ahead = closing || !measured ? 0 : backlog.items() + static_cast<double>(withheld);
    const double seconds = worker.seconds + worker.secondsPerItem * ahead;

    const auto addDemand = [&](size_t target) {
        KernelOnTarget& owner = kernel->ownerOfCode(target);
        // A first call that ends before its code would gain nothing, and may be the last.
        const bool isCheap = terms.threads > 1 && !placer.targets[target].isRemote() && owner.demand > 0;
        const double cost = isCheap ? std::max(kCostOnSpareCore * owner.codeSeconds,
                                               std::min(owner.codeSeconds, kLeastCodeCost))
                                    : owner.codeSeconds;
        if (owner.code != Readiness::Cold || (!closing && owner.demand + seconds < cost))
            return;
        const Estimate present = ratesOf(leading).estimate(whole), own = ratesOf(target).estimate(whole);
        const double gain = present.trusted() && own.trusted()
                                ? std::max(kLeastGain, present.seconds / (present.seconds + own.seconds))
                                : 1;
        if (closing)
            owner.demand += gain * seconds;
        else if (owner.demand + gain * seconds >= cost)
            owner.code = Readiness::Wanted;
    };
    if (cpuMayHaveCode() && kernel->code(kOneThread) != Readiness::Ready)
        return addDemand(readinessOf(kAllThreads) != Readiness::Out ? kAllThreads : kOneThread);
    if (cpuOnly || (cpuMayHaveCode() && (leading == kHost || whole.rows < kLeastGpuSamples)))
        return;
    for (size_t index = 0; index < workers.size(); ++index) {
        const Target& target = placer.targets[index];
        if (target.isRemote() && target.readiness == Readiness::Ready &&
            !placer.hasBetterApi(index, whole, kernel))
            addDemand(index);
    }
    if (seconds > 1.5 * demandNoted) {
        placer.noteDemand(whole, seconds, seconds - demandNoted, kernel);
        demandNoted = seconds;
    }
}

} // namespace pyre
