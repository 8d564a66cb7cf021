// Training teaches a copy of what is known, and keeps the copy only if it scores no worse, or where nothing
// was known.
#include "tools/pyre/scoring.h"

#include "runtime/devices/host.h"
#include "runtime/support/text.h"

#include <cmath>
#include <functional>
#include <stdexcept>

namespace pyre {

namespace {

constexpr double kSmallGain = 0.3; // points
constexpr double kLongestHeldOut = 0.25;

constexpr double kFirstPractice = 24; // cases
constexpr double kLeastPractice = 6;
constexpr double kPracticeDecay = 0.75;

// One shape at every size.
using Family = std::function<Work(double units)>;

std::vector<Family> familiesOf(Op op) {
    std::vector<Family> families{[op](double units) { return Work::typical(op, units); }};
    if (op == Op::Chaos)
        families.emplace_back([](double units) { return Work::chaos(static_cast<uint64_t>(units) / 4, 4); });
    for (int which = 0; op == Op::Matmul && which < 3; ++which)
        families.emplace_back([which](double units) { return thinMatmul(units, which, 4); });
    return families;
}

class Training {
public:
    Training(Console& console, const Scope& scope, const TrainOptions& options)
        : lab(console, scope), options(options) {}

    void run() {
        lab.requireTargets();
        const ProfileStore& store = lab.workbench.store();
        if (store.newer())
            throw std::runtime_error(
                text("{} was written by a later release, and is left untouched", store.path()));
        announce();
        try {
            options.automatic || options.forever ? practiseInRounds() : trainOnGrid();
        } catch (const Stopped&) {
            isStopped = true;
            if (rounds > 0)
                summarise();
            else if (!lab.console.json)
                lab.console.result("", {}, "Nothing was saved, and the profile is as it was.");
            throw;
        }
        summarise();
    }

private:
    void announce() {
        std::vector<std::string> ids, ops;
        ids.reserve(lab.usable.size());
        ops.reserve(lab.scope.ops.size());
        for (const DeviceReport& device : lab.usable)
            ids.push_back(device.id);
        for (const Op op : lab.scope.ops)
            ops.emplace_back(nameOf(op));
        lab.console.detail("start",
                           JsonObject()
                               .string("mode", mode())
                               .string("ops", join(ops, ","))
                               .string("targets", join(ids, ","))
                               .integer("step", options.step)
                               .integer("repeats", options.repeats)
                               .number("max_probe", lab.scope.maxProbe),
                           text("Training {} on {}", join(ops, ", "), join(ids, ", ")));
    }

    const char* mode() const { return options.forever ? "forever" : options.automatic ? "auto" : "grid"; }

    // False if the target should not be given anything larger.
    bool probe(Placer& pupil, const DeviceReport& device, Exercise& exercise, double progress) {
        const Work& work = exercise.work();
        lab.console.progress(text("probing {} {} on {}", nameOf(work.op), work.shape(), device.id), progress);
        const Measurement measured = lab.measure(device.target, exercise, options.repeats);
        if (!measured.failure.empty()) {
            lab.reportFailure(device, work, measured.failure);
            return false;
        }
        const double executed = work.executedShare(measured.result);
        for (const double seconds : measured.seconds)
            pupil.targets[device.target].learned.rates.learn(work, seconds, executed);
        ++probes;
        const double seconds = measured.median();
        lab.console.detail(
            "probe",
            caseFields(work, device.id).number("work", work.units() * executed).number("seconds", seconds),
            text("  {:6} {:16} {:9} {:>8}  {}", nameOf(work.op), work.shape(), device.id,
                 durationText(seconds), rateText(work.op, work.units() * executed, seconds)));
        return seconds < lab.scope.maxProbe;
    }

    bool wouldBeSlow(const Placer& pupil, const DeviceReport& device, const Work& work) const {
        const Estimate estimate = pupil.targets[device.target].learned.rates.estimate(work);
        return lab.lost(device) || estimate.modest() > lab.scope.maxProbe;
    }

