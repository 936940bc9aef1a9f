#include "daemon/gui_rpc/rpc_access.h"

#include <algorithm>

#include "model/base/text.h"
#include "wire/gui_rpc/rpc.h"
#include "wire/records/crypto.h"

namespace divvy {
namespace {

constexpr const char* remote_hosts_file = "remote_hosts.cfg";
constexpr Seconds look_up_interval{60};
constexpr Seconds complaint_interval{600};
constexpr std::size_t most_signers = 1000;
constexpr int most_wrong_passwords = 30;

// Debian's package links the file to one in /etc that is empty until the user sets a password.
bool is_debians_empty_password(const Path& path) {
    std::error_code error;
    const Result<std::string> text = read_file(path);
    return is_symlink(path, error) && text && rpc_password_in(*text).empty();
}

// The group's boinccmd and manager find the new one where they found the link.
Result<> replace_link_with_password(const Path& path) {
    const Path draft = Path{path}.concat(".new");
    return write_file(draft, random_token(), Access::owner_only, Durability::on_disk).and_then([&] {
        std::error_code error;
        permissions(draft, std::filesystem::perms::group_read, std::filesystem::perm_options::add,
                    error);
        return move_file(draft, path);
    });
}

}  // namespace

Result<std::string> load_rpc_password(const DataDir& dir, Log& log) {
    const Path path = dir / rpc_password_file;
    if (!path_exists(path)) {
        const Result<> made = replace_file(path, random_token(), Access::owner_only);
        if (!made) return error_of(made);
    } else if (is_debians_empty_password(path)) {
        if (const Result<> made = replace_link_with_password(path); !made) return error_of(made);
        log.info("gui_rpc_auth.cfg was a link to an empty password, and now holds a random one");
    }
    return read_file(path).map([&](const std::string& text) {
        std::string password = rpc_password_in(text);
        if (password.empty())
            log.alert(
                "gui_rpc_auth.cfg is empty, so whoever may connect can control the client, and so "
                "can any app");
        return password;
    });
}

bool RpcAccess::read_settings() {
    const std::vector<std::string> hosts = listed_hosts();
    next_look_up_ = {};
    look_up(hosts);
    return !hosts.empty() || options_.allow_remote_gui_rpc;
}

std::vector<std::string> RpcAccess::listed_hosts() {
    const Result<std::string> text = read_file_if_present(dir_ / remote_hosts_file);
    if (!text) log_.alert(text.error());
    return remote_hosts_in(text.value_or(""));
}

// A name server may take long, so names go by the last answer while the next is fetched.
void RpcAccess::look_up(const std::vector<std::string>& hosts) {
    if (hosts.empty() || is_looking_up_ || steady_clock() < next_look_up_) return;
    is_looking_up_ = true;
    loop_.in_background(
        [hosts] {
            decltype(addresses_) found;
            for (const std::string& host : hosts) found[host] = addresses_of(host, true);
            return found;
        },
        [this](decltype(addresses_) found) {
            for (const auto& [host, addresses] : found) {
                const auto known = addresses_.find(host);
                if (known != addresses_.end() && known->second == addresses) continue;
                log_.info(addresses.empty() ? fmt::format("{}: cannot find the host \"{}\"",
                                                          remote_hosts_file, host)
                                            : "GUI RPCs are allowed from " + host);
            }
            addresses_ = std::move(found);
            is_looking_up_ = false;
            next_look_up_ = steady_clock() + look_up_interval;
        });
}

bool RpcAccess::admits(const RpcCaller& caller) {
    if (caller.is_local || options_.allow_remote_gui_rpc) return true;
    const std::vector<std::string> hosts = listed_hosts();
    look_up(hosts);
    for (const std::string& host : hosts) {
        const auto known = addresses_.find(host);
        const std::vector<std::string> addresses =
            known == addresses_.end() ? addresses_of(host, false) : known->second;
        if (std::ranges::count(addresses, caller.address) > 0) return true;
    }
    if (steady_clock() >= next_complaint_) {
        next_complaint_ = steady_clock() + complaint_interval;
        log_.info(fmt::format("Refused a GUI RPC connection from {}, which is not in {}",
                              caller.address, remote_hosts_file));
    }
    return false;
}

bool RpcAccess::is_proof(const std::string& hash, const std::string& nonce) const {
    return !needs_password() || (!nonce.empty() && secrets_match(hash, md5_hex(nonce + password_)));
}

void RpcAccess::note_wrong_password(const RpcCaller& caller) {
    if (caller.is_local) return;
    if (wrong_passwords_.empty()) next_amnesty_ = steady_clock() + std::chrono::minutes{1};
    if (++wrong_passwords_[caller.address] == most_wrong_passwords)
        log_.info(caller.address + " is locked out for a minute after too many wrong passwords");
}

bool RpcAccess::is_locked_out(const RpcCaller& caller) {
    if (steady_clock() > next_amnesty_) wrong_passwords_.clear();
    const auto found = wrong_passwords_.find(caller.address);
    return found != wrong_passwords_.end() && found->second >= most_wrong_passwords;
}

void RpcAccess::give_out_id(XmlWriter& reply) {
    const int id = signers_.empty() ? 0 : signers_.rbegin()->first + 1;
    reply.field("auth_id", id);
    reply.field("auth_salt", signers_[id].salt = random_token());
    if (signers_.size() <= most_signers) return;
    // Those that have never signed go first, as anyone may ask for an id.
    signers_.erase(std::ranges::min_element(
        signers_, {}, [](const auto& entry) { return entry.second.last_number > 0; }));
}

// Each number is good once.
bool RpcAccess::is_signed(const RpcRequest& request) {
    const auto signer = signers_.find(parse_integer(request.header("auth-id")).value_or(-1));
    const std::string number = request.header("auth-seqno");
    const double value = parse_number(number).value_or(0);
    if (signer == signers_.end() || value <= signer->second.last_number ||
        !secrets_match(request.header("auth-hash"),
                       md5_hex(number + password_ + signer->second.salt + request.body))) {
        return false;
    }
    signer->second.last_number = value;
    return true;
}

}  // namespace divvy
