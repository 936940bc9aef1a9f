#include "host/app/app_process.h"

#include <array>
#include <bit>
#include <sstream>
#include <system_error>
#include <utility>

#include "host/app/slot.h"
#include "host/process/descriptor_limit.h"
#include "model/base/text.h"

namespace divvy {

Result<AppProcess> AppProcess::start(const AppLaunch& launch) {
    // The client must still be able to save its state, transfer files and answer a manager.
    constexpr int reserved_descriptors = 64;
    if (!has_spare_descriptors(reserved_descriptors))
        return failure("the client has reached its limit on open files");
    std::vector<std::string> words{std::to_string(launch.shared_memory_key),
                                   launch.nice ? std::to_string(*launch.nice) : "inherit",
                                   launch.idle_class ? "idle" : "normal", ""};
    for (const int cpu : launch.cpus) words.back() += fmt::format("{} ", cpu);
    for (const auto& [name, value] : launch.environment) {
        words.push_back(fmt::format("{}={}", name, value));
    }
    // A service would inherit the mark, and be taken for a stray.
    if (!launch.guest) words.push_back(mark_of_slot(launch.slot));
    words.insert(words.end(), {"--", launch.program.string()});
    words.insert(words.end(), launch.arguments.begin(), launch.arguments.end());
    if (const std::optional<KeptGuest>& guest = launch.guest)
        words.insert(words.begin(), {"--guest", guest->engine, guest->container});
    // An empty entry in LD_LIBRARY_PATH would have the keeper load what an app has left in the
    // slot, so it begins in another folder.
    Path first_folder = launch.slot;
    if (const std::optional<Sandbox>& box = launch.sandbox) {
        words.insert(words.begin(), {"--sandbox", box->data_dir.string(), box->project.string(),
                                     box->slot.string()});
        first_folder = launch.slot.parent_path();
    }
    Result<ChildProcess> keeper = ChildProcess::start(
        {helper_path("divvy-keeper"), words, first_folder, launch.slot / slot_file::errors});
    if (!keeper) return error_of(keeper);
    return AppProcess{std::move(*keeper), launch};
}

std::optional<AppEnd> AppProcess::collect() {
    if (const std::optional<std::string> more = keeper_.receive()) {
        heard_ += *more;
        app_pid_ = parse_integer(between(heard_, "started ", "\n").value_or("")).value_or(0);
        return std::nullopt;
    }
    // A keeper that says nothing was itself killed, and the app with it.
    AppEnd end{.process = keeper_.finish()};
    const auto unable = between(heard_, "unable ", "\n");
    if (const auto error = unable ? unable : between(heard_, "failed ", "\n")) {
        end.start_error = std::system_category().message(parse_integer(*error).value_or(0));
        end.is_computers_fault = unable.has_value();
    } else if (const auto figures = between(heard_, "ended ", "\n")) {
        int status = 0;
        std::int64_t microseconds = 0;
        std::istringstream{std::string{*figures}} >> status >> microseconds;
        end = {decode_wait_status(status), "", std::chrono::microseconds{microseconds}};
    } else if (app_pid_ == 0 && end.process.signal != killing_signal) {
        end.start_error = "divvy-keeper ended before it could start the app";
        end.is_computers_fault = true;
    } else {
        end.has_lost_keeper = true;
        if (end.process.signal == 0) end.process = {.signal = killing_signal};
    }
    return end;
}

void AppProcess::kill_now(Seconds grace) {
    if (grace > Seconds{0} && keeper_.receive_all(grace)) return void(keeper_.finish());
    order(Order::kill);
    if (keeper_.receive_all(Seconds{2})) keeper_.finish();
}

void AppProcess::keep_to(std::span<const int> cpus, const ProcessTable& processes) const {
    for (const int member : processes.members_of(tree_)) set_affinity(member, cpus);
}

void AppProcess::claim(int pid) {
    if (!may_claim_ || std::exchange(last_named_, pid) == pid) return;
    const ProcessTable processes = ProcessTable::read();
    if (!processes.may_be_claimed(pid, own_process_id())) return;
    tree_.claimed = processes.id_of(pid);
    const auto bytes = std::bit_cast<std::array<char, sizeof pid>>(pid);
    keeper_.send(static_cast<char>(Order::claim) + std::string{bytes.data(), bytes.size()});
}

void AppProcess::order(Order order) const {
    keeper_.send(std::string(1, static_cast<char>(order)));
}

}  // namespace divvy
