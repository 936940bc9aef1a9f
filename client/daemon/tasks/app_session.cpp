#include "daemon/tasks/app_session.h"

#include <algorithm>

#include "daemon/core/clock.h"
#include "wire/app/app_messages.h"

namespace divvy {
namespace {

// The BOINC library looks at its channels ten times a second. An app that has taken nothing after
// this long, such as a script, does not use the library.
constexpr Seconds listening_patience{0.5};
constexpr Seconds delivery_retry{0.1};

// Time to leave a critical section, or to act on SIGTERM.
constexpr Seconds settling_time{3};

}  // namespace

AppSession::AppSession(EventLoop& loop, AppChannels channels, AppProcess process, bool is_wrapper,
                       std::function<void(const AppEnd&)> on_end)
    : channels_{std::move(channels)},
      process_{std::move(process)},
      is_wrapper_{is_wrapper},
      end_watch_{loop, process_.news(), Readiness::readable,
                 [this, on_end = std::move(on_end)] {
                     if (const std::optional<AppEnd> end = process_.collect()) on_end(*end);
                 }},
      delivery_{loop},
      escalation_{loop} {
    channels_.send(Channel::heartbeat, "<heartbeat/>");
}

void AppSession::send_heartbeat(const Heartbeat& beat) {
    if (channels_.send(Channel::heartbeat, to_app::heartbeat(beat))) {
        has_listened_ = true;
    }
    deliver();
}

AppSession::News AppSession::take_news() {
    News news;
    if (const std::optional<std::string> message = channels_.receive(Channel::status)) {
        news.status = read_app_status(*message);
        has_listened_ = true;
        if (news.status->other_pid) process_.claim(*news.status->other_pid);
    }
    if (const std::optional<std::string> message = channels_.receive(Channel::views))
        views_ = read_app_views(*message, views_);
    const std::string files = channels_.receive(Channel::trickle_up).value_or("");
    news.has_trickle_up = announces_trickle_up(files);
    news.has_upload = announces_upload(files);
    return news;
}

// The library suspends only the app's own process, so the rest of the tree is stopped from outside.
// A wrapper does that itself, and may need its helpers running to pause a virtual machine.
void AppSession::suspend() {
    command(to_app::suspend);
    escalation_.after(listening_patience, [this] {
        if (!listens()) return process_.order(Order::freeze);
        if (!is_wrapper_)
            escalation_.after(settling_time, [this] { process_.order(Order::freeze); });
    });
}

void AppSession::resume() {
    escalation_.cancel();
    process_.order(Order::thaw);
    command(to_app::resume);
}

void AppSession::stop(std::string_view message, Seconds grace) {
    process_.order(Order::thaw);
    command(message);
    escalation_.after(listening_patience, [this, grace] {
        // A wrapper that is busy with its virtual machine may only be slow to look.
        const bool was_told = listens() || process_.tree().starts_services;
        if (!was_told) process_.order(Order::terminate);
        escalation_.after(was_told ? grace : std::min(grace, settling_time), [this] { kill(); });
    });
}

void AppSession::kill() {
    process_.order(Order::kill);
}

void AppSession::abort_guest() {
    if (!process_.tree().starts_services || !listens()) return;
    channels_.receive(Channel::control);
    channels_.send(Channel::control, to_app::abort);
    process_.order(Order::thaw);
}

void AppSession::kill_now(Seconds deadline) {
    const bool was_told = process_.tree().starts_services && listens();
    process_.kill_now(was_told ? deadline - steady_clock() : Seconds{});
}

void AppSession::announce_new_init_data() {
    must_reread_ = true;
    deliver();
}

void AppSession::announce_trickle_down() {
    channels_.send(Channel::trickle_down, to_app::have_trickle_down);
}

void AppSession::announce_upload_status() {
    channels_.send(Channel::trickle_down, to_app::have_upload_status);
}

// A command that is still undelivered has been overtaken by this one.
void AppSession::command(std::string_view message) {
    undelivered_ = message;
    deliver();
}

void AppSession::deliver() {
    if (undelivered_.empty() && must_reread_) {
        undelivered_ = to_app::reread_init_data;
        must_reread_ = false;
    }
    if (undelivered_.empty()) return;
    const bool is_listening = listens();
    // The library exits from the app's own thread, which sleeps for as long as it is suspended.
    const bool ends_it = undelivered_ == to_app::quit || undelivered_ == to_app::abort;
    const std::string_view message = ends_it && is_suspended_ ? to_app::resume : undelivered_;
    if (channels_.send(Channel::control, message)) {
        if (message != to_app::reread_init_data) is_suspended_ = message == to_app::suspend;
        if (message == undelivered_) undelivered_ = {};
        has_sent_command_ = true;
    }
    if (is_listening && !undelivered_.empty())
        delivery_.after(delivery_retry, [this] { deliver(); });
}

bool AppSession::listens() {
    has_listened_ = has_listened_ || !channels_.is_full(Channel::heartbeat) ||
                    (has_sent_command_ && !channels_.is_full(Channel::control));
    return has_listened_;
}

}  // namespace divvy
