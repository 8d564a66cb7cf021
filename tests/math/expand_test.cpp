#include "runtime/ir/builder.h"
#include "runtime/ir/evaluate.h"
#include "runtime/ir/expand.h"
#include "runtime/ir/validate.h"
#include "tests/math/samples.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

using namespace pyre::ir;
using namespace test;

namespace {

constexpr uint64_t kSeed = 0x1234567890;

Ref input(Builder& builder, int index) {
    return builder.emit(Op::Input, builder.whole(index));
}

class Expanded {
public:
    // `write` gives the one output.
    explicit Expanded(const std::function<Ref(Builder&)>& write) : kernel(make(write)), evaluator(kernel) {}

    // Nothing if the sample fails.
    std::optional<double> run(double a, double b, uint64_t sample = 0) {
        inputs.resize(2 * sample);
        inputs.insert(inputs.end(), {a, b});
        double result = 0;
        const Arguments arguments{.input = inputs.data(), .inputWidth = 2, .outputWidth = 1, .seed = kSeed};
        return evaluator.run(arguments, sample, &result) ? std::optional(result) : std::nullopt;
    }

    bool gives(double expected, double a, double b, uint64_t sample = 0) {
        const std::optional<double> result = run(a, b, sample);
        return result && sameBits(*result, expected);
    }

    auto count(Op op) const { return std::ranges::count(kernel.code, op, &Instruction::op); }

    const Kernel kernel;

private:
    static Kernel make(const std::function<Ref(Builder&)>& write) {
        Builder builder;
        builder.kernel.files = {"model.ash"};
        const Ref result = write(builder);
        builder.emit(Op::Output, builder.whole(0), result);
        Kernel expanded = expand(builder.kernel);
        if (const std::string problem = validate(expanded); !problem.empty())
            FAIL(problem);
        return expanded;
    }

    Evaluator evaluator;
    std::vector<double> inputs;
};

Ref drawOf(Builder& builder, const Law& law, bool constant) {
    const auto parameter = [&](size_t index, double value) {
        return index >= law.info().operands ? kNoRef
               : constant                   ? builder.real(value)
                                            : input(builder, static_cast<int>(index));
    };
    const Ref a = parameter(0, law.a);
    return builder.draw(law.distribution, a, parameter(1, law.b));
}

// A random nest of draws, streams, branches and loops, which can be written as IR or run on the host.
struct Step {
    enum Kind : uint8_t { Uniform, StudentT, Stream, Branch, Loop } kind;
    std::vector<Step> body, otherwise;
};

std::vector<Step> anySteps(std::mt19937_64& random, int depth) {
    std::vector<Step> steps(random() % 4);
    for (Step& step : steps) {
        step.kind =
            random() % 3 == 0 ? Step::Uniform : static_cast<Step::Kind>(random() % (depth > 0 ? 5 : 3));
        if (step.kind >= Step::Branch) {
            step.body = anySteps(random, depth - 1);
            step.otherwise = anySteps(random, depth - 1);
        }
    }
    return steps;
}

// Each decision takes the next bit of `choices`.
void write(Builder& builder, const std::vector<Step>& steps, Ref total, Ref choices) {
    const auto add = [&](Ref drawn) {
        builder.emit(Op::Set, total, builder.emit(Op::Add, builder.emit(Op::Get, total), drawn));
    };
    const auto openIf = [&] {
        const Ref bits = builder.emit(Op::Get, choices);
        builder.emit(Op::Set, choices, builder.emit(Op::ShiftRight, bits, builder.whole(1)));
        const Ref lowest = builder.emit(Op::And, bits, builder.whole(1));
        builder.emit(Op::If, builder.emit(Op::Equal, lowest, builder.whole(0)));
    };
    for (const Step& step : steps) {
        if (step.kind == Step::Uniform) {
            add(builder.draw(Distribution::Uniform));
        } else if (step.kind == Step::StudentT) {
            add(builder.draw(Distribution::StudentT, builder.real(4)));
        } else if (step.kind == Step::Stream) {
            builder.emit(Op::Stream, builder.real(5));
        } else {
            const Ref loop = step.kind == Step::Loop ? builder.emit(Op::Loop) : kNoRef;
            openIf();
            write(builder, step.body, total, choices);
            if (loop != kNoRef)
                builder.emit(Op::Break, loop);
            builder.emit(Op::Else);
            write(builder, step.otherwise, total, choices);
            builder.emit(Op::End);
            if (loop != kNoRef)
                builder.emit(Op::End);
        }
    }
}

void run(pyre::DrawState& state, const std::vector<Step>& steps, double& total, uint64_t& choices) {
    for (const Step& step : steps) {
        if (step.kind == Step::Uniform)
            total += pyre::scalar::randomUniform(state);
        else if (step.kind == Step::StudentT)
            total += pyre::scalar::randomT(state, 4);
        else if (step.kind == Step::Stream)
            state = {.seed = state.seed, .sample = state.sample, .stream = 5, .inModel = true};
        for (bool again = step.kind >= Step::Branch; again;) {
            const bool taken = std::exchange(choices, choices >> 1) % 2 == 0;
            run(state, taken ? step.body : step.otherwise, total, choices);
            again = step.kind == Step::Loop && !taken;
        }
    }
}

} // namespace

