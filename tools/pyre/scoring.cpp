#include "tools/pyre/scoring.h"

#include "runtime/devices/host.h"
#include "runtime/support/text.h"

#include <cmath>
#include <stdexcept>

namespace pyre {

namespace {

// A pick this close to the best is right.
constexpr double kRightRatio = 1.05;
constexpr double kRightSeconds = 0.2e-3;

constexpr double kMostThinBytes = 64e6;
constexpr int kHeldOutRepeats = 2;

void timeOperation(Lab& lab, FreshSizes& fresh, Op op, double longestSeconds,
                   std::vector<HeldOutCase>& cases) {
    std::map<size_t, double> tooSlow; // seconds for a unit
    for (int power = 12; power <= lab.scope.maxWork; ++power) {
        const double units = std::exp2(power - fresh.uniform());
        Work work = fresh.around(op, units);
        if (!worthProbing(lab, work))
            work = Work::typical(op, units);
        // With all but the fastest target gone, there is nothing left to pick between.
        if (!lab.fits(work) || tooSlow.size() >= std::max<size_t>(lab.usable.size() - 1, 1))
            return;
        Exercise exercise = Exercise::of(work);
        HeldOutCase held{work, {}, {}};
        for (const DeviceReport& device : lab.usable) {
            const size_t target = device.target;
            if (lab.lost(device))
                continue;
            if (tooSlow.contains(target)) {
                held.seconds[target] = tooSlow[target] * work.units();
                held.extrapolated.set(target);
                continue;
            }
            lab.console.progress(text("timing {} {} on {}", nameOf(op), work.shape(), device.id),
                                 (power - 12.0) / (lab.scope.maxWork - 11));
            const Measurement measured = lab.measure(target, exercise, kHeldOutRepeats);
            if (!measured.failure.empty()) {
                lab.reportFailure(device, work, measured.failure);
                continue;
            }
            held.seconds[target] = measured.median();
            if (measured.median() > longestSeconds / 2)
                tooSlow[target] = measured.median() / work.units();
        }
        if (!held.seconds.empty())
            cases.push_back(std::move(held));
    }
}

} // namespace

JsonObject Score::fields() const {
    return JsonObject()
        .integer("cases", cases)
        .number("right_percent", right)
        .number("lost_percent", lost)
        .number("error_percent", error)
        .number("penalty", penalty());
}

std::string Score::summary() const {
    return text("{:.0f}% of {} picks right, {:.1f}% of time lost, median prediction error {:.1f}%", right,
                cases, lost, error);
}

uint64_t FreshSizes::stretched(double size, double mostFactor) {
    return static_cast<uint64_t>(std::max(1.0, std::round(size * std::pow(mostFactor, 2 * uniform() - 1))));
}

Work FreshSizes::around(Op op, double units) {
    const bool unusual = uniform() < 0.25;
    if (op == Op::Chaos && unusual) {
        const uint64_t iterations = stretched(6, 4);
        return Work::chaos(static_cast<uint64_t>(units) / iterations, iterations);
    }
    if (op != Op::Matmul)
        return Work::typical(op, units);
    if (unusual)
        return thinMatmul(units, static_cast<int>(3 * uniform()), stretched(4, 4));
    const uint64_t m = stretched(std::cbrt(units), 1.5);
    const uint64_t n = stretched(std::cbrt(units), 1.5);
    return Work::matmul(m, static_cast<uint64_t>(units) / (m * n), n);
}

Work FreshSizes::near(const Work& work) {
    const auto nudged = [&](uint64_t size) { return stretched(static_cast<double>(size), 1.08); };
    const bool product = work.op == Op::Matmul;
    return {work.op, nudged(work.rows), product ? nudged(work.depth) : work.depth,
            product ? nudged(work.columns) : 1};
}

Work thinMatmul(double units, int which, uint64_t thickness) {
    const auto side = static_cast<uint64_t>(std::sqrt(units / static_cast<double>(thickness)));
    return Work::matmul(which == 0 ? thickness : side, which == 1 ? thickness : side,
                        which == 2 ? thickness : side);
}

bool worthProbing(const Lab& lab, const Work& work) {
    const double bytes = Exercise::bytesFor(work);
    return lab.fits(work) &&
           bytes <= std::max(kMostThinBytes, 2 * Exercise::bytesFor(Work::typical(work.op, work.units())));
}

std::vector<HeldOutCase> timeFreshSizes(Lab& lab, FreshSizes& fresh, double longestSeconds) {
    std::vector<HeldOutCase> cases;
    for (const Op op : lab.scope.ops)
        timeOperation(lab, fresh, op, longestSeconds, cases);
    if (cases.empty())
        throw std::runtime_error("no target could be timed");
    return cases;
}

PickResult judge(const Placer& placer, const HeldOutCase& held) {
    std::vector<Candidate> candidates;
    PickResult verdict;
    verdict.best = held.seconds.begin()->first;
    for (const auto& [target, seconds] : held.seconds) {
        const Estimate estimate = placer.targets[target].learned.rates.estimate(held.work);
        candidates.push_back({target, placer.targets[target].isRemote(), estimate});
        if (seconds < held.seconds.at(verdict.best))
            verdict.best = target;
        if (!held.extrapolated[target])
            verdict.errors.push_back(estimate.known() ? std::abs(estimate.seconds - seconds) / seconds : 1);
    }
    verdict.pick = bestCandidate(candidates, held.work)->target;
    const double picked = held.seconds.at(verdict.pick);
    const double best = held.seconds.at(verdict.best);
    verdict.right = picked <= best * kRightRatio || picked <= best + kRightSeconds;
    verdict.lostSeconds = verdict.right ? 0 : picked - best;
    return verdict;
}

Score scoreOf(const Placer& placer, const std::vector<HeldOutCase>& cases) {
    double right = 0, lost = 0, best = 0;
    std::vector<double> errors;
    for (const HeldOutCase& held : cases) {
        const PickResult verdict = judge(placer, held);
        right += verdict.right ? 1 : 0;
        lost += verdict.lostSeconds;
        best += held.seconds.at(verdict.best);
        errors.insert(errors.end(), verdict.errors.begin(), verdict.errors.end());
    }
    return {cases.size(), 100 * right / static_cast<double>(cases.size()), 100 * lost / best,
            100 * medianOf(errors)};
}

JsonObject judgement(const Placer& placer, const HeldOutCase& held) {
    const PickResult verdict = judge(placer, held);
    JsonObject seconds, predicted;
    for (const auto& [index, time] : held.seconds) {
        const Target& target = placer.targets[index];
        seconds.seconds(target.id.c_str(), held.extrapolated[index] ? -1 : time);
        predicted.seconds(target.id.c_str(), target.learned.rates.estimate(held.work).seconds);
    }
    return caseFields(held.work, placer.targets[verdict.pick].id)
        .string("best", placer.targets[verdict.best].id)
        .boolean("right", verdict.right)
        .object("seconds", seconds)
        .object("predicted", predicted);
}

void recordCases(const Lab& lab, const Placer& placer, const std::vector<HeldOutCase>& cases) {
    std::vector<JsonObject> judged;
    judged.reserve(cases.size());
    for (const HeldOutCase& held : cases)
        judged.push_back(judgement(placer, held));
    lab.noteSaving(lab.workbench.store().putCheck(newRecord().array("cases", judged)), kCheckFile);
}

int check(Console& console, const Scope& scope) {
    const double began = clockSeconds();
    Lab lab(console, scope);
    lab.requireTargets();
    const Placer placer = lab.knowledge();
    FreshSizes fresh;
    const std::vector<HeldOutCase> cases = timeFreshSizes(lab, fresh, scope.maxProbe);
    for (const HeldOutCase& held : cases) {
        const PickResult verdict = judge(placer, held);
        const Target& pick = placer.targets[verdict.pick];
        const std::string& best = placer.targets[verdict.best].id;
        console.result("case", judgement(placer, held),
                       text("{:5} {:6} {:16} {:9} took {:>8}, predicted {:>8}{}",
                            verdict.right ? "right" : "WRONG", nameOf(held.work.op), held.work.shape(),
                            pick.id, durationText(held.seconds.at(verdict.pick)),
                            durationText(pick.learned.rates.estimate(held.work).seconds),
                            verdict.right
                                ? ""
                                : text("; {} took {}", best, durationText(held.seconds.at(verdict.best)))));
    }
    recordCases(lab, placer, cases);
    const Score score = scoreOf(placer, cases);
    const JsonObject fields = score.fields().number("seconds", clockSeconds() - began);
    lab.noteSaving(
        lab.workbench.store().addHistory(newRecord().string("command", "check").addFieldsOf(fields)),
        kHistoryFile);
    console.result("check", fields, score.summary());
    return 0;
}

} // namespace pyre
