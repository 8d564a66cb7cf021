#include "stdlib/random.h"

#include "runtime/math/parameters.h"
#include "runtime/math/random.h"
#include "stdlib/builtins.h"
#include "stdlib/compute/checks.h"
#include "vm/number_text.h"

namespace ash {

namespace {

[[gnu::cold]] void refuse(const ComputeCall& call, const pyre::ParameterRule& rule, Value found) {
    NumberBuffer buffer;
    const std::string_view text = found.isNumber() ? formatNumber(found.number(), NumberStyle::Exact, buffer)
                                                   : typeWithArticle(found.type());
    call.fail(std::string(rule.name) + " is " + std::string(text) + ", not " + rule.wanted);
}

// Raises if not.
template <const pyre::ParameterRule&... kRules>
bool allowed(const ComputeCall& call, Arguments args) {
    size_t next = 0;
    [[maybe_unused]] const auto fits = [&](const pyre::ParameterRule& rule) {
        const Value value = args[next++];
        if (rule.allows(value.number()))
            return true;
        refuse(call, rule, value);
        return false;
    };
    constexpr size_t kCount = sizeof...(kRules);
    return (args.size() == kCount || call.takes(args, kCount, kCount)) && (fits(kRules) && ...);
}

Value uniform(Vm& vm, Arguments args) {
    return allowed<>({vm, "random"}, args) ? Value(pyre::scalar::randomUniform(vm.draws)) : Value::failed();
}

Value normal(Vm& vm, Arguments args) {
    return allowed<>({vm, "random_normal"}, args) ? Value(pyre::scalar::randomNormal(vm.draws))
                                                  : Value::failed();
}

Value integer(Vm& vm, Arguments args) {
    return allowed<pyre::kChoicesRule>({vm, "random_int"}, args)
               ? Value(pyre::scalar::randomInt(vm.draws, args[0].number()))
               : Value::failed();
}

Value gamma(Vm& vm, Arguments args) {
    return allowed<pyre::kShapeRule>({vm, "random_gamma"}, args)
               ? Value(pyre::scalar::randomGamma(vm.draws, args[0].number()))
               : Value::failed();
}

Value studentT(Vm& vm, Arguments args) {
    return allowed<pyre::kFreedomRule>({vm, "random_t"}, args)
               ? Value(pyre::scalar::randomT(vm.draws, args[0].number()))
               : Value::failed();
}

Value poisson(Vm& vm, Arguments args) {
    return allowed<pyre::kMeanRule>({vm, "random_poisson"}, args)
               ? Value(pyre::scalar::randomPoisson(vm.draws, args[0].number()))
               : Value::failed();
}

Value binomial(Vm& vm, Arguments args) {
    return allowed<pyre::kTrialsRule, pyre::kChanceRule>({vm, "random_binomial"}, args)
               ? Value(pyre::scalar::randomBinomial(vm.draws, args[0].number(), args[1].number()))
               : Value::failed();
}

Value setSeed(Vm& vm, Arguments args) {
    const ComputeCall call(vm, "random_seed");
    uint64_t seed = 0;
    if (!call.takes(args, 1, 1) || !call.whole("seed", args[0], 0, seed))
        return Value::failed();
    if (insideModel(vm))
        return call.fail(
            "a model's seed is given by the call that runs it; random_stream(k) restarts its draws");
    vm.draws = {.seed = seed};
    return Value::none();
}

Value setStream(Vm& vm, Arguments args) {
    const ComputeCall call(vm, "random_stream");
    if (!allowed<pyre::kStreamRule>(call, args))
        return Value::failed();
    if (!insideModel(vm))
        return call.fail("only a model has streams; outside one, random_seed(seed) restarts the draws");
    vm.draws = {.seed = vm.draws.seed,
                .sample = vm.draws.sample,
                .stream = static_cast<uint64_t>(args[0].number()),
                .inModel = true};
    return Value::none();
}

constexpr Builtin kBuiltins[] = {
    {"random()", "A uniform number between 0 and 1, and never either.", uniform},
    {"random_normal()", "A normal number, with mean 0 and standard deviation 1.", normal},
    {"random_int(n)", "A whole number from 0 to n - 1, each as likely.", integer},
    {"random_gamma(shape)", "A gamma number with scale 1, so that its mean is the shape.", gamma},
    {"random_t(df)", "A number from Student's t distribution with so many degrees of freedom.", studentT},
    {"random_poisson(mean)", "A count from the Poisson distribution.", poisson},
    {"random_binomial(n, p)", "The successes in n trials that each succeed with probability p.", binomial},
    {"random_seed(seed)", "Outside a model: restarts the draws with this seed, which starts as 0.", setSeed},
    {"random_stream(k)", "Inside a model: switches to the start of the sample's stream k, below 2^20.",
     setStream},
};

} // namespace

BuiltinGroup randomBuiltins() {
    return {"Random numbers", kBuiltins};
}

} // namespace ash
