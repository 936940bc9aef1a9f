#include "wire/server/reply_limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>

#include "model/base/text.h"
#include "wire/records/records.h"
#include "wire/state/account_file.h"

namespace divvy {
namespace {

constexpr std::size_t most_mirrors = 20;
// Linux passes no longer argument to a program.
constexpr std::size_t longest_command_line = 128 << 10;

// Stock BOINC may know these elements, and then has the buffer of a name for each one's text.
void drop_if_oversized(std::string& unknown) {
    constexpr std::size_t longest_unknown = 4096;
    std::size_t longest_text = 0;
    for (std::size_t at = unknown.find('>'); at != std::string::npos; at = unknown.find('>', at)) {
        const std::size_t begin = at + 1;
        at = std::min(unknown.find('<', begin), unknown.size());
        longest_text = std::max(longest_text, at - begin);
    }
    if (unknown.size() > longest_unknown || longest_text > longest_name) unknown.clear();
}

void trim_refs(std::vector<FileRef>& refs) {
    for (FileRef& ref : refs) drop_if_oversized(ref.unknown);
}

// An output that lost its last URL would be taken for one that need not be uploaded.
std::optional<std::string> defect_of(File& file) {
    for (std::vector<std::string>* urls : {&file.download_urls, &file.upload_urls}) {
        std::erase(*urls, "");
        const bool had_any = !urls->empty();
        std::erase_if(*urls,
                      [](const std::string& url) { return !is_plain_name(url, longest_url); });
        if (had_any && urls->empty()) return "its URL is too long or has a control character";
        urls->resize(std::min(urls->size(), most_mirrors));
    }
    if (is_usable_signature(file.signature) && is_usable_signature(file.upload_certificate))
        return std::nullopt;
    return "its signature is too long or holds XML";
}

void limit_work(SchedulerReply& reply, std::vector<std::string>& refusals) {
    const auto refuse = [&](std::string_view kind, std::string_view name, std::string_view cause) {
        refusals.push_back(fmt::format("{} {}: {}", kind, plain_name(name), cause));
        return true;
    };
    std::vector<File> files;
    for (File& file : reply.catalog.files) {
        if (const auto defect = defect_of(file)) {
            refuse("file", file.name, *defect);
        } else {
            files.push_back(std::move(file));
        }
    }
    reply.catalog.files = std::move(files);
    std::erase_if(reply.catalog.versions, [&](const AppVersion& version) {
        return version.command_line.size() > longest_command_line &&
               refuse("app", version.app_name, "its command line is too long");
    });
    std::erase_if(reply.workunits, [&](const Workunit& workunit) {
        return std::max(workunit.command_line.size(),
                        workunit.overrides.or_blank().command_line.size()) > longest_command_line &&
               refuse("workunit", workunit.name, "its command line is too long");
    });

    for (App& app : reply.catalog.apps) drop_if_oversized(app.unknown);
    for (AppVersion& version : reply.catalog.versions) {
        drop_if_oversized(version.unknown);
        trim_refs(version.files);
    }
    for (Workunit& workunit : reply.workunits) {
        drop_if_oversized(workunit.unknown);
        trim_refs(workunit.inputs);
    }
    for (Task& task : reply.tasks) trim_refs(task.outputs);
    if (reply.own_files) trim_refs(*reply.own_files);
}

void limit_account(SchedulerReply& reply, std::vector<std::string>& refusals) {
    const auto is_too_long = [&](std::string_view name, const std::string& block) {
        if (block.size() <= longest_block) return false;
        refusals.push_back(
            fmt::format("<{}>: it is longer than the limit of {} KiB", name, longest_block >> 10));
        return true;
    };
    if (is_too_long("project_preferences", reply.project_preferences.value_or("")))
        reply.project_preferences.reset();
    if (is_too_long("gui_urls", reply.links.value_or(""))) reply.links.reset();
    if (is_too_long("global_preferences", reply.global_preferences))
        reply.global_preferences.clear();
    if (!is_usable_signature(reply.code_sign_key)) {
        refusals.emplace_back("a signing key: it is too long or holds XML");
        reply.code_sign_key.clear();
    }
    if (!reply.project_url.empty() && !is_plain_name(reply.project_url, longest_project_url)) {
        refusals.emplace_back("a new URL: it is too long or has a control character");
        reply.project_url.clear();
    }
    std::vector<std::string>& copies = reply.trickle_up_urls;
    std::erase_if(copies, [](const std::string& url) { return !is_plain_name(url); });
    copies.resize(std::min(copies.size(), most_mirrors));
    std::vector<std::string>& resources = reply.resources_without_apps;
    resources.resize(std::min(resources.size(), most_resources));
}

}  // namespace

Result<> check_record_counts(const XmlElement& root) {
    constexpr auto limits = std::to_array<std::pair<std::string_view, std::size_t>>({
        {"account", 1000},
        {"app", 1000},
        {"app_version", 1000},
        {"trickle_down", 1000},
        {"workunit", 50'000},
        {"result", 50'000},
        {"file_info", 200'000},
    });
    const std::vector<XmlElement> records = root.children();
    for (const auto& [name, most] : limits) {
        const auto is_one = [wanted = name](const XmlElement& record) { return record.is(wanted); };
        if (records.size() <= most ||
            static_cast<std::size_t>(std::ranges::count_if(records, is_one)) <= most)
            continue;
        return failure(
            "{}",
            root.problem(Severity::error,
                         fmt::format("it has more than the limit of {} <{}> elements", most, name))
                .text());
    }
    return {};
}

bool is_usable_signature(std::string_view text) {
    constexpr std::size_t longest_signature = 4000;
    return text.size() <= longest_signature && text.find_first_of("<&") == std::string_view::npos;
}

std::vector<std::string> keep_within_limits(SchedulerReply& reply) {
    reply.request_delay = std::clamp<Seconds>(reply.request_delay, {}, std::chrono::days{1});
    reply.next_contact_delay =
        std::clamp<Seconds>(reply.next_contact_delay, {}, std::chrono::days{365});
    std::vector<std::string> refusals;
    limit_account(reply, refusals);
    limit_work(reply, refusals);
    return refusals;
}

}  // namespace divvy
