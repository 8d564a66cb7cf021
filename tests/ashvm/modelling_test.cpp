// The examples that use the modeller's library, and a script's own options.
#include "tests/ashvm/ashvm.h"

using namespace test;

namespace {

// Runs a copy of the example with `checks` at its end, from another folder.
std::string outputWith(const std::string& name, std::vector<std::string> options, const std::string& checks,
                       const std::string& setting) {
    const ScratchDir folder;
    std::filesystem::copy(sourceDir() / "examples", folder.path() / "examples");
    const std::string path = "examples/" + name + ".ash";
    folder.write(path, readFile(sourceDir() / path) + checks);
    options.insert(options.begin(), {program("ashvm"), path});
    const Outcome outcome = run({options, {"PYRE_PROFILE=off", setting}, "", folder.path()});
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.out;
}

const std::string kOptions =
    R"(say exact(parse_options({"paths": 100, "out_file": "a.csv", "quiet": no, "plot": yes,
    "levels": [0.9], "name": none}));)";

Outcome withOptions(std::vector<std::string> words) {
    words.insert(words.begin(), "-");
    return ashvm(words, kOptions);
}

} // namespace

TEST_CASE("the American put has its known value") {
    // The regression's rule is a little worse than the best, by up to 0.01.
    outputWith("american_put", {}, "assert_equal(mean(cash), 4.478, 0.01 + 2 * std(cash) / sqrt(put.paths));",
               "PYRE_TARGETS=cpu");
    CHECK(outputWith("american_put", {"--paths", "3000"}, "say exact(mean(cash));", "PYRE_KERNELS=always") ==
          outputWith("american_put", {"--paths", "3000"}, "say exact(mean(cash));", "PYRE_KERNELS=off"));
}

TEST_CASE("the GARCH fit finds the optimum that SciPy does, near the values that made its data") {
    outputWith("garch", {}, R"(
assert_equal(best.x, {"mu": 0.03, "omega": 0.02, "alpha": 0.08, "beta": 0.9}, 0.03);
assert_equal(best.value, 2695.0916967, 1e-6);)",
               "PYRE_TARGETS=cpu");
}

TEST_CASE("a lone swap's potential exposure is its value at that quantile of the rate") {
    const std::string checks = R"(
local lone = book_of(groups.Cedar);
assert_equal(value_of(lone, 0, 0) / 15e6, 1 - exp(-0.03 * times[40]) - 0.0295 * dot(accruals, exp(-0.03 * times)), 1e-12);
local wanted = map(range(40), forge(k) { yield value_of(lone, k, options.vol * sqrt(times[k]) * normal_quantile(0.9)); });
assert_equal(slice(quantile(exposures.Cedar, 0.9), 0, 40) / wanted, zeros(40) + 1, 0.08);
assert(contains(read_file("band.svg"), " opacity="));
say exact(mean(total));)";
    const std::vector<std::string> options{"--paths", "3000", "--level=0.9", "--chart", "band.svg"};
    const std::string output = outputWith("swap_exposure", options, checks, "PYRE_KERNELS=always");
    CHECK_THAT(output,
               Catch::StartsWith("counterparty  swaps  mean exposure") && Contains("\nCedar             1 "));
    CHECK(outputWith("swap_exposure", options, checks, "PYRE_KERNELS=off") == output);
}

TEST_CASE("the insurer's lines have the quantiles of their marginals, and shares that add up") {
    const std::string checks = R"(
local storms = 15 * gamma_quantile(0.995, 3);
local known = {"motor": 2 * gamma_quantile(0.995, 40), "property": storms - 50, "liability": 140 * beta_quantile(0.995, 2, 10)};
each line in known { assert_equal(tail.value[line], known[line], tail.high[line] - tail.low[line]); }
assert_equal(tail.tail_mean.motor + tail.tail_mean.property + tail.tail_mean.liability, tail.shortfall.total, 1e-12);
assert(contains(read_file("claims.svg"), "value at risk"));
say exact(result);)";
    const std::vector<std::string> options{"--years", "30000", "--chart", "claims.svg"};
    CHECK(outputWith("insurer_capital", options, checks, "PYRE_KERNELS=require") ==
          outputWith("insurer_capital", options, checks, "PYRE_KERNELS=off"));
}

TEST_CASE("the exposure profile has its known quantiles at all 120 dates") {
    const std::string checks = R"(
assert(len(known) == 120 and max(abs(potential.value / known - 1)) < 0.05);
assert(mean(potential.low <= known) > 0.9 and mean(known <= potential.high) > 0.9);
say exact(result);)";
    CHECK(outputWith("exposure_profile", {"--paths", "8192"}, checks, "PYRE_KERNELS=require") ==
          outputWith("exposure_profile", {"--paths", "8192"}, checks, "PYRE_KERNELS=off"));
}

TEST_CASE("options take the types of their defaults") {
    CHECK(withOptions({}).out ==
          R"({"paths": 100, "out_file": "a.csv", "quiet": no, "plot": yes, "levels": [0.9], "name": none})"
          "\n");
    CHECK(withOptions({"--paths", "-1e3", "--out-file=b=c", "--quiet", "--no-plot", "--levels", "0.5,1",
                       "--name", "7"})
              .out ==
          R"({"paths": -1000, "out_file": "b=c", "quiet": yes, "plot": no, "levels": [0.5, 1], "name": "7"})"
          "\n");
    CHECK_THAT(withOptions({"--out_file", "x"}).out, Contains(R"("out_file": "x")"));
    const Outcome help = withOptions({"--paths", "x", "--help"});
    CHECK(help.status == 0);
    CHECK_THAT(help.out, Contains("  --paths NUMBER       default: 100\n") && Contains("--plot, --no-plot") &&
                             !Contains("{"));
}

TEST_CASE("a wrong option ends the script with status 2") {
    using Words = std::vector<std::string>;
    const auto [words, message] = GENERATE(table<Words, std::string>({
        {{"--pahts", "5"}, R"(there is no option "--pahts"; did you mean --paths?)"},
        {{"--paths", "20,000"}, R"(--paths takes a number, such as 20000 or 2e4, and not "20,000")"},
        {{"--paths", "--quiet"}, "--paths needs a value"},
        {{"--levels", "1,"}, "--levels takes a number"},
        {{"--quiet=no"}, "--quiet takes no value"},
        {{"--quiet", "no"}, R"("no" is not an option)"},
    }));
    const Outcome outcome = withOptions(words);
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, Contains(message));
}
