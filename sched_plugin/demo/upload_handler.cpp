// A demo project's upload handler.
#include <fmt/core.h>

#include <cstdlib>

#include "project.h"

namespace demo {
namespace {

std::string reply(int status, std::string_view more = "") {
    return fmt::format("<data_server_reply>\n    <status>{}</status>\n{}</data_server_reply>\n",
                       status, more);
}

std::string error(int status, std::string_view message) {
    return reply(status, fmt::format("    <message>{}</message>\n", message));
}

std::string value_of(const std::string& header, const std::string& tag) {
    const std::size_t open = header.find('<' + tag + '>');
    if (open == std::string::npos) return {};
    const std::size_t start = open + tag.size() + 2;
    return header.substr(start, header.find('<', start) - start);
}

std::size_t number_of(const std::string& header, const std::string& tag) {
    return std::strtoull(value_of(header, tag).c_str(), nullptr, 10);
}

}  // namespace

std::string answer_upload(const Project& project, const std::string& request) {
    constexpr int try_again = 1;
    constexpr int give_up = -1;
    constexpr std::string_view data_line = "\n<data>\n";
    const std::size_t header_end = request.find(data_line);
    const std::string header = request.substr(0, header_end);
    const std::string queried = value_of(header, "get_file_size");
    const std::string name = queried.empty() ? value_of(header, "name") : queried;
    const std::optional<Job> job = Job::named(project.science.app, name);
    if (!job || name != job->output_name()) return error(give_up, "no such file");

    std::string content = load(project.upload_path(*job));
    if (!queried.empty())
        return reply(0, fmt::format("    <file_size>{}</file_size>\n", content.size()));
    if (header_end == std::string::npos) return error(try_again, "no command");
    if (!value_of(header, "xml_signature").starts_with('\n' + project.upload_certificate(*job)) ||
        number_of(header, "max_nbytes") != most_output_bytes) {
        return error(give_up, "invalid signature");
    }
    if (number_of(header, "nbytes") > most_output_bytes) return error(give_up, "file too large");
    content = content.substr(0, number_of(header, "offset")) +
              request.substr(header_end + data_line.size());
    if (content.size() != number_of(header, "nbytes")) return error(try_again, "incomplete file");
    store(project.upload_path(*job), content);
    return reply(0);
}

}  // namespace demo
