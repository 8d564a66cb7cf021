#include <cstdio>
#include <cstdlib>

constexpr int kSize = 10;

static bool columns[kSize];
static bool rising[2 * kSize];
static bool falling[2 * kSize];

static long place(int row) {
    if (row == kSize)
        return 1;
    long found = 0;
    for (int column = 0; column < kSize; ++column) {
        if (!columns[column] && !rising[row + column] && !falling[row - column + kSize]) {
            columns[column] = rising[row + column] = falling[row - column + kSize] = true;
            found += place(row + 1);
            columns[column] = rising[row + column] = falling[row - column + kSize] = false;
        }
    }
    return found;
}

int main(int, char** argv) {
    const int scale = std::atoi(argv[1]);
    long total = 0;
    for (int round = 0; round < 30 * scale; ++round)
        total += place(0);
    std::printf("%ld\n", total);
}
