#include "stdlib/random.h"

#include "runtime/math/exact.h"
#include "runtime/math/philox.h"
#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "stdlib/compute/checks.h"

namespace ash {

namespace {

uint64_t nextBits(pyre::DrawState& state) {
    const uint64_t drawn = state.drawn++;
    if (std::exchange(state.hasSpare, drawn % 2 == 0))
        return state.spare;
    const auto low = [](uint64_t word) { return static_cast<uint32_t>(word); };
    const pyre::PhiloxBlock block = pyre::philox(
        state.inModel ? pyre::PhiloxBlock{low(state.sample), low(state.sample >> 32), low(drawn / 2),
                                          low(1 + 4 * state.stream)}
                      : pyre::PhiloxBlock{low(drawn / 2), low(drawn >> 33), 0, 2},
        state.seed);
    state.spare = block[2] | uint64_t{block[3]} << 32;
    return block[0] | uint64_t{block[1]} << 32;
}

Value uniform(Vm& vm, Arguments args) {
    if (!args.empty())
        return misuse(vm, args, "random() expects no arguments");
    return Value((static_cast<double>(nextBits(vm.draws) >> 12) + 0.5) * 0x1p-52);
}

Value setSeed(Vm& vm, Arguments args) {
    const ComputeCall call(vm, "random_seed");
    uint64_t seed = 0;
    if (!call.takes(args, 1, 1) || !call.whole("seed", args[0], 0, seed))
        return Value::failed();
    if (insideModel(vm))
        return call.fail("a model's seed is given by the call that runs it; random_stream(k) restarts its draws");
    vm.draws = {.seed = seed};
    return Value::none();
}

Value setStream(Vm& vm, Arguments args) {
    const ComputeCall call(vm, "random_stream");
    if (!call.takes(args, 1, 1))
        return Value::failed();
    if (!insideModel(vm))
        return call.fail("only a model has streams; outside one, random_seed(seed) restarts the draws");
    const double stream = args[0].number();
    if (!(stream >= 0 && stream < pyre::kStreamCount && pyre::floorOf(stream) == stream))
        return call.fail("k is not a whole number from 0 to 1048575");
    vm.draws = {.seed = vm.draws.seed,
                .sample = vm.draws.sample,
                .stream = static_cast<uint64_t>(stream),
                .inModel = true};
    return Value::none();
}

constexpr Builtin kBuiltins[] = {
    {"random()", "A uniform number between 0 and 1, and never either.", uniform},
    {"random_seed(seed)", "Outside a model: restarts the draws with this seed, which starts as 0.", setSeed},
    {"random_stream(k)", "Inside a model: switches to the start of the sample's stream k, below 2^20.",
     setStream},
};

} // namespace

BuiltinGroup randomBuiltins() {
    return {"Random numbers", kBuiltins};
}

} // namespace ash
