// `sensitivities` and `gradient` as a user meets them. The scripts beside this file check their own answers.
#include "smooth_models.h"
#include "tests/fuzz/model_generator.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/skip.h"

#include <catch2/catch.hpp>

#include <cstdlib>
#include <filesystem>

using namespace test;

namespace {

Command commandFor(const std::string& code, const std::string& policy) {
    return {
        {program("ashvm"), "-"}, {"PYRE_KERNELS=" + policy, "PYRE_PROFILE=off", "PYRE_TARGETS=cpu"}, code};
}

std::string outputOf(const std::string& code, const std::string& policy) {
    const Outcome outcome = run(commandFor(code, policy));
    CAPTURE(code, outcome.out, outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.out;
}

std::string script(const std::string& name) {
    return readFile(sourceDir() / "tests/derivatives" / (name + ".ash"));
}

void needGenerator() {
    if (!std::filesystem::exists(buildDir() / "lib/pyre/libpyre-llvm.so"))
        skip("the LLVM code generator is not built");
}

uint64_t seedsOr(uint64_t usual) {
    const char* asked = std::getenv("ASH_RANDOM_MODELS");
    return asked ? std::strtoull(asked, nullptr, 10) : usual;
}

// A sample may lie within the step of a kink, so two steps are tried.
constexpr const char* kAgreesWithBumping = R"(
forge flat(x) {
    given type(x) == "number" or x == none { yield x == none ? [] : [x]; }
    yield reduce(map(type(x) == "map" ? values(x) : x, flat), concat, []);
}
forge agrees(samples, inputs, model, found) {
    local ours = flat(found.gradient);
    each step in [1e-6, 3e-8] {
        local bumped = sensitivities(samples, 5, inputs, model, {"method": "bump", "step": step});
        assert_equal(found.mean, bumped.mean);
        local gap = max(abs(ours - flat(bumped.gradient)));
        given gap <= 1e-5 * (1 + abs(found.mean) + max(abs(ours))) { yield yes; }
    }
    yield no;
}
)";

} // namespace

TEST_CASE("the Greeks of Black and Scholes, and other known derivatives") {
    needGenerator();
    CHECK(outputOf(script("known_answers"), "auto") == "done\n");
}

TEST_CASE("each kind of jump is an error, and no kind of kink is") {
    CHECK(outputOf(script("jumps"), "auto") == "done\n");
}

TEST_CASE("gradient sees through containers, closures, the library and find_root") {
    CHECK(outputOf(script("gradients"), "off") == "done\n");
}

TEST_CASE("minimize and fit take derivatives where the function has no switch") {
    CHECK(outputOf(script("solvers"), "off") == outputOf(script("solvers"), "auto"));
}

TEST_CASE("compiled code gives the bits of the evaluated IR") {
    needGenerator();
    CHECK(outputOf(script("same_bits"), "require") == outputOf(script("same_bits"), "off"));
}

TEST_CASE("random smooth models agree with bumping") {
    for (uint64_t seed = 0; seed < seedsOr(25); ++seed) {
        CAPTURE(seed);
        const std::string check = "assert(agrees(12, inputs, model, sensitivities(12, 5, inputs, model)));";
        outputOf(smoothModel(seed) + kAgreesWithBumping + check, "off");
    }
}

TEST_CASE("the fuzzer's models agree with bumping, or are refused") {
    uint64_t compared = 0;
    for (uint64_t seed = 0; seed < seedsOr(40); ++seed) {
        CAPTURE(seed);
        compared += outputOf(fuzz::textOf(fuzz::generateModels(seed)) + kAgreesWithBumping + R"(
forge checked(wrapped) {
    local found = none;
    attempt { found = sensitivities(3, 5, 1.37, wrapped); } handle (error) { yield; }
    given abs(found.mean) < 1e9 { assert(agrees(3, 1.37, wrapped, found)); say found.gradient != 0; }
}
checked(forge(x) { yield sum(model(x).n); });
checked(forge(x) { yield sum(step([x, 0.3 * x, 0.77])); });)",
                             "off")
                        .find("yes") != std::string::npos;
    }
    CHECK(compared >= 5);
}

TEST_CASE("a path of 100,000 steps takes little memory") {
    needGenerator();
    const Outcome outcome = run(commandFor(R"(
local found = sensitivities(64, 1, {"start": 2, "vol": 0.1}, forge(p) {
    local x = p.start;
    each step in range(100000) { x *= 1 + p.vol * 0.003 * random_normal(); }
    yield x;
});
say abs(found.gradient.start * 2 / found.mean - 1) < 1e-10;)",
                                           "require"));
    CHECK(outcome.out == "yes\n");
#ifndef __SANITIZE_ADDRESS__
    CHECK(outcome.peakKiB < 120'000); // the whole tape would add 75 MB for each thread
#endif
}