TEST_CASE("an expanded function has the bits of the builtin") {
    for (const MathFunction function : allFunctions()) {
        Expanded expanded([&](Builder& builder) {
            const Ref a = input(builder, 0);
            return builder.math(function, a, infoOf(function).operands == 2 ? input(builder, 1) : kNoRef);
        });
        int wrong = 0;
        for (const auto& [a, b] : operandsFor(function, 20000)) {
            const double expected = compute(function, a, b);
            wrong += !expanded.gives(expected, a, b) || !sameBits(valueOf(function, a, b), expected);
        }
        CAPTURE(infoOf(function).name);
        CHECK(wrong == 0);
    }
}

TEST_CASE("an expanded distribution function has the bits of the builtin") {
    for (const MathFunction function : longFunctions()) {
        std::vector<Question> questions = questionsFor(function, 60);
        for (const double special : {0.0, 1.0, -1.0, kInfinity, std::nan("")})
            questions.insert(questions.end(), {{special, 3, 0.5}, {0.5, special, 0.5}, {0.5, 3, special}});
        for (const Question& question : questions) {
            Expanded expanded([&](Builder& builder) {
                const Ref point = input(builder, 0);
                const Ref a = input(builder, 1);
                return builder.math(function, point, a,
                                    infoOf(function).operands == 3 ? builder.real(question.b) : kNoRef);
            });
            CAPTURE(infoOf(function).name, question.point, question.a, question.b);
            REQUIRE(expanded.gives(compute(function, question.point, question.a, question.b), question.point,
                                   question.a));
        }
    }
}

TEST_CASE("a constant operand changes no bit") {
    for (const MathFunction function : allFunctions()) {
        if (infoOf(function).operands == 1)
            continue;
        const auto operands = operandsFor(MathFunction::Exp, 100);
        for (const double known : specialOperands()) {
            Expanded first([&](Builder& b) { return b.math(function, b.real(known), input(b, 0)); });
            Expanded second([&](Builder& b) { return b.math(function, input(b, 0), b.real(known)); });
            int wrong = 0;
            for (const auto& [x, unused] : operands)
                wrong += !first.gives(compute(function, known, x), x, 0) ||
                         !second.gives(compute(function, x, known), x, 0);
            CAPTURE(infoOf(function).name, known);
            REQUIRE(wrong == 0);
        }
    }
}

TEST_CASE("the commonest constants leave a few operations, on the line of the call") {
    const auto sizeWith = [](MathFunction function, double known) {
        const Expanded expanded([&](Builder& builder) {
            const Ref x = input(builder, 0);
            builder.place.line = 7;
            const Ref result = builder.math(function, x, builder.real(known));
            builder.place.line = 8;
            return result;
        });
        return std::ranges::count(expanded.kernel.code, Place{0, 7}, &Instruction::place);
    };
    CHECK(sizeWith(MathFunction::Power, 2) == 1);
    CHECK(sizeWith(MathFunction::Max, 0) == 2);
    CHECK(sizeWith(MathFunction::Remainder, 4294967296) <= 9);
}

