#include "compiler/native/analysis/inference.h"

#include "compiler/native/analysis/vector_loop.h"

#include <utility>

namespace ash {

std::vector<Facts> inferFacts(const InferenceInput& input, std::span<const UnitNode> nodes,
                              const Facts& atEntry, const CallVisitor& visitCall) {
    std::vector<Facts> atNode(nodes.size());
    std::vector<bool> reached(nodes.size());
    std::set<uint32_t> stale;
    const auto flowTo = [&](uint32_t node, const Facts& facts) {
        if (node == UnitNode::kOutside)
            return;
        Facts& state = atNode[node];
        // With one way in there is nothing to merge, and the narrower facts are worth having.
        if (!reached[node] || nodes[node].predecessors == 1) {
            if (!reached[node] || state != facts)
                stale.insert(node);
            reached[node] = true;
            state = facts;
            return;
        }
        nodes[node].block->liveIn.forEach([&](uint32_t r) {
            const Fact wider = state[r].widenedBy(facts[r]);
            if (wider != std::exchange(state[r], wider))
                stale.insert(node);
        });
    };

    flowTo(0, atEntry);
    while (!stale.empty()) {
        const uint32_t number = stale.extract(stale.begin()).value();
        const UnitNode& node = nodes[number];
        Facts facts = atNode[number];
        if (node.vectorLoop)
            node.vectorLoop->widen(facts);
        for (uint32_t index = node.block->first; index < node.block->end; ++index) {
            if (node.handler != UnitNode::kOutside) {
                const Fact hidden = std::exchange(facts[node.block->caught], {kAnything});
                flowTo(node.handler, facts);
                facts[node.block->caught] = hidden;
            }
            const Instruction& instruction = input.graph.prototype.code[index];
            const Plan plan = input.plan(*node.block, index, facts);
            if (plan.callee && visitCall)
                visitCall(instruction, plan, facts);
            applyPlan(instruction, plan, facts);
        }
        flowTo(node.next, facts);
        flowTo(node.taken, facts);
    }
    return atNode;
}

} // namespace ash
