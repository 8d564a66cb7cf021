#include "runtime/execution/outcome_tree.h"
#include "runtime/exercise/kernel_exercise.h"
#include "runtime/ir/validate.h"
#include "tests/runtime/guest/evaluated_kernel.h"

#include <catch2/catch.hpp>

#include <random>

using namespace pyre;
using Catch::Contains;

namespace {

template <typename Spoil>
std::string mismatchOf(const KernelExercise& exercise, Spoil spoil) {
    const test::EvaluatedKernel code(ir::lower(exercise.kernel));
    return KernelChecker(exercise).mismatch(nullptr, [&](const KernelPiece& piece) {
        KernelResult result = code.run(piece, nullptr);
        spoil(piece, result);
        return result;
    });
}

KernelExercise named(const std::string& name) {
    const std::vector<KernelExercise> all = standardKernelExercises();
    const auto found = std::ranges::find(all, name, &KernelExercise::name);
    REQUIRE(found != all.end());
    return *found;
}

} // namespace

TEST_CASE("the exercises are valid kernels that stay in bounds") {
    std::vector<KernelExercise> all = standardKernelExercises();
    for (uint64_t seed = 0; seed < 300; ++seed)
        all.push_back(randomKernelExercise(seed));
    for (const KernelExercise& exercise : all) {
        INFO(exercise.name);
        REQUIRE(ir::validate(exercise.kernel).empty());
        CHECK(mismatchOf(exercise, [](auto&, auto&) {}).empty());
    }
}

TEST_CASE("the checker of kernels sees each kind of fault") {
    const KernelExercise map = named("a map where one in 64 fails");
    CHECK_THAT(mismatchOf(map, [](auto& piece, auto&) { piece.arguments.output[piece.first] += 1e-12; }),
               Contains("output 0 of sample 2"));
    CHECK_THAT(mismatchOf(map, [](auto& piece, auto&) { piece.arguments.output[1] = 0; }),
               Contains("outside"));
    CHECK_THAT(mismatchOf(map, [](auto&, auto& result) { result.leftovers.pop_back(); }),
               Contains("should not have finished"));
    CHECK_THAT(mismatchOf(map, [](auto&, auto& result) { ++result.leftovers[0].count; }),
               Contains("should not have failed"));

    const KernelExercise risk = named("a tree of 20000 from 0");
    CHECK_THAT(
        mismatchOf(risk, [](auto&, auto& result) { result.nodes[1].tallies[0].spread *= 1 + 0x1p-52; }),
        Contains("spread"));
    CHECK_THAT(mismatchOf(risk, [](auto&, auto& result) { result.nodes.pop_back(); }),
               Contains("no whole node"));
}

TEST_CASE("outcomes give the same tree in any order of pieces") {
    std::mt19937 random(1);
    for (int round = 0; round < 200; ++round) {
        const std::vector<double> outcomes = randomValues(1 + random() % 700, Values::Plain, round);
        TreeSum<Tally> plain;
        std::vector<std::pair<size_t, size_t>> pieces;
        for (size_t index = 0; index < outcomes.size(); ++index) {
            plain.add(Tally::of(outcomes[index], 0.5));
            if (index == 0 || random() % 20 == 0)
                pieces.emplace_back(index, 0);
            ++pieces.back().second;
        }
        std::ranges::shuffle(pieces, random);
        OutcomeTree tree({.threshold = 0.5});
        for (const auto& [first, count] : pieces)
            tree.add(first, std::span(outcomes).subspan(first, count));
        using Bits = std::array<uint64_t, sizeof(Tally) / 8>;
        REQUIRE(std::bit_cast<Bits>(tree.total().tallies[0]) == std::bit_cast<Bits>(plain.total()));
    }
}
