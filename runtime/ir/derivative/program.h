// A kernel that the passes have finished with, as devices and the host run it. Both give the same bits.
#pragma once

#include "runtime/ir/evaluate.h"

#include <functional>
#include <memory>

namespace pyre::ir::derivative {

class Program;

struct SampleRange {
    uint64_t first;
    uint64_t end;
};

// How the caller runs kernels. Either function may throw, to end the work.
struct Runner {
    using OnHost = std::function<bool(uint64_t sample)>;

    // Writes the output rows of the samples. Those that no device finishes go to `onHost`, in order. Gives
    // false as soon as that does. Without it, all go there.
    std::function<bool(Program&, const Arguments&, SampleRange, const OnHost& onHost)> rows;

    // Called now and then while the host is in a loop.
    std::function<void()> poll;

    bool run(Program& program, const Arguments& arguments, SampleRange samples, const OnHost& onHost) const;
};

class Program {
public:
    Program(const Kernel& marked, Mode mode, Sampling sampling = Sampling::Independent);
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;

    // It fails a sample where the host's is handed over, so that no lane waits.
    Kernel forDevices() const;

    // False if the sample does not finish. site() then tells whether it was handed over, and where.
    bool evaluate(const Runner& runner, const Arguments& arguments, uint64_t sample, double* row);
    std::optional<uint16_t> site() const { return evaluator ? evaluator->site : std::nullopt; }

    uint64_t steps() const { return evaluator ? evaluator->steps : 0; }

    // The next sample finds zeros where it has stored nothing.
    void forgetArrays() { evaluator.reset(); }

    std::shared_ptr<void> notes; // the caller's

private:
    Kernel kernel;
    Kernel lowered;
    std::optional<Evaluator> evaluator;
};

} // namespace pyre::ir::derivative
