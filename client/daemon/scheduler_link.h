// Talking to projects' schedulers.
#pragma once

#include <map>
#include <set>
#include <string>

#include "daemon/task_runner.h"
#include "model/contact.h"
#include "net/http.h"

namespace divvy {

class SchedulerLink {
public:
    SchedulerLink(Context& context, Store& store, TaskRunner& runner, Http& http)
        : context_{context}, store_{store}, runner_{runner}, http_{http} {}

    // Does nothing while an exchange with that project is under way.
    void contact(const Contact& contact);

    bool is_idle() const { return busy_.empty(); }

private:
    void fetch_master_page(const Project& project, const Contact& contact);
    void send_request(Project& project, const Contact& contact);
    void take_reply(Project& project, const Contact& contact, const SchedulerReply& reply);
    void take_key(Project& project, const SchedulerReply& reply);
    void abort_tasks(const Project& project, const SchedulerReply& reply);
    void back_off(Project& project, const std::string& cause);

    Context& context_;
    Store& store_;
    TaskRunner& runner_;
    Http& http_;
    std::set<std::string> busy_;
};

}  // namespace divvy
