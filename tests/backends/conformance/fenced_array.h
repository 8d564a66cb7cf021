#pragma once

#include <cstddef>

namespace test {

// Doubles that end where an inaccessible page begins, so that even a read past the last one is caught.
class FencedArray {
public:
    FencedArray(size_t count, double filler);
    ~FencedArray();
    FencedArray(const FencedArray&) = delete;
    FencedArray& operator=(const FencedArray&) = delete;

    double* data() const { return first; }
    size_t size() const { return count; }

private:
    size_t count;
    size_t mappedBytes;
    void* mapping;
    double* first;
};

} // namespace test
