// Runs pieces of a kernel as a device would, with ir::Evaluator in place of generated code.
#pragma once

#include "runtime/backend/result_builder.h"
#include "runtime/ir/evaluate.h"
#include "runtime/ir/lower.h"

namespace test {

class EvaluatedKernel : public pyre::LoadedKernel {
public:
    explicit EvaluatedKernel(pyre::ir::Kernel lowered) : kernel(std::move(lowered)) {}

    pyre::KernelResult run(const pyre::KernelPiece& piece, pyre::Watcher* watcher) const {
        using Cause = pyre::Leftover::Cause;
        const pyre::ir::Arguments& arguments = piece.arguments;
        const bool risk = kernel.mode == pyre::ir::Mode::Risk;
        const uint64_t end = piece.first + piece.count;
        pyre::ir::Evaluator evaluator(kernel);
        pyre::ResultBuilder builder(arguments.reduction);
        std::vector<double> row(arguments.reduction.columns);
        for (uint64_t sample = piece.first; sample < end; ++sample) {
            const double fraction =
                static_cast<double>(sample - piece.first) / static_cast<double>(piece.count);
            if (watcher && sample % 64 == 0 && !watcher->keepGoing(fraction))
                return {pyre::PieceStatus::Cancelled, {}, {}};
            if (builder.result.leftovers.size() >= pyre::ResultBuilder::kMostLeftovers) {
                builder.addLeftover({sample, end - sample, Cause::Abandoned});
                break;
            }
            if (!evaluator.run(arguments, sample,
                               risk ? row.data() : arguments.output + sample * arguments.outputWidth))
                builder.addLeftover({sample, 1, evaluator.site ? Cause::HandedOver : Cause::Failed,
                                     evaluator.site.value_or(0)});
            else if (risk)
                builder.addOutcomes(sample, row);
        }
        return builder.result;
    }

private:
    pyre::ir::Kernel kernel;
};

} // namespace test
