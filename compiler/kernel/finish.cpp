// From the draft's tree to a flat kernel: drops the Blocks and Breaks that change nothing, turns trivial
// branches into Selects, and leaves out whatever no result needs.
#include "compiler/kernel/draft.h"
#include "runtime/ir/builder.h"

#include <algorithm>
#include <set>

namespace ash::kernel {

class Finisher {
public:
    Finisher(Draft& draft, ir::Mode mode) : draft(draft), nodes(draft.nodes), builder(mode) {}

    ir::Kernel run() {
        Region& top = draft.regions.front();
        applyReplacements();
        simplify(top, {});
        top.statements.insert(top.statements.begin(), draft.prologue.begin(), draft.prologue.end());
        needed.resize(nodes.size());
        owners.resize(nodes.size(), kNoRef);
        renamed.resize(nodes.size(), kNoRef);
        findEffects(top, kNoRef);
        markNeeded();
        write(top);
        return std::move(builder.kernel);
    }

private:
    const ir::Instruction& at(Ref ref) const { return nodes[ref].instruction; }

    void applyReplacements() {
        if (draft.replacements.empty())
            return;
        for (Node& node : nodes)
            for (Ref* operand : {&node.instruction.a, &node.instruction.b})
                while (draft.replacements.contains(*operand))
                    *operand = draft.replacements[*operand];
    }

    bool leaves(const std::vector<Ref>& statements) const {
        if (statements.empty())
            return false;
        const ir::Instruction& last = at(statements.back());
        return last.op == Op::Break || last.op == Op::HandOver ||
               (last.op == Op::Require && draft.bitsOf(last.a) == 0);
    }

    void append(std::vector<Ref>& kept, std::vector<Ref>& more) const {
        if (!leaves(kept))
            kept.insert(kept.end(), more.begin(), more.end());
        more.clear();
    }

    // `ends` are the Blocks that end where this region does, so that a last Break out of one is not needed.
    void simplify(Region& region, const std::vector<Ref>& ends) {
        const std::vector<Ref> given = std::move(region.statements);
        std::vector<Ref>& kept = region.statements = {};
        for (size_t i = 0; i < given.size() && !leaves(kept); ++i) {
            const Ref ref = given[i];
            const Op op = at(ref).op;
            std::vector<Ref> reached;
            if (i + 1 == given.size() && op != Op::Loop)
                reached = ends;
            if (op == Op::Break && std::ranges::count(reached, at(ref).a) != 0)
                continue;
            if (op == Op::Break)
                brokenOutOf.insert(at(ref).a);
            if (op == Op::Block)
                reached.push_back(ref);
            for (Region* inner : {nodes[ref].body, nodes[ref].otherwise})
                if (inner)
                    simplify(*inner, reached);
            if (op == Op::Block && !brokenOutOf.contains(ref))
                append(kept, nodes[ref].body->statements);
            else if (op == Op::If)
                simplifyBranches(ref, region);
            else
                kept.push_back(ref);
        }
    }

    bool setSameVariables(const std::vector<Ref>& first, const std::vector<Ref>& second) const {
        return std::ranges::equal(first, second, [&](Ref x, Ref y) {
            return at(x).op == Op::Set && at(y).op == Op::Set && at(x).a == at(y).a;
        });
    }

    void simplifyBranches(Ref ref, Region& region) {
        std::vector<Ref>& first = nodes[ref].body->statements;
        std::vector<Ref>& second = nodes[ref].otherwise->statements;
        draft.here = &region;
        draft.place = at(ref).place;
        if (setSameVariables(first, second)) {
            for (size_t i = 0; i < first.size(); ++i) {
                const Ref choice = draft.emit(Op::Select, at(ref).a, at(first[i]).b, at(second[i]).b);
                draft.emit(Op::Set, at(first[i]).a, choice);
            }
            return;
        }
        if (first.empty() || (leaves(second) && (!leaves(first) || second.size() < first.size()))) {
            const Ref opposite = draft.emit(Op::Not, at(ref).a);
            nodes[ref].instruction.a = opposite;
            nodes[ref].instruction.bits = 0;
            std::swap(first, second);
        }
        region.statements.push_back(ref);
        if (leaves(first))
            append(region.statements, second);
    }

    void findEffects(const Region& region, Ref owner) {
        for (const Ref ref : region.statements) {
            const ir::Instruction& instruction = at(ref);
            owners[ref] = owner;
            switch (instruction.op) {
            case Op::Set:
            case Op::Store: writers.emplace(instruction.a, ref); break;
            case Op::Reserve:
                // Most stay even if no element is read, since an ordinary call may run out of memory there.
                if (instruction.bits == Draft::kOnlyIfRead)
                    writers.emplace(instruction.b, ref);
                else if (draft.arrayLengths[instruction.b] > ir::kMaxRoom)
                    waiting.push_back(ref);
                break;
            case Op::Output:
            case Op::Require:
            case Op::HandOver:
            case Op::Loop:
            case Op::Break:
            case Op::Draw:
            case Op::Stream: waiting.push_back(ref); break;
            default: break;
            }
            for (const Region* inner : {nodes[ref].body, nodes[ref].otherwise})
                if (inner)
                    findEffects(*inner, ref);
        }
    }

    void markNeeded() {
        while (!waiting.empty()) {
            const Ref ref = waiting.back();
            waiting.pop_back();
            if (ref == kNoRef || needed[ref])
                continue;
            needed[ref] = true;
            waiting.insert(waiting.end(), {at(ref).a, at(ref).b, at(ref).c, owners[ref]});
            for (auto [writer, end] = writers.equal_range(ref); writer != end; ++writer)
                waiting.push_back(writer->second);
        }
    }

    void write(const Region& region) {
        for (const Ref ref : region.statements) {
            if (!needed[ref])
                continue;
            ir::Instruction instruction = at(ref);
            if (instruction.op == Op::Reserve)
                instruction = {.op = Op::Reserve, .a = instruction.a, .place = instruction.place};
            if (const uint64_t length = instruction.op == Op::Array ? draft.arrayLengths[ref] : UINT64_MAX;
                length <= ir::kMaxRoom)
                instruction.bits = std::max<uint64_t>(length, 1);
            for (size_t i = 0; i < instruction.operandCount(); ++i) {
                Ref& operand = instruction.operand(i);
                operand = at(operand).op == Op::Constant ? builder.add(at(operand)) : renamed[operand];
            }
            builder.place = instruction.place;
            renamed[ref] = builder.add(instruction);
            if (nodes[ref].body)
                writeRegions(nodes[ref]);
        }
    }

    void writeRegions(const Node& node) {
        write(*node.body);
        builder.place = {};
        if (node.otherwise &&
            std::ranges::any_of(node.otherwise->statements, [&](Ref ref) { return needed[ref]; })) {
            builder.emit(Op::Else);
            write(*node.otherwise);
            builder.place = {};
        }
        builder.emit(Op::End);
    }

    Draft& draft;
    std::vector<Node>& nodes;
    ir::Builder builder;
    std::set<Ref> brokenOutOf;
    std::multimap<Ref, Ref> writers; // of each Variable and Array
    std::vector<Ref> waiting;
    std::vector<Ref> owners;
    std::vector<Ref> renamed;
    std::vector<bool> needed;
};

ir::Kernel Draft::finish(ir::Mode mode) {
    return Finisher(*this, mode).run();
}

} // namespace ash::kernel
