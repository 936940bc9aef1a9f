// One run of one app: telling it what to do, and making it where it does not listen.
#pragma once

#include <optional>
#include <string_view>

#include "host/app/app_channels.h"
#include "host/app/app_process.h"
#include "model/state/app_notes.h"
#include "net/event_loop.h"

namespace divvy {

class AppSession {
public:
    struct News {
        std::optional<AppStatus> status;
        bool has_trickle_up = false;
        bool has_upload = false;
    };

    // `on_end` is called once the whole process tree is gone, and may destroy the session.
    AppSession(EventLoop& loop, AppChannels channels, AppProcess process, bool is_wrapper,
               std::function<void(const AppEnd&)> on_end);

    // About once a second.
    void send_heartbeat(const Heartbeat& beat);
    News take_news();

    void suspend();
    void resume();

    // Sends a quit or an abort message, and kills the tree if it is still there after `grace`.
    void stop(std::string_view message, Seconds grace);

    void kill();
    // These two are for a session that is about to be destroyed. Only a wrapper can take its guest
    // down in good order, so that is told first and gets until the deadline.
    void abort_guest();
    void kill_now(Seconds deadline);
    void announce_new_init_data();
    void announce_trickle_down();
    void announce_upload_status();

    const AppProcess& process() const { return process_; }
    const AppViews& views() const { return views_; }

private:
    void command(std::string_view message);
    void deliver();
    bool listens();

    AppChannels channels_;
    AppProcess process_;
    bool is_wrapper_;
    Watch end_watch_;
    Timer delivery_;
    Timer escalation_;
    AppViews views_;
    std::string_view undelivered_;
    bool is_suspended_ = false;  // by the last message that it was sent
    bool must_reread_ = false;
    bool has_sent_command_ = false;
    bool has_listened_ = false;
};

}  // namespace divvy
