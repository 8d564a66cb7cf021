#include "runtime/ir/derivative/program.h"

#include "runtime/ir/derivative/writer.h"
#include "runtime/ir/expand.h"
#include "runtime/ir/simplify.h"

namespace pyre::ir::derivative {

namespace {

Kernel withoutMarks(const Kernel& kernel) {
    Writer out(kernel);
    for (Ref position = 0; position < kernel.code.size(); ++position) {
        Instruction instruction = out.take(position);
        if (instruction.op == Op::Data || instruction.op == Op::Loop)
            instruction.bits = 0;
        out.renamed[position] = instruction.op == Op::WithDerivative ? instruction.a : out.add(instruction);
    }
    return std::move(out.kernel);
}

} // namespace

bool Runner::run(Program& program, const Arguments& arguments, SampleRange samples,
                 const OnHost& onHost) const {
    if (rows)
        return rows(program, arguments, samples, onHost);
    for (uint64_t sample = samples.first; sample < samples.end; ++sample)
        if (!onHost(sample))
            return false;
    return true;
}

Program::Program(const Kernel& marked, Mode mode, Sampling sampling)
    : kernel(simplify(withoutMarks(marked))) {
    kernel.mode = mode;
    kernel.sampling = sampling;
}

Kernel Program::forDevices() const {
    const std::vector<Instruction>& code = kernel.code;
    Writer out(kernel);
    out.kernel.sampling = kernel.sampling;
    for (Ref position = 0; position < code.size(); ++position) {
        const Instruction instruction = out.take(position);
        if (instruction.op == Op::If && code[position + 1].op == Op::HandOver &&
            code[position + 2].op == Op::End) {
            out.emit(Op::Require, out.emit(Op::Not, instruction.a));
            position += 2;
        } else if (instruction.op == Op::HandOver) {
            out.emit(Op::Require, out.truth(false));
        } else {
            out.renamed[position] = out.add(instruction);
        }
    }
    return std::move(out.kernel);
}

bool Program::evaluate(const Runner& runner, const Arguments& arguments, uint64_t sample, double* row) {
    if (lowered.code.empty())
        lowered = simplify(expand(kernel, Expansion::KeepsMath));
    if (!evaluator)
        evaluator.emplace(lowered, valueOf);
    evaluator->poll = runner.poll ? &runner.poll : nullptr;
    return evaluator->run(arguments, sample, row);
}

} // namespace pyre::ir::derivative
