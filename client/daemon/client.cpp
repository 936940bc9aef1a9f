#include "daemon/client.h"

#include "daemon/projects.h"
#include "daemon/rpc_session.h"
#include "gpu/detect.h"
#include "model/text.h"
#include "model/version.h"

namespace divvy {

Result<Descriptor> lock_data_dir(const DataDir& dir) {
    return lock_file(dir / "lockfile");
}

Result<std::optional<RpcListener>> open_rpc_port(EventLoop& loop, const Flags& flags) {
    if (flags.no_gui_rpc) return std::nullopt;
    return RpcListener::open(loop, flags.rpc_port.value_or(default_rpc_port));
}

std::vector<Device> detect_devices(Log& log) {
    Detected detected = detect_devices();
    for (const std::string& mishap : detected.mishaps) log.alert(mishap);
    return std::move(detected.devices);
}

Result<> run_daemon(Daemon& daemon, std::optional<RpcListener>& listener, const Flags& flags) {
    Context& context = daemon.context();
    context.log.info(
        fmt::format("Starting Divvy {} as BOINC client version {}", divvy_version, boinc_version));
    context.log.info("Data directory: " + context.dir.root().string());
    if (!flags.inert.empty()) {
        context.log.info("These flags have no effect in this version of Divvy: " +
                         join(flags.inert, ", "));
    }
    if (listener) {
        const Result<std::string> password = load_rpc_password(context.dir, context.log);
        if (!password) return error_of(password);
        listener->serve([&daemon, secret = *password] { return RpcSession{daemon, secret}; });
    }
    if (Result<> started =
            daemon.start(listener ? listener->port() : flags.rpc_port.value_or(default_rpc_port));
        !started)
        return started;
    if (!flags.attach.empty()) {
        const Result<> attached = attach_project(context, {flags.attach[0], flags.attach[1]});
        if (!attached) context.log.alert(attached.error());
    }
    context.log.info("Initialization completed");
    context.loop.on_quit_signal([&] { daemon.shut_down(); });
    context.loop.run();
    return {};
}

Result<> run_client(const Flags& flags) {
    std::error_code error;
    const std::string name = flags.dir.empty() ? "." : flags.dir;
    const DataDir dir{std::filesystem::canonical(name, error)};
    if (error) return failure("cannot use the data directory {}: {}", name, error.message());
    const Result<Descriptor> lock = lock_data_dir(dir);
    if (!lock) return error_of(lock);

    EventLoop loop;
    Log log{print_to_stdout};
    Result<std::optional<RpcListener>> listener = open_rpc_port(loop, flags);
    if (!listener) return error_of(listener);
    Daemon daemon{loop, log, dir, detect_devices(log),
                  [&](Config& config) { flags.apply_to(config.options); }};
    return run_daemon(daemon, *listener, flags);
}

}  // namespace divvy
