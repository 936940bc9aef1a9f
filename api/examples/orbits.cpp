// Follows planets around a star with Runge-Kutta steps, in double precision, and gives their mean
// position at t = 10. Each orbit has a = 1 and GM = 1 and starts at its periapsis on the x axis.
// Planet n has the eccentricity 0.05 + 0.5 frac(n phi), and round r has planets 1024 r and on.
#include <cmath>
#include <numbers>

#include "compute.h"

namespace {

constexpr const char* source = R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

double4 rate(double4 s) {
    const double r2 = s.x * s.x + s.y * s.y;
    return (double4)(s.zw, -s.xy / (r2 * sqrt(r2)));
}

__kernel void advance(__global double4* planets, double h, int steps) {
    double4 s = planets[get_global_id(0)];
    for (int step = 0; step < steps; ++step) {
        const double4 a = rate(s);
        const double4 b = rate(s + h / 2 * a);
        const double4 c = rate(s + h / 2 * b);
        const double4 d = rate(s + h * c);
        s += h / 6 * (a + 2 * b + 2 * c + d);
    }
    planets[get_global_id(0)] = s;
})";

struct Planet {
    double x;
    double y;
    double vx;
    double vy;
};

std::vector<double> follow_orbits(science::Compute& compute, int round) {
    constexpr std::size_t count = 1024;
    constexpr int launches = 16;
    constexpr cl_int steps = 250;
    std::vector<Planet> planets(count);
    for (std::size_t i = 0; i < count; ++i) {
        const auto n = static_cast<double>(count * round + i);
        const double e = 0.05 + 0.5 * std::fmod(n * std::numbers::phi, 1.0);
        planets[i] = {1 - e, 0, 0, std::sqrt((1 + e) / (1 - e))};
    }
    const auto buffer = compute.upload(planets);
    for (int launch = 0; launch < launches; ++launch) {
        compute.launch(count, 32, buffer.get(), 10.0 / (launches * steps), steps);
    }
    compute.download(buffer, planets);
    std::vector<double> mean(2);
    for (const Planet& planet : planets) {
        mean[0] += planet.x / count;
        mean[1] += planet.y / count;
    }
    return mean;
}

}  // namespace

int main(int argc, char** argv) {
    return science::run_opencl_app(argc, argv, {source, "advance", follow_orbits});
}
