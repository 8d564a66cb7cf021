#include "ir_trial.h"

#include "model_generator.h"
#include "rare_branches.h"
#include "tests/compiler/translation_rig.h"

namespace fuzz {

namespace {

enum Count { Reached, Kernels, Finished, Raised, HandedOver };

constexpr const char* kChecks =
    "check_model(12, model); check_risk(12, loss); check_map(loans, f); check_step(table, 3, step);";

// Those with rare branches are checked again after their data has changed.
Script modelsFor(uint64_t seed) {
    return seed % 4 == 0 ? generateModelsWithRareBranches(seed) : generateModels(seed);
}

std::string compare(const Program& program, Counts& counts) {
    const bool repeats = program.seed % 4 == 0;
    const std::string again = "change_data(" + std::to_string(program.seed / 4) + ");" + kChecks;
    const std::vector<test::Verdict> verdicts =
        test::verdictsOf(textOf(program.script) + kChecks + (repeats ? again : ""), {}, repeats);
    const uint64_t before = counts[Finished];
    for (size_t i = 0; i < verdicts.size(); ++i) {
        const test::Verdict& verdict = verdicts[i];
        if (!verdict.fault.empty())
            return "check " + std::to_string(i + 1) + " of `" + kChecks + "`: " + verdict.fault;
        counts[Kernels] += verdict.obstacles.empty() ? 1 : 0;
        counts[Finished] += verdict.finished + verdict.reused;
        counts[Raised] += verdict.raised;
        counts[HandedOver] += verdict.handedOver;
    }
    counts[Reached] += counts[Finished] > before ? 1 : 0;
    return "";
}

} // namespace

Comparison irComparison() {
    return {
        "ir",
        modelsFor,
        250,
        {"had a kernel finish a sample", "kernels", "samples finished", "raised in both", "left to the host"},
        eachInTurn(compare)};
}

} // namespace fuzz
