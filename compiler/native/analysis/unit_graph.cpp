#include "compiler/native/analysis/unit_graph.h"

#include <algorithm>
#include <set>

namespace ash {

namespace {

// A block, and for the first round of a loop, the block by which that loop was entered.
using Copy = std::pair<uint32_t, uint32_t>;

constexpr Copy kNowhere{kNoBlock, kNoBlock};

class UnitBuilder {
public:
    UnitBuilder(const FlowGraph& graph, const Loop* range,
                const std::function<LoopShape(const Loop&)>& shapeOf)
        : graph(graph), range(range) {
        for (const Loop& loop : graph.loops) {
            const bool isAsked = loop.innermost && (!range || range->contains(loop.first));
            const LoopShape shape = isAsked ? shapeOf(loop) : LoopShape::Plain;
            if (shape != LoopShape::Plain)
                peeled.push_back(&loop);
            if (shape == LoopShape::TestOnly)
                leftOut.insert(graph.blockAt(loop.first));
        }
    }

    std::vector<UnitNode> build() {
        std::vector<Copy> order = postOrder(follow(kNowhere, range ? graph.blockAt(range->first) : 0));
        std::ranges::reverse(order);
        std::vector<UnitNode> nodes;
        for (const Copy& copy : order) {
            numbers[copy] = static_cast<uint32_t>(nodes.size());
            nodes.push_back({&graph.blocks[copy.first], peeledLoopOf(copy.first), copy.second != kNoBlock,
                             copy.second == copy.first});
        }
        nodes[0].predecessors = 1;
        for (size_t i = 0; i < nodes.size(); ++i) {
            const auto link = [&](uint32_t block, uint32_t weight) {
                const Copy target = follow(order[i], block);
                if (target == kNowhere)
                    return UnitNode::kOutside;
                nodes[numbers[target]].predecessors += weight;
                return numbers[target];
            };
            nodes[i].next = link(nodes[i].block->next, 1);
            nodes[i].taken = link(nodes[i].block->taken, 1);
            nodes[i].handler = link(nodes[i].block->handler, 2);
        }
        return nodes;
    }

private:
    const Loop* peeledLoopOf(uint32_t block) const {
        const uint32_t start = graph.blocks[block].first;
        const auto loop = std::ranges::lower_bound(peeled, start, {}, &Loop::last);
        return loop != peeled.end() && (*loop)->contains(start) ? *loop : nullptr;
    }

    Copy follow(const Copy& from, uint32_t block) const {
        if (block == kNoBlock || leftOut.contains(block) ||
            (range && !range->contains(graph.blocks[block].first)))
            return kNowhere;
        const Loop* loop = peeledLoopOf(block);
        if (!loop)
            return {block, kNoBlock};
        if (from == kNowhere || !loop->contains(graph.blocks[from.first].first))
            return {block, block};
        return {block, block == from.second ? kNoBlock : from.second};
    }

    std::vector<Copy> postOrder(const Copy& entry) {
        std::vector<Copy> order;
        std::vector<std::pair<Copy, size_t>> path{{entry, 0}};
        numbers[entry] = 0;
        while (!path.empty()) {
            const Copy copy = path.back().first;
            const BasicBlock& block = graph.blocks[copy.first];
            const std::array successors{block.handler, std::max(block.taken, block.next),
                                        std::min(block.taken, block.next)};
            if (path.back().second == successors.size()) {
                order.push_back(copy);
                path.pop_back();
            } else if (const Copy next = follow(copy, successors[path.back().second++]);
                       next != kNowhere && numbers.emplace(next, 0).second) {
                path.emplace_back(next, 0);
            }
        }
        return order;
    }

    const FlowGraph& graph;
    const Loop* range;
    std::vector<const Loop*> peeled;
    std::set<uint32_t> leftOut;
    std::map<Copy, uint32_t> numbers;
};

} // namespace

std::vector<UnitNode> buildUnitGraph(const FlowGraph& graph, const Loop* loop,
                                     const std::function<LoopShape(const Loop&)>& shapeOf) {
    return UnitBuilder(graph, loop, shapeOf).build();
}

} // namespace ash
