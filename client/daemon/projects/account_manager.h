// Talking to the account manager, and doing as it says.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "daemon/projects/project_ops.h"
#include "model/state/account_manager.h"

namespace divvy {

class AccountManagerLink {
public:
    // Of the last exchange, with one of BOINC's codes.
    struct Outcome {
        int code = 0;
        std::string message;
    };

    AccountManagerLink(Log& log, const Inputs& inputs, Store& store, Settings& settings,
                       ProjectOps& project_ops, NoticeFeeds& news, Http& http)
        : log_{log},
          inputs_{inputs},
          store_{store},
          settings_{settings},
          project_ops_{project_ops},
          feeds_{news},
          http_{http} {}

    void load();

    // As in stock BOINC, the password may be given as "hash:" and its hash.
    Result<> join(const std::string& url, const std::string& login, const std::string& password);
    Result<> synchronise();
    void leave();

    // Starts an exchange if one is due, and says when the next will be.
    Time contact_due();

    const Outcome& outcome() const { return outcome_; }

private:
    void contact(const AccountManager& manager);
    Outcome take_response(const AccountManager& asked, HttpResponse response);
    void take_reply(const AccountManagerReply& reply);
    Result<> take_account(const AmAccount& account, std::span<const AmAccount> all);
    void take_account_key(Project& project, const std::string& offered);
    Result<> attach(const AmAccount& account);
    void save();

    Log& log_;
    const Inputs& inputs_;
    Store& store_;
    Settings& settings_;
    ProjectOps& project_ops_;
    NoticeFeeds& feeds_;
    Http& http_;
    std::optional<Http::Id> request_;
    Outcome outcome_;
    int failures_ = 0;
    Time pause_until_;  // before any contact that comes ahead of its time
    int starved_contacts_ = 0;
    Time starved_contact_ = never;
};

}  // namespace divvy
