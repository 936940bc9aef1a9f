#include <future>
#include <thread>

#include "cli/commands.h"
#include "cli/output/as_json.h"
#include "cli/overview_query.h"
#include "host/process/terminal.h"
#include "model/base/text.h"
#include "view/local_time.h"
#include "view/overview_text.h"
#include "view/style.h"

namespace divvy {
namespace {

Seconds steady_seconds() {
    return std::chrono::steady_clock::now().time_since_epoch();
}

// Asks on another thread, so that a client which hangs does not keep the user from quitting.
class OverviewFeed {
public:
    OverviewFeed(RpcTarget target, Overview first)
        : target_{std::move(target)}, latest_{std::move(first)} {}

    ~OverviewFeed() {
        if (answer_.valid()) answer_.wait_for(Seconds{0.2});
    }

    const Overview& latest() const { return latest_; }

    // Why `latest` is out of date, or empty.
    std::string trouble() const {
        const bool is_late = answer_.valid() && steady_seconds() - asked_ > Seconds{3};
        return is_late ? "it does not answer" : error_;
    }

    // Gives the time until it should be called again.
    Seconds advance() {
        const Seconds now = steady_seconds();
        if (answer_.valid() && answer_.wait_for(Seconds{0}) == std::future_status::ready) {
            Result<Overview> answer = answer_.get();
            error_ = answer ? "" : answer.error();
            if (answer) latest_ = std::move(*answer);
            // A client with thousands of tasks is asked less often.
            due_ = now + std::clamp(5 * (now - asked_), Seconds{1}, Seconds{5});
        }
        if (!answer_.valid() && now >= due_) {
            std::packaged_task<Result<Overview>(const RpcTarget&)> query{query_overview};
            answer_ = query.get_future();
            asked_ = now;
            std::thread{std::move(query), target_}.detach();
        }
        return answer_.valid() ? Seconds{0.1} : due_ - now;
    }

private:
    RpcTarget target_;
    Overview latest_;
    std::string error_;
    std::future<Result<Overview>> answer_;
    Seconds asked_{};
    Seconds due_ = steady_seconds() + Seconds{1};
};

std::string title_line(const RpcTarget& target, const OverviewFeed& feed, const Style& style) {
    if (const std::string trouble = feed.trouble(); !trouble.empty())
        return style.bold("Waiting for the client: " + printable(trouble));
    const std::string place =
        target.unix_domain ? "this directory" : fmt::format("{}:{}", target.host, target.port);
    return fmt::format("{}  {}  {}", style.bold("Divvy at " + printable(place)),
                       local_time(std::chrono::system_clock::now(), "%H:%M:%S"),
                       style.faint("q quits"));
}

int first_task_after(Key key, const OverviewPage& page) {
    switch (key) {
        case Key::up: return page.first_task - 1;
        case Key::down: return page.first_task + 1;
        case Key::page_up: return page.first_task - page.task_rows;
        case Key::page_down: return page.first_task + page.task_rows;
        case Key::home: return 0;
        case Key::end: return std::numeric_limits<int>::max();
        default: return page.first_task;
    }
}

void watch(const RpcTarget& target, Overview first) {
    const Style style{wants_colour()};
    Keyboard keyboard;
    OverviewFeed feed{target, std::move(first)};
    show_now(enter_screen);
    int first_task = 0;
    for (Key key = Key::none; key != Key::quit;) {
        if (key == Key::pause) {
            show_now(leave_screen);
            keyboard.pause();
            show_now(enter_screen);
        }
        const Seconds patience = feed.advance();
        const TerminalSize size = terminal_size().value_or(TerminalSize{});
        OverviewPage page =
            render_overview_page(feed.latest(), {size.columns, size.rows - 1, first_task}, style);
        page.lines.insert(page.lines.begin(), title_line(target, feed, style));
        show_now(screen_frame(page.lines, size.columns, size.rows));
        key = keyboard.next(patience);
        first_task = first_task_after(key, page);
    }
    show_now(leave_screen);
}

}  // namespace

Result<> run_top(const RpcTarget& target, bool as_json) {
    Result<Overview> first = query_overview(target);
    if (!first) return error_of(first);
    if (as_json) {
        fmt::print("{}\n", overview_as_json(*first));
    } else if (!terminal_size()) {
        fmt::print("{}\n", join(render_overview(*first, {}), "\n"));
    } else {
        watch(target, std::move(*first));
    }
    return {};
}

}  // namespace divvy
