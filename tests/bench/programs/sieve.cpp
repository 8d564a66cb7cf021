#include <cstdio>
#include <cstdlib>
#include <vector>

static long countPrimes(long limit) {
    std::vector<char> prime(limit + 1, true);
    long count = 0;
    for (long i = 2; i <= limit; ++i) {
        if (prime[i]) {
            ++count;
            for (long multiple = i * i; multiple <= limit; multiple += i)
                prime[multiple] = false;
        }
    }
    return count;
}

int main(int, char** argv) {
    const int scale = std::atoi(argv[1]);
    long total = 0;
    for (int round = 0; round < 40 * scale; ++round)
        total += countPrimes(300000 + round);
    std::printf("%ld\n", total);
}