    void probeGrid(Placer& pupil, Op op, const std::vector<DeviceReport>& devices) {
        for (const Family& family : familiesOf(op)) {
            std::vector<DeviceReport> growing = devices;
            for (int power = 12; power <= lab.scope.maxWork; power += options.step) {
                const Work work = family(std::exp2(power));
                if (power > 12)
                    std::erase_if(growing, [&](const DeviceReport& device) {
                        return wouldBeSlow(pupil, device, work);
                    });
                if (growing.empty() || !worthProbing(lab, work))
                    break;
                Exercise exercise = Exercise::of(work);
                std::erase_if(growing, [&](const DeviceReport& device) {
                    return lab.lost(device) ||
                           !probe(pupil, device, exercise, (power - 12.0) / (lab.scope.maxWork - 11));
                });
            }
        }
    }

    std::vector<HeldOutCase> heldOut() {
        return timeFreshSizes(lab, fresh, std::min(lab.scope.maxProbe / 2, kLongestHeldOut));
    }

    void keep(const Placer& pupil) {
        const ProfileStore& store = lab.workbench.store();
        if (!lab.workbench.adopt(pupil, isAboutToForget()))
            throw std::runtime_error(text("cannot save the profile {}", store.path()));
        ++keptRounds;
    }

    // With --reset, the old profile stays on the disk until there is a new one.
    bool isAboutToForget() const { return options.reset && keptRounds == 0; }

    Placer knowledge() const {
        Placer known = lab.knowledge();
        for (size_t index = 0; isAboutToForget() && index < known.targets.size(); ++index)
            known.targets[index].learned.rates = {};
        return known;
    }

    // Takes over what the pupil has measured where nothing was known. False if there is no such place.
    bool fillGaps(Placer& known, const Placer& pupil) const {
        bool filled = false;
        for (size_t index = 0; index < known.targets.size(); ++index) {
            Rates& rates = known.targets[index].learned.rates;
            for (const Op op : lab.scope.ops) {
                if (!rates.cells(op).empty())
                    continue;
                for (const Cell& cell : pupil.targets[index].learned.rates.cells(op))
                    rates.put(cell);
                filled |= !rates.cells(op).empty();
            }
        }
        return filled;
    }

    // Returns the gain in points, or nothing if the pupil was not kept.
    std::optional<double> examine(const Placer& pupil, const std::vector<HeldOutCase>& cases) {
        Placer known = knowledge();
        const Score old = scoreOf(known, cases);
        const Score ofPupil = scoreOf(pupil, cases);
        const bool isBetter = ofPupil.penalty() <= old.penalty();
        // On a busy machine a blind guess may score better, by chance.
        const bool fillsGaps = !isBetter && fillGaps(known, pupil);
        const Score fresher = fillsGaps ? scoreOf(known, cases) : ofPupil;
        const bool kept = isBetter || fillsGaps;
        if (kept)
            keep(fillsGaps ? known : pupil);
        const Placer standing = knowledge();
        for (const HeldOutCase& held : cases)
            lab.console.detail("case", judgement(standing, held), "");
        recordCases(lab, standing, cases);
        if (!firstScore)
            firstScore = old;
        lastScore = kept ? fresher : old;
        ++rounds;
        lab.console.detail("round",
                           JsonObject()
                               .integer("round", rounds)
                               .object("old", old.fields())
                               .object("new", fresher.fields())
                               .boolean("kept", kept)
                               .boolean("only_gaps", fillsGaps),
                           text("Round {}: {}\n  old: {}\n  new: {}", rounds,
                                fillsGaps ? "kept where nothing was known"
                                : kept    ? "kept"
                                          : "not kept, since it scored worse",
                                old.summary(), fresher.summary()));
        return kept ? std::optional(old.penalty() - fresher.penalty()) : std::nullopt;
    }

    void trainOnGrid() {
        Placer pupil = knowledge();
        for (const Op op : lab.scope.ops)
            probeGrid(pupil, op, lab.usable);
        if (options.noVerify) {
            ++rounds;
            keep(pupil);
        } else {
            examine(pupil, heldOut());
        }
    }

