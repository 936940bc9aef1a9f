#include "gpu/mps_daemon.h"

#include "model/base/text.h"

namespace divvy {
namespace {

constexpr Seconds patience{5};

}  // namespace

// The lines are described in helpers/divvy-mps.
Result<MpsDaemon> MpsDaemon::start() {
    Result<ChildProcess> minder = ChildProcess::start({helper_path("divvy-mps")});
    if (!minder) return error_of(minder);
    const std::string said = minder->receive(patience).value_or("");
    const std::optional<std::string_view> folder = between(said, "ready ", "\n");
    if (!folder) return failure("nvidia-cuda-mps-control is missing or did not start");
    return MpsDaemon{std::move(*minder), std::string{*folder}};
}

MpsDaemon::~MpsDaemon() {
    if (minder_.pid() == 0) return;
    minder_.send("quit\n");
    minder_.receive_all(patience);
}

void MpsDaemon::terminate_client(int pid) const {
    minder_.send(fmt::format("terminate {}\n", pid));
    minder_.receive(patience);
}

}  // namespace divvy
