#include "stdlib/compute/summary.h"

#include "stdlib/compute/progress.h"
#include "stdlib/compute/scramblings.h"
#include "stdlib/numbers/conditioning.h"
#include "vm/text.h"

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace ash {

namespace {

// The first stage keeps every sample, so it has about so many words. Stages then grow fourfold, from the
// first look at the error they double, and long ones add a quarter, since what a stage keeps grows with it.
constexpr uint64_t kPilotWords = 1 << 17;
constexpr uint64_t kLeastPilot = 256;
constexpr uint64_t kFirstLook = 1 << 14;
constexpr uint64_t kLongStage = 1 << 26;

// While no column has varied, an error of 0 may only mean that a rare event has not come up yet.
constexpr uint64_t kFirstLookAtConstants = 1 << 20;

// What brackets may keep: so many samples each, within bounds in words on all of them. More takes further
// passes.
constexpr uint64_t kUsualKept = 1 << 18;
constexpr uint64_t kLeastKeptWords = 1 << 22;
constexpr uint64_t kMostKeptWords = 1 << 25;

// Each pass leaves at most about a sixth of what was possible before.
constexpr int kMostPasses = 64;

// Squares of numbers near 1e-170 or 1e160 leave the range of doubles. 1 if they have not.
double scaleFor(const pyre_tally& tally) {
    const double largest = std::max(std::fabs(tally.min), std::fabs(tally.max));
    const bool isSound = std::isfinite(tally.sum) && (tally.min == tally.max || isInSafeRange(tally.spread));
    return isSound || !std::isfinite(largest)
               ? 1
               : std::ldexp(1.0, std::clamp(-std::ilogb(largest), -1000, 1000));
}

bool needsScale(const pyre_tally& tally) {
    return scaleFor(tally) != 1;
}

std::string briefly(double number, int digits) {
    char text[32];
    std::snprintf(text, sizeof text, "%.*g", digits, number);
    return text;
}

// All the passes over the samples, at one scale.
class Survey {
public:
    Survey(const ComputeCall& call, const SampleJob& job, const SummaryRequest& request,
           std::vector<double> scales = {})
        : call(call), job(job), request(request), scales(std::move(scales)),
          isSobol(job.sampling == pyre::ir::Sampling::Sobol),
          groups(isSobol || request.needsGroups ? pyre::kScramblings : 1) {}

    // False after raising.
    bool run() {
        const uint64_t words =
            request.levels.size() * (2 * request.columns + (request.tailOf ? request.columns - 1 : 0));
        if (words > kMostQuantileWords)
            return refuseLevels();
        uint64_t firstEnd = job.count;
        if (words > 0) {
            terms = {request.columns, groups,
                     std::clamp(kUsualKept * words, kLeastKeptWords, kMostKeptWords) / words};
            for (const double level : request.levels)
                for (size_t column = 0; column < request.columns; ++column)
                    searches.emplace_back(terms, level, column, column == request.tailOf);
            firstEnd = std::clamp(std::bit_floor(kPilotWords / words), kLeastPilot, kFirstLook);
        } else if (request.error || (request.nameOf && Progress::isShown())) {
            firstEnd = kFirstLook;
        }
        if (!pass(std::min(firstEnd, job.count)))
            return false;
        job.count = summary.samples;
        if (!finishSearches())
            return false;
        for (const QuantileSearch& search : searches)
            summary.quantiles.push_back(search.result());
        return true;
    }

    Summary summary;
    std::vector<pyre_tally> tallies;

private:
    bool refuseLevels() const {
        call.fail(counted(request.levels.size(), "level") + " for " + counted(request.columns, "number") +
                  " are too many; their product may be up to " +
                  std::to_string(kMostQuantileWords / (request.tailOf ? 3 : 2)));
        return false;
    }

    bool finishSearches() {
        for (passes = 1;; ++passes) {
            for (QuantileSearch& search : searches)
                search.finishPass();
            if (std::ranges::all_of(searches, [](const QuantileSearch& one) { return one.brackets.empty(); }))
                return true;
            const std::optional<kernel::Obstacle> change = kernel::outerChangeOf(call.vm, job);
            if (change || passes == kMostPasses) {
                call.fail(
                    "the quantiles need the samples again, since the first were unlike the rest or all are "
                    "too many, but " +
                    (change ? "the model makes " + change->text() : "no pass finds them"));
                return false;
            }
            if (!pass(job.count))
                return false;
        }
    }

    bool pass(uint64_t firstEnd) {
        SampleReduction reduction{
            .request = {.size = sizeof(pyre_reduction),
                        .columns = request.columns,
                        .groups = groups,
                        .threshold = request.threshold * scaleOf(0),
                        .scales = scales.empty() ? nullptr : scales.data(),
                        .edges = request.edges.data(),
                        .edge_count = passes == 0 && scales.empty() ? request.edges.size() : 0,
                        .first_stage = stageUpTo(firstEnd),
                        .end_stage = endStage,
                        .user = this},
            .runOnHost = request.runOnHost,
            .firstRow = request.firstRow,
            .status = status};
        stageStart = 0;
        return request.runKernel ? request.runKernel(reduction)
                                 : !runSamples(call.vm, call, job, &reduction).isFailed();
    }

    pyre_stage stageUpTo(uint64_t end) {
        brackets.clear();
        requests.clear();
        pyre_stage stage{
            .end = end, .brackets = nullptr, .bracket_count = 0, .most_kept = 0, .kept_per_sample = 0};
        for (QuantileSearch& search : searches)
            for (Bracket& bracket : search.brackets)
                brackets.push_back(&bracket);
        // In this order, the CPU scans each column only once.
        std::ranges::stable_sort(brackets, {}, [](const Bracket* bracket) {
            return std::pair(bracket->request().column, bracket->request().low);
        });
        for (const Bracket* bracket : brackets) {
            requests.push_back(bracket->request());
            stage.most_kept += terms.mostValues * bracket->keptWords();
            stage.kept_per_sample += bracket->shareKept() * static_cast<double>(bracket->keptWords());
        }
        stage.brackets = requests.data();
        stage.bracket_count = requests.size();
        return stage;
    }

    static int endStage(void* self, const pyre_summary* found, pyre_stage* next) noexcept {
        auto& survey = *static_cast<Survey*>(self);
        try {
            return survey.take(*found, *next) ? 0 : 1;
        } catch (const std::bad_alloc&) {
            survey.call.vm.raiseOutOfMemory();
            return 1;
        }
    }

    // False after raising.
    bool take(const pyre_summary& found, pyre_stage& next) {
        const uint64_t samples = found.samples;
        Bracket::feed(brackets, found, samples - std::exchange(stageStart, samples));
        if (passes > 0) {
            if (std::memcmp(tallies.data(), found.tallies, tallies.size() * sizeof(pyre_tally)) == 0)
                return true;
            call.fail(
                "the quantiles need the samples again, but the model yielded other outcomes the second time");
            return false;
        }
        takeMoments(found);
        if (samples == job.count || mayStopAt(samples)) {
            if (scales.empty() && !request.edges.empty())
                summary.counts.assign(found.counts,
                                      found.counts + request.columns * (request.edges.size() - 1));
            return true;
        }
        for (QuantileSearch& search : searches)
            search.narrow();
        const uint64_t more = 4 * samples <= kFirstLook ? 3 * samples
                              : samples < kLongStage    ? samples
                                                        : std::bit_floor(samples) / 4;
        next = stageUpTo(std::min(samples + more, job.count));
        return true;
    }

    double scaleOf(size_t column) const { return scales.empty() ? 1 : scales[column]; }

    void takeMoments(const pyre_summary& found) {
        tallies.assign(found.tallies, found.tallies + request.columns);
        summary.samples = found.samples;
        summary.columns.clear();
        if (groups > 1)
            summary.groupSums.assign(found.group_sums, found.group_sums + request.columns * groups);
        const auto count = static_cast<double>(found.samples);
        for (size_t column = 0; column < request.columns; ++column) {
            const pyre_tally& tally = tallies[column];
            const double scale = scaleOf(column);
            const double deviation = count > 1 ? std::sqrt(tally.spread / (count - 1)) / scale : 0;
            const double error =
                isSobol && errorsComeFromScramblings(groups, found.samples) && deviation != 0
                    ? Scatter({found.group_sums + column * groups, groups}, found.samples).errorOfSkewed /
                          count / scale
                    : deviation / std::sqrt(count);
            summary.columns.push_back({tally.sum / count / scale, error, deviation, tally.min, tally.max,
                                       tally.risky,
                                       tally.tail_sum / static_cast<double>(tally.risky) / scale});
        }
        if (!request.nameOf || found.samples == job.count)
            return;
        const size_t shown = request.tailOf.value_or(0);
        const std::string name = request.nameOf(shown);
        status = (name.empty() ? "mean " : "mean of " + name + " ") +
                 briefly(summary.columns[shown].mean, 6) + " +- " +
                 briefly(summary.columns[shown].meanError, 2);
    }

    // It also stops where going on cannot help: the error is infinite, or needs another scale.
    bool mayStopAt(uint64_t samples) const {
        const auto varies = [](const ColumnSummary& column) { return column.least != column.most; };
        const auto isReached = [&](const ColumnSummary& column) { return column.meanError <= request.error; };
        const auto isHopeless = [](const ColumnSummary& column) { return !std::isfinite(column.meanError); };
        if (!request.error || !std::has_single_bit(samples) ||
            samples < (std::ranges::any_of(summary.columns, varies) ? kFirstLook : kFirstLookAtConstants))
            return false;
        return std::ranges::all_of(summary.columns, isReached) ||
               std::ranges::any_of(summary.columns, isHopeless) ||
               (scales.empty() && std::ranges::any_of(tallies, needsScale));
    }

    const ComputeCall& call;
    SampleJob job;
    const SummaryRequest& request;
    const std::vector<double> scales;
    const bool isSobol;
    const uint64_t groups;
    BracketTerms terms{};
    std::vector<QuantileSearch> searches;
    int passes = 0; // that are over

    // Of the running stage.
    uint64_t stageStart = 0;
    std::vector<Bracket*> brackets;
    std::vector<pyre_bracket> requests;
    std::string status;
};

// Takes from a survey at other scales what has left the range of doubles.
void mend(Summary& summary, const Summary& scaled, std::span<const double> scales) {
    const auto mendMean = [](double& mean, double better) { mean = std::isfinite(mean) ? mean : better; };
    for (size_t column = 0; column < scales.size(); ++column) {
        ColumnSummary& own = summary.columns[column];
        own.deviation = scaled.columns[column].deviation;
        own.meanError = scaled.columns[column].meanError;
        mendMean(own.mean, scaled.columns[column].mean);
        mendMean(own.riskyMean, scaled.columns[column].riskyMean);
    }
    for (size_t i = 0; i < summary.quantiles.size(); ++i) {
        QuantileSummary& own = summary.quantiles[i];
        const double scale = scales[i % scales.size()];
        own.shortfallError = scaled.quantiles[i].shortfallError / scale;
        mendMean(own.shortfall, scaled.quantiles[i].shortfall / scale);
        for (size_t column = 0; column < own.tailMeans.size(); ++column)
            mendMean(own.tailMeans[column], scaled.quantiles[i].tailMeans[column] / scales[column]);
    }
}

// Runs the samples again, scaled by powers of two, which only a model without any effect allows.
std::optional<Summary> rescaled(const ComputeCall& call, SampleJob job, SummaryRequest request,
                                Survey& first) {
    if (const kernel::Translation translation = kernel::translate(call.vm, job, SIZE_MAX);
        !translation.obstacles.empty() || translation.handsOver) {
        const pyre_tally& tally = *std::ranges::find_if(first.tallies, needsScale);
        const double largest = std::max(std::fabs(tally.min), std::fabs(tally.max));
        call.fail("outcomes as " + std::string(largest < 1 ? "small" : "large") + " as " + exactly(largest) +
                  " put their squares out of range, so there is no std; scale what the model yields");
        return std::nullopt;
    }
    std::vector<double> scales;
    std::ranges::transform(first.tallies, std::back_inserter(scales), scaleFor);
    Survey scaled(call, job, request, scales);
    if (!scaled.run())
        return std::nullopt;
    if (scaled.summary.samples != first.summary.samples) {
        job.count = scaled.summary.samples;
        request.error.reset();
        Survey plain(call, job, request);
        if (!plain.run())
            return std::nullopt;
        first.summary = std::move(plain.summary);
    }
    mend(first.summary, scaled.summary, scales);
    return std::move(first.summary);
}

// False after raising.
bool reachesError(const ComputeCall& call, const SummaryRequest& request, const Summary& summary) {
    const auto size = [](const ColumnSummary& column) {
        return std::isnan(column.meanError) ? std::numeric_limits<double>::infinity() : column.meanError;
    };
    const auto worst = std::ranges::max_element(summary.columns, {}, size);
    if (!request.error || size(*worst) <= *request.error)
        return true;
    const std::string name = request.nameOf ? request.nameOf(worst - summary.columns.begin()) : "";
    call.fail("after " + counted(summary.samples, "sample") + " the mean" +
              (name.empty() ? "" : " of `" + name + "`") + " is " + briefly(worst->mean, 6) +
              " with an error of " + briefly(size(*worst), 3) + ", which is above the " +
              exactly(*request.error) + " that \"error\" asks for" +
              (std::isfinite(size(*worst)) ? "; allow more samples or a larger error" : ""));
    return false;
}

} // namespace

std::optional<Summary> summarise(const ComputeCall& call, const SampleJob& job,
                                 const SummaryRequest& request) {
    Survey survey(call, job, request);
    if (!survey.run())
        return std::nullopt;
    std::optional<Summary> summary = std::ranges::any_of(survey.tallies, needsScale)
                                         ? rescaled(call, job, request, survey)
                                         : std::move(survey.summary);
    return summary && reachesError(call, request, *summary) ? std::move(summary) : std::nullopt;
}

} // namespace ash
