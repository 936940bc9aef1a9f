#include "wire/state/own_files.h"

#include <algorithm>

#include "model/base/text.h"
#include "wire/gui_rpc/gpu_rpc.h"
#include "wire/records/own_fields.h"
#include "wire/xml/salvage.h"
#include "wire/xml/xml_edit.h"
#include "wire/xml/xml_tags.h"

namespace divvy {
namespace {

struct OwnFile {
    const char* name;
    const char* root;
    int format;
};

constexpr OwnFile hangs_layout{hang_file, "hangs", 1};
constexpr OwnFile retries_layout{retry_file, "retries", 1};
constexpr OwnFile learned_layout{learned_file, "learned", 1};
constexpr OwnFile history_layout{gpu_history_file, "gpu_history", 1};
constexpr OwnFile temporary_layout{temporary_file, "temporary_limits", 1};
constexpr int slot_gpus_format = 1;

tl::unexpected<StoredError> unreadable(std::string cause, StoredFault fault = StoredFault::damage) {
    return tl::unexpected<StoredError>{StoredError{fault, std::move(cause)}};
}

template <class T, class Fields>
Stored<T> read_stored(std::string text, const OwnFile& file, Fields fields) {
    const auto document = XmlDocument::from_disk(std::move(text), file.root, file.name);
    if (!document) return unreadable(document.error().text());
    Problems problems;
    RecordReader in{document->root(), problems};
    int format = 0;
    T value;
    in.field("format", format);
    fields(in, value);
    if (format > file.format) {
        return unreadable(
            fmt::format("{} is in format {}, from a later version of Divvy", file.name, format),
            StoredFault::later_format);
    }
    for (const XmlElement& record : document->root().children()) {
        if (record.loose_text() && !record.children().empty())
            problems.push_back(record.problem(Severity::error, "this record is damaged"));
    }
    if (problems.empty()) return value;
    return tl::unexpected<StoredError>{
        StoredError{StoredFault::damage, problems.front().text(), problems.front().line}};
}

template <class T, class Fields>
std::string write_stored(const T& value, const OwnFile& file, Fields fields) {
    XmlWriter out{file.root};
    out.field("format", file.format);
    fields(out, value);
    return out.finish();
}

constexpr auto hang_fields = [](auto& io, auto& record) {
    io.field("project_url", record.project_url);
    io.field("app", record.app);
    io.field("gpu", record.gpu_id);
    io.field("strikes", record.strikes);
    io.field("doublings", record.doublings);
    io.field("last_hang", record.last_hang);
    io.field("task", record.tasks);
};

constexpr auto hangs_fields = [](auto& io, auto& hangs) { io.record("hang", hangs, hang_fields); };

constexpr auto task_retry_fields = [](auto& io, auto& retry) {
    io.field("project_url", retry.task.project_url);
    io.field("name", retry.task.name);
    io.field("fallback", retry.fallback);
    io.field("driver", retry.driver);
    io.field("strikes", retry.strikes);
    io.field("shared_losses", retry.shared_losses);
    io.field("runs_alone", retry.runs_alone);
    io.field("alone_until", retry.alone_until);
};

constexpr auto cure_fields = [](auto& io, auto& cure) {
    io.field("task", cure.task);
    io.field("fallback", cure.fallback);
    io.field("time", cure.time);
};

constexpr auto app_retries_fields = [](auto& io, auto& app) {
    io.field("project_url", app.project_url);
    io.field("name", app.build.app_name);
    io.field("version_num", app.build.version_num);
    io.field("plan_class", app.build.plan_class);
    io.field("platform", app.build.platform);
    io.field("driver", app.driver);
    io.field("fallback", app.fallback);
    io.field("confirmed", app.confirmed);
    io.record("cure", app.cures, cure_fields);
    io.field("futile", app.futile);
    io.field("unretried", app.unretried);
    io.field("last_futile", app.last_futile);
};

constexpr auto retries_fields = [](auto& io, auto& retries) {
    io.record("task", retries.tasks, task_retry_fields);
    io.record("app", retries.apps, app_retries_fields);
};

bool has_unknown_fallback(const Retries& retries) {
    const auto is_unknown = [](const auto& record) {
        return record.fallback < Fallback::none || record.fallback > Fallback::no_gate;
    };
    return std::ranges::any_of(retries.tasks, is_unknown) ||
           std::ranges::any_of(retries.apps, [&](const AppRetries& app) {
               return is_unknown(app) || std::ranges::any_of(app.cures, is_unknown);
           });
}

// The members of the State and of a Project that the file holds.
struct Learned {
    struct OfProject {
        std::string url;
        std::map<std::string, double> rec_by_gpu;
        std::vector<AppVersionStats> version_stats;
    };

