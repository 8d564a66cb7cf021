#include "models.h"

#include "runtime/ir/lower.h"
#include "tests/compiler/translation_rig.h"
#include "tests/fuzz/model_generator.h"
#include "tests/support/scratch.h"

#include <set>
#include <stdexcept>

namespace bench {

namespace {

// These hide the builtins, so that an example ends at its first model, and runs at most one sample.
constexpr const char* kInPlaceOfBuiltins = R"(
    forge simulate(count, seed, model) { check_model(0, model); exit(0); }
    forge monte_carlo_risk(count, threshold, seed, model) { check_risk(0, model); exit(0); }
    forge estimate(count, seed, model, options) { check_model(0, model); exit(0); }
    forge sensitivities(count, seed, inputs, model) { check_model(0, forge() { yield model(inputs); }); exit(0); }
    forge parallel_map(data, f) { check_map(type(data) == "number" ? 0 : [data[0]], f); exit(0); }
    forge chaos_iterate(data, iterations, step) { check_step([data[0]], 1, step); exit(0); }
)";

Kernels kernelsOf(const std::string& script) {
    Kernels kernels;
    for (const test::Verdict& verdict : test::verdictsOf(script)) {
        if (verdict.obstacles.empty())
            kernels.push_back(pyre::ir::lower(verdict.kernel));
    }
    return kernels;
}

} // namespace

std::vector<Model> exampleModels() {
    std::set<std::filesystem::path> paths;
    for (const auto& entry : std::filesystem::directory_iterator(test::sourceDir() / "examples"))
        paths.insert(entry.path());
    std::vector<Model> models;
    for (const std::filesystem::path& path : paths) {
        // The first three have no model, and the next works on files beside it. With fma emulated, the
        // compiler takes many minutes over the insurer's distribution functions.
        static const std::set<std::filesystem::path> kLeftOut{"tour", "power_iteration", "garch",
                                                              "swap_exposure", "insurer_capital"};
        if (path.extension() != ".ash" || kLeftOut.contains(path.stem()))
            continue;
        models.push_back({path.stem(), kernelsOf(test::readFile(path) + kInPlaceOfBuiltins)});
        if (models.back().kernels.empty())
            throw std::runtime_error(path.string() + " has no kernel");
    }
    return models;
}

Kernels fuzzersKernels(uint64_t programs) {
    Kernels kernels;
    for (uint64_t seed = 1; seed <= programs; ++seed) {
        const Kernels more = kernelsOf(fuzz::textOf(fuzz::generateModels(seed)) +
                                       "check_model(0, model); check_risk(0, loss); check_map(loans, f);"
                                       "check_step(table, 1, step);");
        kernels.insert(kernels.end(), more.begin(), more.end());
    }
    return kernels;
}

Kernels overfullKernel() {
    constexpr int kNumbers = 150;
    std::string starts, steps;
    for (int number = 0; number < kNumbers; ++number) {
        const std::string name = "x" + std::to_string(number);
        starts.append("local ").append(name).append(" = i;");
        steps.append(name).append(" *= x").append(std::to_string((number + 1) % kNumbers)).append(";");
    }
    return kernelsOf("check_map(0, forge(i) {" + starts + "each round in range(i) {" + steps +
                     "} yield x0; });");
}

} // namespace bench
