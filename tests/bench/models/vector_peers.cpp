// The examples vectorised by hand, for a build with fast math. Samples go in blocks, whose `exp`, `log`,
// `sin` and `cos` are the C library's vector ones. A loop that waits on its own result carries several
// vectors.
#include "peer_main.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numbers>
#include <random>
#include <vector>

namespace {

constexpr int kBlock = 64;

struct alignas(64) Block : std::array<double, kBlock> {};

long blocksOf(long samples, int size) {
    return (samples + size - 1) / size;
}

// xoshiro256+ in each lane, and both halves of Box and Muller's transform.
class Normals {
public:
    explicit Normals(int seed) {
        std::mt19937_64 bits(seed);
        for (auto& words : state)
            std::ranges::generate(words, std::ref(bits));
    }

    void draw(Block& first, Block& second) {
        Block radius, angle;
#pragma omp simd
        for (int i = 0; i < kBlock; ++i) {
            radius[i] = 2 - fromOneToTwo(i);
            angle[i] = 2 * std::numbers::pi * (fromOneToTwo(i) - 1.5);
        }
#pragma omp simd
        for (int i = 0; i < kBlock; ++i)
            radius[i] = std::sqrt(-2 * std::log(radius[i]));
        // In one loop these would become `sincos`, which the compiler does not vectorise.
#pragma omp simd
        for (int i = 0; i < kBlock; ++i)
            first[i] = radius[i] * std::cos(angle[i]);
#pragma omp simd
        for (int i = 0; i < kBlock; ++i)
            second[i] = radius[i] * std::sin(angle[i]);
    }

private:
    double fromOneToTwo(int lane) {
        uint64_t &a = state[0][lane], &b = state[1][lane], &c = state[2][lane], &d = state[3][lane];
        const uint64_t bits = a + d, shifted = b << 17;
        c ^= a;
        d ^= b;
        b ^= c;
        a ^= d;
        c ^= shifted;
        d = d << 45 | d >> 19;
        return std::bit_cast<double>(bits >> 12 | std::bit_cast<uint64_t>(1.0));
    }

    alignas(64) uint64_t state[4][kBlock];
};

double optionPrice(long samples) {
    const double spot = 100, strike = 105, rate = 0.03, vol = 0.2, years = 1;
    const double drift = (rate - vol * vol / 2) * years, swing = vol * std::sqrt(years);
    const long pairs = blocksOf(samples, 2 * kBlock);
    double total = 0;
#pragma omp parallel reduction(+ : total)
    {
        Normals normals(omp_get_thread_num());
        Block z[2], payoffs{};
#pragma omp for schedule(dynamic, 256)
        for (long pair = 0; pair < pairs; ++pair) {
            normals.draw(z[0], z[1]);
            for (const Block& shock : z)
#pragma omp simd
                for (int i = 0; i < kBlock; ++i)
                    payoffs[i] += std::fmax(spot * std::exp(drift + swing * shock[i]) - strike, 0);
        }
        for (const double payoff : payoffs)
            total += payoff;
    }
    return std::exp(-rate * years) * total / static_cast<double>(pairs * 2 * kBlock);
}

double asianOption(long samples) {
    const int days = 252;
    const double spot = 100, strike = 100, rate = 0.03, vol = 0.2, dt = 1.0 / days;
    const double drift = (rate - vol * vol / 2) * dt, swing = vol * std::sqrt(dt);
    const long blocks = blocksOf(samples, kBlock);
    double payoffs = 0;
#pragma omp parallel reduction(+ : payoffs)
    {
        Normals normals(omp_get_thread_num());
#pragma omp for schedule(dynamic, 4)
        for (long block = 0; block < blocks; ++block) {
            Block z[2], price, total{};
            price.fill(spot);
            for (int day = 0; day < days; day += 2) {
                normals.draw(z[0], z[1]);
                for (const Block& shock : z)
#pragma omp simd
                    for (int i = 0; i < kBlock; ++i) {
                        price[i] *= std::exp(drift + swing * shock[i]);
                        total[i] += price[i];
                    }
            }
            for (const double sum : total)
                payoffs += std::fmax(sum / days - strike, 0);
        }
    }
    return std::exp(-rate) * payoffs / static_cast<double>(blocks * kBlock);
}

double tailLoss(long samples) {
    const int loans = 200;
    const double lossPerDefault = 0.6, barrier = -2.053748910631823, correlation = 0.15, capital = 10;
    double tail = 0, risky = 0;
#pragma omp parallel reduction(+ : tail, risky)
    {
        Normals normals(omp_get_thread_num());
#pragma omp for schedule(dynamic, 4)
        for (long block = 0; block < blocksOf(samples, kBlock); ++block) {
            Block z[2], limit, losses{};
            normals.draw(z[0], z[1]);
#pragma omp simd
            for (int i = 0; i < kBlock; ++i)
                limit[i] = (barrier - std::sqrt(correlation) * z[0][i]) / std::sqrt(1 - correlation);
            for (int loan = 0; loan < loans; loan += 2) {
                normals.draw(z[0], z[1]);
#pragma omp simd
                for (int i = 0; i < kBlock; ++i)
                    losses[i] +=
                        (z[0][i] < limit[i] ? lossPerDefault : 0) + (z[1][i] < limit[i] ? lossPerDefault : 0);
            }
            for (const double loss : losses) {
                tail += loss > capital ? loss : 0;
                risky += loss > capital ? 1 : 0;
            }
        }
    }
    return tail / risky;
}

double lyapunov(long points) {
    const int settlingSteps = 1000, steps = 10000;
    long chaotic = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : chaotic)
    for (long first = 0; first < points; first += kBlock) {
        Block r, x, total{};
        x.fill(0.3);
        for (int i = 0; i < kBlock; ++i)
            r[i] = 3.5 + 0.5 * static_cast<double>(std::min(first + i, points - 1)) /
                             static_cast<double>(points - 1);
        for (int step = 0; step < settlingSteps; ++step)
#pragma omp simd
            for (int i = 0; i < kBlock; ++i)
                x[i] = r[i] * x[i] * (1 - x[i]);
        for (int step = 0; step < steps; ++step)
#pragma omp simd
            for (int i = 0; i < kBlock; ++i) {
                x[i] = r[i] * x[i] * (1 - x[i]);
                total[i] += std::log(std::abs(r[i] * (1 - 2 * x[i])));
            }
        for (int i = 0; i < kBlock && first + i < points; ++i)
            chaotic += total[i] > 0;
    }
    return static_cast<double>(chaotic) / static_cast<double>(points);
}

