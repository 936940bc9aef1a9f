#include "sciences.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <sstream>
#include <string>

namespace demo {
namespace {

// By a sieve.
std::vector<double> count_primes(int round) {
    constexpr std::int64_t span = 65'536;
    const std::int64_t start = 1'000'000'000 + span * (round % 40'000);
    std::vector<char> is_prime(span, 1);
    for (std::int64_t factor = 2; factor * factor < start + span; factor += factor == 2 ? 1 : 2) {
        for (std::int64_t i = (factor - start % factor) % factor; i < span; i += factor)
            is_prime[i] = 0;
    }
    return {static_cast<double>(std::ranges::count(is_prime, 1))};
}

// By Kepler's equation.
std::vector<double> mean_position(int round) {
    constexpr int planets = 1024;
    constexpr double time = 10;
    std::vector<double> sum(2);
    for (int i = 0; i < planets; ++i) {
        const double e =
            0.05 + 0.5 * std::fmod((1.0 * planets * round + i) * std::numbers::phi, 1.0);
        double anomaly = time;
        for (int step = 0; step < 8; ++step) {
            anomaly -= (anomaly - e * std::sin(anomaly) - time) / (1 - e * std::cos(anomaly));
        }
        sum[0] += std::cos(anomaly) - e;
        sum[1] += std::sqrt(1 - e * e) * std::sin(anomaly);
    }
    return {sum[0] / planets, sum[1] / planets};
}

// By a sine series: each step only scales each of its terms.
std::vector<double> plate_temperatures(int round) {
    constexpr int cells = 256;
    constexpr int terms = 64;  // the higher ones have decayed to nothing
    constexpr std::array probes{0, 16, 40};
    const double angle = std::numbers::pi / (cells + 1);
    const auto weight = [&](int term, int corner) {
        double sum = 0;
        for (int cell = corner; cell < corner + 32; ++cell) sum += std::sin(term * cell * angle);
        return 2 * sum / (cells + 1);
    };
    const auto x = static_cast<int>(1 + 7L * round % 200);
    const auto y = static_cast<int>(1 + 13L * round % 200);
    std::vector<double> y_weights(terms + 1);
    for (int n = 1; n <= terms; ++n) y_weights[n] = weight(n, y);

    std::vector<double> temperatures(probes.size());
    for (int m = 1; m <= terms; ++m) {
        const double x_weight = weight(m, x);
        for (int n = 1; n <= terms; ++n) {
            const double gain = 1 - 0.4 * (2 - std::cos(m * angle) - std::cos(n * angle));
            const double amplitude = x_weight * y_weights[n] * std::pow(gain, 1000);
            for (std::size_t p = 0; p < probes.size(); ++p) {
                temperatures[p] += amplitude * std::sin(m * (x + probes.at(p)) * angle) *
                                   std::sin(n * (y + probes.at(p)) * angle);
            }
        }
    }
    return temperatures;
}

}  // namespace

std::span<const Science> sciences() {
    // Single precision could not meet the tolerance for orbits.
    static constexpr std::array all{Science{"Primes", "primes", false, 0, count_primes},
                                    Science{"Orbits", "orbits", true, 1e-9, mean_position},
                                    Science{"Heat", "heat", false, 2e-5, plate_temperatures}};
    return all;
}

bool is_valid(const Science& science, std::string_view output, int first, int count) {
    std::istringstream numbers{std::string{output}};
    for (int round = first; round < first + count; ++round) {
        if (int stated = -1; !(numbers >> stated) || stated != round) return false;
        for (const double expected : science.answer(round)) {
            double given = 0;
            if (!(numbers >> given) || std::abs(given - expected) > science.tolerance) return false;
        }
    }
    return (numbers >> std::ws).eof();
}

}  // namespace demo
