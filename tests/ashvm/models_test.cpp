// The model builtins, as a user meets them.
#include "tests/ashvm/ashvm.h"
#include "tests/support/skip.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <sstream>

using namespace test;

namespace {

Outcome under(const std::string& policy, const std::string& code) {
    return ashvm({"-"}, code, {"PYRE_KERNELS=" + policy, "PYRE_PROFILE=off", "PYRE_TARGETS=cpu"});
}

void needGenerator() {
    if (!std::filesystem::exists(buildDir() / "lib/pyre/libpyre-llvm.so"))
        skip("the LLVM code generator is not built");
}

// Runs an example with few samples and then `checks`, as ordinary calls and as kernels.
void checkExample(const std::string& name, const std::string& samples, const std::string& checks) {
    needGenerator();
    const std::string code = readFile(sourceDir() / "examples" / (name + ".ash")) + checks;
    const Outcome kernel = ashvm({"-", samples}, code, {"PYRE_KERNELS=require", "PYRE_PROFILE=off"});
    CHECK(kernel.err.empty());
    CHECK_THAT(kernel.out, Catch::EndsWith("yes\n"));
    CHECK(ashvm({"-", samples}, code, {"PYRE_KERNELS=off", "PYRE_PROFILE=off"}).out == kernel.out);
}

} // namespace

TEST_CASE("the portfolio's deviation is that of its covariances, and its tail is fatter than a normal's") {
    checkExample("value_at_risk", "20000", R"(
local deviation = sqrt(dot(holdings, matrix_mul(covariances, holdings)));
say exact(slice(losses, 0, 9));
say abs(std(losses) / deviation - 1) < 0.02 and expected_shortfall(losses, 0.99) > 2.665 * deviation;)");
}

TEST_CASE("the loans' mean loss is that of their default rates") {
    checkExample("one_factor_credit", "3000",
                 "say exact(risk); say abs(risk.mean - expected) < 3 * risk.mean_error;");
}

TEST_CASE("the Heston prices and deltas keep put-call parity") {
    checkExample("heston_asian", "3000", R"(
contract.kind = "put";
local put = greeks_of(asian_payoff);
local growth = mean(map(range(1, 65), forge(k) { yield exp(0.03 * k / 64); })) * exp(-0.03);
say exact([result, put]);
say abs(result.mean - put.mean - (100 * growth - 100 * exp(-0.03))) < 0.6
    and abs(result.gradient.spot - put.gradient.spot - growth) < 0.007;)");
}

TEST_CASE("the autocallable's sensitivities are those of its price") {
    checkExample("autocallable", "300", R"(
local slope_along = forge(move) {
    local price_at = forge(step) {
        local moved = {};
        each key in today { moved[key] = today[key] + step * move[key]; }
        yield estimate(paths, 42, forge() { yield value(moved); }).mean;
    };
    yield (price_at(1e-7) - price_at(-1e-7)) / 2e-7;
};
local move = {"spots": linspace(-50, 90, 20), "vols": linspace(0.3, -0.1, 20), "rate": 0.2, "correlation": 0.5};
local g = greeks.gradient;
local promised = dot(g.spots, move.spots) + dot(g.vols, move.vols) + g.rate * 0.2 + g.correlation * 0.5;
say exact(greeks);
say abs(slope_along(move) / promised - 1) < 1e-5;)");
}

TEST_CASE("the epidemic reaches the final size of theory") {
    checkExample("epidemic", "100", R"(
say exact(slice(outcomes, 0, 3));
say abs(mean(map(outcomes, forge(o) { yield o.share - final_size(o.reproduction); }))) < 0.002;)");
}

TEST_CASE("results of every shape, and errors, are the same under every policy") {
    needGenerator();
    std::vector<std::filesystem::path> paths;
    for (const char* folder : {"tests/cases/kernels", "tests/cases/models"})
        std::ranges::copy(std::filesystem::directory_iterator(sourceDir() / folder),
                          std::back_inserter(paths));
    REQUIRE(!paths.empty());
    for (std::filesystem::path& path : paths) {
        if (path.extension() != ".ash")
            continue;
        CAPTURE(path);
        const std::string code = readFile(path);
        const std::string expected = readFile(path.replace_extension(".out"));
        CHECK(under("off", code).out == expected);
        CHECK(ashvm({"-"}, code, {"PYRE_KERNELS=always", "PYRE_PROFILE=off", "ASH_GC_STRESS=1"}).out ==
              expected);
    }
}