// The last two models call no library, so they stay in registers.
#if defined(__AVX512F__)
constexpr int kLanes = 8;
#elif defined(__AVX__)
constexpr int kLanes = 4;
#else
constexpr int kLanes = 2;
#endif
using Vector = double __attribute__((vector_size(8 * kLanes)));
using Counts = int64_t __attribute__((vector_size(8 * kLanes)));

Vector countingFrom(long first) {
    Vector numbers{};
    for (int lane = 0; lane < kLanes; ++lane)
        numbers[lane] = static_cast<double>(first + lane);
    return numbers;
}

struct Point {
    Vector x, y, z;

    Point moved(const Point& slope, double time) const {
        return {x + time * slope.x, y + time * slope.y, z + time * slope.z};
    }

    Point slope() const {
        const double sigma = 10, rho = 28, beta = 8.0 / 3;
        return {sigma * (y - x), x * (rho - z) - y, x * y - beta * z};
    }
};

double lorenzEnsemble(long members) {
    constexpr int kVectors = 3;
    const double dt = 0.01;
    double total = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : total)
    for (long first = 0; first < members; first += kVectors * kLanes) {
        Point s[kVectors];
        for (int v = 0; v < kVectors; ++v)
            s[v] = {1 + countingFrom(first + v * kLanes) / static_cast<double>(members), Vector{} + 1,
                    Vector{} + 1};
        for (int step = 0; step < 10000; ++step) {
            Point k[kVectors], sum[kVectors];
#pragma GCC unroll 8
            for (int v = 0; v < kVectors; ++v)
                sum[v] = k[v] = s[v].slope();
#pragma GCC unroll 3
            for (int stage = 1; stage < 4; ++stage)
#pragma GCC unroll 8
                for (int v = 0; v < kVectors; ++v) {
                    k[v] = s[v].moved(k[v], stage < 3 ? dt / 2 : dt).slope();
                    sum[v] = sum[v].moved(k[v], stage < 3 ? 2 : 1);
                }
#pragma GCC unroll 8
            for (int v = 0; v < kVectors; ++v)
                s[v] = s[v].moved(sum[v], dt / 6);
        }
        for (int i = 0; i < kVectors * kLanes && first + i < members; ++i)
            total += s[i / kLanes].z[i % kLanes];
    }
    return total / static_cast<double>(members);
}

double mandelbrot(long width) {
    constexpr int kVectors = 4, kStepsBetweenTests = 8;
    const int limit = 2000;
    const double pixel = 2.5 / static_cast<double>(width);
    std::vector<int> image(width * width);
#pragma omp parallel for schedule(dynamic)
    for (long row = 0; row < width; ++row) {
        const double cy = -1.25 + (static_cast<double>(row) + 0.5) * pixel;
        for (long first = 0; first < width; first += kVectors * kLanes) {
            Vector cx[kVectors], x[kVectors]{}, y[kVectors]{};
            Counts steps[kVectors]{};
            for (int v = 0; v < kVectors; ++v)
                cx[v] = -2 + (countingFrom(first + v * kLanes) + 0.5) * pixel;
            // A point that has escaped only grows, to infinity and NaN, so it needs no mask.
            for (int done = 0; done < limit; done += kStepsBetweenTests) {
                for (int step = 0; step < kStepsBetweenTests; ++step)
#pragma GCC unroll 8
                    for (int v = 0; v < kVectors; ++v) {
                        const Vector square = y[v] * y[v];
                        steps[v] = x[v] * x[v] + square <= 4 ? steps[v] + 1 : steps[v];
                        y[v] = (x[v] + x[v]) * y[v] + cy;
                        x[v] = x[v] * x[v] + (cx[v] - square);
                    }
                Counts inside{};
                for (const Counts& count : steps)
                    inside |= count == done + kStepsBetweenTests;
                int64_t any = 0;
                for (int lane = 0; lane < kLanes; ++lane)
                    any |= inside[lane];
                if (any == 0)
                    break;
            }
            for (int i = 0; i < kVectors * kLanes && first + i < width; ++i)
                image[row * width + first + i] = static_cast<int>(steps[i / kLanes][i % kLanes]);
        }
    }
    return static_cast<double>(std::ranges::count(image, limit)) * pixel * pixel;
}

} // namespace

int main(int argc, char** argv) {
    return runPeer({optionPrice, asianOption, tailLoss, lyapunov, lorenzEnsemble, mandelbrot}, argc, argv);
}
