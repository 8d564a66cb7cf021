#include "stdlib/random.h"

#include "compiler/kernel/builtins.h"
#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/scalars.h"
#include "runtime/math/parameters.h"
#include "runtime/math/random.h"
#include "stdlib/builtins.h"
#include "vm/number_text.h"

#include <utility>

namespace ash {

namespace {

using kernel::Context;
using kernel::Symbolic;
using kernel::SymbolicArguments;
using pyre::ir::Distribution;

[[gnu::cold]] void refuse(const BuiltinCall& call, const pyre::ParameterRule& rule, Value found) {
    NumberBuffer buffer;
    const std::string_view text = found.isNumber() ? formatNumber(found.number(), NumberStyle::Exact, buffer)
                                                   : typeWithArticle(found.type());
    call.fail(std::string(rule.name) + " is " + std::string(text) + ", not " + rule.wanted);
}

// Raises if not.
template <const pyre::ParameterRule&... kRules>
bool allowed(const BuiltinCall& call) {
    size_t next = 0;
    [[maybe_unused]] const auto fits = [&](const pyre::ParameterRule& rule) {
        const Value value = call.args[next++];
        if (rule.allows(value.number()))
            return true;
        refuse(call, rule, value);
        return false;
    };
    return call.checkArity() && (fits(kRules) && ...);
}

// A draw from a distribution, with a rule for each of its parameters.
template <auto kDraw, const pyre::ParameterRule&... kRules>
Value drawn(const BuiltinCall& call) {
    if (!allowed<kRules...>(call))
        return Value::failed();
    return [&]<size_t... kPositions>(std::index_sequence<kPositions...>) {
        return Value(kDraw(call.vm.draws, call.args[kPositions].number()...));
    }(std::make_index_sequence<sizeof...(kRules)>());
}

Value setSeed(const BuiltinCall& call) {
    uint64_t seed = 0;
    if (!call.checkArity() || !call.whole("seed", call.args[0], 0, seed))
        return Value::failed();
    if (insideModel(call.vm))
        return call.fail(
            "a model's seed is given by the call that runs it; random_stream(k) restarts its draws");
    call.vm.draws = {.seed = seed};
    return Value::none();
}

// It raises in a model, and anywhere else it would change the draws of later samples.
Symbolic setSeedInKernel(Context& cx, SymbolicArguments /*args*/) {
    return cx.isModel ? cx.fail() : kernel::refuseDraw(cx);
}

Value setStream(const BuiltinCall& call) {
    if (!allowed<pyre::kStreamRule>(call))
        return Value::failed();
    if (!insideModel(call.vm))
        return call.fail("only a model has streams; outside one, random_seed(seed) restarts the draws");
    call.vm.draws = {.seed = call.vm.draws.seed,
                     .sample = call.vm.draws.sample,
                     .stream = static_cast<uint64_t>(call.args[0].number()),
                     .inModel = true,
                     .isSobol = call.vm.draws.isSobol};
    return Value::none();
}

Symbolic setStreamInKernel(Context& cx, SymbolicArguments args) {
    if (!cx.isModel)
        return kernel::refuseDraw(cx);
    cx.emit(kernel::Op::Stream, strictNumber(cx, args[0]));
    return constantValue(cx, Value::none());
}

constexpr Builtin kBuiltins[] = {
    {"random()",
     "A uniform number between 0 and 1, and never either.",
     drawn<pyre::scalar::randomUniform>,
     0,
     kNumbers,
     {.kernel = {kernel::draw<Distribution::Uniform>}, .direct = {"ash_random", DirectCall::Kind::Draw}}},
    {"random_normal()",
     "A normal number, with mean 0 and standard deviation 1.",
     drawn<pyre::scalar::randomNormal>,
     0,
     kNumbers,
     {.kernel = {kernel::draw<Distribution::Normal>},
      .direct = {"ash_random_normal", DirectCall::Kind::Draw}}},
    {"random_int(n)",
     "A whole number from 0 to n - 1, each as likely.",
     drawn<pyre::scalar::randomInt, pyre::kChoicesRule>,
     1,
     kNumbers,
     {.kernel = {kernel::draw<Distribution::Integer>}}},
    {"random_gamma(shape)",
     "A gamma number with scale 1, so that its mean is the shape.",
     drawn<pyre::scalar::randomGamma, pyre::kShapeRule>,
     1,
     kNumbers,
     {.kernel = {kernel::draw<Distribution::Gamma>}}},
    {"random_beta(a, b)",
     "A beta number, from 0 to 1, whose mean is `a / (a + b)`.",
     drawn<pyre::scalar::randomBeta, pyre::kFirstShapeRule, pyre::kSecondShapeRule>,
     2,
     kNumbers,
     {.kernel = {kernel::draw<Distribution::Beta>}}},
    {"random_t(df)",
     "A number from Student's t distribution with so many degrees of freedom.",
     drawn<pyre::scalar::randomT, pyre::kFreedomRule>,
     1,
     kNumbers,
     {.kernel = {kernel::draw<Distribution::StudentT>}}},
    {"random_poisson(mean)",
     "A count from the Poisson distribution.",
     drawn<pyre::scalar::randomPoisson, pyre::kMeanRule>,
     1,
     kNumbers,
     {.kernel = {kernel::draw<Distribution::Poisson>}}},
    {"random_binomial(n, p)",
     "The successes in n trials that each succeed with probability p.",
     drawn<pyre::scalar::randomBinomial, pyre::kTrialsRule, pyre::kChanceRule>,
     2,
     kNumbers,
     {.kernel = {kernel::draw<Distribution::Binomial>}}},
    {"random_seed(seed)",
     "Outside a model: restarts the draws with this seed, which starts as 0.",
     setSeed,
     1,
     kNones,
     {.kernel = {setSeedInKernel}}},
    {"random_stream(k)",
     "Inside a model: switches to the start of the sample's stream k, below 2^20.",
     setStream,
     1,
     kNones,
     {.kernel = {setStreamInKernel}}},
};

} // namespace

BuiltinGroup randomBuiltins() {
    return {"Random numbers", kBuiltins};
}

} // namespace ash
