#include <cstdio>
#include <cstdlib>

static long fib(int n) {
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

int main(int, char** argv) {
    const int scale = std::atoi(argv[1]);
    long total = 0;
    for (int round = 0; round < 4 * scale; ++round)
        total += fib(29 + round % 2);
    std::printf("%ld\n", total);
}
