#include "runtime/ir/derivative/dependence.h"

#include "runtime/ir/derivative/writer.h"

#include <algorithm>
#include <utility>

namespace pyre::ir::derivative {

namespace {

class Graph {
public:
    explicit Graph(size_t size) : edges(size) {}

    void link(Ref from, Ref to) { edges[from].push_back(to); }

    std::vector<bool> reachedFrom(std::span<const Ref> starts) const {
        std::vector<bool> reached(edges.size());
        std::vector<Ref> waiting(starts.begin(), starts.end());
        while (!waiting.empty()) {
            const Ref next = waiting.back();
            waiting.pop_back();
            if (!reached[next])
                waiting.insert(waiting.end(), edges[next].begin(), edges[next].end());
            reached[next] = true;
        }
        return reached;
    }

private:
    std::vector<std::vector<Ref>> edges;
};

bool writes(Op op) {
    return op == Op::Set || op == Op::Store;
}

// From each operand that `carries` to its user, and from a write to what it writes.
Graph flowOf(const Kernel& kernel, bool (*carries)(const Instruction&, size_t), bool backward) {
    Graph graph(kernel.code.size());
    const auto link = [&](Ref from, Ref to) { graph.link(backward ? to : from, backward ? from : to); };
    for (Ref position = 0; position < kernel.code.size(); ++position) {
        const Instruction& instruction = kernel.code[position];
        for (size_t i = 0; i < instruction.operandCount(); ++i)
            if (carries(instruction, i))
                link(instruction.operand(i), position);
        if (writes(instruction.op))
            link(position, instruction.a);
    }
    return graph;
}

bool onlyMoves(const Instruction& instruction, size_t operand) {
    switch (instruction.op) {
    case Op::BitsOf:
    case Op::FromBits:
    case Op::Variable:
    case Op::Get: return true;
    case Op::Select: return operand > 0;
    case Op::Load: return operand == 0;
    case Op::Set: return operand == 1;
    case Op::Store: return operand == 2;
    default: return false;
    }
}

bool carriesAddress(const Instruction& instruction, size_t operand) {
    const Op op = instruction.op;
    return onlyMoves(instruction, operand) ||
           (instruction.type == Type::Whole &&
            (op == Op::Data || op == Op::Add || op == Op::And || (op == Op::Subtract && operand == 0)));
}

bool mathCarries(MathFunction function, size_t operand) {
    switch (function) {
    case MathFunction::Round:
    case MathFunction::RoundTo:
    case MathFunction::PoissonQuantile:
    case MathFunction::BinomialQuantile: return false;
    case MathFunction::PoissonCdf: return operand == 1;
    case MathFunction::BinomialCdf: return operand == 2;
    default: return true;
    }
}

template <typename Test>
std::vector<Ref> positionsWhere(const Kernel& kernel, const Test& test) {
    std::vector<Ref> found;
    for (Ref position = 0; position < kernel.code.size(); ++position)
        if (test(kernel.code[position]))
            found.push_back(position);
    return found;
}

} // namespace

Regions::Regions(const Kernel& kernel) {
    Ref region = kNoRef;
    for (Ref position = 0; position < kernel.code.size(); ++position) {
        const Instruction& instruction = kernel.code[position];
        around.push_back(region);
        loops.push_back(region == kNoRef || kernel.code[region].op == Op::Loop ? region : loops[region]);
        ends.push_back(position);
        exits.push_back(instruction.op == Op::Break ? instruction.a : kNoRef);
        Ref finished = position;
        if (opensRegion(instruction.op)) {
            region = position;
            continue;
        }
        if (instruction.op == Op::End) {
            finished = region;
            ends[finished] = position;
            region = around[finished];
        }
        if (region != kNoRef)
            exits[region] = std::min(exits[region], exits[finished]);
    }
}

Ref Regions::outermostLoop(Ref position, Ref first) const {
    Ref found = kNoRef;
    for (Ref loop = loops[position]; loop != kNoRef && loop >= first; loop = loops[loop])
        found = loop;
    return found;
}

Kernel markInputs(const Kernel& kernel, std::span<const uint64_t> words) {
    const auto isArgument = [&](const Instruction& read) {
        return read.op == Op::Data && kernel.code[read.a].op == Op::Constant &&
               std::ranges::count(words, kernel.code[read.a].bits) > 0;
    };
    const std::vector<bool> reached =
        flowOf(kernel, carriesAddress, false).reachedFrom(positionsWhere(kernel, isArgument));
    Writer out(kernel);
    for (Ref position = 0; position < kernel.code.size(); ++position) {
        Instruction instruction = out.take(position);
        if (instruction.op == Op::Data) {
            instruction.bits = reached[position] || reached[kernel.code[position].a] ? kInput : 0;
            instruction.a = (Word(Emitted{instruction.a}) + kSettings).ref;
        }
        out.renamed[position] = out.add(instruction);
    }
    return std::move(out.kernel);
}

bool carriesDerivative(const Instruction& instruction, size_t operand) {
    const Op op = instruction.op;
    if (op >= Op::Add && op <= Op::Sqrt)
        return instruction.type == Type::Real;
    if (op == Op::Math)
        return mathCarries(static_cast<MathFunction>(instruction.bits), operand);
    if (op == Op::Draw) {
        using enum Distribution;
        const auto from = static_cast<Distribution>(instruction.bits);
        return from == Gamma || from == StudentT || from == Beta;
    }
    return op == Op::Output || op == Op::WithDerivative ? operand == 1 : onlyMoves(instruction, operand);
}

std::vector<Ref> markedInputs(const Kernel& kernel) {
    return positionsWhere(kernel, isMarked);
}

std::vector<Ref> outputsOf(const Kernel& kernel) {
    return positionsWhere(kernel, [](const Instruction& write) { return write.op == Op::Output; });
}

std::vector<bool> findMoving(const Kernel& kernel, std::span<const Ref> sources) {
    return flowOf(kernel, carriesDerivative, false).reachedFrom(sources);
}

std::vector<bool> findActive(const Kernel& kernel, std::span<const Ref> sources, std::span<const Ref> sinks) {
    std::vector<bool> active = findMoving(kernel, sources);
    const std::vector<bool> useful = flowOf(kernel, carriesDerivative, true).reachedFrom(sinks);
    for (Ref position = 0; position < active.size(); ++position)
        active[position] = active[position] && useful[position];
    return active;
}

std::vector<bool> findInfluence(const Kernel& kernel, const Regions& regions) {
    const auto draws = static_cast<Ref>(kernel.code.size()); // each of which moves those after it
    Graph graph(draws + 1);
    for (Ref position = 0; position < kernel.code.size(); ++position) {
        const Instruction& instruction = kernel.code[position];
        const Op op = instruction.op;
        // The search that found a root has no say in its derivative.
        for (size_t i = op == Op::WithDerivative ? 1 : 0; i < instruction.operandCount(); ++i)
            graph.link(position, instruction.operand(i));
        if (writes(op) || op == Op::Break)
            graph.link(instruction.a, position);
        if (op == Op::Draw || op == Op::Stream) {
            graph.link(position, draws);
            graph.link(draws, position);
        }
        if (op != Op::Constant && regions.around[position] != kNoRef)
            graph.link(position, regions.around[position]);
    }
    return graph.reachedFrom(outputsOf(kernel));
}

Randomness::Randomness(const Kernel& kernel, const Regions& regions, std::span<const Ref> seeds)
    : values(kernel.code.size()), paths(kernel.code.size()) {
    bool again = true;
    const auto mark = [&](std::vector<bool>& marks, Ref position) {
        again |= !marks[position];
        marks[position] = true;
    };
    for (const Ref seed : seeds)
        mark(kernel.code[seed].op == Op::Loop ? paths : values, seed);
    while (std::exchange(again, false)) {
        Ref until = 0; // the position before which paths differ
        for (Ref position = 0; position < kernel.code.size(); ++position) {
            const Instruction& instruction = kernel.code[position];
            const Op op = instruction.op;
            if (op == Op::Constant)
                continue;
            bool differs = values[position] || op == Op::Draw || op == Op::Sample || op == Op::Input;
            for (size_t i = 0; i < instruction.operandCount(); ++i)
                differs |= values[instruction.operand(i)];
            values[position] = differs;
            paths[position] = paths[position] || position < until;
            if ((op == Op::If && differs) || (op == Op::Loop && paths[position]))
                until = std::max(until, regions.ends[position]);
            if (writes(op) && (*this)[position])
                mark(values, instruction.a);
            if (op == Op::Break && paths[position]) {
                until = std::max(until, regions.ends[instruction.a]);
                if (const Ref loop = regions.outermostLoop(position, instruction.a); loop != kNoRef)
                    mark(paths, loop);
            }
        }
    }
}

} // namespace pyre::ir::derivative
