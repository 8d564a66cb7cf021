#include "stdlib/derivatives/runner.h"

#include "base/clock.h"
#include "runtime/ir/blob.h"
#include "stdlib/compute/ending.h"
#include "stdlib/compute/progress.h"
#include "vm/spare_core.h"

#include <exception>

namespace ash {

namespace {

// Of the evaluator, which take about as long as loading Pyre.
constexpr uint64_t kStepsWorthPyre = 2'000'000;

struct Notes {
    std::string blob;
    pyre_function history{};
    double firstRun = base::clockSeconds();
};

class KernelCall {
public:
    using OnHost = std::function<bool(uint64_t sample, double* row)>;

    KernelCall(const ComputeCall& call, const OnHost& onHost) : call(call), onHost(onHost) {}

    bool run(derivative::Program& program, const pyre::ir::Arguments& arguments,
             derivative::SampleRange samples, const SampleReduction* reduction) {
        const PyreLibrary* pyre = call.library();
        if (!pyre)
            throw Raised{};
        if (!program.notes)
            program.notes = std::make_shared<Notes>(Notes{pyre::ir::toBlob(program.forDevices())});
        Notes& notes = *static_cast<Notes*>(program.notes.get());
        width = reduction ? reduction->request.columns : 0;

        pyre_kernel_call request{};
        request.size = sizeof request;
        request.ir = notes.blob.data();
        request.ir_bytes = notes.blob.size();
        request.done = samples.first;
        request.count = samples.end;
        request.data = arguments.data;
        request.data_words = arguments.dataWords;
        request.input = arguments.input;
        request.input_width = arguments.inputWidth;
        request.output = arguments.output;
        request.output_width = reduction ? 0 : arguments.outputWidth;
        request.seed = arguments.seed;
        request.repeats = 1;
        request.user = this;
        request.function = &notes.history;
        request.run_on_host = [](void* self, uint64_t first, uint64_t count, double* rows) {
            return static_cast<KernelCall*>(self)->runOnHost(first, count, rows);
        };

        noteKernelCall(*pyre);
        Progress progress(call, reduction ? &reduction->status : nullptr);
        kernelCompilesUntil = notes.firstRun + kUsualCompileSeconds;
        const pyre_status status =
            reduction ? pyre->pyre_reduce_kernel(&request, &reduction->request, progress.options())
                      : pyre->pyre_run_kernel(&request, progress.options());
        kernelCompilesUntil = 0;
        if (thrown)
            std::rethrow_exception(thrown);
        if (status == PYRE_SAMPLE_RAISED ? !isRefused : !call.succeeded(status))
            throw Raised{};
        return !isRefused;
    }

private:
    uint64_t runOnHost(uint64_t first, uint64_t count, double* rows) noexcept try {
        for (uint64_t finished = 0; finished < count; ++finished) {
            if (!onHost(first + finished, rows + finished * width)) {
                isRefused = true;
                return finished;
            }
        }
        return count;
    } catch (...) {
        thrown = std::current_exception();
        return 0;
    }

    const ComputeCall& call;
    const OnHost& onHost;
    uint64_t width = 0;
    bool isRefused = false;
    std::exception_ptr thrown;
};

} // namespace

derivative::Runner runnerFor(const ComputeCall& call, bool prefersHost) {
    const auto rows = [&call, prefersHost](derivative::Program& program, const pyre::ir::Arguments& arguments,
                                           derivative::SampleRange samples,
                                           const derivative::Runner::OnHost& onHost) {
        if (prefersHost && (program.steps() < kStepsWorthPyre || !pyreLibrary().failure.empty()))
            return derivative::Runner().run(program, arguments, samples, onHost);
        const KernelCall::OnHost writeRow = [&](uint64_t sample, double*) { return onHost(sample); };
        return KernelCall(call, writeRow).run(program, arguments, samples, nullptr);
    };
    return {rows, throwIfInterrupted};
}

bool reduceRows(const ComputeCall& call, derivative::Program& program, const pyre::ir::Arguments& arguments,
                uint64_t count, const SampleReduction& reduction,
                const std::function<bool(uint64_t sample, double* row)>& onHost) {
    return KernelCall(call, onHost).run(program, arguments, {0, count}, &reduction);
}

} // namespace ash
