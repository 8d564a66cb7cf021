// The kernels of with_cupy.py. They include nothing, since CuPy may be installed without the toolkit's
// headers. Each thread takes every so-manyth sample, keeps its generator in registers, and writes one sum
// where it can.

using Word = unsigned long long;

// xoshiro256+, seeded by SplitMix64.
struct Random {
    Word s[4];

    __device__ explicit Random(Word thread) {
        for (int i = 0; i < 4; ++i) {
            Word z = (4 * thread + i + 1) * 0x9E3779B97F4A7C15ULL;
            z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL;
            z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL;
            s[i] = z ^ (z >> 31);
        }
    }

    // Never 0 or 1.
    __device__ double uniform() {
        const Word drawn = s[0] + s[3];
        const Word shifted = s[1] << 17;
        s[2] ^= s[0];
        s[3] ^= s[1];
        s[1] ^= s[2];
        s[0] ^= s[3];
        s[2] ^= shifted;
        s[3] = s[3] << 45 | s[3] >> 19;
        return static_cast<double>(drawn >> 11 | 1) / 9007199254740992.0;
    }

    __device__ void normals(double (&z)[2]) {
        const double radius = sqrt(-2 * log(uniform()));
        sincospi(2 * uniform(), &z[0], &z[1]);
        z[0] *= radius;
        z[1] *= radius;
    }

    // For p up to a half: by inversion for a small mean, and otherwise by Hormann's BTRS.
    __device__ int binomial(int n, double p) {
        const double odds = p / (1 - p);
        if (n * p < 10) {
            int k = 0;
            double chance = exp(n * log1p(-p));
            for (double u = uniform(); u > chance && k < n; ++k) {
                u -= chance;
                chance *= odds * (n - k) / (k + 1);
            }
            return k;
        }
        const double deviation = sqrt(n * p * (1 - p));
        const double b = 1.15 + 2.53 * deviation;
        const double a = -0.0873 + 0.0248 * b + 0.01 * p;
        while (true) {
            const double u = uniform() - 0.5, v = uniform(), edge = 0.5 - fabs(u);
            const double k = floor((2 * a / edge + b) * u + n * p + 0.5);
            if (k < 0 || k > n)
                continue;
            if (edge >= 0.07 && v <= 0.92 - 4.2 / b)
                return static_cast<int>(k);
            const double mode = floor((n + 1) * p);
            if (log(v * (2.83 + 5.1 / b) * deviation / (a / (edge * edge) + b)) <=
                lgamma(mode + 1) + lgamma(n - mode + 1) - lgamma(k + 1) - lgamma(n - k + 1) +
                    (k - mode) * log(odds))
                return static_cast<int>(k);
        }
    }
};

__device__ long long thread() {
    return static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
}

__device__ long long threads() {
    return static_cast<long long>(gridDim.x) * blockDim.x;
}

extern "C" __global__ void option_price(long long pairs, double* sums) {
    Random random(thread());
    double sum = 0, z[2];
    for (long long i = thread(); i < pairs; i += threads()) {
        random.normals(z);
        for (const double draw : z)
            sum += fmax(100 * exp(0.03 - 0.2 * 0.2 / 2 + 0.2 * draw) - 105, 0.0);
    }
    sums[thread()] = sum;
}

extern "C" __global__ void asian_option(long long samples, double* sums) {
    const int days = 252;
    const double drift = (0.03 - 0.2 * 0.2 / 2) / days, swing = 0.2 * sqrt(1.0 / days);
    Random random(thread());
    double sum = 0, z[2];
    for (long long i = thread(); i < samples; i += threads()) {
        double price = 100, total = 0;
        for (int day = 0; day < days; day += 2) {
            random.normals(z);
            for (const double draw : z) {
                price *= exp(drift + swing * draw);
                total += price;
            }
        }
        sum += fmax(total / days - 100, 0.0);
    }
    sums[thread()] = sum;
}

extern "C" __global__ void tail_loss(long long samples, double* losses) {
    const double barrier = -2.053748910631823, correlation = 0.15;
    Random random(thread());
    double z[2];
    for (long long i = thread(); i < samples; i += threads()) {
        random.normals(z);
        const double limit = (barrier - sqrt(correlation) * z[0]) / sqrt(1 - correlation);
        int defaults = 0;
        for (int loan = 0; loan < 200; loan += 2) {
            random.normals(z);
            defaults += (z[0] < limit) + (z[1] < limit);
        }
        losses[i] = 0.6 * defaults;
    }
}

extern "C" __global__ void lyapunov(long long points, double* exponents) {
    for (long long i = thread(); i < points; i += threads()) {
        const double r = 3.5 + 0.5 * i / (points - 1);
        double x = 0.3, total = 0;
        for (int step = 0; step < 1000; ++step)
            x = r * x * (1 - x);
        for (int step = 0; step < 10000; ++step) {
            x = r * x * (1 - x);
            total += log(fabs(r * (1 - 2 * x)));
        }
        exponents[i] = total / 10000;
    }
}

