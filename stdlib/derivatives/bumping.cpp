#include "stdlib/derivatives/runner.h"
#include "stdlib/derivatives/sensitivities.h"
#include "stdlib/option_map.h"
#include "vm/text.h"

#include <algorithm>
#include <cmath>

namespace ash {

namespace {

// Steps, as parts of the input. The first leaves a smooth model a bias near a millionth. Across a jump only
// few samples differ, so the step then grows for as long as that lowers the error and agrees with the step
// before.
constexpr double kFirstStep = 0x1p-11;
constexpr double kLargestStep = 0x1p-3;
constexpr double kLeastStep = 0x1p-23; // for an input near the edge of its domain
constexpr double kGrowth = 4;
constexpr double kSizeOfZero = 0.125; // for an input that is 0

constexpr double kGoodError = 0.02; // as a part of the derivative
constexpr double kLeastGain = 1.5;  // in error. Across a jump it is 2, and for a smooth model 1

struct Difference {
    double slope;
    double error;
};

class Bumper {
public:
    Bumper(const ComputeCall& call, const SampleJob& given, Inputs& inputs)
        : call(call), job(given), inputs(inputs), lower(call.vm, inputs.copy(), "inputs", SIZE_MAX),
          pair(call.vm, Value::none()) {}

    ColumnSummary outcome() {
        job.passes = kernel::Job::Passes::Inputs;
        job.elements = inputs.copy();
        const std::optional<ColumnSummary> summary = summarised();
        if (!summary)
            throw Raised{};
        return *summary;
    }

    Difference inInput(size_t input, std::optional<double> fixedStep) {
        const double x = inputs.numbers()[input];
        if (!std::isfinite(x))
            return {0, 0};
        moved = {input};
        double step = fixedStep.value_or(kFirstStep);
        std::optional<Difference> best = differenceOver(step);
        // A matrix may have to stay symmetric. Each of two entries then gets half, as along paths.
        if (const std::optional<size_t> twin = best ? std::nullopt : twinOf(input); twin && forgetError()) {
            moved.push_back(*twin);
            best = differenceOver(step);
        }
        const bool mayGrow = best && !fixedStep;
        while (!best && !fixedStep && step > kLeastStep && forgetError())
            best = differenceOver(step /= 64);
        if (!best)
            refuseMove(input);
        while (mayGrow && step < kLargestStep && !(best->error < kGoodError * std::abs(best->slope))) {
            const std::optional<Difference> next = differenceOver(step *= kGrowth);
            if (!next && !forgetError())
                throw Raised{};
            if (!next || !improves(*next, *best))
                break;
            best = next;
        }
        return *best;
    }

private:
    static bool improves(const Difference& next, const Difference& best) {
        const bool agrees = std::abs(next.slope - best.slope) <= 3 * std::max(best.error, 2 * next.error);
        return agrees && (best.error == 0 || next.error * kLeastGain < best.error);
    }

    std::optional<size_t> twinOf(size_t input) const {
        const auto later =
            std::find(inputs.twins.begin() + static_cast<ptrdiff_t>(input) + 1, inputs.twins.end(), input);
        if (later != inputs.twins.end())
            return later - inputs.twins.begin();
        return inputs.twins[input] != input ? std::optional(inputs.twins[input]) : std::nullopt;
    }

    // Unless it is an exit or Ctrl-C.
    bool forgetError() const {
        const bool isError = call.vm.failure.kind == Failure::Kind::Error;
        if (isError)
            call.vm.failure = {};
        return isError;
    }

    [[noreturn]] void refuseMove(size_t input) const {
        const Value error = call.vm.failure.value;
        const std::string reason = error.isString() ? std::string(textOf(error)) : preview(error);
        if (!forgetError())
            throw Raised{};
        throw Refusal{inputs.nameOf(input) + " cannot move both ways from " +
                      exactly(inputs.numbers()[input]) + ", since the model then raises: " + reason};
    }

    // Nothing after raising.
    std::optional<ColumnSummary> summarised() const {
        const RowFunction runOnHost = [](Samples& samples, uint64_t index, double* row) {
            const Value outcome = samples.run(index);
            *row = outcome.number();
            return !outcome.isFailed();
        };
        const std::optional<Summary> summary = summarise(call, job, {.runOnHost = runOnHost});
        return summary ? std::optional(summary->columns[0]) : std::nullopt;
    }

    void moveBy(double distance) {
        for (const size_t input : moved) {
            inputs.set(input, inputs.numbers()[input] + distance);
            lower.set(input, inputs.numbers()[input] - distance);
        }
    }

    std::optional<Difference> differenceOver(double step) {
        const double x = inputs.numbers()[moved[0]];
        const double distance = step * (x == 0 ? kSizeOfZero : std::abs(x));
        moveBy(distance);
        job.passes = kernel::Job::Passes::TwoInputs;
        job.elements = Value(newArray(call.vm.heap, std::array{inputs.copy(), lower.copy()}));
        pair.set(job.elements);
        const std::optional<ColumnSummary> summary = summarised();
        moveBy(0);
        const double width = ((x + distance) - (x - distance)) * static_cast<double>(moved.size());
        return summary ? std::optional(Difference{summary->mean / width, summary->meanError / width})
                       : std::nullopt;
    }

    const ComputeCall& call;
    SampleJob job;
    Inputs& inputs; // which also hold the upper end of each difference
    Inputs lower;
    const Root pair;
    std::vector<size_t> moved;
};

} // namespace

Sensitivities byBumping(const ComputeCall& call, const SampleJob& job, Inputs& inputs,
                        std::optional<double> step) {
    Bumper bumper(call, job, inputs);
    Sensitivities result{bumper.outcome(), {}, {}};
    for (size_t input = 0; input < inputs.numbers().size(); ++input) {
        const Difference difference = bumper.inInput(input, step);
        result.gradient.push_back(difference.slope);
        result.errors.push_back(difference.error);
    }
    return result;
}

} // namespace ash
