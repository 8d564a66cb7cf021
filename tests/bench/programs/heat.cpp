#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

int main(int, char** argv) {
    const int scale = std::atoi(argv[1]);
    const int size = 200;
    std::vector<std::vector<double>> now(size, std::vector<double>(size, 0.5));
    now[0].assign(size, 100);
    auto later = now;
    for (int step = 0; step < 250 * scale; ++step) {
        for (int i = 1; i < size - 1; ++i)
            for (int j = 1; j < size - 1; ++j)
                later[i][j] = 0.25 * (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]);
        now.swap(later);
    }
    std::printf("%.0f\n", std::floor(now[10][100] * 1000000));
}
