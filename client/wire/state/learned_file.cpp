#include "wire/state/learned_file.h"

#include "wire/state/stored_records.h"
#include "wire/xml/xml_writer.h"

namespace divvy {
namespace {

constexpr StoredLayout learned_layout{learned_file, "learned", "project", 1};

using Figures = std::vector<std::pair<std::string, double>>;

struct LessonRecord {
    Lesson lesson;
    Figures speeds;
};

struct ProjectRecord {
    std::string url;
    Figures recent_work;
    std::vector<LessonRecord> lessons;
};

constexpr auto figure_fields = [](auto& io, auto& figure) {
    io.field("device", figure.first);
    io.field("value", figure.second);
};

constexpr auto lesson_fields = [](auto& io, auto& record) {
    io.field("name", record.lesson.app);
    io.field("plan_class", record.lesson.plan_class);
    io.record("flops", record.speeds, figure_fields);
    io.field("cpu_use", record.lesson.cpu_use);
    io.field("memory_part", record.lesson.memory_part);
    io.field("time_allowed", record.lesson.time_allowed);
    io.field("fp64", record.lesson.fp64);
    io.field("fp64_version", record.lesson.fp64_version);
    io.field("fp64_witness", record.lesson.fp64_witness);
};

constexpr auto learned_project_fields = [](auto& io, auto& record) {
    io.field("url", record.url);
    io.record("rec", record.recent_work, figure_fields);
    io.record("app", record.lessons, lesson_fields);
};

}  // namespace

tl::expected<void, StoredError> read_learned(std::string text, State& state) {
    auto records =
        read_stored_records<ProjectRecord>(std::move(text), learned_layout, learned_project_fields);
    if (!records) return tl::unexpected<StoredError>{records.error()};
    for (ProjectRecord& record : *records) {
        Project* const project = state.project(record.url);
        if (project == nullptr) continue;
        project->recent_work_by_gpu = {record.recent_work.begin(), record.recent_work.end()};
        for (auto& [lesson, speeds] : record.lessons) {
            lesson.speeds = {speeds.begin(), speeds.end()};
            project->lessons.push_back(lesson);
        }
    }
    return {};
}

std::string write_learned(const State& state) {
    XmlWriter out{learned_layout.root};
    out.field("format", learned_layout.format);
    for (const Project& project : state.projects) {
        ProjectRecord record{
            project.url, {project.recent_work_by_gpu.begin(), project.recent_work_by_gpu.end()}};
        for (const Lesson& lesson : project.lessons) {
            record.lessons.push_back({lesson, {lesson.speeds.begin(), lesson.speeds.end()}});
        }
        out.record(learned_layout.record, record, learned_project_fields);
    }
    return out.finish();
}

}  // namespace divvy
