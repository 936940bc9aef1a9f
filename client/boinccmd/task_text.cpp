#include <algorithm>
#include <array>

#include "boinccmd/error_text.h"
#include "boinccmd/form.h"
#include "boinccmd/handlers.h"
#include "model/base/text.h"

namespace divvy::boinccmd {
namespace {

constexpr int last_unfinished_state = 2;

constexpr auto task_states = std::to_array<Phrase>({
    {0, "new"},
    {1, "downloading"},
    {2, "downloaded"},
    {3, "compute error"},
    {4, "uploading"},
    {5, "uploaded"},
    {6, "aborted"},
    {7, "upload failed"},
});

constexpr auto scheduler_states =
    std::to_array<Phrase>({{0, "uninitialized"}, {1, "preempted"}, {2, "scheduled"}});

constexpr auto process_states = std::to_array<Phrase>({
    {0, "UNINITIALIZED"},
    {1, "EXECUTING"},
    {2, "EXITED"},
    {3, "WAS_SIGNALED"},
    {4, "EXIT_UNKNOWN"},
    {5, "ABORT_PENDING"},
    {6, "ABORTED"},
    {7, "COULDNT_START"},
    {8, "QUIT_PENDING"},
    {9, "SUSPENDED"},
    {10, "COPY_PENDING"},
});

constexpr std::string_view task_layout = R"(   name: {name}
   WU name: {wu_name}
   project URL: {project_url}
   received: {received_time:ctime}
   report deadline: {report_deadline:ctime}
   ready to report: {ready_to_report:yes}
   state: {stage}
   scheduler state: {schedule}
   active_task_state: {process}
   app version num: {version_num:d}
   resources: {resources}
)";

constexpr std::string_view unfinished_layout =
    R"(   estimated CPU time remaining: {estimated_cpu_time_remaining:f}
   elapsed task time: {elapsed_time:f}
)";

constexpr std::string_view begun_layout = R"(   slot: {slot:d}
   PID: {pid:d}
   CPU time at last checkpoint: {checkpoint_cpu_time:f}
   current CPU time: {current_cpu_time:f}
   fraction done: {fraction_done:f}
   swap size: {swap_size:.0fM} MB
   working set size: {working_set_size_smoothed:.0fM} MB
)";

constexpr std::string_view finished_layout = R"(   final CPU time: {final_cpu_time:f}
   final elapsed time: {final_elapsed_time:f}
   exit_status: {exit_status:d}
   signal: {signal:d}
)";

struct Column {
    char letter;
    std::string_view title;
    std::string_view layout;
    std::string_view meaning;
};

constexpr auto summary_columns = std::to_array<Column>({
    {'p', "Project", "{project}", "project name"},
    {'c', "% Done", "{done}", "completion %"},
    {'e', "Elapsed", "{elapsed}", "elapsed time"},
    {'d', "Deadline", "{report_deadline:stamp}", "deadline"},
    {'s', "Status", "{status}", "status"},
    {'r', "Procs", "{resources}", "processor usage"},
    {'w', "WU name", "{wu_name}", "workunit name"},
});

Form task_form(const XmlElement& result) {
    Form form{result};
    form.add(result.child("active_task"));
    form.set("stage", phrase_for(form.integer("state"), task_states));
    form.set("schedule", phrase_for(form.integer("scheduler_state"), scheduler_states));
    form.set("process", phrase_for(form.integer("active_task_state"), process_states, "Unknown"));
    if (form.text("resources").empty()) form.set("resources", "1 CPU");
    if (!form.has("slot")) form.set("slot", "-1");
    // Old stock clients report no elapsed time, so boinccmd shows their CPU time instead.
    if (form.number("elapsed_time") == 0) form.set("elapsed_time", form.text("current_cpu_time"));
    if (form.number("final_elapsed_time") == 0)
        form.set("final_elapsed_time", form.text("final_cpu_time"));
    return form;
}

bool has_begun(const Form& task) {
    return task.integer("scheduler_state") > 0;
}

std::string clock_reading(int seconds) {
    const int days = seconds / 86400;
    return fmt::format("{}{:02}:{:02}:{:02}", days == 0 ? "" : fmt::format("{} days ", days),
                       seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
}

Form summary_form(const XmlElement& result, std::span<const Form> projects) {
    Form form = task_form(result);
    form.set("project", form.text("project_url"));
    for (const Form& project : projects) {
        if (project.text("master_url") == form.text("project_url"))
            form.set("project", project.text("project_name"));
    }
    form.set("status", lower_case(form.text("process")));
    if (!has_begun(form)) return form.set("done", "---").set("elapsed", "---");
    form.set("done", fmt::format("{:.2f}%", 100 * form.number("fraction_done")));
    return form.set("elapsed", clock_reading(form.integer("elapsed_time")));
}

void print_table(std::span<const Column> columns, std::span<const Form> tasks) {
    std::vector<std::string> lines(tasks.size() + 1);
    for (const Column& column : columns) {
        lines[0] += column.title;
        for (std::size_t i = 0; i < tasks.size(); ++i) lines[i + 1] += tasks[i].fill(column.layout);
        std::size_t width = 0;
        for (const std::string& line : lines) width = std::max(width, line.size());
        for (std::string& line : lines) line.resize(width + 2, ' ');
    }
    for (const std::string& line : lines) fmt::print("{}\n", line);
}

}  // namespace

XmlElement ask_for_tasks(Session& session) {
    return session.ask(request_for("get_results", {{"active_only", "0"}}));
}

void print_task(const XmlElement& result) {
    const Form task = task_form(result);
    const bool is_finished = task.integer("state") > last_unfinished_state;
    task.print(task_layout);
    if (!is_finished) {
        if (task.flag("suspended_via_gui")) task.print("   suspended via GUI: yes\n");
        task.print(unfinished_layout);
    }
    if (has_begun(task)) {
        task.print(begun_layout);
        if (task.number("bytes_sent") != 0 || task.number("bytes_received") != 0)
            task.print("   bytes sent: {bytes_sent:.0f} received: {bytes_received:.0f}\n");
    }
    if (is_finished) task.print(finished_layout);
}

void show_task_summary(Session& session) {
    const std::string letters = session.operand_count() == 0 ? "pcedsrw" : session.operand(0);
    std::vector<Column> columns;
    for (const char letter : letters) {
        const auto column = std::ranges::find(summary_columns, letter, &Column::letter);
        if (column != summary_columns.end()) columns.push_back(*column);
    }
    if (columns.size() != letters.size()) {
        fmt::print("Invalid options {}\nOptions:\n", letters);
        for (const Column& each : summary_columns)
            fmt::print("   {}: {}\n", each.letter, each.meaning);
        return session.set_status(status::misused);
    }
    const XmlElement results = ask_for_tasks(session).child("results");
    std::vector<Form> projects;
    if (results && contains(letters, "p")) {
        for (const XmlElement& each :
             session.ask("get_project_status").child("projects").children())
            projects.emplace_back(each);
    }
    if (session.status() != 0) return;
    std::vector<Form> tasks;
    for (const XmlElement& each : results.children("result"))
        tasks.push_back(summary_form(each, projects));
    print_table(columns, tasks);
}

}  // namespace divvy::boinccmd
