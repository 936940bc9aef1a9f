// Talking to projects' schedulers.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "daemon/core/settings.h"
#include "daemon/projects/notice_feeds.h"
#include "daemon/tasks/task_runner.h"
#include "model/plan/contact.h"
#include "net/http.h"

namespace divvy {

class SchedulerLink {
public:
    SchedulerLink(Log& log, const Inputs& inputs, Store& store, Settings& settings,
                  TaskRunner& runner, NoticeFeeds& news, Http& http)
        : log_{log},
          inputs_{inputs},
          store_{store},
          settings_{settings},
          runner_{runner},
          feeds_{news},
          http_{http} {}

    // Does nothing while an exchange with that project is under way.
    void contact(const Contact& contact);

    void cancel(const Project& project);

    bool is_idle() const { return busy_.empty(); }
    bool is_busy_with(const Project& project) const { return busy_.contains(project.url); }

private:
    void fetch_master_page(const Project& project, const Contact& contact);
    void send_request(const Project& project, const Contact& contact);
    void send_copies(const Project& project, std::span<const Trickle> trickles);
    void take_reply(Project& project, const Contact& contact, const SchedulerReply& reply);
    void save_credit(const Project& project);
    void take_key(Project& project, const SchedulerReply& reply);
    void take_messages(const Project& project, const Contact& contact, const SchedulerReply& reply);
    void take_preferences(Project& project, const SchedulerReply& reply,
                          const Account& account_before, const std::string& venue_before);
    void abort_tasks(const Project& project, const SchedulerReply& reply);
    void back_off(const Project& project, const std::string& cause, Seconds least_pause = {});

    Log& log_;
    const Inputs& inputs_;
    Store& store_;
    Settings& settings_;
    TaskRunner& runner_;
    NoticeFeeds& feeds_;
    Http& http_;
    std::map<std::string, Http::Id> busy_;
    std::set<std::string> copying_;  // the URLs to which trickle messages are on their way
};

}  // namespace divvy
