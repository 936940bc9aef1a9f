#include "wire/state/state_file.h"

#include <algorithm>
#include <iterator>

#include "model/base/names.h"
#include "wire/records/fields.h"
#include "wire/records/host_info.h"
#include "wire/records/own_fields.h"
#include "wire/records/records.h"
#include "wire/xml/xml_tags.h"

namespace divvy {
namespace {

constexpr auto project_contact = [](auto& io, auto& project) {
    fields::project_status(io, project);
    io.field("scheduler_url", project.scheduler_urls);
    io.field("trickle_up_url", project.trickle_up_urls);
    io.field("divvy_former_url", project.former_urls);
    io.field("divvy_listed_url", project.listed_url);
    io.verbatim("code_sign_key", project.code_sign_key);
    fields::totals(io, project.totals);
    io.field("ams_resource_share_new", project.ams_resource_share);
    io.label("no_rsc_ams", project.resources_refused_by_manager);
    io.field("send_job_log", project.job_log_wanted_since);
    io.flag("send_full_workload", project.wants_workload);
};

constexpr auto progress_fields = [](auto& io, auto& progress) {
    io.field("slot", progress.slot);
    io.field("checkpoint_cpu_time", progress.checkpoint.cpu_time);
    io.field("checkpoint_elapsed_time", progress.checkpoint.elapsed);
    io.field("checkpoint_fraction_done", progress.checkpoint.fraction_done);
    io.field("current_cpu_time", progress.current.cpu_time);
    io.field("working_set_size", progress.memory);
    fields::tally(io, progress.tally);
    io.ignore({"project_master_url", "result_name", "active_task_state", "app_version_num"});
    io.rest(progress.unknown);
};

constexpr auto uptime_fields = [](auto& io, auto& uptime) {
    fields::availability(io, uptime);
    io.field("last_update", uptime.as_of);
    io.field("previous_uptime", uptime.session.on);
    io.field("session_active_duration", uptime.session.computing);
    io.field("session_gpu_active_duration", uptime.session.gpu_computing);
    io.field("total_start_time", uptime.first_start);
    io.field("total_duration", uptime.total.on);
    io.field("total_active_duration", uptime.total.computing);
    io.field("total_gpu_active_duration", uptime.total.gpu_computing);
    io.rest(uptime.unknown);
};

constexpr auto mode_fields = [](auto& io, auto& state) {
    io.field("user_run_request", state.run_mode.lasting);
    io.field("user_gpu_request", state.gpu_mode.lasting);
    io.field("user_network_request", state.network_mode.lasting);
    io.label("host_venue", state.venue);
};

Project read_stored_project(const XmlElement& element, Problems& problems) {
    RecordReader in{element, problems};
    Project project;
    project_contact(in, project);
    for (const XmlElement& entry : in.take("rsc_backoff_time")) {
        RecordReader{entry, problems}.field("value",
                                            project.work_backoff[entry.child("name").text()].until);
    }
    for (const XmlElement& entry : in.take("rsc_backoff_interval")) {
        RecordReader{entry, problems}.field(
            "value", project.work_backoff[entry.child("name").text()].interval);
    }
    in.rest(project.unknown);
    project.url = canonical_url(project.url);
    return project;
}

// The records of a project that is listed twice all go to the first entry.
Project& add_project(const XmlElement& element, State& state, Problems& problems) {
    Project project = read_stored_project(element, problems);
    Project* const known = state.project(project.url);
    if (known == nullptr) return state.projects.emplace_back(std::move(project));
    problems.push_back(element.problem(
        Severity::warning, fmt::format("{} is listed twice; the two are joined", project.url)));
    known->rpc_seqno = std::max(known->rpc_seqno, project.rpc_seqno);
    return *known;
}

// Where a record of a project lies in the file, and whose it is.
struct WrittenRecord {
    TextSpan span;
    const Project* project = nullptr;
};

void write_stored_project(XmlWriter& out, const Project& project,
                          std::vector<WrittenRecord>& records) {
    const auto add = [&](auto write) {
        const std::size_t begin = out.position();
        write();
        records.push_back({{begin, out.position()}, &project});
    };
    add([&] {
        out.open("project");
        project_contact(out, project);
        write_backoffs(out, project.work_backoff);
        out.rest(project.unknown);
        out.close();
    });
    for (const App& app : project.apps) add([&] { out.record("app", app, fields::app); });
    for (const auto& entry : project.files) add([&] { write_stored_file(out, entry.second); });
    for (const AppVersion& version : project.versions)
        add([&] { out.record("app_version", version, fields::app_version); });
    for (const auto& entry : project.workunits)
        add([&] { out.record("workunit", entry.second, fields::workunit); });
    for (const Task& task : project.tasks) add([&] { write_stored_task(out, task); });
    if (project.own_files.empty()) return;
    add([&] {
        out.open("project_files");
        out.record("file_ref", project.own_files, fields::file_ref);
        out.close();
    });
}

// The file is flat: these records belong to the <project> that comes before them.
bool read_into_project(const XmlElement& element, Project& project, Problems& problems) {
    if (element.is("app")) {
        project.apps.push_back(read_record<App>(element, problems, fields::app));
    } else if (element.is("file") || element.is("file_info")) {
        File file = read_stored_file(element, problems);
        project.files.emplace_hint(project.files.end(), std::string{file.name}, std::move(file));
    } else if (element.is("app_version")) {
        project.versions.push_back(read_app_version(element, problems));
    } else if (element.is("workunit")) {
        Workunit workunit = read_workunit(element, problems);
        project.workunits.emplace_hint(project.workunits.end(), std::string{workunit.name},
                                       std::move(workunit));
    } else if (element.is("result")) {
        project.tasks.push_back(read_stored_task(element, problems));
    } else if (element.is("project_files")) {
        RecordReader{element, problems}.record("file_ref", project.own_files, fields::file_ref);
    } else {
        return false;
    }
    return true;
}

void read_active_task(const XmlElement& element, State& state, Problems& problems) {
    Task* const task = state.task(
        {element.child("project_master_url").text(), element.child("result_name").text()});
    if (task == nullptr || !task->has_work_left()) return;
    auto progress = read_record<Progress>(element, problems, progress_fields);
    progress.current = progress.checkpoint;
    progress.peak_memory = progress.memory;
    task->waiting()->progress = progress;
}

void write_active_tasks(XmlWriter& out, const State& state) {
    out.open("active_task_set");
    for (const Project& project : state.projects) {
        for (const Task& task : project.tasks) {
            if (task.progress() == nullptr) continue;
            out.open("active_task");
            out.field("project_master_url", project.url);
            out.field("result_name", task.name);
            out.field("active_task_state", 0);
            out.field("app_version_num", task.version_num);
            progress_fields(out, *task.progress());
            out.close();
        }
    }
    out.close();
}

std::string state_text(const State& state, std::span<const Gpu> gpus,
                       std::vector<WrittenRecord>& records) {
    XmlWriter out{"client_state"};
    write_host_info(out, state.host, gpus);
    out.record("time_stats", state.uptime, uptime_fields);
    out.record("net_stats", state.bandwidth, fields::bandwidth);
    for (const Project& project : state.projects) write_stored_project(out, project, records);
    write_active_tasks(out, state);
    out.field("platform_name", state.host.platform);
    write_client_version(out);
    mode_fields(out, state);
    if (state.proxy.is_set()) out.record("proxy_info", state.proxy, fields::proxy);
    out.rest(state.unknown);
    return out.finish();
}

XmlDocument::Loaded parse_state(std::string text, const std::string& file) {
    XmlDocument::Loaded document = XmlDocument::from_disk(std::move(text), "client_state", file);
    if (!document) return document;
    for (const XmlElement& record : document->root().children()) {
        if (!record.loose_text() || record.children().empty()) continue;
        return tl::unexpected<Problem>{
            record.problem(Severity::error, fmt::format("this <{}> is damaged", record.name()))};
    }
    return document;
}

// Whether the parser finds just these records in their part of the file.
bool reads_back(std::string_view text, std::span<const WrittenRecord> records) {
    const std::size_t begin = records.front().span.begin;
    const auto document =
        parse_state(fmt::format("<client_state>{}</client_state>",
                                text.substr(begin, records.back().span.end - begin)),
                    "");
    return document && document->root().children().size() == records.size();
}

// The file is parsed a part at a time, as the tree of a long queue takes much memory.
std::vector<WrittenRecord> unreadable_among(std::span<const WrittenRecord> records,
                                            std::string_view text) {
    constexpr std::size_t at_a_time = 100;
    std::vector<WrittenRecord> unreadable;
    for (std::size_t first = 0; first < records.size(); first += at_a_time) {
        const auto part = records.subspan(first, std::min(at_a_time, records.size() - first));
        if (reads_back(text, part)) continue;
        std::ranges::copy_if(part, std::back_inserter(unreadable),
                             [&](const WrittenRecord& record) {
                                 return !reads_back(text, {&record, 1});
                             });
    }
    return unreadable;
}

}  // namespace

Result<Parsed<State>> read_state(std::string text, const std::string& file) {
    const auto document = parse_state(std::move(text), file);
    if (!document) return error_of(document);
    return read_state_records(document->root());
}

Parsed<State> read_state_records(const XmlElement& root) {
    Parsed<State> result;
    State& state = result.value;
    Problems& problems = result.problems;
    RecordReader in{root, problems};
    in.record("host_info", state.host, [](RecordReader& host_in, Host& host) {
        fields::host(host_in, host);
        host_in.ignore({"coprocs", "n_usable_coprocs", "opencl_cpu_prop"});
        host_in.rest(host.unknown);
    });
    in.record("time_stats", state.uptime, uptime_fields);
    in.record("net_stats", state.bandwidth, fields::bandwidth);
    in.record("proxy_info", state.proxy, fields::proxy);
    in.field("platform_name", state.host.platform);
    mode_fields(in, state);
    in.ignore({"core_client_major_version", "core_client_minor_version", "core_client_release"});
    const std::vector<XmlElement> active_sets = in.take("active_task_set");

    Project* owner = nullptr;
    for (const XmlElement& element : in.unread()) {
        if (element.is("project")) {
            owner = &add_project(element, state, problems);
        } else if (owner != nullptr && read_into_project(element, *owner, problems)) {
            continue;
        } else if (is_stored_record(lower_case(element.name()))) {
            problems.push_back(element.problem(
                Severity::warning,
                fmt::format("this <{}> belongs to no project, and is dropped", element.name())));
        } else if (const std::string kept = unknown_element_text(element); !kept.empty()) {
            state.unknown.append(kept).push_back('\n');
        }
    }
    for (Project& project : state.projects) {
        for (Task& task : project.tasks) project.link(task);
    }
    for (const XmlElement& set : active_sets) {
        for (const XmlElement& element : set.children("active_task")) {
            read_active_task(element, state, problems);
        }
    }
    return result;
}

std::string write_state(const State& state, std::span<const Gpu> gpus) {
    std::vector<WrittenRecord> records;
    return state_text(state, gpus, records);
}

Result<Parsed<std::string>> write_checked_state(const State& state, std::span<const Gpu> gpus) {
    std::vector<WrittenRecord> records;
    Parsed<std::string> written{state_text(state, gpus, records)};
    std::string& text = written.value;
    const auto frame = parse_state(records.empty() ? text
                                                   : text.substr(0, records.front().span.begin) +
                                                         text.substr(records.back().span.end),
                                   state_file);
    if (!frame) return failure("the state would not read back: {}", frame.error().cause);

    std::vector<WrittenRecord> unreadable = unreadable_among(records, text);
    std::ranges::reverse(unreadable);
    for (const WrittenRecord& record : unreadable) {
        auto [begin, end] = record.span;
        const std::string kind{tag_name_at(text, begin)};
        // Without their <project>, its records would go to the one before.
        if (kind == "project")
            return failure("the record of {} would not read back", record.project->url);
        written.problems.push_back(
            {Severity::error, state_file, 0,
             fmt::format("a <{}> of {} would not read back, and is not stored", kind,
                         record.project->url)});
        text.erase(begin, end - begin);
    }
    return written;
}

}  // namespace divvy
