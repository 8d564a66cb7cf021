// The numbers library from a script, beside Debian's NumPy. Each side times itself, after making its data.
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "whole_process.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <sstream>
#include <stdexcept>

namespace {

constexpr int kRounds = 3;
constexpr const char* kPython = "/usr/bin/python3";

struct Row {
    const char* name;
    const char* work;
    double mostRatio;
};

constexpr Row kRows[] = {{"products", "1,000 matrix-by-vector products, n = 2000", 1.25},
                         {"quantile", "quantile of 1e7 numbers", 1},
                         {"sort", "sort of 1e7 numbers", 1},
                         {"std", "std of 1e7 numbers", 1},
                         {"cholesky", "cholesky, n = 2000", 2},
                         {"solve", "solve, n = 2000", 2}};

struct Report {
    double seconds = 0;
    double answer = 0;
};

Report reportOf(const std::string& program, const char* script, const char* name) {
    std::istringstream output(
        bench::outputOf({program, test::sourceDir() / "tests/bench/numbers" / script, name}));
    Report report;
    if (!(output >> report.seconds >> report.answer))
        throw std::runtime_error(std::string(script) + " gave no time for " + name);
    return report;
}

void compare(const Row& row) {
    std::vector<double> ours;
    std::vector<double> theirs;
    std::vector<double> ratios;
    for (int round = 0; round < kRounds; ++round) {
        const Report ash = reportOf(test::program("ashvm"), "library.ash", row.name);
        const Report numpy = reportOf(kPython, "library.py", row.name);
        if (!(std::abs(ash.answer - numpy.answer) <= 1e-8 * std::abs(numpy.answer)))
            throw std::runtime_error(std::string("the answers differ for ") + row.name);
        ours.push_back(ash.seconds);
        theirs.push_back(numpy.seconds);
        ratios.push_back(ash.seconds / numpy.seconds);
    }
    std::printf("%-44s %7.1f ms, NumPy %7.1f ms, ratio %.2f (target: at most %.2f)\n", row.work,
                bench::median(ours) * 1e3, bench::median(theirs) * 1e3, bench::median(ratios), row.mostRatio);
}

void measure(const bench::Arguments& names) {
    setenv("PYRE_PROFILE", "off", 1);
    setenv("PYRE_TARGETS", "cpu", 1);
    const test::Outcome peer =
        test::run({{kPython, test::sourceDir() / "tests/bench/numbers/library.py", "blas"}});
    if (peer.status != 0) {
        std::puts("the numbers library: skipped, since NumPy is not installed");
        return;
    }
    std::printf("the numbers library, against %s", peer.out.c_str());
    for (const Row& row : kRows)
        if (names.empty() || std::ranges::count(names, row.name) > 0)
            compare(row);
}

} // namespace

int main(int argc, char** argv) {
    return bench::runChecked(measure, argc, argv);
}
