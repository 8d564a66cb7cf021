#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

static double entry(int i, int j) {
    const int denominator = (i + j) * (i + j + 1) / 2 + i + 1;
    return 1.0 / denominator;
}

static std::vector<double> times(const std::vector<double>& v, bool transposed) {
    const int n = static_cast<int>(v.size());
    std::vector<double> result(n);
    for (int i = 0; i < n; ++i) {
        double total = 0;
        for (int j = 0; j < n; ++j)
            total += (transposed ? entry(j, i) : entry(i, j)) * v[j];
        result[i] = total;
    }
    return result;
}

int main(int, char** argv) {
    const int scale = std::atoi(argv[1]);
    std::vector<double> v(500, 1);
    double norm = 0;
    for (int round = 0; round < 12 * scale; ++round) {
        const std::vector<double> w = times(times(v, false), true);
        norm = w[0] / v[0];
        for (size_t i = 0; i < v.size(); ++i)
            v[i] = w[i] / w[0];
    }
    std::printf("%.0f\n", std::floor(std::sqrt(norm) * 1000000000));
}
