// What a script pays on top of the C interface.
#include "tests/support/process.h"
#include "whole_process.h"

#include <pyre.h>

#include <chrono>
#include <cstdio>
#include <sstream>
#include <stdexcept>

namespace {

constexpr size_t kSize = 1024;
constexpr int kCalls = 41;

// Both sides warm up, and then give the median of their calls and one element of the product.
const char* const kLargeScript = R"(
    local a = [];
    during len(a) < 1024 {
        local row = [];
        during len(row) < 1024 { push(row, (len(a) + 3 * len(row)) % 7); }
        push(a, row);
    }
    local b = map(a, forge(row) { yield slice(row, 0, 1024); });
    local times = [];
    local element = 0;
    during len(times) < 82 {
        local start = clock();
        element = matrix_mul(a, b)[5][6];
        push(times, clock() - start);
    }
    say exact(sort(slice(times, 41, 82))[20]) + " " + str(element);
)";

const char* const kSmallScript = R"(
    forge by_hand(a, b) {
        local product = [];
        each row in a {
            local sums = [];
            local j = 0;
            during j < 4 {
                local sum = 0;
                local p = 0;
                during p < 4 { sum += row[p] * b[p][j]; p++; }
                push(sums, sum);
                j++;
            }
            push(product, sums);
        }
        yield product;
    }
    local a = [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16]];
    given str(by_hand(a, a)) != str(matrix_mul(a, a)) { raise "the products differ"; }
    each multiply in [matrix_mul, by_hand] {
        local times = [];
        during len(times) < 11 {
            local start = clock();
            local i = 0;
            during i < 50000 { multiply(a, a); i++; }
            push(times, (clock() - start) / 50000);
        }
        say exact(sort(times)[5]);
    }
)";

std::pair<double, double> twoNumbersFrom(const char* script) {
    std::istringstream output(bench::outputOf({test::program("ashvm"), "--jit=off", "-e", script}));
    std::pair<double, double> numbers;
    output >> numbers.first >> numbers.second;
    return numbers;
}

std::pair<double, double> callFromC() {
    std::vector<double> a(kSize * kSize);
    for (size_t i = 0; i < a.size(); ++i)
        a[i] = static_cast<double>((i / kSize + 3 * (i % kSize)) % 7);
    const std::vector<double> b(a.begin(), a.end());
    std::vector<double> c(a.size());
    std::vector<double> times;
    for (int call = 0; call < 2 * kCalls; ++call) {
        const auto start = std::chrono::steady_clock::now();
        if (pyre_matmul_strided(kSize, kSize, kSize, a.data(), kSize, b.data(), kSize, c.data(), kSize,
                                nullptr) != PYRE_OK)
            throw std::runtime_error(pyre_error_message());
        if (call >= kCalls)
            times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return {bench::median(times), c[5 * kSize + 6]};
}

void measure(const bench::Arguments&) {
    setenv("PYRE_PROFILE", "off", 1);
    setenv("PYRE_TARGETS", "cpu", 1);
    std::puts("matrix_mul from a script");
    std::vector<double> ratios;
    std::vector<double> seconds;
    for (int round = 0; round < 3; ++round) {
        const auto [script, scriptElement] = twoNumbersFrom(kLargeScript);
        const auto [direct, directElement] = callFromC();
        if (scriptElement != directElement)
            throw std::runtime_error("the products differ");
        ratios.push_back(script / direct);
        seconds.push_back(script);
    }
    std::printf("n = 1024: %.2f ms, %.2f times the C call (target: 1.15)\n", bench::median(seconds) * 1e3,
                bench::median(ratios));
    const auto [builtin, loops] = twoNumbersFrom(kSmallScript);
    std::printf("4x4: %.0f ns, against %.0f ns for the same loops interpreted\n", builtin * 1e9, loops * 1e9);
}

} // namespace

int main(int argc, char** argv) {
    return bench::runChecked(measure, argc, argv);
}
