// What the programs that keep a GPU busy have in common. They know nothing of BOINC or Divvy, and
// take arguments of the form NAME=VALUE:
//
//     seconds     for how long (600)
//     iterations  the length of each kernel (5000)
//     batch       how many kernels are queued before a wait (4)
//     threads     how many threads do this, each with a queue of its own (1)
//     gap         microseconds of sleep after each batch (0)
//     copy        mebibytes to copy to the device and back in each batch, and to compare (0)
//     overlap     microseconds of work on the CPU between queueing a batch and waiting for it (0)
//     work        kernels, or in their place fills or copies of 4,000 bytes for each iteration
//     vary        makes the kernels of every `period`th batch (10) that many times longer (1)
//     batches     ends after so many, if `seconds` have not passed before
//     groups      work-groups or blocks in each kernel
//     once        iterations for one kernel after the first batch, unless the file "once" exists
//     log         gets each kernel's start and end, in nanoseconds on the device's clock (kernels)
//     events      0 to leave the kernels untimed, so that OpenCL is asked for no event (1)
//     rounds      gets a line for each batch, in nanoseconds: when it began, was queued and was
//     done;
//                 the CPU time of queueing it; and that of this thread and of the process so far
//
// Each program adds its own.
#pragma once

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <limits>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "os.h"

namespace load {

inline void check(int status, const char* action) {
    if (status == 0) return;
    std::cerr << "cannot " << action << ": " << status << '\n';
    std::exit(1);
}

class Options {
public:
    Options(int argc, char** argv) {
        for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
            values_[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
        }
    }

    std::string text(const std::string& name, const std::string& usual = "") const {
        return values_.count(name) > 0 ? values_.at(name) : usual;
    }
    int number(const std::string& name, int usual) const {
        const std::string digits = text(name, std::to_string(usual));
        int value = 0;
        const auto [end, error] = std::from_chars(digits.data(), &digits[digits.size()], value);
        check(*end == 0 ? static_cast<int>(error) : -1, ("read " + name + '=' + digits).c_str());
        return value;
    }

private:
    std::map<std::string, std::string> values_;
};

struct Times {
    unsigned long long start;
    unsigned long long end;
};

inline constexpr std::size_t bytes_per_iteration = 4000;

// What a worker's buffer must hold.
inline std::size_t bulk_size(const Options& options) {
    const std::size_t longest =
        bytes_per_iteration * options.number("iterations", 5000) * options.number("vary", 1);
    const std::size_t copied = static_cast<std::size_t>(options.number("copy", 0)) << 20;
    return std::max(copied, options.text("work", "kernels") == "kernels" ? 1 : 2 * longest);
}

// A Worker has `void queue(int kernels, int iterations)`, `std::vector<Times> wait()` and
// `void round_trip(const std::vector<char>& up, std::vector<char>& down)`.
template <class Worker>
void work(const Options& options, Worker& worker) {
    using Clock = std::chrono::steady_clock;
    const std::chrono::duration<double> length{std::stod(options.text("seconds", "600"))};
    const int batch = options.number("batch", 4);
    const int iterations = options.number("iterations", 5000);
    const std::chrono::microseconds gap{options.number("gap", 0)};
    int once = std::filesystem::exists("once") ? 0 : options.number("once", 0);
    std::ofstream log{options.text("log", "kernels"), std::ios::app};
    std::vector<char> up(static_cast<std::size_t>(options.number("copy", 0)) << 20);
    for (std::size_t i = 0; i < up.size(); ++i) up[i] = static_cast<char>(i % 251);

    const std::int64_t overlap = options.number("overlap", 0) * std::int64_t{1000};
    const int batches = options.number("batches", std::numeric_limits<int>::max());
    const int vary = options.number("vary", 1);
    const int period = options.number("period", 10);
    std::ofstream rounds{options.text("rounds"), std::ios::app};

    const Clock::time_point start = Clock::now();
    for (int done = 0; done < batches && Clock::now() - start < length; ++done) {
        const std::int64_t began = os::raw_now();
        const std::int64_t cpu_before = os::thread_cpu_time();
        worker.queue(batch, iterations * (done % period == period - 1 ? vary : 1));
        const std::int64_t queueing_cpu = os::thread_cpu_time() - cpu_before;
        const std::int64_t queued = os::raw_now();
        os::spin_until(queued + overlap);
        const std::vector<Times> kernels = worker.wait();
        if (rounds.is_open()) {
            rounds << began << ' ' << queued << ' ' << os::raw_now() << ' ' << queueing_cpu << ' '
                   << os::thread_cpu_time() << ' ' << os::cpu_time() << std::endl;
        }
        std::string lines;
        for (const Times& times : kernels) {
            lines += std::to_string(times.start) + ' ' + std::to_string(times.end) + '\n';
        }
        log << lines << std::flush;
        if (!up.empty()) {
            std::vector<char> down(up.size());
            worker.round_trip(up, down);
            check(up == down ? 0 : -1, "get back what was copied");
        }
        if (once != 0) {
            std::ofstream{"once"} << once;
            worker.queue(1, once);
            os::spin_until(os::raw_now() + overlap);
            worker.wait();
            once = 0;
        }
        std::this_thread::sleep_for(gap);
    }
}

template <class MakeWorker>
void work_in_threads(const Options& options, MakeWorker make_worker) {
    const auto one = [&] {
        auto worker = make_worker();
        work(options, worker);
    };
    std::vector<std::thread> others;
    for (int i = 1; i < options.number("threads", 1); ++i) others.emplace_back(one);
    one();
    for (std::thread& other : others) other.join();
}

}  // namespace load
