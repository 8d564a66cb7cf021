// The command line of the C++ peers: `PEER NAME SIZE` prints the seconds and the answer.
#pragma once

#include <cstdio>
#include <map>
#include <omp.h>
#include <string>

inline int runPeer(const std::map<std::string, double (*)(long)>& models, int argc, char** argv) {
    if (argc != 3 || !models.contains(argv[1]))
        return 2;
    const double start = omp_get_wtime();
    const double answer = models.at(argv[1])(std::stol(argv[2]));
    std::printf("%.6f %.17g\n", omp_get_wtime() - start, answer);
    return 0;
}