    // Probes sizes near the worst cases, never the cases themselves, which are to judge the outcome.
    void practise(Placer& pupil, const std::vector<HeldOutCase>& cases, size_t count) {
        std::vector<std::pair<double, Work>> weak;
        for (const HeldOutCase& held : cases) {
            const PickResult verdict = judge(pupil, held);
            const double worstError =
                verdict.errors.empty() ? 0 : *std::max_element(verdict.errors.begin(), verdict.errors.end());
            weak.emplace_back(verdict.lostSeconds / held.seconds.at(verdict.best) + worstError / 10,
                              held.work);
        }
        std::sort(weak.begin(), weak.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
        weak.resize(std::min(count, weak.size()));
        for (size_t index = 0; index < weak.size(); ++index) {
            const Work work = fresh.near(weak[index].second);
            if (!lab.fits(work))
                continue;
            Exercise exercise = Exercise::of(work);
            for (const DeviceReport& device : lab.usable) {
                if (!wouldBeSlow(pupil, device, work))
                    probe(pupil, device, exercise,
                          static_cast<double>(index) / static_cast<double>(weak.size()));
            }
        }
    }

    // Practice needs something to correct, so a target that has seen few sizes first gets the grid.
    void coverGaps(Placer& pupil) {
        constexpr size_t kFewSizes = 4;
        for (const Op op : lab.scope.ops) {
            std::vector<DeviceReport> novices = lab.usable;
            std::erase_if(novices, [&](const DeviceReport& device) {
                return pupil.targets[device.target].learned.rates.cells(op).size() >= kFewSizes;
            });
            probeGrid(pupil, op, novices);
        }
    }

    void practiseInRounds() {
        double practice = kFirstPractice;
        for (int smallGains = 0;
             options.forever || (rounds < static_cast<uint64_t>(options.rounds) && smallGains < 2);) {
            if (options.forever && rounds > 0) {
                lab.console.progress("resting between rounds", 1);
                rest(options.roundPause);
            }
            const std::vector<HeldOutCase> cases = heldOut();
            Placer pupil = knowledge();
            coverGaps(pupil);
            practise(pupil, cases, static_cast<size_t>(practice));
            const std::optional<double> gain = examine(pupil, cases);
            smallGains = gain && *gain < kSmallGain ? smallGains + 1 : 0;
            practice = std::max(kLeastPractice, practice * kPracticeDecay);
        }
    }

    void summarise() {
        const ProfileStore& store = lab.workbench.store();
        const double seconds = clockSeconds() - began;
        JsonObject fields = JsonObject()
                                .string("mode", mode())
                                .string("level", options.level)
                                .integer("probes", probes)
                                .integer("rounds", rounds)
                                .integer("kept_rounds", keptRounds)
                                .boolean("kept", keptRounds > 0)
                                .boolean("reset", options.reset && keptRounds > 0)
                                .boolean("stopped", isStopped)
                                .number("seconds", seconds);
        std::string words = text("{} probes in {}. ", probes, durationText(seconds));
        words += keptRounds == 0   ? "The old profile scored better, and stays."
                 : store.enabled() ? "Saved in " + store.path()
                                   : "Nothing is saved, since the profile is off.";
        if (firstScore && lastScore) {
            fields.object("before", firstScore->fields()).object("after", lastScore->fields());
            words += text("\nBefore: {}\nAfter:  {}", firstScore->summary(), lastScore->summary());
        }
        lab.noteSaving(store.addHistory(newRecord().string("command", "train").addFieldsOf(fields)),
                       kHistoryFile);
        lab.console.result("train", fields, words);
    }

    const double began = clockSeconds();
    Lab lab;
    const TrainOptions& options;
    FreshSizes fresh;
    uint64_t probes = 0, rounds = 0, keptRounds = 0;
    bool isStopped = false;
    std::optional<Score> firstScore, lastScore;
};

} // namespace

int train(Console& console, const Scope& scope, const TrainOptions& options) {
    Training(console, scope, options).run();
    return 0;
}

} // namespace pyre
