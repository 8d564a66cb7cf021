// `estimate` at sizes that the script cases cannot afford.
#include "tests/ashvm/ashvm.h"
#include "tests/support/skip.h"

#include <filesystem>
#include <sstream>

using namespace test;

namespace {

Outcome under(const std::string& policy, std::vector<std::string> arguments, const std::string& code = "",
              const std::string& more = "PYRE_TARGETS=cpu") {
    if (policy == "require" && !std::filesystem::exists(buildDir() / "lib/pyre/libpyre-llvm.so"))
        skip("the LLVM code generator is not built");
    return ashvm(std::move(arguments), code,
                 {"PYRE_KERNELS=" + policy, "PYRE_PROFILE=off", "PYRE_TARGETS=cpu", more});
}

std::string printed(const std::string& code, const std::string& policy = "require") {
    const Outcome outcome = under(policy, {"-"}, code);
    CHECK(outcome.err.empty());
    return outcome.out;
}

} // namespace

TEST_CASE("estimate agrees with simulate, and has the same bits however it runs") {
    const std::string samples = GENERATE("1", "37", "40001");
    CAPTURE(samples);
    const std::vector<std::string> command{sourceDir() / "tests/estimate/against_simulate.ash", samples};
    const Outcome ordinary = under("off", command);
    CHECK(ordinary.err.empty());
    CHECK(under("require", command).out == ordinary.out);
    if (samples.size() > 2) {
        CHECK(under("auto", command).out == ordinary.out);
        CHECK(under("require", command, "", "PYRE_ISA=portable").out == ordinary.out);
    }
}

TEST_CASE("each 95% interval of estimate holds the truth for 93 to 97% of 1,000 seeds") {
    const Outcome outcome = under("require", {sourceDir() / "tests/estimate/coverage.ash", "2500", "0.9"});
    CAPTURE(outcome.out, outcome.err);
    std::istringstream lines(outcome.out);
    int checked = 0;
    for (std::string sampling, model; lines >> sampling >> model;) {
        for (double percent = 0; checked % 4 != 3 && lines >> percent; ++checked)
            CHECK((percent >= 93 && percent <= 97));
        ++checked;
    }
    CHECK(checked == 8 * 4);
}

TEST_CASE("the memory of estimate hardly grows with its samples, ties and infinities") {
    const auto peak = [](const std::string& samples) {
        const Outcome outcome = under("require", {"-"}, "estimate(" + samples + R"(, 1, forge() {
            local u = random();
            yield [u, u < 0.999 ? 0 : u, u < 0.9 ? u : 1 / 0, floor(u * 300)];
        }, {"quantiles": [0.995], "tail_of": 1});)");
        CHECK(outcome.status == 0);
        return outcome.peakKiB;
    };
    CHECK((kSanitized || peak("1e8") < peak("1e5") + 8192));
}

// The first samples say nothing of the others, and those that are left are too many to keep.
TEST_CASE("quantiles that the first pass misses take further passes, and little memory") {
    const Outcome outcome = under("require", {"-"}, R"(
        local found = estimate(20000001, 1, forge(i) { yield [i, -i]; }, {"quantiles": [0.5, 0.75], "tail_of": 0});
        each q in found.quantiles { say [q.value, round(q.tail_mean[1]), q.high[0] - q.low[0]]; })");
    CHECK(outcome.out ==
          "[[10000000, -10000000], -15000000, 8766]\n[[15000000, -5000000], -17500000, 7591]\n");
    CHECK((kSanitized || outcome.peakKiB < 200'000));
}

TEST_CASE("so many levels that each may keep few samples are still exact") {
    const std::string sampling = GENERATE("random", "sobol");
    CHECK(printed(R"(
        local levels = linspace(0, 1, 1001);
        local options = {"quantiles": levels, "sampling": ")" +
                  sampling + R"("};
        forge model(i) { yield (i * 7919) % 36000 + (i < 2000 ? 0 : 30000); }
        local found = estimate(36000, 1, model, options).quantiles;
        say exact(map(found, forge(q) { yield q.value; })) == exact(quantile(simulate(36000, 1, model), levels));)") ==
          "yes\n");
}

TEST_CASE("a further pass refuses a model that would not repeat itself") {
    const std::string counts = R"(
        local calls = 0;
        forge count() { calls += 1; yield calls; }
        say [estimate(1001, 1, count, {"quantiles": [0.5]}).quantiles[0].value, calls];
        estimate(1e5, 1, count, {"quantiles": [0.5]});)";
    const Outcome changing = under("auto", {"-"}, counts);
    CHECK(changing.out == "[501, 1001]\n");
    CHECK_THAT(changing.err, Contains("need the samples again") && Contains(":3: "));
    CHECK_THAT(
        under("auto", {"-"}, R"(estimate(1e5, 1, forge() { yield clock(); }, {"quantiles": [0.5]});)").err,
        Contains("other outcomes the second time"));
}

TEST_CASE("estimate stops at the first power of two that reaches the error, with the result of that many") {
    const std::string sampling = GENERATE("random", "sobol");
    CHECK(printed(R"(
        forge model() { yield [random(), random_normal() * random_normal() * random_gamma(1)]; }
        local options = {"quantiles": [0.9], "tail_of": 1, "histogram": [0, 1], "sampling": ")" +
                  sampling + R"("};
        local full = estimate(2 ** 18, 1, model, options);
        local half = estimate(2 ** 17, 1, model, options);
        options.error = (full.mean_error[1] + half.mean_error[1]) / 2;
        say [full.mean_error[1] < half.mean_error[1], exact(estimate(1e12, 1, model, options)) == exact(full)];)") ==
          "[yes, yes]\n");
}

TEST_CASE("an error of 0 does not stop estimate before a rare event has had its chance") {
    CHECK(printed(R"(
        say estimate(1e9, 1, forge(i) { yield i == 100000; }, {"error": 0.1}).samples;
        say estimate(1e9, 1, forge() { yield 3; }, {"error": 0.1}).samples;
        say estimate(1e9, 1, forge() { yield random() * 1e-200; }, {"error": 1e-203}).samples;)") ==
          "131072\n1048576\n131072\n");
}

TEST_CASE("Sobol points and a bridge give an Asian option at least 25 times less error") {
    CHECK(printed(R"(
        local times = map(range(1, 65), forge(k) { yield k / 64; });
        forge payoff() {
            local path = brownian_path(times);
            yield max(mean(map(range(64), forge(k) { yield 100 * exp(0.03 * times[k] + 0.2 * path[k]); })) - 100, 0);
        }
        local plain = estimate(2 ** 18, 1, payoff);
        local sobol = estimate(2 ** 18, 1, payoff, {"sampling": "sobol"});
        say [plain.mean_error > 25 * sobol.mean_error, abs(plain.mean - sobol.mean) < 3 * plain.mean_error];)") ==
          "[yes, yes]\n");
}
