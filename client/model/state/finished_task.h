// What the history keeps of a task that has ended, and how it is asked for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/units.h"

namespace divvy {

// The numbers are stored.
enum class TaskOutcome { succeeded = 0, failed = 1, aborted = 2 };

inline std::string_view name_of(TaskOutcome outcome) {
    if (outcome == TaskOutcome::succeeded) return "succeeded";
    return outcome == TaskOutcome::aborted ? "aborted" : "failed";
}

// An app version on a device.
struct WorkKind {
    std::string project_url;
    std::string project_name;
    std::string app;
    int version_num = 0;
    std::string plan_class;
    std::string device;        // a GPU's id or "CPU"; empty for a task that never started
    std::string device_label;  // as in "ATI 0"
    std::string device_name;
};

// Why a task has failed, and what its user can do.
struct Diagnosis {
    std::string code;
    std::string cause;
    std::string cure;
};

struct FinishedTask {
    std::int64_t number = 0;  // rises with each task in the history
    std::string name;
    WorkKind kind;
    TaskOutcome outcome = TaskOutcome::succeeded;
    int exit_status = 0;
    std::string message;  // of a failure, as it is reported
    std::optional<Time> began;
    Time finished;

    Seconds wall{};
    Seconds weighted{};  // the elapsed time that its project is told
    Seconds cpu_time{};
    std::optional<Seconds> gpu_time;
    Seconds device_time{};  // its part of the time in which its device had tasks
    std::optional<Share> share;
    std::optional<double> tasks_beside;
    std::optional<Bytes> peak_memory;
    std::optional<Bytes> peak_video_memory;
    std::optional<double> joules;
    double credit = 0;

    std::optional<Diagnosis> diagnosis;
    std::optional<std::string> errors;  // the end of its stderr
};

inline constexpr int longest_page = 1000;

// An empty field matches every task.
struct FinishedQuery {
    std::string name;
    std::string project;  // a URL or a name
    std::string app;
    std::string device;  // an id, or as in "ATI:0" or "CPU"
    bool only_failed = false;
    std::optional<std::int64_t> before;  // a task's number
    int count = 100;
};

struct FinishedPage {
    std::vector<FinishedTask> tasks;  // newest first
    bool has_more = false;
    bool withholds_errors = false;  // as the caller lacks the password
    int unsaved = 0;                // tasks that are missing, as the history cannot be written
};

}  // namespace divvy
