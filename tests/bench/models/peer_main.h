// The command line of the C++ peers: `PEER NAME SIZE` prints the seconds and the answer.
#pragma once

#include <algorithm>
#include <array>
#include <cstdio>
#include <omp.h>
#include <string>

constexpr std::array<std::string_view, 6> kModelNames = {"option_price", "asian_option",    "tail_loss",
                                                         "lyapunov",     "lorenz_ensemble", "mandelbrot"};

// The models are in the order of their names.
inline int runPeer(const std::array<double (*)(long), kModelNames.size()>& models, int argc, char** argv) {
    const auto* name = std::ranges::find(kModelNames, argc == 3 ? argv[1] : "");
    if (name == kModelNames.end())
        return 2;
    const double start = omp_get_wtime();
    const double answer = models[name - kModelNames.begin()](std::stol(argv[2]));
    std::printf("%.6f %.17g\n", omp_get_wtime() - start, answer);
    return 0;
}
