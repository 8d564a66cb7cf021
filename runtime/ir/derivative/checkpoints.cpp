#include "runtime/ir/derivative/checkpoints.h"

#include "runtime/ir/derivative/writer.h"

#include <algorithm>

namespace pyre::ir::derivative {

namespace {

// Roughly the words of tape in the first segment, which should stay in the second-level cache. Each segment
// may then be longer by the size of its checkpoint, so tape and checkpoints take about the same room, and
// both grow as the square root of the rounds.
constexpr int kFirstSegmentWords = 2048;

class Cutter {
public:
    Cutter(const Kernel& kernel, const std::set<uint64_t>& numbers)
        : code(kernel.code), numbers(numbers), regions(kernel), random(kernel, regions), out(kernel),
          words(code.size(), 2) {
        for (Ref position = 0; position < code.size(); ++position)
            if (const Op op = code[position].op; regions.loops[position] != kNoRef)
                words[regions.loops[position]] += op == Op::Math || op == Op::Draw || op == Op::Store;
    }

    Kernel run() {
        uint64_t number = 0;
        for (Ref position = 0; position < code.size(); ++position) {
            if (code[position].op == Op::Loop) {
                open(position, number++);
                continue;
            }
            if (code[position].op == Op::Array)
                out.whole(static_cast<int64_t>(code[position].bits)); // or it would stand between the two
            out.copy(position);
            lengths.follow(out, position);
            if (!cuts.empty() && regions.ends[cuts.back().loop] == position) {
                out.emit(Op::End);
                cuts.pop_back();
            }
        }
        return std::move(out.kernel);
    }

private:
    struct Cut {
        Ref loop;
        Ref wordsLeft; // a Variable
    };

    // An uneven loop inside an even one is not counted, so that all samples keep the same segments.
    void charge(Ref loop) {
        if (!cuts.empty() && (!random.paths[loop] || random.paths[cuts.back().loop]))
            out.set(cuts.back().wordsLeft, Word(out.get(cuts.back().wordsLeft)) - words[loop]);
    }

    void open(Ref loop, uint64_t number) {
        out.place = code[loop].place;
        if (!numbers.contains(number)) {
            out.renamed[loop] = out.add({.op = Op::Loop, .bits = kFirstLoopNumber + number});
            charge(loop);
            return;
        }
        const LoopState state(out.source, regions, loop);
        const Ref allowance = out.variable(Word(kFirstSegmentWords));
        out.renamed[loop] = out.add({.op = Op::Loop, .bits = kOverSegments});
        charge(loop);
        Word allowed = Word(out.get(allowance)) + (state.variables.size() + 4);
        for (const Ref array : state.arrays)
            allowed = allowed + out.get(lengths.variableOf(array));
        out.set(allowance, allowed);
        cuts.push_back({loop, out.variable(allowed)});
        const Ref segment = out.add({.op = Op::Loop, .bits = kWithinSegment});
        out.when(out.less(out.get(cuts.back().wordsLeft), 0), [&] { out.emit(Op::Break, segment); });
        charge(loop);
    }

    const std::vector<Instruction>& code;
    const std::set<uint64_t>& numbers;
    const Regions regions;
    const Randomness random;
    Writer out;
    ArrayLengths lengths;
    std::vector<int> words; // that a round of each loop is taken to put on the tape
    std::vector<Cut> cuts;  // that are open
};

} // namespace

Kernel cutLoops(const Kernel& kernel, const std::set<uint64_t>& numbers) {
    return Cutter(kernel, numbers).run();
}

LoopState::LoopState(const Kernel& kernel, const Regions& regions, Ref loop) {
    std::set<Ref> loaded;
    for (Ref position = loop; position < regions.ends[loop]; ++position) {
        const Instruction& instruction = kernel.code[position];
        draws |= instruction.op == Op::Draw || instruction.op == Op::Stream;
        if (instruction.op == Op::Load)
            loaded.insert(instruction.a);
        for (size_t i = 0; i < instruction.operandCount(); ++i) {
            const Ref operand = instruction.operand(i);
            if (const Instruction& read = kernel.code[operand]; operand < loop && read.type != Type::None)
                (read.op == Op::Variable ? variables : values).insert(operand);
        }
    }
    for (Ref position = std::min(loop, regions.outermostLoop(loop)); position < kernel.code.size();
         ++position)
        if (const Instruction& store = kernel.code[position];
            store.op == Op::Store && loaded.contains(store.a))
            arrays.insert(store.a);
}

} // namespace pyre::ir::derivative
