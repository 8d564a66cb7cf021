#include "backends/cpu/form_choice.h"

#include <algorithm>
#include <utility>

namespace pyre::cpu {

namespace {

// Above these shares of busy lanes, the other forms cannot win. Refills make more values vary by lane.
constexpr double kOccupancyForRefills = 0.75;
constexpr double kOccupancyForSingle = 0.25;

// A few milliseconds, which tell a rate within a fifth.
constexpr uint64_t kPollsOfTrial = 96;

// Samples may change their nature along a call, so old figures fade, and a form that lost is tried again.
// Each change of form lets the lanes run empty, so that is only when the kernel's time has grown by the last
// factor, and by so many trials.
constexpr uint64_t kPollsRemembered = 2048;
constexpr double kTrialsApart = 100;
constexpr double kGrowthBetweenTrials = 4;

// Until refills have had some pieces of growing size, a piece counts as if so many of its lanes had been
// busy. Otherwise placement would give the kernel up before they come.
constexpr double kHopedOccupancy = 0.5;
constexpr unsigned kHopefulPieces = 3;
constexpr uint64_t kPieceGrowth = 4;

constexpr VectorForm kRivals[] = {VectorForm::Batches, VectorForm::Refilled, VectorForm::Single};

} // namespace

std::optional<FormRequest> FormChoice::learn(VectorForm form, const Usage& usage) {
    Record& own = at(form);
    Usage& recent = own.recent;
    if (isStale(own))
        recent = {};
    if (recent.polls > kPollsRemembered)
        recent = {recent.seconds / 2, recent.polls / 2, recent.busyLanes / 2, recent.lanes / 2, {}};
    recent.seconds += usage.seconds;
    recent.polls += usage.polls;
    recent.busyLanes += usage.busyLanes;
    recent.lanes += usage.lanes;
    for (const auto& [loop, idle] : usage.idleLanes)
        recent.idleLanes[loop] += idle;
    own.lastUsed = elapsed += usage.seconds;
    idleSeconds += usage.seconds * (1 - usage.occupancy());
    ofPiece.busyLanes += usage.busyLanes;
    ofPiece.lanes += usage.lanes;
    if (gathers && elapsed > secondsToCompile && at(VectorForm::Single).state == State::Unasked)
        return ask({VectorForm::Single});
    const bool isUrgent = form == VectorForm::Batches && hasLongTails();
    if (isUrgent ? recent.polls < kPollsOfTrial / 4
                 : idleSeconds < secondsToCompile || recent.polls < kPollsOfTrial)
        return {};

    const auto worst =
        std::ranges::max_element(recent.idleLanes, {}, [](const auto& entry) { return entry.second; });
    if (at(VectorForm::Refilled).state == State::Unasked && recent.occupancy() < kOccupancyForRefills &&
        worst != recent.idleLanes.end() && worst->first != 0)
        return ask({VectorForm::Refilled, worst->first});
    const bool isBest = next() == form && !isAwaited(VectorForm::Refilled);
    return isBest && recent.occupancy() < kOccupancyForSingle ? ask({VectorForm::Single}) : std::nullopt;
}

std::optional<FormRequest> FormChoice::learnOfFewSamples(double seconds) {
    fewSeconds += seconds;
    return fewSeconds > secondsToCompile ? ask({VectorForm::Narrow}) : std::nullopt;
}

std::optional<FormRequest> FormChoice::ask(FormRequest request) {
    if (at(request.form).state != State::Unasked)
        return {};
    at(request.form).state = State::Awaited;
    return request;
}

void FormChoice::arrived(VectorForm form, bool usable) {
    at(form).state = usable ? State::Ready : State::Out;
}

// Lanes cannot be refilled from a small piece.
void FormChoice::beginPiece(uint64_t samples) {
    isSmallPiece = samples < judgedOn / kPieceGrowth;
    if (samples / kPieceGrowth <= judgedOn)
        return;
    judgedOn = samples;
    at(VectorForm::Refilled).recent = {};
}

double FormChoice::endPiece() {
    const Usage usage = std::exchange(ofPiece, {});
    const State state = at(VectorForm::Refilled).state;
    hopefulPieces += state == State::Ready && hopefulPieces <= kHopefulPieces ? 1 : 0;
    const bool hopeful = state == State::Awaited ||
                         (state == State::Ready && (hopefulPieces <= kHopefulPieces || isSmallPiece));
    return hopeful && usage.lanes > 0 ? std::clamp(usage.occupancy() / kHopedOccupancy, 1.0 / kMostLanes, 1.0)
                                      : 1;
}

bool FormChoice::hasLongTails() const {
    const Usage& batches = at(VectorForm::Batches).recent;
    return batches.lanes > 0 && batches.occupancy() < kOccupancyForSingle;
}

bool FormChoice::isStale(const Record& record) const {
    const Usage& recent = record.recent;
    return recent.polls >= kPollsOfTrial && elapsed > kGrowthBetweenTrials * record.lastUsed &&
           elapsed - record.lastUsed >
               kTrialsApart * recent.seconds * kPollsOfTrial / static_cast<double>(recent.polls);
}

VectorForm FormChoice::next() const {
    VectorForm best = VectorForm::Batches;
    for (const VectorForm form : kRivals) {
        const Record& own = at(form);
        if (own.state != State::Ready)
            continue;
        if (own.recent.polls < kPollsOfTrial || isStale(own))
            return form;
        best = own.recent.rate() > at(best).recent.rate() ? form : best;
    }
    return best;
}

} // namespace pyre::cpu