TEST_CASE("an expanded draw has the bits of the builtin") {
    for (const Law& law : allLaws())
        for (const bool constant : {false, true}) {
            Expanded first([&](Builder& builder) { return drawOf(builder, law, constant); });
            Expanded second([&](Builder& builder) {
                builder.draw(Distribution::StudentT, builder.real(1));
                return drawOf(builder, law, constant);
            });
            int wrong = 0;
            for (uint64_t sample = 0; sample < 2000; ++sample) {
                pyre::DrawState state{.seed = kSeed, .sample = sample, .inModel = true};
                wrong += !first.gives(law.draw(state), law.a, law.b, sample);
                wrong += !second.gives(law.draw(state), law.a, law.b, sample);
            }
            CAPTURE(law.info().name, law.a, law.b, constant);
            REQUIRE(wrong == 0);
        }
}

TEST_CASE("draws stay in step through branches, loops and streams") {
    std::mt19937_64 random(1);
    for (int program = 0; program < 400; ++program) {
        std::vector<Step> steps = anySteps(random, 3);
        steps.push_back({Step::Uniform, {}, {}});
        Expanded expanded([&](Builder& builder) {
            const Ref total = builder.emit(Op::Variable, builder.real(0));
            write(builder, steps, total,
                  builder.emit(Op::Variable, builder.emit(Op::ToWhole, input(builder, 0))));
            return builder.emit(Op::Get, total);
        });
        int wrong = 0;
        for (uint64_t sample = 0; sample < 20; ++sample) {
            uint64_t choices = random() >> 32;
            const auto given = static_cast<double>(choices);
            pyre::DrawState state{.seed = kSeed, .sample = sample, .inModel = true};
            double total = 0;
            run(state, steps, total, choices);
            wrong += !expanded.gives(total, given, 0, sample);
        }
        CAPTURE(program);
        REQUIRE(wrong == 0);
    }
}

TEST_CASE("two draws in a row share one Philox block, without a branch") {
    const Expanded expanded([](Builder& builder) {
        const Ref first = builder.draw(Distribution::Uniform);
        return builder.emit(Op::Add, first, builder.draw(Distribution::Uniform));
    });
    CHECK(expanded.count(Op::Philox) == 1);
    CHECK(expanded.count(Op::If) == 0);
}

TEST_CASE("a bad parameter fails the sample") {
    using enum Distribution;
    const Law laws[] = {{Integer, 0},        {Integer, 1.5},     {Integer, 0x1p54},   {Gamma, 0},
                        {Gamma, kInfinity},  {StudentT, -1},     {StudentT, NAN},     {Poisson, -1e-300},
                        {Poisson, 0x1p53},   {Poisson, NAN},     {Binomial, -1, 0.5}, {Binomial, 2.5, 0.5},
                        {Binomial, 5, -0.1}, {Binomial, 5, 1.1}, {Binomial, 5, NAN}};
    for (const Law& law : laws)
        for (const bool constant : {false, true}) {
            CAPTURE(law.info().name, law.a, law.b, constant);
            CHECK(!Expanded([&](Builder& builder) {
                       return drawOf(builder, law, constant);
                   }).run(law.a, law.b));
        }

    Expanded switching([](Builder& builder) {
        builder.emit(Op::Stream, input(builder, 0));
        return builder.draw(Uniform);
    });
    pyre::DrawState last{.seed = kSeed, .stream = 1048575, .inModel = true};
    CHECK(switching.gives(pyre::scalar::randomUniform(last), 1048575, 0));
    for (const double stream : {-1.0, 0.5, 1048576.0, std::nan("")})
        CHECK(!switching.run(stream, 0));
}
