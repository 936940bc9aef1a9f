// One GUI RPC connection: who may call what.
#pragma once

#include <string>

#include "daemon/daemon.h"
#include "daemon/web_calls.h"
#include "net/rpc_socket.h"
#include "wire/xml.h"

namespace divvy {

// From gui_rpc_auth.cfg, which is made, random and private, if it is missing. As in stock BOINC, an
// empty password lets every local program in.
Result<std::string> load_rpc_password(const DataDir& dir, Log& log);

class RpcSession {
public:
    RpcSession(Daemon& daemon, std::string password)
        : daemon_{daemon},
          web_calls_{daemon.context(), daemon.http()},
          password_{std::move(password)},
          is_authorized_{password_.empty()} {}

    RpcAnswer operator()(std::string request);

private:
    RpcAnswer answer(const XmlElement& call);

    Daemon& daemon_;
    WebCalls web_calls_;
    std::string password_;
    std::string nonce_;
    bool is_authorized_;
    bool was_refused_ = false;
};

}  // namespace divvy
