#include "wire/app/app_messages.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "model/base/text.h"
#include "model/state/app.h"
#include "wire/records/own_fields.h"

namespace divvy {
namespace {

// A thousand CPUs for a year.
constexpr double most_app_seconds = 3e10;

constexpr auto slot_record_fields = [](auto& io, auto& record) {
    io.field("project_master_url", record.task.project_url);
    io.field("result_name", record.task.name);
    io.field("checkpoint_cpu_time", record.progress.checkpoint.cpu_time);
    io.field("checkpoint_elapsed_time", record.progress.checkpoint.elapsed);
    io.field("fraction_done", record.progress.checkpoint.fraction_done);
    io.field("peak_working_set_size", record.progress.peak_memory);
    io.field("peak_disk_usage", record.progress.peak_disk);
    fields::tally(io, record.progress.tally);
};

bool is_plausible(const Tally& tally) {
    const auto is_within_bounds = [](Seconds sum) {
        return sum >= Seconds{0} && sum.count() < most_app_seconds;
    };
    return std::ranges::all_of(std::array{tally.began.time_since_epoch(), tally.earlier, tally.ran,
                                          tally.redone, tally.share, tally.beside, tally.batch,
                                          tally.mixed, tally.device, tally.busy.value_or(Seconds{}),
                                          tally.batch_busy, tally.metered, Seconds{tally.joules}},
                               is_within_bounds);
}

// Both files have a number, then optionally a message, then optionally "notice".
std::vector<std::string> three_lines(std::string_view text) {
    constexpr std::size_t longest_note = 4096;
    std::vector<std::string> lines = split_lines(text.substr(0, longest_note));
    lines.resize(3);
    return lines;
}

}  // namespace

std::string to_app::heartbeat(const Heartbeat& beat) {
    constexpr int could_compute = 2;
    constexpr int computing = 3;
    std::string text = fmt::format("<heartbeat/><wss>{}</wss><max_wss>{}</max_wss>",
                                   beat.memory.count, beat.memory_limit.count);
    if (beat.is_network_suspended) text += "<network_suspended/>";
    if (beat.may_compute)
        text += fmt::format("<sporadic_ca>{}</sporadic_ca>",
                            *beat.may_compute ? computing : could_compute);
    return text;
}

AppStatus read_app_status(std::string_view message) {
    const auto number = [&](std::string_view tag) {
        return parse_number(between(message, tag, "<").value_or(""));
    };
    const auto seconds = [&](std::string_view tag) -> std::optional<Seconds> {
        const std::optional<double> value = number(tag);
        return value && *value >= 0 && *value <= most_app_seconds ? std::optional{Seconds{*value}}
                                                                  : std::nullopt;
    };
    AppStatus status{seconds("<current_cpu_time>"), seconds("<checkpoint_cpu_time>"), {}};
    // An app that has just resumed reports 0 until it first knows better.
    if (const auto done = number("<fraction_done>"); done > 0.0) {
        status.fraction_done = std::min(*done, 1.0);
    }
    const auto positive = [&](std::string_view tag, double most) {
        const std::optional<double> value = number(tag);
        return value > 0.0 && value <= most ? value : std::nullopt;
    };
    status.operations = {
        positive("<fpops_per_cpu_sec>", 1e30), positive("<fpops_cumulative>", 1e30),
        positive("<intops_per_cpu_sec>", 1e30), positive("<intops_cumulative>", 1e30)};
    status.waits_for_network = number("<want_network>") == 1.0;
    constexpr double want_compute = 2;
    if (const auto wish = number("<sporadic_ac>")) status.wants_to_compute = *wish == want_compute;
    if (const auto pid = positive("<other_pid>", 2e9)) status.other_pid = static_cast<int>(*pid);
    if (const auto bytes = positive("<wss>", static_cast<double>(most_stated_memory.count)))
        status.memory = Bytes{static_cast<std::int64_t>(*bytes)};
    return status;
}

// A manager hands these to a browser and to a remote desktop program.
AppViews read_app_views(std::string_view message, AppViews known) {
    const auto text = [&](std::string_view tag) {
        return plain_name(xml_unescape(trim(between(message, tag, "</").value_or(""))));
    };
    const std::string url = text("<web_graphics_url>");
    if (url.starts_with("http://") || url.starts_with("https://")) known.web_graphics_url = url;
    const std::string address = text("<remote_desktop_addr>");
    const auto is_plain = [](unsigned char c) {
        return std::isalnum(c) != 0 || contains(".:-[]", std::string(1, static_cast<char>(c)));
    };
    if (!address.empty() && address[0] != '-' && std::ranges::all_of(address, is_plain))
        known.remote_desktop = address;
    return known;
}

bool announces_trickle_up(std::string_view message) {
    return contains(message, "<have_new_trickle_up/>");
}

bool announces_upload(std::string_view message) {
    return contains(message, "<have_new_upload_file/>");
}

FinishNote read_finish_note(std::string_view text) {
    const std::vector<std::string> lines = three_lines(text);
    return {parse_integer(lines[0]).value_or(0), printable(trim(lines[1])),
            contains(lines[2], "notice")};
}

std::optional<TemporaryExit> read_temporary_exit(std::string_view text) {
    const std::vector<std::string> lines = three_lines(text);
    const std::optional<double> delay = parse_number(lines[0]);
    if (!delay) return std::nullopt;
    const std::string reason = plain_name(lines[1]);
    return TemporaryExit{std::clamp<Seconds>(Seconds{*delay}, {}, std::chrono::days{1}),
                         reason.empty() ? "its app asked for a pause" : reason,
                         contains(lines[2], "notice")};
}

std::optional<SlotRecord> read_slot_record(std::string text) {
    auto record =
        parse_record<SlotRecord>(std::move(text), "active_task", "slot record", slot_record_fields);
    if (!record) return std::nullopt;
    // The app can write this file too.
    Progress& progress = record->progress;
    for (Seconds* time : {&progress.checkpoint.cpu_time, &progress.checkpoint.elapsed})
        *time = std::clamp(*time, {}, Seconds{most_app_seconds});
    progress.checkpoint.fraction_done = std::clamp(progress.checkpoint.fraction_done, 0.0, 1.0);
    for (Bytes* peak : {&progress.peak_memory, &progress.peak_disk})
        *peak = std::clamp(*peak, {}, most_stated_memory);
    if (!is_plausible(progress.tally)) progress.tally = {};
    return *record;
}

std::string write_slot_record(const SlotRecord& record) {
    return record_text("active_task", record, slot_record_fields);
}

std::string job_log_line(const Task& task, Seconds estimate, double fpops_estimate, Time now) {
    return fmt::format("{:.0f} ue {:f} ct {:f} fe {:.0f} nm {} et {:f} es {}\n",
                       now.time_since_epoch().count(), estimate.count(),
                       task.final_cpu_time.count(), fpops_estimate, task.name,
                       task.final_elapsed.count(), task.status().exit_status);
}

}  // namespace divvy
