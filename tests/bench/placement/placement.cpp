// The real placement policy on simulated machines, beside other ways of choosing. `placement N` uses N seeds.
#include "tests/bench/placement/simulation.h"

#include "runtime/support/text.h"

#include <cstdio>

using namespace simulation;
using pyre::text;

namespace {

struct Loss {
    double sum = 0, worst = -100;

    void add(double percent) {
        sum += percent;
        worst = std::max(worst, percent);
    }
};

} // namespace

int main(int argc, char** argv) {
    const uint32_t seeds = argc > 1 ? pyre::parseNumber<uint32_t>(argv[1]).value_or(0) : 5;
    if (seeds == 0) {
        std::fputs("usage: placement [SEEDS]\n", stderr);
        return 2;
    }
    const std::vector<Machine> machines = allMachines();
    std::vector<std::vector<std::string>> rows{
        {"machine", "calls", "first run", "second run", "always CPU", "always GPU", "threshold"}};
    rows.resize(1 + 4 * machines.size());
    for (const Sizes sizes : {Sizes::Small, Sizes::Large, Sizes::Mixed, Sizes::Kernels}) {
        std::vector<std::array<Loss, 5>> losses(machines.size());
        for (uint32_t seed = 1; seed <= seeds; ++seed) {
            const std::vector<Call> stream = makeStream(sizes, seed);
            for (size_t index = 0; index < machines.size(); ++index) {
                const Comparison result = compare(machines[index], stream, seed);
                const double times[] = {result.firstRun, result.secondRun, result.alwaysCpu, result.alwaysGpu,
                                        result.threshold};
                for (size_t column = 0; column < std::size(times); ++column)
                    losses[index][column].add(result.percentLost(times[column]));
            }
        }
        for (size_t index = 0; index < machines.size(); ++index) {
            std::vector<std::string>& row = rows[1 + 4 * index + static_cast<size_t>(sizes)];
            row = {machines[index].name, nameOf(sizes)};
            for (const Loss& loss : losses[index])
                row.push_back(row.size() < 4 ? text("{:.1f} ({:.1f})", loss.sum / seeds, loss.worst)
                                             : text("{:.0f}", loss.sum / seeds));
        }
    }
    std::printf("SIMULATED: percent of time lost against an all-knowing chooser, with no sharing of calls.\n"
                "Mean (worst) of %u seeds. Targets: 5 on the first run, 2 on the second.\n%s\n",
                seeds, pyre::tableText(rows).c_str());

    rows = {{"", "one 10 s call, GPU ten times as fast (target 1.5 s)",
             "two equal GPUs against one (target 1.8)"}};
    for (const pyre::Op op : pyre::kOps)
        rows.push_back(
            {pyre::nameOf(op), text("{:.2f} s", longCallSeconds(op)), text("{:.2f}", twoDeviceSpeedUp(op))});
    std::printf("SIMULATED: sharing, from an empty profile.\n%s", pyre::tableText(rows).c_str());
}
