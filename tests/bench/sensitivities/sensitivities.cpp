// `sensitivities` beside a valuation of the same model, and beside JAX's value_and_grad. Each side times
// itself.
#include "../whole_process.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

namespace {

struct Case {
    const char* name;
    int inputs;
    const char* samples;
};

constexpr Case kCases[] = {{"asian", 5, "1000000"}, {"autocallable", 42, "100000"}, {"basket", 500, "20000"}};
constexpr Case kLongPath{"long_path", 5, "2000"};

// By which two estimates may differ, in standard errors of one.
constexpr double kMostErrors = 6;

struct Ours {
    double first = 0, later = 0, valuation = 0;
    double mean = 0, meanError = 0, delta = 0, deltaError = 0;
    double peakMegabytes = 0;
};

std::string fileNamed(const char* name) {
    return test::sourceDir() / "tests/bench/sensitivities" / name;
}

Ours runOurs(const Case& which, const char* rounds) {
    const test::Outcome outcome =
        test::run({{test::program("ashvm"), fileNamed("models.ash"), which.name, which.samples, rounds}});
    Ours ours{.peakMegabytes = static_cast<double>(outcome.peakKiB) * 1024e-6};
    if (!(std::istringstream(outcome.out) >> ours.first >> ours.later >> ours.valuation >> ours.mean >>
          ours.meanError >> ours.delta >> ours.deltaError))
        throw std::runtime_error(std::string(which.name) + " failed: " + outcome.err);
    return ours;
}

void compare(const Case& which, const std::string& python) {
    const Ours ours = runOurs(which, "9");
    std::printf("%-13s %3d inputs %8s samples  %6.3f s, %4.2f valuations, first call %5.3f s", which.name,
                which.inputs, which.samples, ours.later, ours.later / ours.valuation, ours.first);
    if (!bench::hasModule(python, "jax")) {
        std::puts("; JAX skipped");
        return;
    }
    double first = 0, later = 0, mean = 0, delta = 0;
    std::istringstream(bench::outputOf({python, fileNamed("with_jax.py"), which.name, which.samples})) >>
        first >> later >> mean >> delta;
    if (!(std::abs(mean - ours.mean) <= kMostErrors * ours.meanError &&
          std::abs(delta - ours.delta) <= kMostErrors * ours.deltaError))
        throw std::runtime_error(std::string("JAX's answers differ for ") + which.name);
    std::printf("; %5.2f times as fast as JAX, whose first call takes %.2f s\n", later / ours.later, first);
}

void measure(const bench::Arguments& names) {
    setenv("PYRE_PROFILE", "off", 1); // and so no code from an earlier run
    setenv("PYRE_TARGETS", "cpu", 1);
    setenv("JAX_PLATFORMS", "cpu", 1);
    const bench::Picks picks(names, {{"asian", "autocallable", "basket", kLongPath.name}});
    std::puts(
        "sensitivities (targets: at most 3 valuations, 3 times as fast as JAX, a first call under 0.5 s)");
    for (const Case& which : kCases)
        if (picks.has(which.name))
            compare(which, test::sourceDir() / "build-conda/jax/bin/python");
    if (!picks.has(kLongPath.name))
        return;
    const Ours ours = runOurs(kLongPath, "1");
    std::printf("a path of 100,000 steps: %.0f MB (target: under 200), %.2f valuations\n", ours.peakMegabytes,
                ours.later / ours.valuation);
}

} // namespace

int main(int argc, char** argv) {
    return bench::runChecked(measure, argc, argv);
}
