// The GUI RPCs that the client answers, and what each does.
#pragma once

#include <span>
#include <string_view>

#include "daemon/daemon.h"
#include "wire/xml.h"
#include "wire/xml_writer.h"

namespace divvy {

struct RpcCall {
    enum class Access { local, password };

    std::string_view name;
    Access access = Access::password;

    // Writes the reply's content, unless it fails.
    Result<> (*answer)(Daemon& daemon, const XmlElement& call, XmlWriter& reply) = nullptr;
};

// Those that only show something.
std::span<const RpcCall> query_calls();

// Those that change something.
std::span<const RpcCall> command_calls();

}  // namespace divvy
