// The modeller's library, beside conda-forge's NumPy and SciPy.
#include "../whole_process.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <sstream>
#include <stdexcept>

namespace {

constexpr int kRounds = 3;

std::string python() {
    return test::sourceDir() / "build-conda/jax/bin/python";
}

std::string scriptNamed(const std::string& name) {
    return test::sourceDir() / "tests/bench/library" / name;
}

struct Comparison {
    std::string name;
    std::vector<double> ours{};
    std::vector<double> theirs{};

    // How many times as fast we are.
    double print() const {
        std::vector<double> gains(ours.size());
        std::ranges::transform(theirs, ours, gains.begin(), std::divides());
        std::printf("  %-32s %10.4f ms, Python %10.4f ms, %5.2f times as fast\n", name.c_str(),
                    bench::median(ours) * 1e3, bench::median(theirs) * 1e3, bench::median(gains));
        return bench::median(gains);
    }
};

void compareWork(const char* kind, const char* target) {
    std::printf("%s (target: %s)\n", kind, target);
    std::vector<Comparison> rows;
    for (int round = 0; round < kRounds; ++round) {
        std::istringstream ours(bench::outputOf({test::program("ashvm"), scriptNamed("work.ash"), kind}));
        std::istringstream theirs(bench::outputOf({python(), scriptNamed("work.py"), kind}));
        std::string name;
        std::string twin;
        double answer = 0;
        double wanted = 0;
        double seconds = 0;
        for (size_t row = 0; ours >> name >> seconds >> answer; ++row) {
            if (row == rows.size())
                rows.push_back({name});
            rows[row].ours.push_back(seconds);
            if (!(theirs >> twin >> seconds >> wanted) || twin != name ||
                !(std::abs(answer - wanted) <= 1e-9 * std::abs(wanted)))
                throw std::runtime_error("the answers differ for " + name);
            rows[row].theirs.push_back(seconds);
        }
    }
    std::vector<double> gains(rows.size());
    std::ranges::transform(rows, gains.begin(), &Comparison::print);
    std::printf("  geometric mean %.2f, least %.2f\n", bench::geometricMean(gains), std::ranges::min(gains));
}

double numberAfter(const std::string& output, const std::string& word) {
    const size_t found = output.find(word);
    if (found == std::string::npos)
        throw std::runtime_error("there is no '" + word + "' in: " + output);
    return std::stod(output.substr(found + word.size()));
}

// Without blank lines and comments.
long linesOf(const std::string& path) {
    std::istringstream text(test::readFile(path));
    long count = 0;
    for (std::string line; std::getline(text >> std::ws, line);)
        count += line.starts_with("//") || line.starts_with(R"(""")") ? 0 : 1;
    return count;
}

// Our whole process counts, and Python's only from the end of its imports.
void compareExample(const std::string& name, const std::string& word, double tolerance) {
    const std::string script = test::sourceDir() / "examples" / (name + ".ash");
    const std::string twin = scriptNamed(name + ".py");
    Comparison row{name};
    std::vector<double> withImports;
    for (int round = 0; round < 2 * kRounds + 1; ++round) {
        const auto start = std::chrono::steady_clock::now();
        const std::string ours = bench::outputOf({test::program("ashvm"), script});
        row.ours.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        const auto middle = std::chrono::steady_clock::now();
        const std::string theirs = bench::outputOf({python(), scriptNamed("timed.py"), twin});
        withImports.push_back(
            std::chrono::duration<double>(std::chrono::steady_clock::now() - middle).count());
        row.theirs.push_back(numberAfter(theirs, "seconds"));
        if (!(std::abs(numberAfter(ours, word) - numberAfter(theirs, word)) <= tolerance))
            throw std::runtime_error("the answers differ for " + name);
    }
    row.print();
    std::printf("    in %ld lines, against %ld; the first run, with nothing compiled, took %.1f ms; Python "
                "takes %.0f ms with its imports\n",
                linesOf(script), linesOf(twin), row.ours[0] * 1e3, bench::median(withImports) * 1e3);
}

void measure(const bench::Arguments& names) {
    const bench::Picks picks(names, {{"formulas", "examples", "distributions", "algebra"}});
    if (!bench::hasModule(python(), "scipy")) {
        std::puts("the modeller's library: skipped, since conda-forge's SciPy is not installed");
        return;
    }
    const test::ScratchDir profile;
    setenv("PYRE_PROFILE", (profile.path() / "profile.txt").c_str(), 1);
    setenv("PYRE_TARGETS", "cpu", 1);
    if (picks.has("formulas"))
        compareWork("formulas", "1.5 times as fast in geometric mean, none under 0.8");
    if (picks.has("examples")) {
        std::puts("examples (target: no slower, in at most 1.5 times the lines)");
        compareExample("american_put", "price", 0.04);
        compareExample("garch", "log-likelihood", 0.002);
    }
    if (picks.has("distributions"))
        compareWork("distributions", "each 3 times as fast");
    if (picks.has("algebra"))
        compareWork("algebra", "each within 1.5 times the time, which is 0.67 times as fast");
}

} // namespace

int main(int argc, char** argv) {
    return bench::runChecked(measure, argc, argv);
}
