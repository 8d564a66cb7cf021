#include "runtime/ir/derivative/probes.h"

#include <algorithm>
#include <limits>

namespace pyre::ir::derivative {

namespace {

constexpr size_t kMostListed = 1 << 22;

// The host runs each sample that fails, which is slow.
constexpr uint64_t kFewFailures = 16;
constexpr uint64_t kSamplesPerFailure = 32;

} // namespace

Probes::Probes(Derivatives& derivatives, const Point& point, const Runner& runner)
    : derivatives(derivatives), point(point), runner(runner), data(point), steps(point.inputs.size()) {
    data.append(Setting::Direction, std::vector<uint64_t>(data.words.size()));
    expectPassed(std::numeric_limits<double>::infinity());
}

void Probes::setDirection(std::vector<double> newSteps) {
    steps = std::move(newSteps);
    data.setInputs(point, steps, data.get(Setting::Direction));
}

void Probes::expectPassed(double switches) {
    data.set(Setting::Limit, static_cast<uint64_t>(std::min(16 * switches + 0x1p14, 0x1p62)));
}

std::vector<double> Probes::inputsAt(double distance) const {
    std::vector<double> inputs = point.inputs;
    for (size_t i = 0; i < inputs.size() && distance != 0; ++i)
        inputs[i] += distance * steps[i];
    return inputs;
}

Arguments Probes::argumentsAt(std::span<const double> inputs, size_t listed) {
    data.setInputs(point, inputs);
    data.set(Setting::Width, listed);
    Arguments arguments = data.arguments(seed);
    arguments.outputWidth = kProbeColumns + 2 * listed;
    return arguments;
}

std::optional<Reading> Probes::read(uint64_t sample, std::span<const double> inputs) {
    Reading reading;
    return derivatives.probe(true).evaluate(runner, argumentsAt(inputs, 0), sample, reading.row.data())
               ? std::optional(reading)
               : std::nullopt;
}

std::optional<Reading> Probes::read(uint64_t sample, double distance) {
    std::optional<Reading> reading = read(sample, inputsAt(distance));
    if (reading)
        reading->distance = distance;
    return reading;
}

std::optional<Reading> Probes::readBetween(uint64_t sample, const Reading& a, const Reading& b) {
    Reading reading{(a.distance + b.distance) / 2};
    if (a.row[kCommonChoices] != b.row[kCommonChoices])
        return read(sample, reading.distance);
    Arguments arguments = argumentsAt(inputsAt(reading.distance), 0);
    arguments.output = rowsFromZero(reading.row.data(), sample, kProbeColumns);
    Program& program = derivatives.probe(false);
    const auto onHost = [&](uint64_t) {
        return program.evaluate(runner, arguments, sample, reading.row.data());
    };
    if (!runner.run(program, arguments, {sample, sample + 1}, onHost))
        return std::nullopt;
    reading.row[kCommonChoices] = a.row[kCommonChoices];
    return reading;
}

std::optional<std::vector<double>> Probes::readAll(uint64_t count, double distance) {
    std::vector<double> rows(count * kProbeColumns);
    Arguments arguments = argumentsAt(inputsAt(distance), 0);
    arguments.output = rows.data();
    Program& program = derivatives.probe(false);
    std::vector<uint64_t> failed;
    const auto onHost = [&](uint64_t sample) {
        if (!program.evaluate(runner, arguments, sample, &rows[sample * kProbeColumns]))
            failed.push_back(sample);
        return failed.size() <= kFewFailures + count / kSamplesPerFailure;
    };
    if (!runner.run(program, arguments, {0, count}, onHost))
        return std::nullopt;
    for (const uint64_t sample : failed)
        rows[sample * kProbeColumns + kOutcome] = std::numeric_limits<double>::quiet_NaN();
    return rows;
}

std::optional<Switch> Probes::firstDifference(uint64_t sample, const Reading& a, const Reading& b) {
    const auto passedAt = [&](const Reading& end) {
        return read(sample, end.distance).value_or(end).row[kPassed];
    };
    const size_t listed = std::min(static_cast<size_t>(std::min(passedAt(a), passedAt(b))), kMostListed);
    const auto choicesAt = [&](double distance) {
        std::vector<double> row(kProbeColumns + 2 * listed);
        derivatives.probe(true).evaluate(runner, argumentsAt(inputsAt(distance), listed), sample, row.data());
        return row;
    };
    const std::vector<double> first = choicesAt(a.distance);
    const std::vector<double> second = choicesAt(b.distance);
    for (size_t i = kProbeColumns; i < first.size(); i += 2)
        if (first[i + 1] != second[i + 1])
            return derivatives.switches[static_cast<size_t>(first[i])];
    // It lies past the list, so the last one listed has to stand for it.
    return listed == 0 ? std::nullopt
                       : std::optional(derivatives.switches[static_cast<size_t>(first[first.size() - 2])]);
}

} // namespace pyre::ir::derivative
