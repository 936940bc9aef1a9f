#include "view/overview_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "model/base/text.h"
#include "view/explanation_text.h"
#include "view/finished_text.h"
#include "view/gpu_text.h"
#include "view/local_time.h"

namespace divvy {
namespace {

void add_section(Strings& lines, const Strings& section) {
    if (section.empty()) return;
    lines.emplace_back();
    append(lines, section);
}

std::string modes_line(const Overview& overview, const Style& style) {
    Strings parts;
    for (const ActivityMode& each : overview.modes) {
        std::string text = each.mode;
        if (each.lasts > Seconds{0}) text += " for " + duration_phrase(each.lasts);
        if (each.is_suspended && each.mode != "never") text += ", suspended";
        parts.push_back(fmt::format("{}: {}", each.activity == "gpu" ? "GPU" : each.activity,
                                    each.is_suspended ? style.bold(text) : text));
    }
    return "Modes  " + join(parts, "   ");
}

Strings gpu_lines(const Overview& overview, const Style& style) {
    Strings lines;
    for (const GpuReport& gpu : overview.gpus) append(lines, render_gpu_briefly(gpu, style));
    return lines;
}

std::string tally_line(const Overview& overview, const Style& style) {
    if (overview.tasks.empty()) return "There are no tasks.";
    Strings counts;
    for (const std::string_view state : {"running", "waiting", "done"}) {
        const auto is_so = [&](const TaskStatus& each) { return each.task.state == state; };
        counts.push_back(fmt::format("{} {}", std::ranges::count_if(overview.tasks, is_so), state));
    }
    return style.bold("Tasks: " + join(counts, ", "));
}

std::string status_phrase(const TaskExplanation& task) {
    if (task.state == "waiting") return "waits: " + printable(task.reason);
    if (task.state != "running") return printable(task.reason);
    const std::string place = place_of(task);
    return (place.empty() ? "runs" : "runs on " + place) +
           (task.is_at_risk ? ", deadline at risk" : "");
}

// On a narrow screen the reason matters more than the names, the bar and the time.
Strings task_lines(std::span<const TaskStatus> tasks, int columns, const Style& style) {
    constexpr int columns_for_a_bar = 110;
    if (tasks.empty()) return {};
    TextRows rows{style.headings({"Task", "Project", "Done", "Left", "Status"})};
    if (columns >= columns_for_a_bar)
        rows[0].insert(rows[0].begin() + 3, style.headings({"Ran"})[0]);
    for (const auto& [task, fraction_done] : tasks) {
        const bool runs = task.state == "running";
        const std::string done = columns >= columns_for_a_bar
                                     ? progress_bar(fraction_done, 12)
                                     : fmt::format("{:3.0f}%", 100 * fraction_done);
        rows.push_back({shortened(printable(task.name), std::max(8, columns / 5)),
                        shortened(printable(task.project_name), std::max(8, columns / 8)), done,
                        task.state == "done" ? "" : duration_phrase(task.remaining),
                        runs ? style.bold(status_phrase(task)) : status_phrase(task)});
        if (columns < columns_for_a_bar) continue;
        rows.back().insert(rows.back().begin() + 3,
                           task.wall > Seconds{0} ? run_time_phrase(task.wall, task.weighted) : "");
    }
    return align(rows);
}

Strings message_lines(std::span<const Message> messages, const Style& style) {
    Strings lines;
    for (const Message& message : messages) {
        const std::string line =
            printable(fmt::format("{} [{}] {}", local_time(message.time, "%H:%M:%S"),
                                  message.project.empty() ? "---" : message.project, message.text));
        lines.push_back(message.urgency == Urgency::info ? style.faint(line) : line);
    }
    return lines;
}

}  // namespace

Strings render_overview(const Overview& overview, const Style& style) {
    constexpr int ample_columns = 2000;
    Strings lines{modes_line(overview, style)};
    add_section(lines, gpu_lines(overview, style));
    add_section(lines, {tally_line(overview, style)});
    append(lines, task_lines(overview.tasks, ample_columns, style));
    add_section(lines, message_lines(overview.messages, style));
    return lines;
}

// The GPUs may take half of the rows, or more if the tasks need fewer. The messages get a fifth of
// what is left, and whatever the tasks do not need.
OverviewPage render_overview_page(const Overview& overview, const OverviewWindow& window,
                                  const Style& style) {
    constexpr int frame_rows = 6;  // modes, tally, headings, and a gap before each section
    const auto tasks = static_cast<int>(overview.tasks.size());
    int room = std::max(1, window.rows - frame_rows);

    Strings gpus = gpu_lines(overview, style);
    if (const int most = std::max({1, room / 2, room - tasks}); std::ssize(gpus) > most) {
        gpus.resize(most);
        gpus.back() = style.faint("(divvycmd gpus shows the rest)");
    }
    room = std::max(1, room - static_cast<int>(gpus.size()));
    OverviewPage page{.task_rows = std::min(tasks, room - room / 5)};
    page.first_task = std::clamp(window.first_task, 0, tasks - page.task_rows);

    std::string tally = tally_line(overview, style);
    if (page.task_rows < tasks) {
        tally += style.faint(fmt::format("  ({}-{} shown; arrows scroll)", page.first_task + 1,
                                         page.first_task + page.task_rows));
    }
    page.lines = {modes_line(overview, style)};
    add_section(page.lines, gpus);
    add_section(page.lines, {tally});
    const auto shown = std::span{overview.tasks}.subspan(page.first_task, page.task_rows);
    append(page.lines, task_lines(shown, window.columns, style));
    const auto left = std::clamp<std::ptrdiff_t>(window.rows - std::ssize(page.lines) - 1, 0,
                                                 std::ssize(overview.messages));
    add_section(page.lines, message_lines(std::span{overview.messages}.last(left), style));
    return page;
}

}  // namespace divvy
