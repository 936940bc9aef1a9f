// Keeps a mirror current for as long as one connection lasts: by subscription to Divvy, and by
// polling stock BOINC.
#pragma once

#include <QDeadlineTimer>
#include <QTimer>

#include "connection/channel.h"
#include "connection/mirror.h"

namespace divvy::manager {

class Feed : public QObject {
    Q_OBJECT

public:
    Feed(Channel& channel, Mirror& mirror);

    // To be called after a command, since the user is waiting to see its effect.
    void hurry();

    // The list of all tasks is costly, so it is only refreshed while something shows it.
    void set_watched(bool is_watched) { is_watched_ = is_watched; }

Q_SIGNALS:
    void began(bool is_divvy);

private:
    void tick();
    void poll(const std::string& call);
    void poll_stock();
    void fetch_whole_state();
    Channel::Reader update_reader(bool was_asked_for);

    Channel& channel_;
    Mirror& mirror_;
    QTimer clock_;
    QDeadlineTimer next_state_{0};
    int ticks_ = 0;
    int polls_under_way_ = 0;
    bool is_divvy_ = false;
    bool is_watched_ = true;
    bool is_state_stale_ = true;
    bool is_state_under_way_ = false;
    bool is_hurried_ = false;
};

}  // namespace divvy::manager