TEST_CASE("a sample's error has the same report from a kernel") {
    needGenerator();
    const std::string code = "local xs = [1, 2];\nforge pick(i) { yield xs[floor(i / 40000)]; }\n"
                             "parallel_map(200000, forge(i) { yield pick(i); });";
    const Outcome outcome = under("require", code);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, StartsWith("error: index out of bounds") && Contains("in pick()"));
    CHECK(outcome.err == under("off", code).err);
}

TEST_CASE("an early error is not hidden by a later sample that never ends") {
    needGenerator();
    CHECK(under("require",
                "attempt { parallel_map(5000, forge(i) { given i == 3 { raise i; } during i > 3 {} }); }"
                "handle (e) { say e; }")
              .out == "3\n");
}

TEST_CASE("Ctrl-C stops an endless model") {
    needGenerator();
    for (const std::string policy : {"auto", "require"}) {
        CAPTURE(policy);
        const ScratchDir scratch;
        const std::filesystem::path trace = scratch.write("run.jsonl", "");
        Process process({{program("ashvm"), "-e",
                          "say \"go\"; input(); simulate(100, 1, forge() { during random() < 2 {} });"},
                         {"PYRE_KERNELS=" + policy, "PYRE_PROFILE=off", "PYRE_TARGETS=cpu",
                          "PYRE_TRACE=" + trace.string()}});
        REQUIRE(process.awaitText("go"));
        if (policy == "require")
            REQUIRE(await([&] { return Contains(R"("event":"compile")").match(readFile(trace)); }));
        // From here on, only the endless loop can use the processor for so long.
        REQUIRE(process.awaitWork(0.2));
        process.signal(SIGINT);
        const Outcome outcome = process.wait();
        CHECK(outcome.status == 130);
        CHECK_THAT(outcome.err, Contains("interrupted"));
    }
}

TEST_CASE("PYRE_KERNELS=require lists every obstacle, and runs nothing") {
    const Outcome outcome =
        under("require", "local seen = [];\nparallel_map(3, forge(i) {\nsay i;\npush(seen, i);\n});");
    CHECK(outcome.status == 1);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, Contains(":3: `say`") && Contains(":4: a change to an array"));
}

TEST_CASE("pyre_last tells whether a function became a kernel, and why not") {
    needGenerator();
    CHECK(under("always",
                "parallel_map(9, sqrt); say [pyre_last().kernel, starts_with(pyre_last().op, \"kernel:\")];")
              .out == "[yes, yes]\n");
    CHECK_THAT(under("off", "parallel_map(9, sqrt); say pyre_last();").out,
               Contains("\"kernel\": no") && Contains("PYRE_KERNELS"));
    // The second call does not translate again.
    CHECK(
        under("auto",
              "each round in range(2) { parallel_map(2, forge(i) {\nupper(\"a\"); });"
              "say [pyre_last().kernel, contains(pyre_last().kernel_reason, \":2: the builtin `upper`\")]; }")
            .out == "[no, yes]\n[no, yes]\n");
}

TEST_CASE("one line says why a function runs as ordinary calls, once they have taken a second") {
    const std::string waits = "forge wait(i) { local end = clock() + 0.06; during clock() < end {} }\n";
    // A busy machine can make even these take a second, so the script tells how long they took.
    const Outcome brief =
        under("auto", waits + "local start = clock(); parallel_map(2, wait); say clock() - start;");
    CHECK((brief.err.empty() || std::stod(brief.out) >= 1));
    // These cannot take less than 1.44 s.
    const Outcome outcome = under("auto", waits + "each round in range(4) { parallel_map(6, wait); }");
    CHECK_THAT(outcome.err, StartsWith("note: parallel_map") && Contains(":1: the builtin `clock`"));
    CHECK(std::ranges::count(outcome.err, '\n') == 1);
}

