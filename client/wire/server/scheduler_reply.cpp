#include "wire/server/scheduler_reply.h"

#include <algorithm>

#include "model/base/text.h"
#include "model/config/gpu.h"
#include "wire/records/fields.h"
#include "wire/records/notices.h"
#include "wire/records/records.h"
#include "wire/server/reply_limits.h"

namespace divvy {
namespace {

std::vector<std::string> names_in(const std::vector<XmlElement>& elements) {
    std::vector<std::string> names;
    names.reserve(elements.size());
    for (const XmlElement& element : elements) names.push_back(element.child("name").text());
    return names;
}

Trickle read_trickle(const XmlElement& element) {
    const std::string_view text = element.inner();
    const auto value = [&](std::string_view open) { return between(text, open, "<").value_or(""); };
    const std::size_t header_end = text.find("</time>");
    return {xml_unescape(trim(value("<result_name>"))),
            Time{Seconds{std::clamp(parse_number(value("<time>")).value_or(0), 0.0, 1e12)}},
            std::string{
                trim(header_end == std::string_view::npos ? text : text.substr(header_end + 7))}};
}

void read_account_facts(RecordReader& in, const XmlElement& root, SchedulerReply& reply) {
    in.field("master_url", reply.project_url);
    in.label("project_name", reply.project_name);
    in.field("hostid", reply.host_id);
    in.verbatim("code_sign_key", reply.code_sign_key);
    in.verbatim("code_sign_key_signature", reply.code_sign_key_signature);
    // A reply that refuses the request says nothing of the user.
    if (root.child("user_name") || root.child("userid")) {
        fields::user_info(in, reply.user_info.emplace());
    }
    in.label("symstore", reply.symbol_store);
    if (root.child("project_preferences")) {
        in.verbatim("project_preferences", reply.project_preferences.emplace());
    }
    if (root.child("gui_urls")) in.verbatim("gui_urls", reply.links.emplace());
    in.verbatim("global_preferences", reply.global_preferences);
    for (const XmlElement& list : in.take("rss_feeds")) reply.feeds = read_feeds(list.outer());
    in.label("no_rsc_apps", reply.resources_without_apps);
    for (std::string& type : reply.resources_without_apps)
        type = known_gpu_type(type).value_or(type);
    // Old servers say the same with these.
    for (const auto& [name, type] :
         {std::pair<const char*, std::string_view>{"no_cpu_apps", cpu_resource},
          {"no_cuda_apps", nvidia_type},
          {"no_ati_apps", amd_type}}) {
        bool has_none = false;
        in.flag(name, has_none);
        if (has_none && std::ranges::count(reply.resources_without_apps, type) == 0)
            reply.resources_without_apps.emplace_back(type);
    }
}

// A server that knows of the project's slice gives the speed on that. Divvy keeps the speed on the
// whole card, as the slice may change.
AppVersion read_offered_version(const XmlElement& element, Problems& problems) {
    AppVersion version = read_app_version(element, problems);
    if (const XmlElement needs = element.child("divvy_needs")) {
        Share share;
        RecordReader{needs, problems}.field("divvy_flops_share", share);
        if (share > Share{} && share < Share::whole())
            version.flops = std::min(version.flops / share.fraction(), 1e30);
    }
    return version;
}

void read_work(RecordReader& in, SchedulerReply& reply, Problems& problems) {
    in.record("app", reply.catalog.apps, fields::app);
    in.record("file_info", reply.catalog.files,
              [](RecordReader& file_in, File& file) { file = read_file_description(file_in); });
    for (const XmlElement& element : in.take("app_version")) {
        reply.catalog.versions.push_back(read_offered_version(element, problems));
    }
    for (const XmlElement& list : in.take("project_files")) {
        RecordReader{list, problems}.record("file_ref", reply.own_files.emplace(),
                                            fields::file_ref);
    }
    in.field("delete_file_info", reply.to_delete);
    for (const XmlElement& element : in.take("workunit"))
        reply.workunits.push_back(read_workunit(element, problems));
    in.record("result", reply.tasks, fields::task_assignment);
    reply.acknowledged = names_in(in.take("result_ack"));
    reply.to_abort = names_in(in.take("result_abort"));
    reply.to_abort_if_not_started = names_in(in.take("result_abort_if_not_started"));
}

}  // namespace

std::vector<std::string> scheduler_urls_in(std::string_view master_page) {
    constexpr std::size_t most_schedulers = 16;
    std::vector<std::string> urls;
    for (const auto& [open, close] :
         {std::pair<std::string_view, std::string_view>{"<scheduler>", "</scheduler>"},
          {R"(<link rel="boinc_scheduler" href=")", "\""}}) {
        std::string_view rest = master_page;
        while (const std::optional<std::string_view> found = between(rest, open, close)) {
            const std::string_view url = trim(*found);
            if (urls.size() < most_schedulers && is_plain_name(url) &&
                std::ranges::count(urls, url) == 0)
                urls.emplace_back(url);
            rest.remove_prefix(found->data() + found->size() - rest.data());
        }
    }
    return urls;
}

Result<Parsed<SchedulerReply>> read_scheduler_reply(std::string text) {
    const auto document =
        XmlDocument::from_server(std::move(text), "scheduler_reply", "scheduler reply");
    if (!document) return error_of(document);
    if (const Result<> counted = check_record_counts(document->root()); !counted)
        return error_of(counted);

    Parsed<SchedulerReply> result;
    SchedulerReply& reply = result.value;
    RecordReader in{document->root(), result.problems};
    for (const XmlElement& element : in.take("message")) {
        if (element.text().empty()) continue;
        reply.messages.push_back(element.text());
        if (element.attribute("priority") == "notice") reply.notices.push_back(element.text());
    }
    in.field("request_delay", reply.request_delay);
    in.field("next_rpc_delay", reply.next_contact_delay);
    in.flag("project_is_down", reply.project_is_down);
    in.flag("ended", reply.has_ended);
    in.flag("send_full_workload", reply.wants_workload);
    in.field("send_job_log", reply.job_log_wanted_since);
    in.flag("non_cpu_intensive", reply.non_cpu_intensive);
    in.flag("strict_memory_bound", reply.has_strict_memory_bound);
    for (const XmlElement& list : in.take("trickle_up_urls"))
        RecordReader{list, result.problems}.field("url", reply.trickle_up_urls);
    in.flag("message_ack", reply.trickles_acknowledged);
    for (const XmlElement& element : in.take("trickle_down")) {
        reply.trickles.push_back(read_trickle(element));
    }
    read_account_facts(in, document->root(), reply);
    read_work(in, reply, result.problems);
    for (const std::string& refusal : keep_within_limits(reply))
        result.problems.push_back(document->root().problem(Severity::error, "refused " + refusal));
    return result;
}

}  // namespace divvy
