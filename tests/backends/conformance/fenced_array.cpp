#include "tests/backends/conformance/fenced_array.h"

#include <algorithm>
#include <new>
#include <sys/mman.h>
#include <unistd.h>

namespace test {

FencedArray::FencedArray(size_t count, double filler) : count(count) {
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    const size_t usableBytes = (count * sizeof(double) + page - 1) / page * page;
    mappedBytes = usableBytes + page;
    mapping = mmap(nullptr, mappedBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED || mprotect(static_cast<char*>(mapping) + usableBytes, page, PROT_NONE) != 0)
        throw std::bad_alloc();
    first = static_cast<double*>(mapping) + usableBytes / sizeof(double) - count;
    std::fill_n(first, count, filler);
}

FencedArray::~FencedArray() {
    munmap(mapping, mappedBytes);
}

} // namespace test