    std::vector<OfProject> projects;
    std::map<std::string, UsualPart, std::less<>> usual_parts;
};

constexpr auto figure_fields = [](auto& io, auto& figure) {
    io.field("device", figure.first);
    io.field("value", figure.second);
};

constexpr auto count_record_fields = [](auto& io, auto& record) {
    io.field("share_step", record.share_step);
    io.field("at_once", record.count);
    fields::work_sums(io, record.sums);
    io.field("busy", record.busy);
    io.field("allowed", record.allowed);
    io.field("successes", record.successes);
    io.field("failures", record.failures);
    io.field("futile", record.futile);
};

constexpr auto tuning_fields = [](auto& io, auto& entry) {
    io.field("device", entry.first);
    io.field("version_num", entry.second.version_num);
    io.field("driver", entry.second.driver);
    io.field("share_step", entry.second.share_step);
    io.field("timed_count", entry.second.timed_count);
    io.flag("advised", entry.second.has_advised);
    io.record("count", entry.second.records, count_record_fields);
    io.record("doubt", entry.second.doubts, [](auto& inner, auto& doubt) {
        inner.field("project_url", doubt.first.project_url);
        inner.field("task", doubt.first.name);
        inner.field("at_once", doubt.second);
    });
};

constexpr auto stats_fields = [](auto& io, auto& stats) {
    io.field("name", stats.app);
    io.field("plan_class", stats.plan_class);
    io.record("flops", stats.speeds, figure_fields);
    io.field("cpu_use", stats.cpu_use);
    io.field("memory_part", stats.memory_part);
    io.field("time_allowed", stats.time_allowed);
    io.record("video_memory", stats.video_memory, figure_fields);
    io.field("video_memory_version", stats.video_memory_version);
    io.record("tuning", stats.tunings, tuning_fields);
    io.field("fp64", stats.fp64);
    io.field("fp64_version", stats.fp64_version);
    io.field("fp64_witness", stats.fp64_witness);
};

constexpr auto usual_part_fields = [](auto& io, auto& entry) {
    io.field("device", entry.first);
    io.field("present", entry.second.present);
    io.field("scheduled", entry.second.scheduled);
    io.field("observed", entry.second.observed);
};

constexpr auto learned_fields = [](auto& io, auto& learned) {
    io.record("usual_part", learned.usual_parts, usual_part_fields);
    io.record("project", learned.projects, [](auto& inner, auto& project) {
        inner.field("url", project.url);
        inner.record("rec", project.rec_by_gpu, figure_fields);
        inner.record("app", project.version_stats, stats_fields);
    });
};

// An option is stored as it is written in cc_config.xml, with the name of its block.
struct StoredLimit {
    std::string gpu_id;
    std::string block;
    std::string subject;
    std::string option;
    std::string value;
    Time until;
};

constexpr auto temporary_fields = [](auto& io, auto& limits) {
    io.record("limit", limits, [](auto& inner, auto& limit) {
        inner.field("gpu", limit.gpu_id);
        inner.field("block", limit.block);
        inner.field("subject", limit.subject);
        inner.field("option", limit.option);
        inner.field("value", limit.value);
        inner.field("until", limit.until);
    });
};

std::string block_name_of(const Option& option) {
    const BlockKind* const kind = block_of(option);
    return kind == nullptr ? "" : std::string{kind->name};
}

std::optional<TemporaryLimit> limit_of(const StoredLimit& stored) {
    for (const Option& option : policy_options) {
        if (option.field.scope == OptionScope::partition || option.name != stored.option ||
            block_name_of(option) != stored.block)
            continue;
        if (const Result<OptionValue> value = option.type.parse(stored.value))
            return TemporaryLimit{stored.gpu_id, &option, stored.subject, *value, stored.until};
    }
    return std::nullopt;
}

struct SlotGpus {
    int format = 0;
    int client_pid = 0;
    std::vector<std::string> gpu_ids;
};

constexpr auto slot_gpus_fields = [](auto& io, auto& record) {
    io.field("format", record.format);
    io.field("client_pid", record.client_pid);
    io.field("gpu", record.gpu_ids);
};

}  // namespace

void salvage_own_file(std::string_view text,
                      const std::function<Stored<>(const std::string&)>& read) {
    constexpr int most_tries = 20;
    if (!text.starts_with('<')) return;
    const std::string_view root = tag_name_at(text, 0);
    std::string rest =
        sound_part(text, root, [](std::string_view, bool is_at_margin) { return is_at_margin; });
    for (int tries = 0; tries < most_tries; ++tries) {
        const Stored<> taken = read(rest);
        const auto document = XmlDocument::from_boinc(rest, root, "");
        if (taken || !document) return;
        XmlElement damaged;
        for (const XmlElement& record : document->root().children()) {
            if (record.line() <= taken.error().line) damaged = record;
        }
        if (!damaged) return;
        rest = without(rest, damaged);
    }
}

Stored<std::vector<HangRecord>> read_hangs(std::string text) {
    return read_stored<std::vector<HangRecord>>(std::move(text), hangs_layout, hangs_fields);
}

std::string write_hangs(const std::vector<HangRecord>& records) {
    return write_stored(records, hangs_layout, hangs_fields);
}

Stored<Retries> read_retries(std::string text) {
    auto retries = read_stored<Retries>(std::move(text), retries_layout, retries_fields);
    if (!retries || !has_unknown_fallback(*retries)) return retries;
    return unreadable(fmt::format("{}: a <fallback> is not 0, 1 or 2", retry_file));
}

std::string write_retries(const Retries& retries) {
    return write_stored(retries, retries_layout, retries_fields);
}

Stored<> read_learned(std::string text, State& state) {
    const auto all = read_stored<Learned>(std::move(text), learned_layout, learned_fields);
    if (!all) return tl::unexpected<StoredError>{all.error()};
    state.usual_parts = all->usual_parts;
    for (const auto& [url, rec_by_gpu, stats] : all->projects) {
        Project* const project = state.project(url);
        if (project == nullptr) continue;
        project->rec_by_gpu = rec_by_gpu;
        project->version_stats.insert(project->version_stats.end(), stats.begin(), stats.end());
    }
    return {};
}

std::string write_learned(const State& state) {
    return write_stored(state, learned_layout, learned_fields);
}

Stored<std::vector<TemporaryLimit>> read_temporary_limits(std::string text) {
    const auto stored =
        read_stored<std::vector<StoredLimit>>(std::move(text), temporary_layout, temporary_fields);
    if (!stored) return tl::unexpected<StoredError>{stored.error()};
    std::vector<TemporaryLimit> limits;
    for (const StoredLimit& each : *stored) {
        if (const std::optional<TemporaryLimit> limit = limit_of(each)) limits.push_back(*limit);
    }
    return limits;
}

std::string write_temporary_limits(const std::vector<TemporaryLimit>& limits) {
    std::vector<StoredLimit> stored;
    stored.reserve(limits.size());
    for (const auto& [gpu_id, option, subject, value, until] : limits) {
        stored.push_back({gpu_id, block_name_of(*option), subject, std::string{option->name},
                          value_text(value), until});
    }
    return write_stored(stored, temporary_layout, temporary_fields);
}

Stored<std::vector<GpuHistory>> read_gpu_history_file(std::string text) {
    const auto document =
        XmlDocument::from_disk(std::move(text), history_layout.root, gpu_history_file);
    if (!document) return unreadable(document.error().text());
    if (parse_integer(document->root().child("format").text()) != history_layout.format) {
        return unreadable(fmt::format("{} is in a format that this version of Divvy does not know",
                                      gpu_history_file));
    }
    return read_gpu_histories(document->root());
}

std::vector<std::string> read_slot_gpus(std::string record, std::string init_data,
                                        std::span<const Gpu> gpus) {
    const auto told =
        XmlDocument::from_boinc(std::move(init_data), "app_init_data", "init_data.xml");
    if (!told) return {};
    const auto value = [&](std::string_view name) { return told->root().child(name).text(); };
    const auto own =
        parse_record<SlotGpus>(std::move(record), "gpus", "divvy_gpus.xml", slot_gpus_fields);
    if (own && own->format == slot_gpus_format &&
        own->client_pid == parse_integer(value("client_pid"))) {
        return own->gpu_ids;
    }
    for (const Gpu& gpu : gpus) {
        if (gpu.type == value("gpu_type") && gpu.number == parse_integer(value("gpu_device_num"))) {
            return {gpu.id};
        }
    }
    return {};
}

std::string write_slot_gpus(const std::vector<std::string>& gpu_ids, int client_pid) {
    return record_text("gpus", SlotGpus{slot_gpus_format, client_pid, gpu_ids}, slot_gpus_fields);
}

}  // namespace divvy
