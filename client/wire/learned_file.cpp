#include "wire/learned_file.h"

#include "wire/record_reader.h"
#include "wire/xml_writer.h"

namespace divvy {
namespace {

constexpr int learned_format = 1;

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
    const auto fail = [](StoredFault fault, std::string why) {
        return tl::unexpected{StoredError{fault, std::move(why)}};
    };
    const auto document = XmlDocument::from_boinc(std::move(text), "learned", learned_file);
    if (!document) return fail(StoredFault::damage, document.error().text());
    Problems problems;
    RecordReader in{document->root(), problems};
    int version = 0;
    std::vector<ProjectRecord> records;
    in.field("format", version);
    in.record("project", records, learned_project_fields);
    if (version > learned_format) {
        return fail(StoredFault::later_format,
                    fmt::format("{} is in format {}, from a later version of Divvy", learned_file,
                                version));
    }
    if (!problems.empty()) return fail(StoredFault::damage, problems.front().text());

    for (ProjectRecord& record : records) {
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
    XmlWriter out{"learned"};
    out.field("format", learned_format);
    for (const Project& project : state.projects) {
        ProjectRecord record{
            project.url, {project.recent_work_by_gpu.begin(), project.recent_work_by_gpu.end()}};
        for (const Lesson& lesson : project.lessons) {
            record.lessons.push_back({lesson, {lesson.speeds.begin(), lesson.speeds.end()}});
        }
        out.record("project", record, learned_project_fields);
    }
    return out.finish();
}

}  // namespace divvy
