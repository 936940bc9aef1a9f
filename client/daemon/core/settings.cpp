#include "daemon/core/settings.h"

#include <algorithm>

#include "daemon/core/damaged_files.h"
#include "datadir/project_files.h"
#include "host/computer/cpu_allowance.h"
#include "host/computer/host_facts.h"
#include "host/system/files.h"
#include "model/base/text.h"
#include "model/config/gpu_names.h"
#include "plan/gpu/config_check.h"
#include "plan/gpu/gpu_choice.h"
#include "plan/gpu/gpu_report.h"
#include "view/gpu_text.h"
#include "wire/config/app_config_file.h"
#include "wire/config/cc_config.h"
#include "wire/config/policy_edit.h"
#include "wire/config/preferences.h"
#include "wire/records/host_info.h"
#include "wire/state/coproc_info.h"
#include "wire/state/own_files.h"
#include "wire/xml/xml.h"

namespace divvy {
namespace {

constexpr const char* last_good_file = "divvy_last_good_config.xml";

Result<const Gpu*> find_gpu(std::span<const Gpu> gpus, const std::string& name) {
    if (name.empty()) return nullptr;
    const std::size_t split = name.find_last_of(": ");
    const std::optional<int> number = parse_integer(name.substr(split + 1));
    const std::string type = number && split == std::string::npos ? "" : name.substr(0, split);
    const DeviceMatch by_id{.id = name};
    const DeviceMatch by_number{.type = known_gpu_type(type).value_or(type), .number = number};

    std::vector<const Gpu*> found;
    std::vector<std::string> all;
    for (const Gpu& gpu : gpus) {
        const bool is_well_formed = number || split == std::string::npos;
        if (by_id.matches(gpu) || (is_well_formed && by_number.matches(gpu))) found.push_back(&gpu);
        all.push_back(fmt::format("{}:{}", for_people(gpu.type), gpu.number));
    }
    if (found.size() == 1) return found.front();
    return failure("{} device \"{}\"; this computer has {}",
                   found.empty() ? "unknown" : "more than one", name,
                   all.empty() ? "no GPU" : join(all, ", "));
}

Result<std::string> find_project_url(const State& state, const std::string& name) {
    if (const Project* project = state.project(name)) return project->url;
    std::vector<std::string> all;
    for (const Project& project : state.projects) {
        if (equal_ignoring_case(project.name, name)) return project.url;
        all.push_back(project.url);
    }
    return failure("no project \"{}\" is attached; there {}", name,
                   all.empty() ? "are none" : "are " + join(all, ", "));
}

}  // namespace

void Settings::read_all() {
    State& state = store_.edit(Change::circumstance);
    state.host.topology = read_topology();
    refresh_host(state.host, store_.dir().root());
    for (Project& project : state.projects) {
        if (path_exists(store_.dir().project(project.url) / app_config_file)) {
            log_.info(project, "Found app_config.xml");
        }
        const int before = log_.last_number();
        log_.report(load_app_config(store_.dir(), project));
        log_.withdraw_mended(
            fmt::format("projects/{}/{}", project_folder_name(project.url), app_config_file),
            before);
    }
    read_config();
}

void Settings::read_config(const Problems& told) {
    const int before = log_.last_number();
    Config& config = inputs_.edit().config = config_in_force(told);
    log_.withdraw_mended(cc_config_file, before, problems_);
    config.policy.temporary = temporary_;
    adjust_(config);
    choose_among_devices();
    ++reading_.number;
    if (on_read) on_read();
    if (on_any_read) on_any_read();
}

void Settings::use_devices(std::vector<Device> devices) {
    devices_ = std::move(devices);
    choose_among_devices();
}

void Settings::choose_among_devices() {
    inputs_.edit().gpus = choose_gpus(devices_, inputs_->config);
    store_.edit(Change::measurement).host.opencl_cpus = opencl_cpus_among(devices_);

    std::vector<std::string> lines;
    for (const Gpu& gpu : inputs_->gpus) {
        const GpuReport report = describe_gpu(gpu);
        lines.push_back(fmt::format("{}: {}; {}", gpu.is_declared() ? "Declared" : "OpenCL",
                                    gpu_title(report), join(gpu_facts(report), "; ")));
    }
    if (lines.empty()) lines.emplace_back("No usable GPUs found");
    if (lines != gpu_lines_) {
        for (const std::string& line : lines) log_.info(line);
        const Result<> listed =
            replace_file(store_.dir() / coproc_info_file, write_coproc_info(inputs_->gpus),
                         Access::anyone_reads, Durability::cached);
        if (!listed) log_.error(listed.error());
    }
    gpu_lines_ = lines;
}

Config Settings::config_in_force(const Problems& told) {
    const Path last_good = store_.dir() / last_good_file;
    const Result<std::string> text = read_file_if_present(store_.dir() / cc_config_file);
    if (!text) log_.alert(text.error());
    if (size_of_file(store_.dir() / cc_config_file) == Bytes{0})
        log_.alert("cc_config.xml:1: the file is empty, so nothing is set");
    Parsed<Config> parsed = read_cc_config(text.value_or(""));
    Config adjusted = parsed.value;
    adjust_(adjusted);
    const Problems misfits =
        check_config(adjusted, choose_gpus(devices_, adjusted), store_.state(), cc_config_file);
    parsed.problems.insert(parsed.problems.end(), misfits.begin(), misfits.end());
    log_.report(parsed.problems, told);
    problems_ = parsed.problems;
    reading_ = {reading_.number, text.value_or("")};
    if (!text) reading_.errors.push_back(text.error());
    for (const Problem& problem : parsed.problems) {
        if (problem.severity == Severity::error) reading_.errors.push_back(problem.text());
    }

    if (text && !has_error(parsed.problems)) {
        if (text->empty()) {
            remove_path(last_good);
        } else if (read_file(last_good) != text) {
            // The file may hold a proxy's password.
            log_.note_save(last_good, replace_file(last_good, *text, Access::owner_only));
        }
        return parsed.value;
    }
    const Result<std::string> earlier = read_file(last_good);
    if (reading_.number == 0 && !earlier) {
        log_.alert("cc_config.xml has errors; defaults are used for what is wrong");
        return parsed.value;
    }
    log_.alert("cc_config.xml has errors; the last good settings stay in force");
    return reading_.number > 0 ? inputs_->config : read_cc_config(*earlier).value;
}

bool Settings::has_unread_edit() const {
    return text_of_file(store_.dir() / cc_config_file) != reading_.text;
}

void Settings::read_preferences() {
    const int before = log_.last_number();
    log_.report(load_preferences(store_.dir(), store_.state(), inputs_.edit().preferences));
    for (const char* file : {web_preferences_file, own_preferences_file})
        log_.withdraw_mended(file, before);
    store_.measure_disk();
    if (on_any_read) on_any_read();
}

// A date in the future would keep every later change out. A day is allowed for wrong clocks.
bool Settings::offer_web_preferences(const std::string& file, bool overrules) {
    const Preferences offered = read_web_preferences(file, "").value;
    const Time known = std::min(inputs_->preferences.modified, wall_clock());
    const Path path = store_.dir() / web_preferences_file;
    if (offered.source.empty() || offered.modified > wall_clock() + std::chrono::days{1} ||
        (!overrules && offered.modified <= known) || read_file(path) == file) {
        return false;
    }
    if (const auto old =
            XmlDocument::from_user(text_of_file(path), "global_preferences", web_preferences_file);
        !old && size_of_file(path) > Bytes{}) {
        keep_copy_of_damaged(path, old.error().text(), log_);
    }
    const Result<> saved = replace_file(path, file);
    log_.note_save(path, saved);
    if (!saved) return false;
    log_.info("New computing preferences from " + offered.source);
    read_preferences();
    return true;
}

Result<> Settings::read_temporary_limits() {
    return store_.files().load_temporary_limits().map([&](const auto& read) { temporary_ = read; });
}

Result<Settings::Outcome> Settings::outcome_of(PolicyChange change) const {
    const Result<const Gpu*> gpu = find_gpu(inputs_->gpus, change.device);
    if (!gpu) return error_of(gpu);
    for (OptionEdit& edit : change.edits) {
        if (edit.option->field.scope != OptionScope::project) continue;
        const Result<std::string> url = find_project_url(store_.state(), edit.subject);
        if (!url) return error_of(url);
        edit.subject = *url;
        if (change.lasts && edit.option->name == "sandbox")
            return failure("<sandbox> cannot be set for a while");
    }
    Outcome outcome{.temporary =
                        temporary_after(temporary_, change, *gpu == nullptr ? "" : (*gpu)->id,
                                        inputs_->gpus, wall_clock())};
    if (change.lasts) return outcome;
    return text_with(change, *gpu).map([&](const std::string& text) {
        return Outcome{text, outcome.temporary};
    });
}

Result<std::string> Settings::text_with(const PolicyChange& change, const Gpu* gpu) const {
    const Path path = store_.dir() / cc_config_file;
    Result<std::string> edited = read_file_if_present(path).and_then(
        [&](const std::string& text) { return edit_policy(text, change, gpu, inputs_->gpus); });
    if (!edited) return error_of(edited);
    for (const Problem& problem : read_cc_config(*edited).problems) {
        if (problem.severity != Severity::error) continue;
        // The user's file is as it was, so the line must be counted in that.
        const Problems before = read_cc_config(text_of_file(path)).problems;
        const auto same = std::ranges::find(before, problem.cause, &Problem::cause);
        return failure("nothing was changed, because of {}",
                       (same == before.end() ? problem : *same).text());
    }
    return edited;
}

Result<Config> Settings::config_with(const PolicyChange& change) const {
    return outcome_of(change).map([&](const Outcome& outcome) {
        Config config = outcome.text ? read_cc_config(*outcome.text).value : inputs_->config;
        config.policy.temporary = outcome.temporary;
        adjust_(config);
        return config;
    });
}

std::vector<Gpu> Settings::gpus_under(const Config& config) const {
    return choose_gpus(devices_, config);
}

Result<> Settings::change_policy(const PolicyChange& change) {
    const Result<Outcome> outcome = outcome_of(change);
    if (!outcome) return error_of(outcome);
    if (outcome->text) {
        Result<> written = replace_file(store_.dir() / cc_config_file, *outcome->text);
        if (!written) return written;
        log_.info("GPU sharing was changed in cc_config.xml");
        read_config(std::exchange(problems_, {}));
    }
    const std::string limits = write_temporary_limits(outcome->temporary);
    if (limits == write_temporary_limits(temporary_)) return {};
    return replace_file(store_.dir() / temporary_file, limits).map([&] {
        inputs_.edit().config.policy.temporary = temporary_ = outcome->temporary;
        if (!change.lasts) return;
        std::vector<std::string> edits;
        for (const OptionEdit& edit : change.edits) {
            edits.push_back(fmt::format("{} = {}", edit.option->name,
                                        edit.value ? value_text(*edit.value) : "unset"));
        }
        log_.info(fmt::format("GPU sharing was changed for {}: {}", duration_phrase(*change.lasts),
                              join(edits, ", ")));
    });
}

}  // namespace divvy
