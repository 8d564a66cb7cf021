// How the model builtins steer the random ones.
#pragma once

#include "vm/vm.h"

#include <utility>

namespace ash {

// While one lives, draws come from the model's counters, and the outer stream is untouched.
class ModelScope {
public:
    ModelScope(Vm& vm, uint64_t seed, bool isSobol = false)
        : draws(vm.draws), outer(std::exchange(draws, {.seed = seed, .inModel = true, .isSobol = isSobol})) {}
    ~ModelScope() { draws = outer; }
    ModelScope(const ModelScope&) = delete;
    ModelScope& operator=(const ModelScope&) = delete;

    void startSample(uint64_t index) {
        draws = {.seed = draws.seed, .sample = index, .inModel = true, .isSobol = draws.isSobol};
    }

private:
    pyre::DrawState& draws;
    const pyre::DrawState outer;
};

inline bool insideModel(const Vm& vm) {
    return vm.draws.inModel;
}

} // namespace ash
