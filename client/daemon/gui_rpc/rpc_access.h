// Who may connect, and who has shown the password.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daemon/core/inputs.h"
#include "daemon/core/store.h"
#include "net/rpc_socket.h"
#include "wire/xml/xml_writer.h"

namespace divvy {

// From gui_rpc_auth.cfg, which is made, random and private, if it is missing or is Debian's link
// to an empty one. As in stock BOINC, any other empty password lets in whoever may connect.
Result<std::string> load_rpc_password(const DataDir& dir, Log& log);

class RpcAccess {
public:
    RpcAccess(EventLoop& loop, Log& log, const DataDir& dir, const Options& options,
              std::string password)
        : loop_{loop}, log_{log}, dir_{dir}, options_{options}, password_{std::move(password)} {}

    // Reads remote_hosts.cfg, and says whether any other computer may connect.
    bool read_settings();

    bool admits(const RpcCaller& caller);

    bool needs_password() const { return !password_.empty(); }
    bool is_proof(const std::string& hash, const std::string& nonce) const;

    // Another computer gets only so many tries in a minute.
    void note_wrong_password(const RpcCaller& caller);
    bool is_locked_out(const RpcCaller& caller);

    // Over HTTP each request may be signed, with an id and a salt that are asked for first.
    void give_out_id(XmlWriter& reply);
    bool is_signed(const RpcRequest& request);

private:
    struct Signer {
        std::string salt;
        double last_number = 0;
    };

    std::vector<std::string> listed_hosts();
    void look_up(const std::vector<std::string>& hosts);

    EventLoop& loop_;
    Log& log_;
    const DataDir& dir_;
    const Options& options_;
    std::string password_;
    std::map<std::string, std::vector<std::string>> addresses_;  // by each listed host
    Seconds next_look_up_{};
    Seconds next_complaint_{};
    bool is_looking_up_ = false;
    std::map<int, Signer> signers_;
    std::map<std::string, int> wrong_passwords_;  // by address
    Seconds next_amnesty_{};
};

}  // namespace divvy
