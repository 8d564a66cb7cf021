#include "runtime/ir/derivative/jumps.h"

#include "runtime/math/philox.h"

#include <algorithm>
#include <cmath>

namespace pyre::ir::derivative {

namespace {

// Sizes of moves, as parts of each input. A large one crosses rare switches. A small one shows a small jump,
// which the outcome's curvature would hide.
constexpr double kLargest = 0x1p-2;
constexpr double kMiddle = 0x1p-6;
constexpr double kSmallest = 0x1p-10;
constexpr double kTiny = 0x1p-20;       // enough to cross a jump that has been pinned down
constexpr double kAtThePoint = 0x1p-36; // a jump nearer than this lies at the inputs themselves
constexpr double kResolution = 0x1p-44;
constexpr double kSizeOfZero = 0.125; // for an input that is 0

// Of n samples, the search takes about 4 sqrt(n). A jump that none of them crosses then adds about as much to
// a derivative as that derivative's standard error, at most.
constexpr double kSamplesPerRoot = 4;
constexpr uint64_t kLeastShare = 16;
constexpr uint64_t kLeastSamples = 32;
constexpr uint64_t kMostAtOnce = 1 << 16;

// The search for a rare switch goes on until about so many samples have been on its rare side.
constexpr double kRareSamples = 200;

constexpr size_t kSuspectsEachWay = 2;
constexpr size_t kMostNamed = 6;
constexpr size_t kMostRestrained = 64;
constexpr uint64_t kPilots = 16;

// As parts of the typical outcome, and of the typical slope for each sample searched and in all.
constexpr double kNoise = 0x1p-38;
constexpr double kNegligibleEach = 1e-5;
constexpr double kNegligible = 1e-3;

// Steps too fine to pin down count as a jump if so many halvings of the move did not explain them.
constexpr int kHalvingsOfStairs = 10;

double distanceFrom(double x, double a, double b) {
    return std::max({std::min(a, b) - x, x - std::max(a, b), 0.0});
}

// The part of the outcome's change that neither slope explains, nor any between them.
double unexplained(const Reading& a, const Reading& b) {
    const double width = b.distance - a.distance;
    const double rest = distanceFrom(b.outcome() - a.outcome(), a.slope() * width, b.slope() * width);
    return std::isfinite(rest) ? rest : 0;
}

// By how much the middle slope lies outside the others, if that is far more than they differ.
double oddness(const Reading& below, const Reading& middle, const Reading& above) {
    const double rest = distanceFrom(middle.slope(), below.slope(), above.slope());
    const double usual = 4 * std::abs(above.slope() - below.slope()) + 1e-6 * std::abs(above.slope());
    return rest > usual ? rest : 0;
}

Reading readingIn(const std::vector<double>& rows, uint64_t sample, double distance) {
    Reading reading{distance};
    std::copy_n(&rows[sample * kProbeColumns], kProbeColumns, reading.row.begin());
    return reading;
}

} // namespace

JumpSearch::JumpSearch(Derivatives& derivatives, const Point& point, const Runner& runner, uint64_t samples,
                       uint64_t seed)
    : derivatives(derivatives), point(point), probes(derivatives, point, runner), samples(samples),
      hasRandomSwitches(std::ranges::any_of(derivatives.switches, &Switch::isRandom)),
      signs(point.inputs.size()) {
    probes.seed = seed;
}

std::optional<Jump> JumpSearch::search() {
    if (derivatives.switches.empty() || point.inputs.empty())
        return std::nullopt;
    const auto byRoot = static_cast<uint64_t>(kSamplesPerRoot * std::sqrt(static_cast<double>(samples)));
    const uint64_t least = samples == 1 && !hasRandomSwitches ? 1 : kLeastSamples;
    const uint64_t count = std::clamp(std::min(byRoot, samples / kLeastShare), least, kMostAtOnce);
    searched = count;
    // The smallest comes first, since it finds which way each input can move.
    std::optional<Jump> jump = tryMoves(kSmallest, count);
    jump = jump ? jump : tryMoves(kMiddle, count);
    return jump || !hasRandomSwitches ? jump : tryMoves(kLargest, count);
}

std::optional<Jump> JumpSearch::searchRare(std::span<const double> shares) {
    double wanted = 0;
    for (size_t i = 0; i < shares.size(); i += 2)
        if (const double rarer = std::min(shares[i], shares[i + 1]); rarer > 0)
            wanted = std::max(wanted, std::min(kRareSamples / rarer, static_cast<double>(samples)));
    while (static_cast<double>(searched) < wanted) {
        const uint64_t count = std::clamp(static_cast<uint64_t>(wanted) - searched, kLeastSamples,
                                          std::min(4 * searched, kMostAtOnce) + kLeastSamples);
        searched += count;
        if (std::optional<Jump> jump = tryMoves(kLargest, count))
            return jump;
    }
    return std::nullopt;
}

// Takes new draws and a new direction. False if the model fails where it is, which its own samples will show.
bool JumpSearch::start() {
    ++probes.seed;
    std::vector<double> steps(point.inputs.size());
    for (size_t i = 0; i < steps.size(); ++i) {
        const PhiloxBlock bits = philox({static_cast<uint32_t>(point.twins[i]), 0, 0, 0}, probes.seed);
        const int sign = signs[i] != 0 ? signs[i] : (bits[0] & 1) != 0 ? 1 : -1;
        const double x = point.inputs[i];
        steps[i] =
            !std::isfinite(x) ? 0 : sign * (0.5 + bits[1] * 0x1p-33) * (x == 0 ? kSizeOfZero : std::abs(x));
    }
    for (const size_t input : fixed)
        steps[input] = 0;
    probes.setDirection(steps);
    probes.expectPassed(INFINITY);
    std::optional<Reading> reading;
    for (pilot = 0; pilot < kPilots && !(reading = probes.read(pilot, 0.0));)
        ++pilot;
    if (!reading)
        return false;
    origin = *reading;
    probes.expectPassed(origin.row[kPassed]);
    return true;
}

// Several inputs may each be at an edge of their domain, or be whole numbers.
void JumpSearch::orient(std::vector<double>& steps, size_t first, size_t end) {
    const auto isAmong = [&](size_t input) {
        return point.twins[input] >= first && point.twins[input] < end;
    };
    const auto canMove = [&](double distance) {
        std::vector<double> inputs = point.inputs;
        for (size_t i = first; i < inputs.size(); ++i)
            inputs[i] += isAmong(i) ? distance * steps[i] : 0;
        return probes.read(pilot, inputs).has_value();
    };
    const bool forward = canMove(kTiny);
    const bool backward = canMove(-kTiny);
    if (!forward && !backward && end - first > 1) {
        orient(steps, first, (first + end) / 2);
        orient(steps, (first + end) / 2, end);
        return;
    }
    for (size_t i = first; i < steps.size() && !(forward && backward); ++i) {
        if (!isAmong(i))
            continue;
        steps[i] = forward ? steps[i] : backward ? -steps[i] : 0;
        signs[i] = steps[i] < 0 ? -1 : 1;
        if (!forward && !backward)
            fixed.push_back(i);
    }
}

std::optional<Jump> JumpSearch::tryMoves(double size, uint64_t count) {
    if (!start())
        return std::nullopt;
    for (int restraints = 0; size >= kTiny;) {
        const Verdict verdict = tryMove(size, count);
        if (verdict == Verdict::Found)
            return found;
        if (verdict == Verdict::Clear || (verdict == Verdict::Restrained && !hasRandomSwitches))
            break;
        if (verdict == Verdict::Blocked && size == kSmallest) {
            std::vector<double> steps = probes.direction();
            orient(steps, 0, steps.size());
            probes.setDirection(std::move(steps));
            origin = probes.read(pilot, 0.0).value_or(origin);
        }
        if (verdict == Verdict::Blocked || ++restraints > 2)
            size /= 4;
    }
    return std::nullopt;
}

JumpSearch::Verdict JumpSearch::tryMove(double size, uint64_t count) {
    const std::array distances{-size, size};
    const std::array pilots{probes.read(pilot, -size), probes.read(pilot, size)};
    if (!pilots[0] && !pilots[1])
        return Verdict::Blocked;
    const auto commonDiffer = [&](size_t side) {
        return pilots[side] && pilots[side]->row[kCommonChoices] != origin.row[kCommonChoices];
    };
    if (!hasRandomSwitches && !commonDiffer(0) && !commonDiffer(1))
        return Verdict::Clear;

    const auto rowsAt = [&](const Reading& reading) {
        return count == 1 ? std::vector(reading.row.begin(), reading.row.end())
                          : probes.readAll(count, reading.distance).value_or(std::vector<double>{});
    };
    probes.expectPassed(INFINITY);
    const std::vector<double> middle = rowsAt(origin);
    if (middle.empty())
        return Verdict::Clear;
    double outcomes = 0, slopes = 0, passed = origin.row[kPassed];
    for (uint64_t sample = 0; sample < count; ++sample) {
        if (const Reading at = readingIn(middle, sample, 0); std::isfinite(at.outcome() + at.slope())) {
            outcomes += std::abs(at.outcome());
            slopes += std::abs(at.slope());
            passed = std::max(passed, at.row[kPassed]);
        }
    }
    probes.expectPassed(passed);
    const auto number = static_cast<double>(count);
    noise = kNoise * (outcomes + slopes) / number;
    const double negligible =
        std::max(std::min(kNegligibleEach, kNegligible / number) * slopes, noise / size);

    std::array<std::vector<double>, 2> sides;
    std::array<std::optional<Finding>, 2> common; // jumps that all samples make at the same distance
    const auto differs = [&](size_t side, uint64_t sample) {
        return commonDiffer(side) || !readingIn(sides[side], sample, 0).choseAs(readingIn(middle, sample, 0));
    };
    for (const size_t side : {0, 1}) {
        const std::optional<Reading>& pilot = pilots[side];
        if (!pilot)
            continue;
        const Reading& moved = *pilot;
        sides[side] = rowsAt(moved);
        std::vector<Suspect> suspects;
        for (uint64_t sample = 0; sample < count && !sides[side].empty(); ++sample) {
            const double rest =
                unexplained(readingIn(middle, sample, 0), readingIn(sides[side], sample, distances[side])) /
                size;
            if (rest > negligible && differs(side, sample))
                suspects.push_back({sample, rest});
        }
        std::ranges::stable_sort(suspects, std::greater{}, &Suspect::unexplained);
        for (size_t i = 0; i < std::min(suspects.size(), kSuspectsEachWay) && !common[side]; ++i) {
            const uint64_t sample = suspects[i].sample;
            // The rows lack only the choices that all samples share.
            const auto readingAt = [&](const std::vector<double>& rows, const Reading& shared) {
                Reading reading = readingIn(rows, sample, shared.distance);
                reading.row[kCommonChoices] = shared.row[kCommonChoices];
                return reading;
            };
            const std::optional<Finding> found =
                pursue(sample, readingAt(middle, origin), readingAt(sides[side], moved));
            if (found && (found->cause.isRandom || std::abs(found->far.distance) < kAtThePoint))
                return report(Jump::Kind::Step, *found);
            common[side] = found;
        }
    }
    if (sides[0].empty() && sides[1].empty())
        return Verdict::Blocked;

    // Such a jump does no harm where it is not, unless there are so many that the inputs lie on stairs.
    if (const std::optional<Finding>& second = common[1]; common[0] && second && size <= kMiddle)
        return report(Jump::Kind::Step, *second);
    if (const std::optional<Finding>& distant = common[0] ? common[0] : common[1]) {
        std::vector<size_t> inputs;
        collectInputs(distant->sample, distant->near, 0, point.inputs.size(), kMostRestrained, inputs);
        std::vector<double> steps = probes.direction();
        for (size_t i = 0; i < steps.size(); ++i)
            if (std::ranges::binary_search(inputs, point.twins[i]))
                steps[i] *= std::abs(distant->near.distance) / size / 2;
        probes.setDirection(std::move(steps));
        origin = probes.read(pilot, 0.0).value_or(origin);
        return Verdict::Restrained;
    }

    Suspect oddest{0, negligible};
    for (uint64_t sample = 0; sample < count && size <= kSmallest && !sides[0].empty() && !sides[1].empty();
         ++sample) {
        const double odd = oddness(readingIn(sides[0], sample, 0), readingIn(middle, sample, 0),
                                   readingIn(sides[1], sample, 0));
        if (odd > oddest.unexplained && differs(0, sample) && differs(1, sample))
            oddest = {sample, odd};
    }
    return oddest.unexplained > negligible && isSpecialCase(oddest.sample, size / 16) ? Verdict::Found
                                                                                      : Verdict::Clear;
}

std::optional<JumpSearch::Finding> JumpSearch::pursue(uint64_t sample, Reading near, Reading far) {
    const double least = unexplained(near, far) / std::abs(far.distance) / 8;
    for (int halvings = 0; std::abs(far.distance - near.distance) > kResolution; ++halvings) {
        const std::optional<Reading> middle = probes.readBetween(sample, near, far);
        if (!middle)
            return std::nullopt;
        const auto restOf = [&](const Reading& end) {
            return end.choseAs(*middle) ? -1 : unexplained(*middle, end);
        };
        const double rest = std::max(restOf(near), restOf(far));
        if (rest < least * std::abs(far.distance - middle->distance) ||
            (rest <= noise && halvings < kHalvingsOfStairs))
            return std::nullopt;
        if (rest <= noise)
            break;
        (restOf(near) >= restOf(far) ? far : near) = *middle;
    }
    const std::optional<Switch> cause = probes.firstDifference(sample, near, far);
    return cause ? std::optional(Finding{sample, near, far, *cause}) : std::nullopt;
}

bool JumpSearch::isSpecialCase(uint64_t sample, double size) {
    const std::optional<Reading> below = probes.read(sample, -size);
    const std::optional<Reading> middle = probes.read(sample, 0.0);
    const std::optional<Reading> above = probes.read(sample, size);
    if (!below || !middle || !above || middle->choseAs(*below) || middle->choseAs(*above) ||
        oddness(*below, *middle, *above) == 0)
        return false;
    const std::optional<Switch> cause = probes.firstDifference(sample, *middle, *above);
    return cause && report(Jump::Kind::SpecialCase, {sample, *middle, *above, *cause}) == Verdict::Found;
}

// Those that make a switch go another way when they move a little from a reading.
void JumpSearch::collectInputs(uint64_t sample, const Reading& from, size_t first, size_t end, size_t most,
                               std::vector<size_t>& inputs) {
    const auto crosses = [&](double distance) {
        std::vector<double> moved = probes.inputsAt(from.distance);
        for (size_t i = first; i < moved.size(); ++i)
            if (point.twins[i] >= first && point.twins[i] < end)
                moved[i] += distance * probes.direction()[i];
        const std::optional<Reading> reading = probes.read(sample, moved);
        return reading && !reading->choseAs(from);
    };
    if (inputs.size() >= most || (!crosses(kTiny) && !crosses(-kTiny)))
        return;
    if (end - first == 1)
        return inputs.push_back(first);
    collectInputs(sample, from, first, (first + end) / 2, most, inputs);
    collectInputs(sample, from, (first + end) / 2, end, most, inputs);
}

JumpSearch::Verdict JumpSearch::report(Jump::Kind kind, const Finding& finding) {
    found = {kind, derivatives.marked.code[finding.cause.position].place};
    collectInputs(finding.sample, finding.near, 0, point.inputs.size(), kMostNamed + 1, found.inputs);
    found.hasMoreInputs = found.inputs.size() > kMostNamed;
    found.inputs.resize(std::min(found.inputs.size(), kMostNamed));
    return Verdict::Found;
}

} // namespace pyre::ir::derivative
