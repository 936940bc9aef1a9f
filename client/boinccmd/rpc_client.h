// Calling a client's GUI RPCs.
#pragma once

#include <optional>
#include <string>

#include "model/base/version.h"
#include "net/rpc_connection.h"
#include "wire/xml/xml.h"
#include "wire/xml/xml_writer.h"

namespace divvy {

struct RpcTarget {
    std::string host = "127.0.0.1";
    int port = default_rpc_port;
    bool unix_domain = false;  // the socket in the current directory, in place of those two
    std::optional<std::string> password;
};

class RpcClient {
public:
    // Without a password, only the calls that are open to local programs work.
    static Result<RpcClient> connect(const RpcTarget& target);

    static XmlWriter new_request();

    // A refusal or an <error> is a failure.
    Result<XmlDocument> call(XmlWriter request);
    Result<XmlDocument> call(std::string_view name);

    // Gives the reply, whatever it says.
    Result<XmlDocument> exchange(XmlWriter request);

private:
    explicit RpcClient(RpcConnection connection) : connection_{std::move(connection)} {}

    Result<> authenticate(const std::string& password);

    RpcConnection connection_;
    bool has_password_ = false;
};

}  // namespace divvy
