#include "backends/codegen/llvm/vector/divergence.h"

#include "backends/codegen/llvm/vector/rewriter.h"
#include "runtime/ir/evaluate.h"

#include <algorithm>
#include <map>

namespace pyre::codegen {

namespace {

using ir::kNoRef;
using ir::Op;
using ir::Ref;

bool reads(Op op) {
    return op == Op::Get || op == Op::Load;
}

bool writes(Op op) {
    return op == Op::Set || op == Op::Store;
}

// Starts from all being uniform, and goes through the kernel until nothing changes.
class Spread {
public:
    Spread(const ir::Kernel& kernel, Divergence& found)
        : code(kernel.code), found(found), traits(found.traits), waitsFrom(code.size(), kNoRef),
          lastRead(code.size(), 0) {
        for (Ref position = 0; position < code.size(); ++position) {
            follow(position);
            if (const Ref storage = code[position].a; reads(code[position].op)) {
                const Ref loop = outermostLoopFrom(storage);
                lastRead[storage] =
                    std::max(lastRead[storage], loop == kNoRef ? position : found.endOf(loop));
            }
        }
        while (changed) {
            changed = false;
            for (Ref position = 0; position < code.size(); ++position)
                visit(position);
        }
    }

private:
    struct Open {
        Ref opener = kNoRef;
        Ref resume = kNoRef; // where its waiting lanes go on
    };

    void follow(Ref position) {
        const Op op = code[position].op;
        if (ir::opensRegion(op))
            open.push_back({position, found.partners[position]});
        else if (op == Op::Else)
            open.back().resume = found.partners[position];
        else if (op == Op::End)
            open.pop_back();
    }

    Ref outermostLoopFrom(Ref first) const {
        for (const Open& region : open)
            if (region.opener >= first && code[region.opener].op == Op::Loop)
                return region.opener;
        return kNoRef;
    }

    void waitFrom(Ref region, Ref position) {
        traits[region].gathers = true;
        changed |= position < waitsFrom[region] && position != region;
        waitsFrom[region] = std::min(waitsFrom[region], position);
    }

    void visitBreak(Ref position) {
        const Ref target = code[position].a;
        if (waiting.opener == kNoRef || waiting.opener <= target)
            return;
        traits[position].partial = true;
        const Ref loop = outermostLoopFrom(target);
        changed |= loop < waitsFrom[target];
        waitFrom(target, std::min(loop, position));
        for (const Open& region : open)
            traits[region.opener].leaks |= region.opener > target;
    }

    // Of the innermost region, which is a loop. A math function's rare case does not count.
    bool isUneven() const {
        return waiting.opener != kNoRef &&
               std::none_of(open.begin(), open.end() - 1, [&](const Open& region) {
                   const ir::Instruction& around = code[region.opener];
                   return around.op == Op::Loop ? region.opener >= waiting.opener : isSeldom(around);
               });
    }

    void visit(Ref position) {
        const ir::Instruction& instruction = code[position];
        const Op op = instruction.op;
        Traits& own = traits[position];
        own.full = waiting.opener == kNoRef;
        own.varying |= op == Op::Sample || op == Op::Input;
        for (size_t i = 0; i < instruction.operandCount(); ++i)
            own.varying |= traits[instruction.operand(i)].varying;

        if (writes(op)) {
            const bool shared = instruction.bits == kShared && !own.varying;
            own.partial = !own.full && !shared && waiting.resume < lastRead[instruction.a];
            own.varying |= own.partial;
            changed |= own.varying && !traits[instruction.a].varying;
            traits[instruction.a].varying |= own.varying;
        } else if (op == Op::Break) {
            visitBreak(position);
        } else if (op == Op::If && own.varying) {
            waitFrom(position, position);
        } else if (op == Op::End && code[open.back().opener].op == Op::Loop) {
            traits[open.back().opener].uneven = isUneven();
        }

        if (op >= Op::Block && op <= Op::End) {
            follow(position);
            const auto innermost = std::find_if(open.rbegin(), open.rend(), [&](const Open& region) {
                return waitsFrom[region.opener] <= position;
            });
            waiting = innermost == open.rend() ? Open{} : *innermost;
        }
    }

