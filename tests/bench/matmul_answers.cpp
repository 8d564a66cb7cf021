#include "matmul_answers.h"

#include <cmath>

namespace bench {

std::vector<double> randomNumbers(size_t count, std::minstd_rand& random) {
    std::vector<double> numbers(count);
    for (double& number : numbers)
        number = static_cast<double>(random()) / std::minstd_rand::max() - 0.5;
    return numbers;
}

bool answersAgree(Shape shape, const std::vector<double>& a, const std::vector<double>& b,
                  const std::vector<double>& ours, const std::vector<double>& peers,
                  std::minstd_rand& random) {
    const size_t k = shape.k;
    const size_t n = shape.n;
    for (int sample = 0; sample < 500; ++sample) {
        const size_t at = random() % ours.size();
        double chain = 0;
        for (size_t p = 0; p < k; ++p)
            chain = std::fma(a[at / n * k + p], b[p * n + at % n], chain);
        if (chain != ours[at])
            return false;
    }
    for (size_t at = 0; at < peers.size(); ++at) {
        if (!(std::fabs(ours[at] - peers[at]) <= 1e-14 * shape.k))
            return false;
    }
    return true;
}

} // namespace bench
