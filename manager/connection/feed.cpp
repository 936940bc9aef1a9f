#include "connection/feed.h"

#include <QElapsedTimer>
#include <QPointer>

#include "connection/calls.h"

namespace divvy::manager {
namespace {

constexpr std::chrono::seconds tick_length{1};
constexpr int ticks_between_notices = 5;
constexpr int ticks_between_stock_states = 3;
// After reading all tasks the manager rests this many times as long. That keeps it near half a
// percent of a core, and a slow network idle, however long the queue is.
constexpr int rest_for_reading = 250;
constexpr int rest_for_waiting = 20;

template <class List, class Number>
std::string call_for_news(std::string_view name, const List& seen, Number number) {
    return call_of(
        name, {{"seqno", QString::number(seen.empty() ? 0 : std::invoke(number, seen.back()))}});
}

}  // namespace

Feed::Feed(Channel& channel, Mirror& mirror) : channel_{channel}, mirror_{mirror} {
    connect(&clock_, &QTimer::timeout, this, &Feed::tick);
    channel_.on_push = update_reader(false);
    channel_.call(call_of("subscribe"), [self = QPointer{this}](const Reply& reply) {
        return [self, is_divvy = reply.has_value()] {
            if (self.isNull()) return;
            self->is_divvy_ = is_divvy;
            Q_EMIT self->began(is_divvy);
            self->clock_.start(tick_length);
            self->tick();
        };
    });
}

void Feed::hurry() {
    ticks_ = 0;
    is_hurried_ = true;
    if (clock_.isActive()) tick();
}

// Asking for notices also shows that a silent client is still there.
void Feed::tick() {
    if (polls_under_way_ == 0) {
        if (!is_divvy_) poll_stock();
        if (ticks_++ % ticks_between_notices == 0) {
            poll(call_for_news("get_notices", mirror_->notices, &NoticeRow::number));
            poll(call_of("acct_mgr_info"));
        }
    }
    const bool is_due = is_watched_ && is_state_stale_ && next_state_.hasExpired();
    if (!is_state_under_way_ && (is_due || is_hurried_)) fetch_whole_state();
}

void Feed::poll_stock() {
    poll(call_of("get_cc_status"));
    poll(call_of("get_project_status"));
    poll(call_of("get_file_transfers"));
    poll(call_of("get_results", {{"active_only", "1"}}));
    poll(call_for_news("get_messages", mirror_->messages, &MessageRow::number));
    if (ticks_ % ticks_between_stock_states == 0) is_state_stale_ = true;
}

void Feed::poll(const std::string& call) {
    ++polls_under_way_;
    channel_.call(call, update_reader(true));
}

Channel::Reader Feed::update_reader(bool was_asked_for) {
    return [self = QPointer{this}, was_asked_for](const Reply& reply) {
        return [self, was_asked_for,
                update = reply ? read_update(reply->root()) : Update{}]() mutable {
            if (self.isNull()) return;
            if (was_asked_for) --self->polls_under_way_;
            if (update.has_new_plan) self->is_state_stale_ = true;
            self->mirror_.take(std::move(update));
        };
    };
}

void Feed::fetch_whole_state() {
    is_state_under_way_ = true;
    is_state_stale_ = is_hurried_ = false;
    QElapsedTimer waiting;
    waiting.start();
    channel_.call(call_of("get_state"), [self = QPointer{this}, waiting](const Reply& reply) {
        const qint64 waited = waiting.elapsed();
        const auto state = std::make_shared<std::optional<WholeState>>();
        if (reply) *state = read_whole_state(reply->root().child("client_state"));
        const qint64 rest =
            std::max(rest_for_waiting * waited, rest_for_reading * (waiting.elapsed() - waited));
        return [self, state, rest] {
            if (self.isNull()) return;
            self->is_state_under_way_ = false;
            self->next_state_.setRemainingTime(rest);
            if (*state) self->mirror_.take(std::move(**state));
        };
    });
}

}  // namespace divvy::manager
