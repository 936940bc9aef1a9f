#include "demo/live_view.h"

#include <algorithm>

#include "host/process/terminal.h"
#include "model/base/text.h"
#include "view/gpu_text.h"
#include "view/style.h"

namespace divvy {
namespace {

std::string results_line(const DemoProjects& projects) {
    std::vector<std::string> counts;
    for (const DemoProject& project : projects.all()) {
        counts.push_back(fmt::format("{} {}", project.name, project.validated));
        if (project.rejected > 0) counts.back() += fmt::format(" ({} rejected)", project.rejected);
    }
    return "Results validated: " + join(counts, ", ");
}

}  // namespace

LiveView::LiveView(Daemon& daemon, const DemoProjects& projects, std::vector<std::string> hint)
    : daemon_{daemon},
      projects_{projects},
      hint_{std::move(hint)},
      is_on_terminal_{terminal_size().has_value()},
      timer_{daemon.loop()} {
    if (is_on_terminal_) show_now(enter_screen);
    timer_.after(Seconds{0}, [this] { draw(); });
}

LiveView::~LiveView() {
    if (is_on_terminal_) show_now(leave_screen);
    show_now(results_line(projects_) + '\n');
}

std::vector<std::string> LiveView::picture() {
    const Style style{wants_colour()};
    std::vector<std::string> lines;
    for (const GpuReport& gpu : daemon_.gpu_reports()) {
        append(lines, render_gpu(gpu, style));
        lines.emplace_back();
    }
    lines.insert(lines.end(), {style.bold(results_line(projects_)), ""});
    append(lines, daemon_.is_shutting_down() ? Strings{"Stopping the tasks..."} : hint_);
    lines.emplace_back();
    return lines;
}

void LiveView::draw() {
    timer_.after(is_on_terminal_ ? Seconds{0.5} : Seconds{3}, [this] { draw(); });
    std::vector<std::string> lines = picture();
    if (!is_on_terminal_) return show_now('\n' + join(lines, "\n") + '\n');

    // The log takes the rows that are left.
    const TerminalSize size = terminal_size().value_or(TerminalSize{});
    const std::deque<Message>& log = daemon_.log().messages();
    const auto shown =
        std::clamp<std::ptrdiff_t>(size.rows - std::ssize(lines), 0, std::ssize(log));
    for (auto message = log.end() - shown; message != log.end(); ++message) {
        const std::string line = log_line(*message);
        lines.push_back(Style{wants_colour()}.faint(line.substr(line.find(' ') + 1)));
    }
    show_now(screen_frame(lines, size.columns, size.rows));
}

}  // namespace divvy
