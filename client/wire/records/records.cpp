#include "wire/records/records.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "model/base/text.h"
#include "model/base/version.h"
#include "model/config/gpu.h"
#include "wire/records/fields.h"
#include "wire/xml/xml_tags.h"

namespace divvy {
namespace {

// A file's state as BOINC's fields have it.
struct StoredFileState {
    int status = 0;
    bool is_uploaded = false;
    std::string error;
    TransferRetry retry;

    FileState state() const {
        if (status < 0) return file_state::Failed{status, error};
        if (is_uploaded) return file_state::Uploaded{status == 1};
        return status == 1 ? FileState{file_state::Present{retry}} : file_state::Absent{retry};
    }
};

constexpr auto file_status = [](auto& io, auto& file, auto& stored) {
    io.field("status", stored.status);
    io.flag("uploaded", stored.is_uploaded);
    io.flag("signature_required", file.signature_required);
    io.flag("is_user_file", file.is_user_file);
    io.label("error_msg", stored.error);
    io.flag("download_gzipped", file.is_served_gzipped);
};

constexpr auto retry_fields = [](auto& io, auto& retry) {
    io.field("num_retries", retry.failures);
    io.field("first_request_time", retry.since);
    io.field("next_request_time", retry.not_before);
};

constexpr auto task_status = [](auto& io, auto& task, auto&& status, auto&& is_ready_to_report) {
    fields::task_assignment(io, task);
    fields::task_outcome(io, task, status);
    io.field("divvy_wall_time", task.final_wall);
    io.field("received_time", task.received);
    io.field("completed_time", status.completed);
    io.flag("ready_to_report", is_ready_to_report);
    io.flag("suspended_via_gui", task.suspended);
};

// Absent if they contradict each other. A failed download is reported in the state in which it
// failed, but with an exit status.
std::optional<TaskState> state_from(const ResultStatus& status, bool is_ready_to_report) {
    using enum ResultState;
    if (status.result < received || status.result > upload_failed) return std::nullopt;
    const bool is_under_way = status.result <= ready || status.result == uploading;
    if (is_under_way && is_ready_to_report && status.exit_status == 0) return std::nullopt;
    if (!is_under_way || is_ready_to_report) return task_state::ReadyToReport{status};
    if (status.result == uploading) return task_state::Uploading{};
    return status.result == ready ? TaskState{task_state::Ready{}} : task_state::Downloading{};
}

// A server may send any figures, and sums of these must not overflow.
void tidy_usage(double& cpus, double& flops, std::optional<GpuUse>& gpu) {
    cpus = std::round(std::clamp(cpus, 0.0, 1e5) * 1e6) / 1e6;
    flops = flops < 1 ? 0 : std::min(flops, 1e30);
    if (gpu && gpu->count.is_zero()) gpu.reset();
    if (gpu) gpu->type = known_gpu_type(gpu->type).value_or(gpu->type);
}

std::string_view unwrap_cdata(std::string_view text) {
    constexpr std::string_view open = "<![CDATA[\n";
    constexpr std::string_view close = "]]>";
    if (!text.starts_with(open) || !text.ends_with(close)) return text;
    return text.substr(open.size(), text.size() - open.size() - close.size());
}

}  // namespace

bool is_stored_record(std::string_view name) {
    constexpr auto names = std::to_array<std::string_view>(
        {"host_info", "time_stats", "net_stats", "project", "app", "file", "file_info",
         "app_version", "workunit", "result", "project_files", "active_task_set", "platform_name",
         "user_run_request", "user_gpu_request", "user_network_request", "host_venue", "proxy_info",
         "entry"});
    return std::ranges::find(names, name) != names.end();
}

File read_file_description(RecordReader& in) {
    File file;
    fields::file_description(in, file);
    bool is_output = false;
    in.flag("generated_locally", is_output);
    bool is_uploaded = false;
    in.flag("upload_when_present", is_uploaded);
    std::vector<std::string> urls;
    in.field("url", urls);
    for (std::string& url : urls) {
        const bool is_for_upload = is_output || is_uploaded || contains(url, "file_upload_handler");
        (is_for_upload ? file.upload_urls : file.download_urls).push_back(std::move(url));
    }
    in.field("sticky_lifetime", file.sticky_lifetime);
    std::vector<std::string> packed;
    in.field("gzipped_url", packed);
    file.is_served_gzipped = !packed.empty();
    if (file.is_served_gzipped) file.download_urls = packed;
    file.size = std::clamp(file.size, Bytes{}, most_stated_size);
    file.sticky_lifetime = std::min<Seconds>(file.sticky_lifetime, std::chrono::years{100});
    return file;
}

File read_stored_file(const XmlElement& element, Problems& problems) {
    RecordReader in{element, problems};
    File file = read_file_description(in);
    StoredFileState stored;
    file_status(in, file, stored);
    in.field("sticky_expire_time", file.sticky_until);
    in.record("persistent_file_xfer", stored.retry, retry_fields);
    file.state = stored.state();
    in.rest(file.unknown);
    return file;
}

void write_stored_file(XmlWriter& out, const File& file) {
    out.open("file");
    fields::file_description(out, file);
    const auto* const failed = std::get_if<file_state::Failed>(&file.state);
    const StoredFileState stored{file.status(), file.is<file_state::Uploaded>(),
                                 failed == nullptr ? "" : plain_name(failed->cause),
                                 file.backoff()};
    file_status(out, file, stored);
    if (file.sticky_until != Time{}) out.field("sticky_expire_time", file.sticky_until);
    if (stored.retry.failures > 0) {
        out.open("persistent_file_xfer");
        retry_fields(out, stored.retry);
        out.field("is_upload", file.awaits_upload());
        out.close();
    }
    out.rest(file.unknown);
    out.close();
}

Task read_stored_task(const XmlElement& element, Problems& problems) {
    RecordReader in{element, problems};
    Task task;
    ResultStatus status{ResultState::downloading};
    bool is_ready_to_report = false;
    task_status(in, task, status, is_ready_to_report);
    const std::optional<TaskState> state = state_from(status, is_ready_to_report);
    task.state = state ? *state : state_from(status, false).value_or(task_state::Downloading{});
    if (!state)
        problems.push_back(element.problem(
            Severity::warning, "Task " + task.name + " was in an impossible state, and goes on"));
    for (const XmlElement& errors : in.take("stderr_out"))
        task.stderr_text = unwrap_cdata(trim(errors.inner()));
    in.rest(task.unknown);
    return task;
}

void write_stored_task(XmlWriter& out, const Task& task) {
    out.open("result");
    task_status(out, task, task.status(), task.is_ready_to_report());
    out.verbatim("stderr_out", stderr_block(task.stderr_text));
    out.rest(task.unknown);
    out.close();
}

AppVersion read_app_version(const XmlElement& element, Problems& problems) {
    auto version = read_record<AppVersion>(element, problems, fields::app_version);
    tidy_usage(version.cpus, version.flops, version.gpu);
    if (std::optional<StatedNeeds>& needs = version.needs) {
        needs->least_memory = std::clamp(needs->least_memory, Bytes{}, most_stated_memory);
        for (int* units : {&needs->least_units, &needs->units_used})
            *units = std::clamp(*units, 0, 1'000'000);
    }
    version.gpu_memory = std::clamp(version.gpu_memory, Bytes{}, most_stated_memory);
    return version;
}

Workunit read_workunit(const XmlElement& element, Problems& problems) {
    auto workunit = read_record<Workunit>(element, problems, fields::workunit);
    if (workunit.overrides) {
        JobUsage& usage = workunit.overrides->usage;
        double cpus = usage.cpus.value_or(0);
        double flops = usage.flops.value_or(0);
        tidy_usage(cpus, flops, usage.gpu);
        usage.cpus = cpus > 0 ? std::optional{cpus} : std::nullopt;
        usage.flops = flops > 0 ? std::optional{flops} : std::nullopt;
    }
    workunit.fpops_estimate = std::max(workunit.fpops_estimate, 0.0);
    workunit.fpops_bound = std::max(workunit.fpops_bound, 0.0);
    workunit.memory_bound = std::clamp(workunit.memory_bound, Bytes{}, most_stated_memory);
    workunit.disk_bound = std::clamp(workunit.disk_bound, Bytes{}, most_stated_size);
    return workunit;
}

// Servers copy up to the first "</stderr_out>", whatever the CDATA block says. A line that looks
// like the start of a record is indented, or it could pass for one in a damaged file.
std::string stderr_block(std::string_view text) {
    if (text.empty()) return {};
    const std::string safe = replace_all(replace_all(printable_lines(text), "]]>", "]] >"),
                                         "</stderr_out>", "< /stderr_out>");
    std::string block = "<![CDATA[\n";
    for (const std::string& line : split_lines(safe)) {
        if (line.starts_with('<') && is_stored_record(tag_name_at(line, 0))) block += ' ';
        block.append(line).push_back('\n');
    }
    return block + "]]>";
}

void write_backoffs(XmlWriter& out, const std::map<std::string, WorkBackoff>& by_resource) {
    for (const auto& [resource, backoff] : by_resource) {
        for (const auto& [name, value] :
             {std::pair{"rsc_backoff_time", backoff.until.time_since_epoch()},
              {"rsc_backoff_interval", backoff.interval}}) {
            out.open(name);
            out.field("name", resource);
            out.field("value", value);
            out.close();
        }
    }
}

void write_client_version(XmlWriter& out) {
    out.field("core_client_major_version", boinc_major);
    out.field("core_client_minor_version", boinc_minor);
    out.field("core_client_release", boinc_release);
}

}  // namespace divvy
