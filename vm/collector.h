// The marking half of a collection; heap.h has the design. It keeps its own list of what is left to visit,
// so data of any depth costs no machine stack.
#pragma once

#include "vm/heap.h"
#include "vm/value.h"

#include <span>

namespace ash {

class Collector {
public:
    explicit Collector(Heap& heap) : heap(heap) {}

    void mark(Value value) {
        if (value.isObject() && heap.markCell(value.object()))
            unvisited.push_back(value);
    }

    void mark(std::span<const Value> values) {
        if (values.size() > kLongestScan) {
            unscanned.push_back(values.subspan(kLongestScan));
            values = values.first(kLongestScan);
        }
        for (const Value value : values)
            mark(value);
    }

    // Marks everything that the marked values reach.
    void finish();

private:
    // A long array is taken in parts, or `unvisited` would grow as long.
    static constexpr size_t kLongestScan = 1024;

    void visit(Value value);
    void visit(const Map* map);

    Heap& heap;
    std::vector<Value> unvisited;
    std::vector<std::span<const Value>> unscanned;
};

} // namespace ash
