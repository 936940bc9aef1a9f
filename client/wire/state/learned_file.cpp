#include "wire/state/learned_file.h"

#include "wire/state/stored_records.h"
#include "wire/xml/xml_writer.h"

namespace divvy {
namespace {

constexpr StoredLayout learned_layout{learned_file, "learned", "project", 1};

using Figures = std::vector<std::pair<std::string, double>>;

struct StatsRecord {
    AppVersionStats stats;
    Figures speeds;
};

struct ProjectRecord {
    std::string url;
    Figures rec;
    std::vector<StatsRecord> version_stats;
};

constexpr auto figure_fields = [](auto& io, auto& figure) {
    io.field("device", figure.first);
    io.field("value", figure.second);
};

constexpr auto stats_fields = [](auto& io, auto& record) {
    io.field("name", record.stats.app);
    io.field("plan_class", record.stats.plan_class);
    io.record("flops", record.speeds, figure_fields);
    io.field("cpu_use", record.stats.cpu_use);
    io.field("memory_part", record.stats.memory_part);
    io.field("time_allowed", record.stats.time_allowed);
    io.field("fp64", record.stats.fp64);
    io.field("fp64_version", record.stats.fp64_version);
    io.field("fp64_witness", record.stats.fp64_witness);
};

constexpr auto learned_project_fields = [](auto& io, auto& record) {
    io.field("url", record.url);
    io.record("rec", record.rec, figure_fields);
    io.record("app", record.version_stats, stats_fields);
};

}  // namespace

tl::expected<void, StoredError> read_learned(std::string text, State& state) {
    auto records =
        read_stored_records<ProjectRecord>(std::move(text), learned_layout, learned_project_fields);
    if (!records) return tl::unexpected<StoredError>{records.error()};
    for (ProjectRecord& record : *records) {
        Project* const project = state.project(record.url);
        if (project == nullptr) continue;
        project->rec_by_gpu = {record.rec.begin(), record.rec.end()};
        for (auto& [stats, speeds] : record.version_stats) {
            stats.speeds = {speeds.begin(), speeds.end()};
            project->version_stats.push_back(stats);
        }
    }
    return {};
}

std::string write_learned(const State& state) {
    XmlWriter out{learned_layout.root};
    out.field("format", learned_layout.format);
    for (const Project& project : state.projects) {
        ProjectRecord record{project.url, {project.rec_by_gpu.begin(), project.rec_by_gpu.end()}};
        for (const AppVersionStats& stats : project.version_stats) {
            record.version_stats.push_back({stats, {stats.speeds.begin(), stats.speeds.end()}});
        }
        out.record(learned_layout.record, record, learned_project_fields);
    }
    return out.finish();
}

}  // namespace divvy
