#include "state/stored_size.h"

#include <algorithm>

namespace divvy {
namespace {

// A record's tags and numbers.
constexpr Bytes usual_frame{350};

// What may be written as an entity takes up to six bytes.
Bytes size_of_texts(std::initializer_list<std::string_view> texts) {
    const auto is_special = [](char c) {
        return c < ' ' || c > '~' || c == '<' || c == '>' || c == '&';
    };
    Bytes size;
    for (const std::string_view text : texts)
        size.count += std::ssize(text) + 5 * std::ranges::count_if(text, is_special);
    return size;
}

// Such XML is written as it is.
Bytes size_of_xml(const std::string& xml) {
    return {std::ssize(xml)};
}

}  // namespace

Bytes stored_size(const App& app) {
    return usual_frame + size_of_texts({app.name, app.friendly_name}) + size_of_xml(app.unknown);
}

Bytes stored_size(const File& file) {
    Bytes size = usual_frame + size_of_texts({file.name}) + size_of_xml(file.signature) +
                 size_of_xml(file.upload_certificate);
    for (const auto* urls : {&file.download_urls, &file.upload_urls}) {
        for (const std::string& url : *urls) size += Bytes{30} + size_of_texts({url});
    }
    return size;
}

Bytes stored_size(const std::vector<FileRef>& refs) {
    Bytes size;
    for (const FileRef& ref : refs)
        size +=
            Bytes{80} + size_of_texts({ref.file_name, ref.open_name}) + size_of_xml(ref.unknown);
    return size;
}

Bytes stored_size(const AppVersion& version) {
    return usual_frame + size_of_texts({version.app_name, version.command_line}) +
           size_of_xml(version.unknown) + stored_size(version.files);
}

Bytes stored_size(const Workunit& workunit) {
    return usual_frame +
           size_of_texts({workunit.name, workunit.app_name, workunit.command_line,
                          workunit.overrides.or_blank().command_line, workunit.usage().plan_class,
                          workunit.overrides.or_blank().sub_app_name}) +
           size_of_xml(workunit.unknown) + stored_size(workunit.inputs);
}

Bytes cost_of_needed_files(std::size_t count) {
    return {40 * static_cast<std::int64_t>(count)};
}

Bytes stored_size(const Task& task, const Project& project) {
    const AppVersion* const version = project.version_of(task);
    const Workunit* const workunit = project.workunit_of(task);
    const std::size_t needed = (version == nullptr ? 0 : version->files.size()) +
                               (workunit == nullptr ? 0 : workunit->inputs.size());
    return usual_frame + size_of_texts({task.name, task.workunit_name, task.platform}) +
           size_of_xml(task.stderr_text) + stored_size(task.outputs) + cost_of_needed_files(needed);
}

Bytes stored_size(const Project& project) {
    Bytes size = stored_size(project.own_files);
    for (const App& app : project.apps) size += stored_size(app);
    for (const auto& [name, file] : project.files) size += stored_size(file);
    for (const AppVersion& version : project.versions) size += stored_size(version);
    for (const auto& [name, workunit] : project.workunits) size += stored_size(workunit);
    for (const Task& task : project.tasks) size += stored_size(task, project);
    return size;
}

void limit_stored_stderr(State& state) {
    constexpr std::size_t most_for_project = 128 << 20;
    constexpr std::size_t tail = 1024;
    for (Project& project : state.projects) {
        std::size_t total = 0;
        for (Task& task : project.tasks) {
            std::string& text = task.stderr_text;
            total += text.size();
            if (total > most_for_project && text.size() > tail)
                text = text.substr(text.size() - tail);
        }
    }
}

}  // namespace divvy
