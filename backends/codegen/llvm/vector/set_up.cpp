#include "backends/codegen/llvm/vector/set_up.h"

#include "backends/codegen/llvm/vector/divergence.h"
#include "backends/codegen/llvm/vector/rewriter.h"

#include <algorithm>

namespace pyre::codegen {

namespace {

using ir::kNoRef;
using ir::Op;
using ir::Ref;

// Outside all loops, a uniform value is the same for every sample that gets to it.
class SetUp {
public:
    explicit SetUp(const ir::Kernel& kernel)
        : out(kernel), code(kernel.code), divergence(kernel), firstUse(code.size(), kNoRef),
          lastStore(code.size(), 0) {
        for (Ref position = 0; position < code.size(); ++position) {
            const ir::Instruction& access = code[position];
            if (access.op == Op::Load || access.op == Op::Store)
                firstUse[access.a] = std::min(firstUse[access.a], position);
            if (access.op == Op::Store)
                lastStore[access.a] = position;
        }
    }

    ir::Kernel run() {
        for (Ref position = 0; position < code.size();) {
            const Ref end = endOfUniformRun(position);
            if (end > position) {
                const Ref kept = endOfWork(position, end);
                if (kept > position && ownsItsArrays(position, kept))
                    keep(position, kept);
                else
                    out.copy(position, kept);
                out.copy(kept, end);
                position = end;
            } else {
                const Ref next = code[position].op == Op::Loop || isRoutine(code[position])
                                     ? divergence.endOf(position) + 1
                                     : position + 1;
                out.copy(position, next);
                position = next;
            }
        }
        return out.finish();
    }

private:
    bool fitsRun(Ref position, Ref first) const {
        const ir::Instruction& instruction = code[position];
        const Op op = instruction.op;
        const bool reachesOut = (op == Op::Get || op == Op::Set || op == Op::Break) && instruction.a < first;
        return op == Op::Array ||
               !(divergence.traits[position].varying || reachesOut || op == Op::Output || op == Op::HandOver);
    }

    // Of the statements from `first` on that only compute uniform values, in variables of their own.
    Ref endOfUniformRun(Ref first) const {
        Ref end = first;
        while (end < code.size() && code[end].op != Op::End && code[end].op != Op::Else) {
            const Ref next = divergence.endOf(end) + 1;
            for (Ref position = end; position < next; ++position)
                if (!fitsRun(position, first))
                    return end;
            end = next;
        }
        return end;
    }

    // What follows the last loop or store is cheap to repeat. So is a run without a loop.
    Ref endOfWork(Ref first, Ref end) const {
        Ref last = first;
        bool loops = false;
        for (Ref statement = first; statement < end; statement = divergence.endOf(statement) + 1) {
            for (Ref position = statement; position <= divergence.endOf(statement); ++position) {
                const ir::Instruction& instruction = code[position];
                if (isRoutine(instruction) || isSeldom(instruction))
                    position = divergence.endOf(position);
                else if (instruction.op == Op::Loop || instruction.op == Op::Store)
                    last = divergence.endOf(statement) + 1;
                loops |= instruction.op == Op::Loop;
            }
        }
        return loops ? last : first;
    }

    // Otherwise a later sample would not find in them what these statements left.
    bool ownsItsArrays(Ref first, Ref end) const {
        return std::all_of(code.begin() + first, code.begin() + end, [&](const ir::Instruction& store) {
            return store.op != Op::Store || (firstUse[store.a] >= first && lastStore[store.a] < end);
        });
    }

    void keep(Ref first, Ref end) {
        const Ref done = out.variableInFront(ir::Type::Truth, kKept);
        out.emit(Op::If, out.emit(Op::Not, out.emit(Op::Get, done)));
        out.copy(first, end);
        const std::vector<Ref> outliving = out.outliving(first, end);
        for (const Ref ref : outliving)
            out.carryOut(ref, kKept, 0);
        out.emit(Op::Set, done, out.constant(ir::Type::Truth, 1));
        out.emit(Op::End);
        for (const Ref ref : outliving) {
            const Ref value = out.emit(Op::Get, out.renamed[ref]);
            out.renamed[ref] = code[ref].op == Op::Variable ? out.emit(Op::Variable, value) : value;
        }
    }

    Rewriter out;
    const std::vector<ir::Instruction>& code;
    const Divergence divergence;
    std::vector<Ref> firstUse, lastStore; // of each Array
};

} // namespace

ir::Kernel keepSetUp(const ir::Kernel& kernel) {
    return SetUp(kernel).run();
}

} // namespace pyre::codegen
