#include "runtime/cluster/wire.h"

namespace pyre {

namespace {

template <typename Value>
std::vector<Value> getVector(Reader& reader) {
    const std::span<const Value> values = reader.getList<Value>();
    return {values.begin(), values.end()};
}

} // namespace

void putReduction(Writer& writer, const ir::Reduction& reduction) {
    writer.put(reduction.threshold).put(reduction.columns).put(reduction.groups);
    writer.putList(reduction.scales).putList(reduction.edges).putList(reduction.brackets);
    writer.put(reduction.mostKept).put(reduction.keptPerSample);
}

// The parts of a braced list are evaluated in order.
ir::Reduction getReduction(Reader& reader) {
    return {reader.get<double>(),     reader.get<uint64_t>(),   reader.get<uint64_t>(),
            reader.getList<double>(), reader.getList<double>(), reader.getList<ir::Bracket>(),
            reader.get<uint64_t>(),   reader.get<double>()};
}

void putOrigin(Writer& writer, const Origin& origin) {
    writer.putList(origin.program).putList(origin.builtin).putList(origin.file).put(origin.line);
    writer.putList(origin.function)
        .putList(origin.functionFile)
        .put(origin.functionLine)
        .put(origin.functionColumn);
}

Origin getOrigin(Reader& reader) {
    const auto words = [&] { return std::string(reader.getText()); };
    return {words(),
            words(),
            words(),
            reader.get<uint32_t>(),
            words(),
            words(),
            reader.get<uint32_t>(),
            reader.get<uint32_t>()};
}

void putNodes(Writer& writer, const std::vector<TreeNode>& nodes) {
    writer.put<uint64_t>(nodes.size());
    for (const TreeNode& node : nodes) {
        writer.put(node.first).putList(node.tallies).putList(node.sums).putList(node.kept).put(node.keptAll);
        writer.putList(node.cells).putList(node.counts);
    }
}

std::vector<TreeNode> getNodes(Reader& reader) {
    std::vector<TreeNode> nodes;
    for (auto left = reader.get<uint64_t>(); left > 0; --left)
        nodes.push_back({reader.get<uint64_t>(), getVector<Tally>(reader), getVector<double>(reader),
                         getVector<uint64_t>(reader), reader.get<bool>(), getVector<uint32_t>(reader),
                         getVector<uint64_t>(reader)});
    return nodes;
}

} // namespace pyre
