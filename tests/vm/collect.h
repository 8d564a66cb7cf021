#pragma once

#include "vm/collector.h"

#include <vector>

inline void collectAllBut(ash::Heap& heap, const std::vector<ash::Value>& roots) {
    heap.clearMarks();
    ash::Collector collector(heap);
    collector.mark(roots);
    collector.finish();
    heap.releaseUnmarked();
}
