// What the programs that keep a GPU busy have in common. They know nothing of BOINC or Divvy, and
// take arguments of the form NAME=VALUE:
//
//     seconds     for how long (600)
//     iterations  the length of each kernel (5000)
//     batch       how many kernels are queued before a wait (4)
//     threads     how many threads do this, each with a queue of its own (1)
//     gap         microseconds of sleep after each batch (0)
//     copy        mebibytes to copy to the device and back in each batch, and to compare (0)
//     groups      work-groups or blocks in each kernel
//     once        iterations for one kernel after the first batch, unless the file "once" exists
//     log         gets each kernel's start and end, in nanoseconds on the device's clock (kernels)
//
// Each program adds its own.
#pragma once

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <string>
#include <thread>
#include <vector>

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
        return std::stoi(text(name, std::to_string(usual)));
    }

private:
    std::map<std::string, std::string> values_;
};

struct Times {
    unsigned long long start;
    unsigned long long end;
};

// A Worker has `std::vector<Times> run(int kernels, int iterations)` and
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

    for (const Clock::time_point start = Clock::now(); Clock::now() - start < length;) {
        std::string lines;
        for (const Times& times : worker.run(batch, iterations)) {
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
            worker.run(1, once);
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
