#include "host/computer/desktop_session.h"

#include <algorithm>

#include "model/base/text.h"

namespace divvy {
namespace {

constexpr Seconds restart_pause{60};

bool is_fresh(Time heard, Time now) {
    return now - heard < Seconds{10};
}

}  // namespace

Time DesktopSession::last_input(bool takes_hints, Time now) {
    if (!helper_ && std::chrono::abs(now - started_) > restart_pause) {
        started_ = now;
        if (auto helper = ChildProcess::start({helper_path("divvy-idle")})) {
            helper_.emplace(std::move(*helper));
        }
    }
    if (const std::optional<std::string> news = helper_ ? helper_->receive() : std::nullopt) {
        for (const std::string& line : split_lines(*news)) hear(line, now);
    } else {
        helper_.reset();
    }
    return takes_hints && !is_fresh(exact_.heard, now) ? std::max(exact_.input, hinted_.input)
                                                       : exact_.input;
}

bool DesktopSession::sees_input(Time now) const {
    return is_fresh(exact_.heard, now) || is_fresh(hinted_.heard, now);
}

// An input that seems to lie ahead is from before the clock was set back.
void DesktopSession::hear(const std::string& line, Time now) {
    const std::optional<double> time = parse_number(line.substr(line.find(' ') + 1));
    if (!time) return;
    const Time input{Seconds{*time}};
    if (line.starts_with(exact_input_word))
        exact_ = {std::min(now, std::max(exact_.input, input)), now};
    if (line.starts_with(hinted_input_word)) hinted_ = {std::min(now, input), now};
}

}  // namespace divvy
