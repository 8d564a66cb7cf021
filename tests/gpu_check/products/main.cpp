// products CARD CUBLAS [N...]: times pyre_matmul_strided on PYRE_TARGETS, beside that library unless its name
// is empty. Prints seconds as a line of JSON for each size. Without sizes, it only sees whether cuBLAS
// starts.
//
// Both sides start and end in the same ordinary host memory, and both keep their device buffers between
// calls. cuBLAS is also timed from pinned memory, which a caller of Pyre need not provide, and alone.
#include "cublas.h"
#include "matmul_answers.h"
#include "side_by_side.h"

#include <pyre.h>

#include <algorithm>
#include <cstdio>
#include <optional>
#include <stdexcept>
#include <vector>

namespace gpu_check {

namespace {

class Measurement {
public:
    explicit Measurement(int size)
        : size(size), n(size), a(bench::randomNumbers(n * n, random)), b(bench::randomNumbers(n * n, random)),
          ours(n * n) {}

    void run(const std::optional<Cublas>& cublas) {
        multiply();
        if (!agreesWith({}))
            throw std::runtime_error("Pyre's product of n = " + std::to_string(n) + " has wrong bits");
        std::string note;
        try {
            if (cublas)
                return runBeside(CublasProduct(*cublas, size));
        } catch (const std::runtime_error& error) {
            note = error.what();
        }
        const double seconds = bench::timeSideBySide([&] { multiply(); }, {}).ours;
        std::printf(R"({"event":"product","n":%d,"pyre":%g,"note":"%s"})", size, seconds, note.c_str());
    }

private:
    void multiply() {
        bench::require(pyre_matmul_strided(n, n, n, a.data(), n, b.data(), n, ours.data(), n, nullptr));
    }

    bool agreesWith(const std::vector<double>& theirs) {
        return bench::answersAgree({size, size, size}, a, b, ours, theirs, random);
    }

    void runBeside(const CublasProduct& peer) {
        std::vector<double> theirs(n * n);
        const auto fromOrdinary = [&] { peer.multiply(a.data(), b.data(), theirs.data()); };
        fromOrdinary();
        if (!agreesWith(theirs))
            throw std::runtime_error("its answer is wrong");
        std::copy(a.begin(), a.end(), peer.pinnedA());
        std::copy(b.begin(), b.end(), peer.pinnedB());
        const std::vector<bench::Rounds> times =
            bench::timeInRounds({[&] { multiply(); }, fromOrdinary, [&] { peer.multiplyPinned(); },
                                 [&] { peer.multiplyOnCard(); }});
        std::printf(
            R"({"event":"product","n":%d,"pyre":%g,"cublas":%g,"pinned":%g,"resident":%g,"ratio":%g})", size,
            bench::medianOf(times[0]), bench::medianOf(times[1]), bench::medianOf(times[2]),
            bench::medianOf(times[3]), bench::medianRatio(times[1], times[0]));
    }

    int size;
    size_t n;
    std::minstd_rand random;
    std::vector<double> a, b, ours;
};

} // namespace

} // namespace gpu_check

int main(int argc, char** argv) try {
    if (argc < 3)
        throw std::runtime_error("this is a step of the check; use: run --parts products");
    std::optional<gpu_check::Cublas> cublas;
    if (*argv[2] != '\0')
        cublas.emplace(argv[2], std::stoi(argv[1]));
    for (int index = 3; index < argc; ++index) {
        gpu_check::Measurement(std::stoi(argv[index])).run(cublas);
        std::puts("");
        std::fflush(stdout);
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
