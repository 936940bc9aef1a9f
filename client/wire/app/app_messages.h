// The small formats around a running task: messages in shared memory, files in its slot, and its
// line in the job log.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/state/app_notes.h"
#include "model/state/task.h"

namespace divvy {

// Apps match these as plain text: "<quit />" would be read and ignored.
namespace to_app {
inline constexpr std::string_view suspend = "<suspend/>";
inline constexpr std::string_view resume = "<resume/>";
inline constexpr std::string_view quit = "<quit/>";
inline constexpr std::string_view abort = "<abort/>";
inline constexpr std::string_view reread_init_data = "<reread_app_info/>";
inline constexpr std::string_view have_trickle_down = "<have_trickle_down/>\n";
inline constexpr std::string_view have_upload_status = "<upload_file_status/>\n";
std::string heartbeat(const Heartbeat& beat);
}  // namespace to_app

AppStatus read_app_status(std::string_view message);
// Each message names one of the two.
AppViews read_app_views(std::string_view message, AppViews known);
bool announces_trickle_up(std::string_view message);
bool announces_upload(std::string_view message);
FinishNote read_finish_note(std::string_view text);
std::optional<TemporaryExit> read_temporary_exit(std::string_view text);

// boinc_task_state.xml: whose slot this is, and how far the task was at its last checkpoint.
struct SlotRecord {
    TaskId task;
    Progress progress;
};

std::optional<SlotRecord> read_slot_record(std::string text);
std::string write_slot_record(const SlotRecord& record);

std::string job_log_line(const Task& task, Seconds estimate, double fpops_estimate, Time now);

}  // namespace divvy
