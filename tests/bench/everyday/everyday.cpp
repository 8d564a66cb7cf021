// Programs as a new user writes them, each timed as a whole process in its first run under default settings.
// Arguments pick programs of this folder and the parts `static`, `memory` and `random`; `off` or `numba`
// leaves out the other comparison. Numbers are how many random models to take, and their first seed.
#include "first_run.h"
#include "random_models.h"
#include "tests/support/scratch.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

namespace {

using bench::Arguments;

constexpr int kRounds = 5;
constexpr uint64_t kRandomModels = 12;
constexpr const char* kPython = "/usr/bin/python3";

struct Program {
    const char* name;
    double tolerance; // absolute; where the twin draws its own random numbers, about six standard errors
};

constexpr Program kModels[] = {{"bootstrap", 0.003}, {"calibration", 1e-3}, {"chains", 0.01},
                               {"many_calls", 250},  {"netting", 4e-4},     {"one_long_lane", 0},
                               {"pick", 3.5},        {"rare_branch", 0.3},  {"swap", 1.8}};
constexpr Program kStencil{"stencil", 1e-12};
constexpr Program kQueue{"queue", 0};

std::filesystem::path folder() {
    return test::sourceDir() / "tests/bench/everyday";
}

Arguments commandFor(const Program& program) {
    return {test::program("ashvm"), folder() / (std::string(program.name) + ".ash")};
}

std::vector<double> numbersIn(std::string text) {
    std::ranges::replace_if(text, [](char c) { return c == '[' || c == ']' || c == ','; }, ' ');
    std::istringstream stream(text);
    std::vector<double> numbers;
    for (double number = 0; stream >> number;)
        numbers.push_back(number);
    return numbers;
}

double secondsOfTwin(const Program& program, const std::string& twin, const std::string& ourOutput) {
    const std::string output = bench::outputOf({kPython, folder() / "with_numba.py", twin});
    const std::vector<double> ours = numbersIn(ourOutput), theirs = numbersIn(output);
    const auto isNear = [&](double a, double b) { return std::abs(a - b) <= program.tolerance; };
    if (ours.empty() || theirs.empty() ||
        !std::equal(ours.begin(), ours.end(), theirs.begin() + 1, theirs.end(), isNear))
        throw std::runtime_error(twin + " printed " + ourOutput + "but its twin's time and answer are " +
                                 output);
    return theirs[0];
}

void compareModels(const bench::Picks& picks, bool withNumba) {
    if (std::ranges::none_of(kModels, [&](const Program& model) { return picks.has(model.name); }))
        return;
    std::puts("models: the median and the slowest run; each peer's time, and how many times as fast we are");
    std::vector<double> overOff, overNumba;
    for (const Program& model : kModels) {
        if (!picks.has(model.name))
            continue;
        std::vector<bench::Way> ways = {{commandFor(model)}};
        if (picks.has("off"))
            ways.push_back({commandFor(model), "off"});
        const bench::Timing timing = bench::timeFirstRuns(ways, kRounds);
        const double twin = withNumba ? secondsOfTwin(model, model.name, timing.output) : 0;
        std::printf("%-14s %7.3f s %7.3f s", model.name, timing.of(0), std::ranges::max(timing.seconds[0]));
        if (picks.has("off"))
            std::printf("   off %6.3f s %6.2f", timing.of(1),
                        overOff.emplace_back(timing.of(1) / timing.of(0)));
        if (withNumba)
            std::printf("   Numba %6.3f s %6.2f", twin, overNumba.emplace_back(twin / timing.of(0)));
        std::puts("");
    }
    bench::summariseGains("PYRE_KERNELS=off", overOff, "4, and none below 2");
    bench::summariseGains("Numba", overNumba, "none below 1");
}

struct Twin {
    const char* function;
    const char* name;
};

// Of a program that calls no model builtin.
void compareOrdinaryCode(const Program& program, const std::vector<Twin>& twins, bool withNumba,
                         const char* target) {
    const bench::Timing timing = bench::timeFirstRuns({{commandFor(program)}}, kRounds);
    std::printf("%s: %.3f s", program.name, timing.of(0));
    for (const Twin& twin : twins) {
        if (withNumba)
            std::printf(", %.2f times as long as %s",
                        timing.of(0) / secondsOfTwin(program, twin.function, timing.output), twin.name);
        else
            std::printf(", %s skipped", twin.name);
    }
    std::printf(" (target: %s)\n", target);
}

void compareStaticExecutables() {
    if (!std::filesystem::exists(test::program("kiln"))) {
        std::puts("static executables: skipped, since kiln is not built");
        return;
    }
    constexpr std::pair<const char*, const char*> kExamples[] = {
        {"option_price", "1e8"}, {"mandelbrot", "1200"}, {"value_at_risk", "1e6"}, {"epidemic", "10000"}};
    const test::ScratchDir scratch;
    const std::string executable = scratch.path() / "program";
    bench::Ratios ratios;
    for (const auto& [name, size] : kExamples) {
        const std::string script = test::sourceDir() / "examples" / (std::string(name) + ".ash");
        const double building =
            bench::timeInTurns({{test::program("kiln"), script, "--link=static", "-o", executable}}, 1)[0];
        const bench::Timing timing =
            bench::timeFirstRuns({{{executable, size}}, {{test::program("ashvm"), script, size}}}, kRounds);
        std::printf("%-14s static %6.3f s, %.2f times as long as ashvm; %.0f MB, built in %.1f s\n", name,
                    timing.of(0), ratios.add(timing.of(0), timing.of(1)),
                    static_cast<double>(std::filesystem::file_size(executable)) / 1e6, building);
    }
    std::printf("static executables: %s (target: at most 1.25)\n", ratios.summary().c_str());
}

void measureMemory() {
    const bench::FirstRun run = bench::firstRun({{test::program("ashvm"), "-e", R"(
        local rows = simulate(1e7, 1, forge() { local x = random(); yield [x, 2 * x, random_normal()]; });
        local some = map(range(0, 1e7, 1000), forge(i) { yield rows[i]; });
        say [len(rows) == 1e7, map(mean(some), forge(m) { yield round(10 * m) + 0; })];)"}});
    if (run.out != "[yes, [5, 10, 0]]\n")
        throw std::runtime_error("simulate printed " + run.out + run.err);
    std::printf(
        "simulate of 1e7 rows of three numbers: %.0f MB at the peak, in %.2f s (target: under 600 MB)\n",
        static_cast<double>(run.peakKiB) * 1024 / 1e6, run.seconds);
}

void measure(const Arguments& arguments) {
    Arguments names, parts = {kStencil.name, kQueue.name, "static", "memory", "random"};
    std::vector<uint64_t> numbers;
    for (const std::string& argument : arguments) {
        if (!argument.empty() && argument.size() < 16 &&
            argument.find_first_not_of("0123456789") == std::string::npos)
            numbers.push_back(std::stoull(argument));
        else
            names.push_back(argument);
    }
    for (const Program& model : kModels)
        parts.emplace_back(model.name);
    const bench::Picks picks(names, {parts, {"off", "numba"}});
    setenv("PYTHONDONTWRITEBYTECODE", "1", 1);
    const bool withNumba = picks.has("numba") && bench::hasModule(kPython, "numba");

    compareModels(picks, withNumba);
    if (picks.has(kStencil.name))
        compareOrdinaryCode(kStencil,
                            {{"stencil", "Numba on one core"}, {"stencil_in_parallel", "Numba on all"}},
                            withNumba, "at most 1.5, on one core");
    if (picks.has(kQueue.name))
        compareOrdinaryCode(kQueue, {{"queue", "Python's deque and OrderedDict"}}, withNumba,
                            "constant time for each element, as they take");
    if (picks.has("static"))
        compareStaticExecutables();
    if (picks.has("memory"))
        measureMemory();
    if (picks.has("random"))
        bench::compareOnRandomModels(numbers.empty() ? kRandomModels : numbers[0],
                                     numbers.size() < 2 ? 1 : numbers[1]);
}

} // namespace

int main(int argc, char** argv) {
    return bench::runChecked(measure, argc, argv);
}
