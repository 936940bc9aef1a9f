// Calling a client's GUI RPCs.
#pragma once

#include <optional>
#include <string>

#include "net/rpc_socket.h"
#include "wire/xml.h"
#include "wire/xml_writer.h"

namespace divvy {

class RpcClient {
public:
    // Without a password, only the calls that are open to local programs work.
    static Result<RpcClient> connect(const std::string& host, int port,
                                     const std::optional<std::string>& password);

    static XmlWriter new_request();

    // A refusal or an <error> is a failure.
    Result<XmlDocument> call(XmlWriter request);
    Result<XmlDocument> call(std::string_view name);

private:
    explicit RpcClient(RpcConnection connection) : connection_{std::move(connection)} {}

    Result<> authenticate(const std::string& password);

    RpcConnection connection_;
    bool has_password_ = false;
};

}  // namespace divvy
