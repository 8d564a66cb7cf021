// Inputs for the matmul benchmarks, and the check of their answers.
#pragma once

#include <random>
#include <vector>

namespace bench {

struct Shape {
    int m, k, n;
};

std::vector<double> randomNumbers(size_t count, std::minstd_rand& random);

// Some elements of ours bit for bit against the chain, and all of them roughly against the peer's.
bool answersAgree(Shape shape, const std::vector<double>& a, const std::vector<double>& b,
                  const std::vector<double>& ours, const std::vector<double>& peers,
                  std::minstd_rand& random);

} // namespace bench
