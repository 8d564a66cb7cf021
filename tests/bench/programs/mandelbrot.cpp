#include <cstdio>
#include <cstdlib>

int main(int, char** argv) {
    const int width = 800;
    const int height = 300 * std::atoi(argv[1]);
    long steps = 0;
    for (int row = 0; row < height; ++row) {
        for (int column = 0; column < width; ++column) {
            const double re = 3.0 * column / width - 2;
            const double im = 2.0 * row / height - 1;
            double x = 0;
            double y = 0;
            int n = 0;
            for (; n < 200 && x * x + y * y <= 4; ++n) {
                const double t = x * x - y * y + re;
                y = 2 * x * y + im;
                x = t;
            }
            steps += n;
        }
    }
    std::printf("%ld\n", steps);
}
