#include "wire/gui_rpc/explanation_rpc.h"

#include "wire/xml/record_reader.h"

namespace divvy {
namespace {

constexpr auto task_fields = [](auto& io, auto& task) {
    io.field("name", task.name);
    io.field("project_url", task.project_url);
    io.label("project_name", task.project_name);
    io.field("app", task.app);
    io.field("state", task.state);
    io.field("code", task.code);
    io.field("reason", task.reason);
    io.field("gpu", task.gpus);
    io.record("cpu", task.cpus, [](auto& inner, auto& cpu) { inner.field("number", cpu); });
    io.field("remaining", task.remaining);
    io.field("wall_time", task.wall);
    io.field("weighted_time", task.weighted);
    io.field("deadline", task.deadline);
    io.flag("at_risk", task.is_at_risk);
};

constexpr auto resource_fields = [](auto& io, auto& fetch) {
    io.field("name", fetch.resource);
    io.flag("asked", fetch.is_asked);
    io.field("seconds", fetch.duration);
    io.field("instances", fetch.instances);
    io.field("code", fetch.code);
    io.field("reason", fetch.reason);
};

constexpr auto project_fields = [](auto& io, auto& project) {
    io.field("url", project.url);
    io.field("name", project.name);
    io.field("due_share", project.due);
    io.field("recent_share", project.recent);
    io.record("resource", project.resources, resource_fields);
};

constexpr auto explanation_fields = [](auto& io, auto& explanation) {
    io.record("task", explanation.tasks, task_fields);
    io.record("project", explanation.projects, project_fields);
};

}  // namespace

void write_explain_call(XmlWriter& out, const std::string& task_name) {
    out.open("explain");
    out.field("name", task_name);
    out.close();
}

void write_explanation(XmlWriter& out, const Explanation& explanation) {
    out.record("explanation", explanation, explanation_fields);
}

Explanation read_explanation(const XmlElement& element) {
    Problems problems;
    return read_record<Explanation>(element, problems, explanation_fields);
}

}  // namespace divvy
