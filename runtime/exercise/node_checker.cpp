// What a node of the tree sum should hold, by plain loops over its samples.
#include "runtime/exercise/kernel_exercise.h"
#include "runtime/exercise/values.h"
#include "runtime/support/text.h"

#include <set>

namespace pyre {

namespace {

using KeptSamples = std::multiset<std::vector<uint64_t>>;

class NodeChecker {
public:
    NodeChecker(const TreeNode& node, const ir::Reduction& reduction, const double* rows)
        : node(node), reduction(reduction), rows(rows) {}

    std::string compareTally(uint64_t column) const {
        TreeSum<Tally> tree;
        for (uint64_t index = 0; index < node.count(); ++index)
            tree.add(Tally::of(at(index, column), reduction.threshold));
        const Tally wanted = tree.total(), &found = node.tallies[column];
        if (found.risky != wanted.risky)
            return text("{} risky samples, not {}", found.risky, wanted.risky);
        constexpr std::pair<const char*, double Tally::*> kFields[] = {{"sum", &Tally::sum},
                                                                       {"spread", &Tally::spread},
                                                                       {"tail sum", &Tally::tailSum},
                                                                       {"least", &Tally::least},
                                                                       {"most", &Tally::most}};
        for (const auto& [name, field] : kFields) {
            if (!sameBits(found.*field, wanted.*field))
                return text("the {} {:a}, not {:a}", name, found.*field, wanted.*field);
        }
        return {};
    }

    std::string compareSums() const {
        std::vector<double> wanted;
        const uint64_t lanes = node.lanes(reduction);
        reduction.forEachMeasure([&](const ir::Measure& measure) {
            for (uint64_t lane = 0; lane < lanes; ++lane) {
                TreeSum<double> tree;
                for (uint64_t index = lane; index < node.count(); index += lanes)
                    tree.add(measure.within.holds(at(index, measure.gate))
                                 ? measure.termFor(at(index, measure.column))
                                 : 0);
                wanted.push_back(tree.total());
            }
        });
        for (size_t i = 0; i < wanted.size(); ++i) {
            if (!sameBits(node.sums[i], wanted[i]))
                return text("{:a} for measure {}, not {:a}", node.sums[i], i / lanes, wanted[i]);
        }
        return {};
    }

    std::string compareKept() const {
        KeptSamples wanted;
        uint64_t words = 0;
        for (uint64_t number = 0; number < reduction.brackets.size(); ++number) {
            const ir::Bracket& bracket = reduction.brackets[number];
            for (uint64_t index = 0, sample = node.first; index < node.count(); ++index, ++sample) {
                const double x = at(index, bracket.column);
                if (!(x > bracket.low && x < bracket.high) || ir::hashOfSample(sample) > bracket.mostHash)
                    continue;
                std::vector<uint64_t> kept{ir::keptHeader(number, sample % reduction.groups)};
                for (uint64_t column = 0; column < reduction.columns; ++column)
                    if (bracket.hasRows != 0 || column == bracket.column)
                        kept.push_back(std::bit_cast<uint64_t>(at(index, column)));
                words += kept.size();
                wanted.insert(std::move(kept));
            }
        }
        if (node.keptAll != (words <= reduction.mostKept) || node.kept.size() != (node.keptAll ? words : 0))
            return text("{} words of kept samples, of {}", node.kept.size(), words);
        for (auto next = node.kept.begin(); next != node.kept.end();) {
            const uint64_t number = *next >> 8;
            const auto size = static_cast<ptrdiff_t>(
                number < reduction.brackets.size() ? reduction.brackets[number].keptWords(reduction.columns)
                                                   : 1);
            const auto found = wanted.find({next, next + std::min(size, node.kept.end() - next)});
            if (found == wanted.end())
                return "kept a sample that is in no bracket";
            wanted.erase(found);
            next += size;
        }
        return {};
    }

    std::string compareCounts() const {
        const std::span<const double> edges = reduction.edges;
        const uint64_t bins = reduction.bins();
        std::vector<uint64_t> wanted(reduction.cells());
        for (uint64_t cell = 0; cell < wanted.size(); ++cell) {
            const uint64_t bin = cell % bins;
            for (uint64_t index = 0; index < node.count(); ++index) {
                const double x = at(index, cell / bins);
                wanted[cell] +=
                    x >= edges[bin] && (bin + 1 == bins ? x <= edges[bins] : x < edges[bin + 1]) ? 1 : 0;
            }
        }
        TreeNode counted{.cells = node.cells, .counts = node.counts};
        counted.countCells(reduction);
        return counted.counts == wanted ? "" : "a wrong histogram";
    }

private:
    double at(uint64_t index, uint64_t column) const { return rows[index * reduction.columns + column]; }

    const TreeNode& node;
    const ir::Reduction& reduction;
    const double* rows;
};

} // namespace

std::string nodeMismatch(const TreeNode& node, const ir::Reduction& reduction, const double* rows) {
    const NodeChecker checker(node, reduction, rows);
    std::string wrong;
    for (uint64_t column = 0; column < reduction.columns && wrong.empty(); ++column)
        wrong = checker.compareTally(column);
    for (const auto compare :
         {&NodeChecker::compareSums, &NodeChecker::compareKept, &NodeChecker::compareCounts})
        wrong = wrong.empty() ? (checker.*compare)() : wrong;
    return wrong.empty() ? wrong : text("the node of {} from {} has {}", node.count(), node.first, wrong);
}

} // namespace pyre
