// The examples as a C++ programmer would write them.
#include "peer_main.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace {

double optionPrice(long samples) {
    const double spot = 100, strike = 105, rate = 0.03, vol = 0.2, years = 1;
    double total = 0;
#pragma omp parallel reduction(+ : total)
    {
        std::mt19937_64 bits(omp_get_thread_num());
        std::normal_distribution<double> normal;
#pragma omp for
        for (long i = 0; i < samples; ++i) {
            const double price =
                spot * std::exp((rate - vol * vol / 2) * years + vol * std::sqrt(years) * normal(bits));
            total += std::exp(-rate * years) * std::max(price - strike, 0.0);
        }
    }
    return total / static_cast<double>(samples);
}

double asianOption(long samples) {
    const int days = 252;
    const double spot = 100, strike = 100, rate = 0.03, vol = 0.2, dt = 1.0 / days;
    const double drift = (rate - vol * vol / 2) * dt;
    double payoffs = 0;
#pragma omp parallel reduction(+ : payoffs)
    {
        std::mt19937_64 bits(omp_get_thread_num());
        std::normal_distribution<double> normal;
#pragma omp for
        for (long i = 0; i < samples; ++i) {
            double price = spot, total = 0;
            for (int day = 0; day < days; ++day) {
                price *= std::exp(drift + vol * std::sqrt(dt) * normal(bits));
                total += price;
            }
            payoffs += std::exp(-rate) * std::max(total / days - strike, 0.0);
        }
    }
    return payoffs / static_cast<double>(samples);
}

double tailLoss(long samples) {
    const int loans = 200;
    const double lossPerDefault = 0.6, barrier = -2.053748910631823, correlation = 0.15, capital = 10;
    double tail = 0, risky = 0;
#pragma omp parallel reduction(+ : tail, risky)
    {
        std::mt19937_64 bits(omp_get_thread_num());
        std::normal_distribution<double> normal;
#pragma omp for
        for (long i = 0; i < samples; ++i) {
            const double economy = normal(bits);
            double loss = 0;
            for (int loan = 0; loan < loans; ++loan) {
                if (std::sqrt(correlation) * economy + std::sqrt(1 - correlation) * normal(bits) < barrier)
                    loss += lossPerDefault;
            }
            if (loss > capital) {
                tail += loss;
                risky += 1;
            }
        }
    }
    return tail / risky;
}

double lyapunov(long points) {
    const int settlingSteps = 1000, steps = 10000;
    std::vector<double> exponents(points);
#pragma omp parallel for
    for (long point = 0; point < points; ++point) {
        const double r = 3.5 + 0.5 * static_cast<double>(point) / static_cast<double>(points - 1);
        double x = 0.3, total = 0;
        for (int i = 0; i < settlingSteps; ++i)
            x = r * x * (1 - x);
        for (int i = 0; i < steps; ++i) {
            x = r * x * (1 - x);
            total += std::log(std::abs(r * (1 - 2 * x)));
        }
        exponents[point] = total / steps;
    }
    const auto chaotic = std::ranges::count_if(exponents, [](double exponent) { return exponent > 0; });
    return static_cast<double>(chaotic) / static_cast<double>(points);
}

struct State {
    double x, y, z;

    State operator+(const State& other) const { return {x + other.x, y + other.y, z + other.z}; }
    State operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
};

State slope(const State& s) {
    const double sigma = 10, rho = 28, beta = 8.0 / 3;
    return {sigma * (s.y - s.x), s.x * (rho - s.z) - s.y, s.x * s.y - beta * s.z};
}

double lorenzEnsemble(long members) {
    const double dt = 0.01;
    double total = 0;
#pragma omp parallel for reduction(+ : total)
    for (long i = 0; i < members; ++i) {
        State s{1 + static_cast<double>(i) / static_cast<double>(members), 1, 1};
        for (int step = 0; step < 10000; ++step) {
            const State k1 = slope(s);
            const State k2 = slope(s + k1 * (dt / 2));
            const State k3 = slope(s + k2 * (dt / 2));
            const State k4 = slope(s + k3 * dt);
            s = s + (k1 + k2 * 2 + k3 * 2 + k4) * (dt / 6);
        }
        total += s.z;
    }
    return total / static_cast<double>(members);
}

double mandelbrot(long width) {
    const int limit = 2000;
    const double pixel = 2.5 / static_cast<double>(width);
    std::vector<int> image(width * width);
#pragma omp parallel for schedule(dynamic)
    for (long row = 0; row < width; ++row) {
        for (long column = 0; column < width; ++column) {
            const double cx = -2 + (static_cast<double>(column) + 0.5) * pixel;
            const double cy = -1.25 + (static_cast<double>(row) + 0.5) * pixel;
            double x = 0, y = 0;
            int steps = 0;
            for (; steps < limit && x * x + y * y <= 4; ++steps) {
                const double nextX = x * x - y * y + cx;
                y = 2 * x * y + cy;
                x = nextX;
            }
            image[row * width + column] = steps;
        }
    }
    return static_cast<double>(std::ranges::count(image, limit)) * pixel * pixel;
}

} // namespace

int main(int argc, char** argv) {
    return runPeer({optionPrice, asianOption, tailLoss, lyapunov, lorenzEnsemble, mandelbrot}, argc, argv);
}