struct Point {
    double x, y, z;

    __device__ Point slope() const { return {10 * (y - x), x * (28 - z) - y, x * y - 8.0 / 3 * z}; }
    __device__ Point moved(Point k, double h) const { return {x + h * k.x, y + h * k.y, z + h * k.z}; }
};

extern "C" __global__ void lorenz_ensemble(long long members, double* heights) {
    const double dt = 0.01;
    for (long long i = thread(); i < members; i += threads()) {
        Point s{1 + static_cast<double>(i) / members, 1, 1};
        for (int step = 0; step < 10000; ++step) {
            const Point k1 = s.slope(), k2 = s.moved(k1, dt / 2).slope();
            const Point k3 = s.moved(k2, dt / 2).slope(), k4 = s.moved(k3, dt).slope();
            s = s.moved(k1.moved(k2, 2).moved(k3, 2).moved(k4, 1), dt / 6);
        }
        heights[i] = s.z;
    }
}

extern "C" __global__ void mandelbrot(long long pixels, double* image, long long width) {
    const double pixel = 2.5 / width;
    for (long long i = thread(); i < pixels; i += threads()) {
        const double cx = -2 + (i % width + 0.5) * pixel, cy = -1.25 + (i / width + 0.5) * pixel;
        double x = 0, y = 0;
        int steps = 0;
        for (; steps < 2000 && x * x + y * y <= 4; ++steps) {
            const double nextX = x * x - y * y + cx;
            y = 2 * x * y + cy;
            x = nextX;
        }
        image[i] = steps;
    }
}

// Student's t with five degrees of freedom, scaled to a variance of 1.
extern "C" __global__ void shocks(long long count, double* drawn) {
    Random random(thread());
    double z[2];
    for (long long i = thread(); i < count; i += threads()) {
        random.normals(z);
        drawn[i] = z[0] * rsqrt((z[1] * z[1] - 2 * log(random.uniform() * random.uniform())) / 3);
    }
}

// A loan defaults if its own draw is below barrier - slope * economy.
extern "C" __global__ void credit_losses(long long scenarios, double* losses,
                                         const double* __restrict__ barriers,
                                         const double* __restrict__ slopes,
                                         const double* __restrict__ exposures) {
    Random random(thread());
    double z[2];
    for (long long i = thread(); i < scenarios; i += threads()) {
        random.normals(z);
        const double economy = z[0];
        double total = 0;
        for (int loan = 0; loan < 1000; loan += 2) {
            random.normals(z);
            for (int j = 0; j < 2; ++j)
                total += z[j] < barriers[loan + j] - slopes[loan + j] * economy ? exposures[loan + j] : 0;
        }
        losses[i] = total;
    }
}

// The variance does not depend on the spot, so one path serves both valuations.
extern "C" __global__ void heston_averages(long long paths, double* averages) {
    const double rate = 0.03, reversion = 2, longRun = 0.04, volOfVol = 0.3, correlation = -0.7,
                 dt = 1.0 / 64;
    Random random(thread());
    double z[2];
    for (long long i = thread(); i < paths; i += threads()) {
        double growth = 1, variance = 0.04, total = 0;
        for (int fixing = 0; fixing < 64; ++fixing) {
            random.normals(z);
            const double w = correlation * z[0] + sqrt(1 - correlation * correlation) * z[1];
            const double v = fmax(variance, 0.0), swing = sqrt(v * dt);
            growth *= exp((rate - v / 2) * dt + swing * z[0]);
            variance += reversion * (longRun - v) * dt + volOfVol * swing * w;
            total += growth;
        }
        averages[i] = total * dt;
    }
}

// Each row of `outcomes` has a number for each sample: the share, the peak and the days.
extern "C" __global__ void epidemic(long long samples, double* outcomes, long long runs, const double* betas,
                                    const double* gammas) {
    const int population = 10000;
    Random random(thread());
    for (long long i = thread(); i < samples; i += threads()) {
        const double beta = betas[i / runs % 4], gamma = gammas[i / runs / 4];
        int susceptible = population - 20, infected = 20, peak = 20, day = 0;
        for (; infected > 0 && day < 365; ++day) {
            const int cases = random.binomial(susceptible, 1 - exp(-beta * infected / population));
            infected += cases - random.binomial(infected, gamma);
            susceptible -= cases;
            peak = infected > peak ? infected : peak;
        }
        outcomes[i] = static_cast<double>(population - susceptible - infected) / population;
        outcomes[samples + i] = peak;
        outcomes[2 * samples + i] = day;
    }
}
