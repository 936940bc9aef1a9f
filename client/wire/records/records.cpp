#include "wire/records/records.h"

#include <algorithm>

#include "model/base/text.h"
#include "model/base/version.h"
#include "model/config/gpu.h"
#include "wire/records/fields.h"

namespace divvy {
namespace {

constexpr auto file_status = [](auto& io, auto& file) {
    io.field("status", file.status);
    io.flag("uploaded", file.uploaded);
    io.flag("signature_required", file.signature_required);
    io.flag("is_user_file", file.is_user_file);
    io.field("error_msg", file.error);
    io.flag("download_gzipped", file.is_served_gzipped);
};

constexpr auto retry_fields = [](auto& io, auto& retry) {
    io.field("num_retries", retry.failures);
    io.field("first_request_time", retry.since);
    io.field("next_request_time", retry.not_before);
};

constexpr auto task_status = [](auto& io, auto& task) {
    fields::task_assignment(io, task);
    fields::task_outcome(io, task);
    io.field("received_time", task.received);
    io.field("completed_time", task.completed);
    io.flag("ready_to_report", task.ready_to_report);
    io.flag("suspended_via_gui", task.suspended);
};

std::string_view unwrap_cdata(std::string_view text) {
    constexpr std::string_view open = "<![CDATA[\n";
    constexpr std::string_view close = "]]>";
    if (!text.starts_with(open) || !text.ends_with(close)) return text;
    return text.substr(open.size(), text.size() - open.size() - close.size());
}

}  // namespace

File read_file_description(RecordReader& in) {
    File file;
    fields::file_description(in, file);
    bool is_output = false;
    in.flag("generated_locally", is_output);
    bool is_uploaded = false;
    in.flag("upload_when_present", is_uploaded);
    in.field("url", is_output || is_uploaded ? file.upload_urls : file.download_urls);
    in.field("sticky_lifetime", file.sticky_lifetime);
    std::vector<std::string> packed;
    in.field("gzipped_url", packed);
    file.is_served_gzipped = !packed.empty();
    if (file.is_served_gzipped) file.download_urls = packed;
    return file;
}

File read_stored_file(const XmlElement& element, Problems& problems) {
    RecordReader in{element, problems};
    File file = read_file_description(in);
    file_status(in, file);
    in.field("sticky_expire_time", file.sticky_until);
    in.record("persistent_file_xfer", file.retry, retry_fields);
    in.rest(file.unknown);
    return file;
}

void write_stored_file(XmlWriter& out, const File& file) {
    out.open("file");
    fields::file_description(out, file);
    file_status(out, file);
    if (file.sticky_until != Time{}) out.field("sticky_expire_time", file.sticky_until);
    if (file.retry.failures > 0) {
        out.open("persistent_file_xfer");
        retry_fields(out, file.retry);
        out.field("is_upload", file.awaits_upload());
        out.close();
    }
    out.rest(file.unknown);
    out.close();
}

Task read_stored_task(const XmlElement& element, Problems& problems) {
    RecordReader in{element, problems};
    Task task;
    task_status(in, task);
    in.verbatim("stderr_out", task.stderr_text);
    task.stderr_text = std::string{unwrap_cdata(task.stderr_text)};
    in.rest(task.unknown);
    return task;
}

void write_stored_task(XmlWriter& out, const Task& task) {
    out.open("result");
    task_status(out, task);
    out.verbatim("stderr_out", stderr_block(task.stderr_text));
    out.rest(task.unknown);
    out.close();
}

AppVersion read_app_version(const XmlElement& element, Problems& problems) {
    auto version = read_record<AppVersion>(element, problems, fields::app_version);
    if (version.gpu && version.gpu->count.is_zero()) version.gpu.reset();
    if (version.gpu)
        version.gpu->type = known_gpu_type(version.gpu->type).value_or(version.gpu->type);
    // A server may send any figures, and sums of these must not overflow.
    version.cpus = std::clamp(version.cpus, 0.0, 1e5);
    version.gpu_memory = std::clamp(version.gpu_memory, Bytes{}, most_stated_memory);
    return version;
}

// Servers copy up to the first "</stderr_out>", whatever the CDATA block says.
std::string stderr_block(std::string_view text) {
    if (text.empty()) return {};
    std::string safe = replace_all(std::string{text}, "]]>", "]] >");
    safe = replace_all(std::move(safe), "</stderr_out>", "< /stderr_out>");
    std::ranges::replace(safe, '\0', ' ');
    return "<![CDATA[\n" + safe + (safe.ends_with('\n') ? "]]>" : "\n]]>");
}

void write_client_version(XmlWriter& out) {
    out.field("core_client_major_version", boinc_major);
    out.field("core_client_minor_version", boinc_minor);
    out.field("core_client_release", boinc_release);
}

}  // namespace divvy
