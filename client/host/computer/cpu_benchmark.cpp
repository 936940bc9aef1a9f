#include "host/computer/cpu_benchmark.h"

#include <array>
#include <cmath>
#include <ctime>

namespace divvy {
namespace {

// Curnow and Wichmann's Whetstone benchmark of 1976. With these repeats of its eight modules, one
// pass counts as 100,000 instructions.
class Whetstone {
public:
    static constexpr double instructions = 1e5;

    void pass() {
        for (int i = 0; i < 12; ++i) stir(1 / half);
        for (int i = 0; i < 14 * 6; ++i) stir(2);
        for (int i = 0; i < 345; ++i) branch_ = branch_ == 1 ? 2 : (branch_ > 2 ? 0 : 1);
        for (int i = 0; i < 210; ++i) count();
        for (int i = 0; i < 32; ++i) turn();
        for (int i = 0; i < 899; ++i) call();
        for (int i = 0; i < 616; ++i) cells_ = {cells_[1], cells_[2], cells_[1], cells_[3]};
        for (int i = 0; i < 93; ++i) root_ = std::sqrt(std::exp(std::log(root_) / 0.50000025));
    }

    double result() const { return cells_[0] + x_ + y_ + z_ + root_ + branch_ + whole_[2]; }

private:
    static constexpr double half = 0.49999975;

    void stir(double divisor) {
        auto& [a, b, c, d] = cells_;
        a = (a + b + c - d) * half;
        b = (a + b - c + d) * half;
        c = (a - b + c + d) * half;
        d = (-a + b + c + d) / divisor;
    }

    void count() {
        auto& [j, k, l] = whole_;
        j = j * (k - j) * (l - k);
        k = l * k - (l - j) * k;
        l = (l - k) * (k + j);
    }

    void turn() {
        for (double* angle : {&x_, &y_}) {
            *angle = half * std::atan(2 * std::sin(*angle) * std::cos(*angle) /
                                      (std::cos(x_ + y_) + std::cos(x_ - y_) - 1));
        }
    }

    void call() {
        const double mean = half * (1 + z_);
        z_ = (mean + 0.50000025 * (mean + z_)) / 2;
    }

    std::array<double, 4> cells_{1, -1, -1, -1};
    std::array<int, 3> whole_{1, 2, 3};
    int branch_ = 1;
    double x_ = 0.5;
    double y_ = 0.5;
    double z_ = 1;
    double root_ = 0.75;
};

// Four independent xorshift generators, of six operations a step.
class Shifts {
public:
    static constexpr int steps = 10'000;
    static constexpr double instructions = 4 * 6 * steps;

    void pass() {
        for (int i = 0; i < steps; ++i) {
            for (std::uint64_t& state : states_) {
                state ^= state << 13;
                state ^= state >> 7;
                state ^= state << 17;
            }
        }
    }

    double result() const {
        return static_cast<double>(states_[0] ^ states_[1] ^ states_[2] ^ states_[3]);
    }

private:
    std::array<std::uint64_t, 4> states_{1, 2, 3, 4};
};

Seconds thread_time() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

// Each round starts afresh, so that no value decays to where arithmetic is quicker or slower.
template <class Benchmark>
double rate_of(Seconds time) {
    constexpr int passes = 100;
    const Seconds start = thread_time();
    double done = 0;
    for (; thread_time() - start < time; done += passes * Benchmark::instructions) {
        Benchmark benchmark;
        for (int i = 0; i < passes; ++i) benchmark.pass();
        [[maybe_unused]] const volatile double kept = benchmark.result();
    }
    return done / (thread_time() - start).count();
}

}  // namespace

CpuSpeed measure_cpu(Seconds time) {
    return {rate_of<Whetstone>(0.75 * time), rate_of<Shifts>(0.25 * time)};
}

}  // namespace divvy
