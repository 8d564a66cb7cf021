// The vector layer with one lane, for any processor. The other layers hold the same members.
#include "backends/cpu/kernels/table.h"

namespace pyre::cpu {
namespace {

struct Portable {
    // Doubles, with + and * as operators.
    using Vector = double;
    static constexpr uint64_t kLanes = 1;
    static constexpr uint64_t kTileVectors = 2;
    // Whether larger products use matmul_low.h, which also needs accumulateLowTile(sums, a, p, b):
    // eight steps of a whole tile, from column p of a's rows.
    static constexpr bool kLowTiles = false;

    static Vector broadcast(double value) { return value; }
    static Vector load(const double* from) { return *from; }
    static void store(double* to, Vector value) { *to = value; }
    // These two touch only the first `count` elements, from 1 to kLanes.
    static Vector loadFirst(const double* from, uint64_t /*count*/) { return *from; }
    static void storeFirst(double* to, Vector value, uint64_t /*count*/) { *to = value; }
    static Vector fma(Vector a, Vector b, Vector c) { return std::fma(a, b, c); }
    static Vector sqrt(Vector value) { return std::sqrt(value); }
    static Vector abs(Vector value) { return std::fabs(value); }
    // The lanes whose bits differ.
    static uint64_t countDifferent(Vector a, Vector b) {
        return std::bit_cast<uint64_t>(a) != std::bit_cast<uint64_t>(b);
    }

    // The widest result for matmul_narrow.h. Above zero, that also needs:
    //   kNarrowVectors, the vectors of rows that go together;
    //   kLagsRows, whether they prefetch and trail each other, or fewer go where they would share sets;
    //   loadColumn(rows, p), whose lane i is rows[i][p];
    //   loadTransposed(rows, p, columns), which loads kTransposedColumns of those, from p on.
    static constexpr uint64_t kNarrowColumns = 0;

    // 32-bit words, with + as an operator, and 64-bit tallies.
    using Words = uint32_t;
    using Counts = uint64_t;
    static constexpr uint64_t kWordLanes = 1;
    static constexpr uint64_t kPhiloxVectors = 2;

    static Words broadcastWord(uint32_t value) { return value; }
    static Words countingFrom(uint32_t first) { return first; }
    static Words xor3(Words a, Words b, Words c) { return a ^ b ^ c; }
    // Returns the high halves of the products.
    static Words multiplyWide(Words a, Words b, Words& low) {
        const uint64_t product = uint64_t{a} * b;
        low = static_cast<uint32_t>(product);
        return static_cast<uint32_t>(product >> 32);
    }
    static Counts countAbove(Counts counts, Words a, Words b, uint64_t bound) {
        return counts + (uint64_t{a} * b > bound);
    }
    static uint64_t total(Counts counts) { return counts; }
};

} // namespace

constinit const Kernels kPortableKernels = kernelsOf<Portable>("portable");

} // namespace pyre::cpu
