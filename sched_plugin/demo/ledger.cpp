#include "ledger.h"

#include <fmt/core.h>

#include <algorithm>

namespace demo {
namespace {

constexpr int first_job_rounds = 12;
constexpr int fewest_rounds = 40;
constexpr int most_rounds = 2000;
constexpr int last_round = 1'000'000'000;

}  // namespace

std::optional<Job> Job::named(std::string_view app, std::string_view name) {
    Job job{std::string{app}};
    std::istringstream rest{std::string{name.substr(std::min(app.size() + 1, name.size()))}};
    char separator = 0;
    rest >> job.first >> separator >> job.count;
    const bool is_sound = rest && job.first >= 0 && job.first < last_round && job.count > 0 &&
                          job.count <= most_rounds && name.starts_with(job.name());
    return is_sound ? std::optional{job} : std::nullopt;
}

std::string Job::name() const {
    return fmt::format("{}_{}_{}", app, first, count);
}

std::string Job::input() const {
    return fmt::format("{} {}\n", first, count);
}

Ledger::Ledger(Path folder, std::string app) : folder_{std::move(folder)}, app_{std::move(app)} {
    std::filesystem::create_directories(folder_);
    std::istringstream{load(folder_ / "next_round.txt")} >> next_round_;
    std::istringstream results{load(folder_ / "results.txt")};
    for (std::string task, verdict; results >> task >> verdict;)
        results_[task] = verdict == "valid";
}

Job Ledger::next_job() {
    Job job{app_, next_round_, next_round_ == 0 ? first_job_rounds : rounds_per_job_};
    next_round_ += job.count;
    store(folder_ / "next_round.txt", std::to_string(next_round_));
    return job;
}

void Ledger::settle(const Job& job, bool is_valid, double elapsed_seconds) {
    if (!results_.try_emplace(job.task_name(), is_valid).second) return;
    std::ofstream{folder_ / "results.txt", std::ios::app} << job.task_name()
                                                          << (is_valid ? " valid\n" : " invalid\n");
    if (!is_valid || !(elapsed_seconds > 0)) return;
    rounds_per_job_ = static_cast<int>(
        std::clamp<double>(job.count * job_seconds / elapsed_seconds, fewest_rounds, most_rounds));
}

int Ledger::count(bool valid) const {
    return static_cast<int>(
        std::ranges::count(results_, valid, [](const auto& entry) { return entry.second; }));
}

}  // namespace demo
