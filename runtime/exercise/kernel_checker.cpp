#include "runtime/exercise/kernel_exercise.h"
#include "runtime/exercise/values.h"
#include "runtime/ir/evaluate.h"
#include "runtime/ir/lower.h"
#include "runtime/support/text.h"

namespace pyre {

namespace {

constexpr int kFinishes = -2, kFails = -1;

} // namespace

ir::Arguments KernelExercise::arguments() const {
    ir::Reduction whole = reduction;
    whole.threshold = threshold;
    whole.brackets = brackets;
    whole.edges = edges;
    return {data.data(), data.size(), input.data(), inputWidth, nullptr, outputWidth, seed, repeats, whole};
}

std::string malformation(const KernelPiece& piece, const KernelResult& result, ir::Mode mode) {
    const uint64_t end = piece.first + piece.count;
    uint64_t next = piece.first;
    auto node = result.nodes.begin();
    const uint64_t measures = piece.arguments.reduction.measures();
    // Moves over the finished samples before `limit`.
    const auto reach = [&](uint64_t limit) {
        for (; mode == ir::Mode::Risk && next < limit; next += node++->count()) {
            if (node == result.nodes.end() || node->first != next ||
                node->tallies.size() != piece.arguments.reduction.columns || node->count() > limit - next ||
                !std::has_single_bit(node->count()) || next % node->count() != 0 ||
                node->sums.size() != measures * node->lanes(piece.arguments.reduction))
                return false;
        }
        return true;
    };
    for (const Leftover& leftover : result.leftovers) {
        if (leftover.first < next || leftover.first >= end || leftover.count == 0 ||
            leftover.count > end - leftover.first)
            return text("the leftover of {} from {} is out of place", leftover.count, leftover.first);
        if (leftover.count == piece.count && leftover.cause == Leftover::Cause::Abandoned)
            return "it abandoned the whole piece";
        if (!reach(leftover.first))
            return text("no whole node starts at sample {}", next);
        next = leftover.first + leftover.count;
    }
    if (!reach(end))
        return text("no whole node starts at sample {}", next);
    return node == result.nodes.end() ? "" : text("the node at {} is one too many", node->first);
}

KernelChecker::KernelChecker(const KernelExercise& exercise)
    : exercise(exercise),
      width(exercise.kernel.mode == ir::Mode::Risk ? exercise.reduction.columns : exercise.outputWidth),
      expected(exercise.count * width, kUnwritten), endings(exercise.count, kFinishes) {
    const ir::Kernel expanded = ir::expand(exercise.kernel);
    ir::Evaluator evaluator(expanded);
    for (uint64_t index = 0; index < exercise.count; ++index) {
        if (!evaluator.run(exercise.arguments(), exercise.first + index, expected.data() + index * width))
            endings[index] = evaluator.site ? *evaluator.site : kFails;
    }
}

std::string KernelChecker::compareRows(uint64_t first, uint64_t end) {
    for (uint64_t sample = first; sample < end; ++sample, ++finished) {
        if (endings[sample - exercise.first] != kFinishes)
            return text("sample {} should not have finished", sample);
        for (uint64_t column = 0; column < width && !output.empty(); ++column) {
            const double wanted = expected[(sample - exercise.first) * width + column];
            const double found = output[kGuardLength + sample * width + column];
            if (wanted != kUnwritten && !sameBits(found, wanted))
                return text("output {} of sample {} is {:a}, not {:a}", column, sample, found, wanted);
        }
    }
    return {};
}

std::string KernelChecker::compare(const KernelPiece& piece, const KernelResult& result) {
    if (result.status != PieceStatus::Done)
        return result.status == PieceStatus::OutOfMemory ? "it ran out of memory"
               : result.status == PieceStatus::Cancelled ? "it was cancelled"
                                                         : "the device was lost";
    std::string wrong = malformation(piece, result, exercise.kernel.mode);
    uint64_t next = piece.first;
    for (const Leftover& leftover : result.leftovers) {
        if (wrong.empty())
            wrong = compareRows(next, leftover.first);
        if (!wrong.empty())
            return wrong;
        next = leftover.first + leftover.count;
        if (leftover.cause == Leftover::Cause::TooLong && !exercise.demanding)
            return text("sample {} was too long for it", leftover.first);
        tooLong += leftover.cause == Leftover::Cause::TooLong ? leftover.count : 0;
        for (uint64_t sample = leftover.first; leftover.cause == Leftover::Cause::Failed && sample < next;
             ++sample, ++failed) {
            if (endings[sample - exercise.first] != kFails)
                return text("sample {} should not have failed", sample);
        }
        for (uint64_t sample = leftover.first; leftover.cause == Leftover::Cause::HandedOver && sample < next;
             ++sample, ++handedOver) {
            if (endings[sample - exercise.first] != leftover.site)
                return text("sample {} should not have been handed over at site {}", sample, leftover.site);
        }
    }
    if (wrong.empty())
        wrong = compareRows(next, piece.first + piece.count);
    for (auto node = result.nodes.begin(); node != result.nodes.end() && wrong.empty(); ++node)
        wrong =
            nodeMismatch(*node, piece.arguments.reduction, &expected[(node->first - exercise.first) * width]);
    return wrong;
}

std::string KernelChecker::mismatch(LoadedKernel* code, const Runner& run) {
    finished = failed = handedOver = tooLong = 0;
    ir::Arguments arguments = exercise.arguments();
    if (exercise.kernel.mode != ir::Mode::Risk) {
        output.assign((exercise.first + exercise.count) * width + 2 * kGuardLength, kUnwritten);
        arguments.output = output.data() + kGuardLength;
    }
    std::vector<Leftover> waiting{{exercise.first, exercise.count}};
    while (!waiting.empty()) {
        const KernelPiece piece{code, arguments, waiting.back().first, waiting.back().count};
        waiting.pop_back();
        const std::vector<double> before = output;
        const KernelResult result = run(piece);
        for (size_t index = 0; index < output.size(); ++index) {
            if (index - kGuardLength - piece.first * width >= piece.count * width &&
                !sameBits(output[index], before[index]))
                return "it wrote outside the piece's rows";
        }
        if (std::string wrong = compare(piece, result); !wrong.empty())
            return wrong;
        std::ranges::copy_if(result.leftovers, std::back_inserter(waiting), [](const Leftover& leftover) {
            return leftover.cause == Leftover::Cause::Abandoned;
        });
    }
    return {};
}

std::string KernelChecker::mismatch(Device& device, CodeGenerator& generator, const RunContext& context) {
    const ir::Kernel lowered = ir::lower(exercise.kernel);
    const GeneratedCode generated = generator.generate(lowered, device.codeTarget().name, false);
    if (!generated.failure.empty())
        return "no code was generated: " + generated.failure;
    const KernelLoad loaded = device.load(lowered, generated.bytes, generator);
    if (!loaded.code)
        return "the code did not load: " + loaded.failure;
    bool broke = false;
    const std::string wrong = mismatch(loaded.code.get(), [&](const KernelPiece& piece) {
        KernelResult result = device.runKernel(piece, context);
        broke = result.status != PieceStatus::Done;
        return result;
    });
    return broke ? text("{}: {}", wrong, device.failure()) : wrong;
}

} // namespace pyre