    const std::vector<ir::Instruction>& code;
    const Divergence& found;
    std::vector<Traits>& traits;
    std::vector<Ref> waitsFrom;
    std::vector<Ref> lastRead; // a read in a loop lasts to that loop's end
    std::vector<Open> open;
    Open waiting; // the innermost region that has waiting lanes, which are also the first to go on
    bool changed = true;
};

// Finds the variables that carry a result out of a Block: nothing inside reads them, and every way out sets
// them. A lane may then set one too soon, which saves a loop's exit a second mask.
class Results {
public:
    Results(const ir::Kernel& kernel, Divergence& found) : code(kernel.code), found(found) {
        for (Ref position = 0; position < code.size(); ++position) {
            if (code[position].op != Op::Break || code[code[position].a].op != Op::Block)
                continue;
            const Ref first = firstSetBefore(position);
            if (code[first - 1].op != Op::If || !found.traits[first - 1].varying)
                continue;
            for (Ref set = first; set < position; ++set)
                found.traits[set].early =
                    found.traits[set].partial && isResultOf(code[position].a, code[set].a);
        }
    }

private:
    Ref firstSetBefore(Ref position) const {
        while (code[position - 1].op == Op::Set)
            --position;
        return position;
    }

    bool isSetBefore(Ref position, Ref variable) const {
        return std::any_of(&code[firstSetBefore(position)], &code[position],
                           [&](const ir::Instruction& set) { return set.a == variable; });
    }

    bool isResultOf(Ref block, Ref variable) {
        const auto [entry, added] = answers.try_emplace({block, variable}, true);
        if (!added)
            return entry->second;
        const Ref end = found.endOf(block);
        const Ref last = code[end - 1].op == Op::End ? found.partners[end - 1] : end - 1;
        bool result = code[last].op == Op::Loop || code[last].op == Op::Break || isSetBefore(end, variable);
        for (Ref position = block; position < end && result; ++position) {
            const ir::Instruction& inner = code[position];
            if (inner.op == Op::If && inner.bits == kThinned)
                position = found.endOf(position); // those lanes come back
            else if (inner.op == Op::Get)
                result = inner.a != variable;
            else if (inner.op == Op::Break && inner.a > variable && (inner.a <= block || inner.a == last))
                result = isSetBefore(position, variable);
        }
        return entry->second = result;
    }

    const std::vector<ir::Instruction>& code;
    Divergence& found;
    std::map<std::pair<Ref, Ref>, bool> answers;
};

// Goes by whole statements of the outermost region, and starts from all of them running once.
class Preamble {
public:
    Preamble(const ir::Kernel& kernel, Divergence& found)
        : code(kernel.code), traits(found.traits), lastWrite(code.size(), 0) {
        for (Ref position = 0; position < code.size(); ++position) {
            traits[position].once = true;
            if (writes(code[position].op))
                lastWrite[code[position].a] = position;
        }
        while (changed) {
            changed = false;
            guarded = false;
            for (Ref first = 0; first < code.size(); first = found.endOf(first) + 1)
                visit(first, found.endOf(first));
        }
    }

private:
    bool canRunOnce(Ref position) const {
        const ir::Instruction& instruction = code[position];
        const Op op = instruction.op;
        const bool touchesMemory = op == Op::Data || op == Op::Table || op == Op::Load || op == Op::Store;
        bool can = traits[position].once && !traits[position].varying && op != Op::Output &&
                   op != Op::HandOver && !(guarded && (touchesMemory || ir::mayStop(op)));
        for (size_t i = 0; i < instruction.operandCount(); ++i)
            can &= traits[instruction.operand(i)].once;
        return can;
    }

    void visit(Ref first, Ref last) {
        bool once = true;
        for (Ref position = first; position <= last && once; ++position)
            once = canRunOnce(position);
        for (Ref position = first; position <= last && !once; ++position) {
            const ir::Instruction& instruction = code[position];
            traits[position].once = instruction.op == Op::Constant;
            guarded |= ir::mayStop(instruction.op);
            if (writes(instruction.op) || (reads(instruction.op) && lastWrite[instruction.a] > position)) {
                changed |= traits[instruction.a].once;
                traits[instruction.a].once = false;
            }
        }
    }

    const std::vector<ir::Instruction>& code;
    std::vector<Traits>& traits;
    std::vector<Ref> lastWrite;
    bool guarded = false; // a sample might not get this far
    bool changed = true;
};

} // namespace

Divergence::Divergence(const ir::Kernel& kernel)
    : traits(kernel.code.size()), partners(ir::partnersOf(kernel)), ends(kernel.code.size()) {
    for (Ref position = 0; position < kernel.code.size(); ++position) {
        ends[position] = position;
        if (kernel.code[position].op == Op::End)
            ends[partners[position]] = position;
    }
    const Spread spread(kernel, *this);
    const Results results(kernel, *this);
    const Preamble preamble(kernel, *this);
}

void Divergence::forgetLanes() {
    for (Traits& own : traits)
        own = {.once = own.once};
}

} // namespace pyre::codegen
