// Runs a model, with its slope, at points along a line through its inputs. See probeOf().
#pragma once

#include "runtime/ir/derivative/data.h"
#include "runtime/ir/derivative/derivatives.h"

#include <array>

namespace pyre::ir::derivative {

// Of one sample, at the inputs plus `distance` times the direction.
struct Reading {
    double distance = 0;
    std::array<double, kProbeColumns> row{};

    double outcome() const { return row[kOutcome]; }
    double slope() const { return row[kSlope]; }
    bool choseAs(const Reading& other) const {
        return row[kRandomChoices] == other.row[kRandomChoices] &&
               row[kCommonChoices] == other.row[kCommonChoices];
    }
};

class Probes {
public:
    Probes(Derivatives& derivatives, const Point& point, const Runner& runner);

    void setDirection(std::vector<double> steps);
    const std::vector<double>& direction() const { return steps; }
    std::vector<double> inputsAt(double distance) const;

    // On the host, with every switch. Nothing if the sample does not finish.
    std::optional<Reading> read(uint64_t sample, double distance);
    std::optional<Reading> read(uint64_t sample, std::span<const double> inputs);

    // Halfway. Where both made the same common choices, compiled code can do that.
    std::optional<Reading> readBetween(uint64_t sample, const Reading& a, const Reading& b);

    // The rows of so many samples, with only their random switches. One that does not finish has NaN as its
    // outcome. Nothing if many do not.
    std::optional<std::vector<double>> readAll(uint64_t count, double distance);

    // The first switch at which the sample goes another way at the two distances.
    std::optional<Switch> firstDifference(uint64_t sample, const Reading& a, const Reading& b);

    // A move may make a loop endless. So a sample that passes far more switches than this does not finish.
    void expectPassed(double switches);

    uint64_t seed = 0;

private:
    Arguments argumentsAt(std::span<const double> inputs, size_t listed);

    Derivatives& derivatives;
    const Point& point;
    const Runner& runner;
    Data data;
    std::vector<double> steps;
};

} // namespace pyre::ir::derivative
