// The GUI RPCs that the client answers, and what each does.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "daemon/daemon.h"
#include "wire/xml/xml.h"
#include "wire/xml/xml_writer.h"

namespace divvy {

struct RpcCall {
    enum class Access { local, password };

    std::string_view name;
    Access access = Access::password;

    // Writes the reply's content, unless it fails.
    using Answer = Result<> (*)(Daemon& daemon, const XmlElement& call, XmlWriter& reply);
    Answer answer = nullptr;
    // Where a caller with the password is told more than any local one.
    Answer full_answer = nullptr;

    // In place of those, for a call that waits for another thread. It reads the call at once, and
    // what it returns is later told where to deliver the writer of the reply's content.
    using Deliver = std::function<void(const std::function<Result<>(XmlWriter&)>&)>;
    using Late = std::function<void(Deliver)>;
    Late (*late_answer)(Daemon& daemon, const XmlElement& call, bool has_password) = nullptr;
};

// Makes an answer of a function that changes something and has nothing to say.
template <auto Command>
Result<> succeed(Daemon& daemon, const XmlElement& call, XmlWriter& reply) {
    Result<> done = daemon.store().commit([&] { return Command(daemon, call); });
    reply.flag("success", done.has_value());
    return done;
}

// Those that only show something.
std::span<const RpcCall> query_calls();

// Those that read the history.
std::span<const RpcCall> history_calls();

// Those that change something.
std::span<const RpcCall> command_calls();

// Those that attach, steer and detach projects and account managers.
std::span<const RpcCall> project_calls();

// Those that read and write settings files.
std::span<const RpcCall> file_calls();

}  // namespace divvy
