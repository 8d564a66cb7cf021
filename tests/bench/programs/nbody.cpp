#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

struct Body {
    double x, y, z, vx, vy, vz, mass;
};

static void advance(std::vector<Body>& bodies, double dt) {
    for (size_t i = 0; i < bodies.size(); ++i) {
        Body& a = bodies[i];
        for (size_t j = i + 1; j < bodies.size(); ++j) {
            Body& b = bodies[j];
            const double dx = a.x - b.x;
            const double dy = a.y - b.y;
            const double dz = a.z - b.z;
            const double squared = dx * dx + dy * dy + dz * dz;
            const double pull = dt / (squared * std::sqrt(squared));
            a.vx -= dx * b.mass * pull;
            a.vy -= dy * b.mass * pull;
            a.vz -= dz * b.mass * pull;
            b.vx += dx * a.mass * pull;
            b.vy += dy * a.mass * pull;
            b.vz += dz * a.mass * pull;
        }
    }
    for (Body& b : bodies) {
        b.x += dt * b.vx;
        b.y += dt * b.vy;
        b.z += dt * b.vz;
    }
}

int main(int, char** argv) {
    const int scale = std::atoi(argv[1]);
    std::vector<Body> bodies = {
        {0, 0, 0, 0, 0, 0, 40},           {5, 0, 0.1, 0, 2.8, 0, 0.04},    {0, 9.5, -0.4, -2, 0, 0, 0.01},
        {-19, 0, 0.2, 0, -1.4, 0, 0.002}, {0, -30, 0.3, 1.1, 0, 0, 0.002},
    };
    for (int step = 0; step < 100000 * scale; ++step)
        advance(bodies, 0.01);
    std::printf("%.0f\n", std::floor(bodies[1].x * 1000000));
}
