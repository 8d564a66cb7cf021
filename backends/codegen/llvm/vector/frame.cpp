// Structured code cannot jump into a loop. So a paused lane goes round with the others, and skips what stands
// before its loop:
//
//   loop                                  the frame, or a loop around the uneven one
//     block                               a round
//       if not paused: take a sample, and run what comes first
//       paused = no
//       loop
//         block ... end                   a round
//         if thinned: paused = yes, and leave the outer round
//       end
//       what comes after
//     end
//   end
#include "backends/codegen/llvm/vector/frame.h"

#include "backends/codegen/llvm/vector/divergence.h"
#include "backends/codegen/llvm/vector/rewriter.h"

#include <algorithm>
#include <span>
#include <stdexcept>

namespace pyre::codegen {

namespace {

using ir::kNoRef;
using ir::Op;
using ir::Ref;
using ir::Type;

class Framer {
public:
    explicit Framer(const ir::Kernel& kernel)
        : out(kernel), code(kernel.code), divergence(kernel), lastSet(code.size(), 0), end(code.size()) {
        for (Ref first = 0; first < end; first = divergence.endOf(first) + 1)
            if (divergence.traits[first].once)
                out.copy(first, divergence.endOf(first) + 1);
        for (Ref position = 0; position < end; ++position)
            if (code[position].op == Op::Set)
                lastSet[code[position].a] = position;
    }

    ir::Kernel withHandOvers() {
        sample = out.emit(Op::Block);
        copy(0, end);
        out.emit(Op::End);
        return out.finish();
    }

    ir::Kernel withRefills(uint64_t number) {
        const std::vector<Ref> path = pathTo(number);
        frame = out.emit(Op::Loop);
        sample = out.add({.op = Op::Block, .bits = kRound});
        copyAround(0, end, path, {sample, out.variableInFront(Type::Truth)});
        out.emit(Op::End);
        out.emit(Op::End);
        return out.finish();
    }

private:
    // A round of a loop, and the flag of the lanes that have paused in the next loop inside it.
    struct Round {
        Ref block, paused;
    };

    // The regions around the loop, from the outermost, and the loop itself.
    std::vector<Ref> pathTo(uint64_t number) const {
        std::vector<Ref> open;
        for (Ref position = 0; position < end; ++position) {
            if (ir::opensRegion(code[position].op))
                open.push_back(position);
            else if (code[position].op == Op::End)
                open.pop_back();
            if (code[position].op == Op::Loop && code[position].bits == number &&
                !divergence.traits[position].once)
                return open;
        }
        throw std::runtime_error("its samples run no loop " + std::to_string(number));
    }

    void copy(Ref first, Ref last) {
        for (Ref position = first; position < last; ++position) {
            if (divergence.traits[position].once)
                continue;
            if (code[position].op != Op::HandOver) {
                out.copy(position, position + 1);
                continue;
            }
            // A Break must stand last in its region.
            const bool isLast =
                position + 1 == end || code[position + 1].op == Op::End || code[position + 1].op == Op::Else;
            if (!isLast)
                out.emit(Op::Block);
            out.copy(position, position + 1);
            out.emit(Op::Break, sample);
            if (!isLast)
                out.emit(Op::End);
        }
    }

    // The statements of a region in which the path goes on.
    void copyAround(Ref first, Ref last, std::span<const Ref> path, Round round) {
        const Ref opener = path[0];
        const Ref closer = divergence.endOf(opener);
        copyForLanesNotPaused(first, opener, round);
        if (code[opener].op == Op::Loop) {
            copyLoop(path, round);
        } else {
            const Ref middle = divergence.partners[opener];
            ir::Instruction region = out.renamedAt(opener);
            region.bits = isRoutine(region) ? 0 : region.bits;
            out.renamed[opener] = out.add(region);
            if (path[1] < middle) {
                copyAround(opener + 1, middle, path.subspan(1), round);
                copy(middle, closer + 1);
            } else {
                copy(opener + 1, middle + 1);
                copyAround(middle + 1, closer, path.subspan(1), round);
                out.emit(Op::End);
            }
        }
        copy(closer + 1, last);
    }

    void copyLoop(std::span<const Ref> path, Round outer) {
        const Ref opener = path[0];
        out.emit(Op::Set, outer.paused, out.constant(Type::Truth, 0));
        out.renamed[opener] = out.emit(Op::Loop);
        const Ref block = out.add({.op = Op::Block, .bits = kRound});
        if (path.size() == 1)
            copy(opener + 1, divergence.endOf(opener));
        else
            copyAround(opener + 1, divergence.endOf(opener), path.subspan(1),
                       {block, out.variableInFront(Type::Truth)});
        out.emit(Op::End);
        const Ref yes = out.constant(Type::Truth, 1);
        out.add({.op = Op::If, .a = yes, .bits = kThinned});
        out.emit(Op::Set, outer.paused, yes);
        out.emit(Op::Break, outer.block);
        out.emit(Op::End);
        out.emit(Op::End);
    }

    // What they leave for later statements goes into variables outside the frame.
    void copyForLanesNotPaused(Ref first, Ref last, Round round) {
        out.emit(Op::If, out.emit(Op::Not, out.emit(Op::Get, round.paused)));
        if (first == 0) {
            out.emit(Op::If, out.add({.op = Op::Sample, .type = Type::Truth, .bits = kTake}));
            out.emit(Op::Break, frame);
            out.emit(Op::End);
        }
        copy(first, last);
        std::vector<Ref> outliving = out.outliving(first, last);
        std::erase_if(outliving, [&](Ref ref) { return divergence.traits[ref].once; });
        for (const Ref ref : outliving) {
            const bool shared =
                round.block == sample && !divergence.traits[ref].varying && lastSet[ref] < last;
            out.carryOut(ref, 0, shared ? kShared : 0);
        }
        out.emit(Op::End);
        for (const Ref ref : outliving)
            if (code[ref].op != Op::Variable)
                out.renamed[ref] = out.emit(Op::Get, out.renamed[ref]);
    }

    Rewriter out;
    const std::vector<ir::Instruction>& code;
    const Divergence divergence;
    std::vector<Ref> lastSet;
    const Ref end;
    Ref frame = kNoRef, sample = kNoRef;
};

} // namespace

ir::Kernel frameHandOvers(const ir::Kernel& kernel) {
    const bool any = std::ranges::count(kernel.code, Op::HandOver, &ir::Instruction::op) > 0;
    return any ? Framer(kernel).withHandOvers() : kernel;
}

ir::Kernel frameRefills(const ir::Kernel& kernel, uint64_t loop) {
    return Framer(kernel).withRefills(loop);
}

} // namespace pyre::codegen