TEST_CASE("PYRE_TRACE=1 sums up the short calls that samples make") {
    const Outcome outcome =
        ashvm({"-"},
              "parallel_map(1000, forge(i) { yield matrix_mul([[i]], [2]); }); matrix_mul([[1, 2]], [3, 4]);",
              {"PYRE_TRACE=1", "PYRE_KERNELS=off", "PYRE_PROFILE=off"});
    const std::string summary = "pyre: further short calls inside the function: ";
    const size_t place = outcome.err.find(summary);
    REQUIRE(place != std::string::npos);
    const auto shown = std::ranges::count(outcome.err.substr(0, place), '\n');
    // A call is short if it takes under a millisecond, and only the first four of those are shown.
    std::istringstream lines(outcome.err.substr(0, place));
    int shownShort = 0;
    for (std::string line; std::getline(lines, line);)
        shownShort += (Contains(" us") || Contains(" ns")).match(line.substr(line.find("; ran on ")));
    CHECK(shownShort <= 4);
    CHECK(shown + std::stol(outcome.err.substr(place + summary.size())) == 1000);
    CHECK_THAT(outcome.err.substr(place),
               Contains("\npyre: function 1000: ") && Contains("\npyre: matmul 1x2x1: "));
}

TEST_CASE("a call that grows after small ones gives what ordinary calls give") {
    const std::string code = R"(
forge risk(samples, steps) {
    yield monte_carlo_risk(samples, 3, 7, forge() { local x = 0; each k in range(steps) { x += random(); } yield x; });
}
forge paths(samples, steps) { yield simulate(samples, 7, forge() { yield map(range(steps), forge(k) { yield random(); }); }); }
each round in range(5) { risk(2, 1); paths(2, 1); }
say exact(risk(301, 9000));
say exact(sum(map(paths(90, 3000), sum)));)";
    const Outcome outcome = under("auto", code);
    CHECK(outcome.status == 0);
    CHECK(outcome.out == under("off", code).out);
}

TEST_CASE("a risk model's memory does not grow with its samples") {
    needGenerator();
    const auto peak = [](const std::string& samples) {
        const Outcome outcome = under("require", "monte_carlo_risk(" + samples + ", 0.5, 1, random);");
        CHECK(outcome.status == 0);
        return outcome.peakKiB;
    };
    CHECK(peak("5e7") < peak("1e5") + 8192);
}

TEST_CASE("the examples with known answers find them, and ordinary calls give the same bits") {
    using Example = std::array<const char*, 3>;
    const auto [name, size, result] =
        GENERATE(Example{"option_price", "300000", "result"}, Example{"asian_option", "5000", "result"},
                 Example{"tail_loss", "10000", "result"}, Example{"lyapunov", "70", "exponents"},
                 Example{"lorenz_ensemble", "70", "ends"}, Example{"mandelbrot", "100", "image"});
    CAPTURE(name);
    checkExample(name, size, std::string("say exact(").append(result).append("); say yes;").c_str());
}

TEST_CASE("results of uneven length take about the memory that they do as ordinary calls") {
    needGenerator();
    const std::string code =
        GENERATE("local rows = parallel_map(1e6, forge(i) { yield zeros(i == 0 ? 2000 : 1); });",
                 "local rows = parallel_map(3e5, forge(i) { yield range(i < 299000 ? i % 3 : 1500); });",
                 "local rows = simulate(2e5, 7, forge() { local path = []; local x = 1;"
                 "    during x >= 0 { push(path, x); x += random_normal() - 0.1; } yield path; });");
    const std::string summary = "say exact([len(rows), sum(map(rows, len)), sum(map(rows, sum))]);";
    const Outcome ordinary =
        ashvm({"--jit=off", "-"}, code + summary, {"PYRE_KERNELS=off", "PYRE_PROFILE=off"});
    const Outcome kernel = ashvm({"--jit=off", "-"}, code + summary + "assert(pyre_last().kernel);",
                                 {"PYRE_KERNELS=require", "PYRE_PROFILE=off", "PYRE_TARGETS=cpu"});
    CHECK(kernel.err.empty());
    CHECK(kernel.out == ordinary.out);
    // The code generator takes most of the difference.
    CHECK((kSanitized || kernel.peakKiB < ordinary.peakKiB + 70'000));
}
