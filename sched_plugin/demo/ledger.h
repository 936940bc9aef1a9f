// One project's record of the jobs that it has handed out and how they came back.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "storage.h"

namespace demo {

// A job is a run of rounds. Its name says which, so nothing else need be kept.
struct Job {
    std::string app;
    int first = 0;
    int count = 0;

    // Also takes the names of its task and its files, which begin with its own.
    static std::optional<Job> named(std::string_view app, std::string_view name);

    std::string name() const;
    std::string task_name() const { return name() + "_0"; }
    std::string input_name() const { return name() + "_in"; }
    std::string output_name() const { return name() + "_0_out"; }
    std::string input() const;
};

// How long a job is meant to take with a whole GPU, in seconds.
inline constexpr double job_seconds = 4;

class Ledger {
public:
    // Keeps its records in `folder`. In results.txt each line has a task and "valid" or "invalid".
    Ledger(Path folder, std::string app);

    // The first job is short, so that there is soon something to see.
    Job next_job();

    // A task that is reported again counts once. Its time sets the size of later jobs.
    void settle(const Job& job, bool is_valid, double elapsed_seconds);

    int count(bool valid) const;

private:
    Path folder_;
    std::string app_;
    int next_round_ = 0;
    int rounds_per_job_ = 60;
    std::map<std::string, bool> results_;
};

}  // namespace demo
