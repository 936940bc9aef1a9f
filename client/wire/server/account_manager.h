// An account manager's two files, and the exchange with its rpc.php.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "model/base/result.h"
#include "model/config/config.h"
#include "model/config/gpu.h"
#include "model/state/state.h"

namespace divvy {

inline constexpr const char* manager_url_file = "acct_mgr_url.xml";
inline constexpr const char* manager_login_file = "acct_mgr_login.xml";

// Either may be empty.
Result<AccountManager> read_account_manager_files(std::string_view url_file,
                                                  std::string login_file);
std::string write_manager_url_file(const AccountManager& manager);
std::string write_manager_login_file(const AccountManager& manager);

struct AccountManagerFacts {
    const AccountManager& manager;
    const State& state;
    const Options& options;
    const Preferences& preferences;
    std::string web_preferences;  // the file
    std::span<const Gpu> gpus;
    std::function<Seconds(const Project&, const Task&)> time_left;
    std::function<Bytes(const Project&)> disk_allowed;
    Time now;
};

std::string write_account_manager_request(const AccountManagerFacts& facts);

// `known` gives what the reply does not.
Result<AccountManagerReply> read_account_manager_reply(std::string text,
                                                       const AccountManager& known);

}  // namespace divvy
