#include "wire/server/upload.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/base/text.h"
#include "model/base/version.h"
#include "wire/xml/xml_writer.h"

namespace divvy {
namespace {

std::string request_opening() {
    return fmt::format(
        "<data_server_request>\n"
        "    <core_client_major_version>{}</core_client_major_version>\n"
        "    <core_client_minor_version>{}</core_client_minor_version>\n"
        "    <core_client_release>{}</core_client_release>\n",
        boinc_major, boinc_minor, boinc_release);
}

}  // namespace

std::string upload_size_query(const File& file) {
    return fmt::format("{}    <get_file_size>{}</get_file_size>\n</data_server_request>\n",
                       request_opening(), xml_escape(file.name));
}

// The certificate covers the name and the limit, so all three go back exactly as they came.
std::string upload_header(const File& file, Bytes offset) {
    return fmt::format(
        "{}<file_upload>\n"
        "<file_info>\n"
        "<name>{}</name>\n"
        "<xml_signature>\n{}</xml_signature>\n"
        "<max_nbytes>{}</max_nbytes>\n"
        "</file_info>\n"
        "<nbytes>{}</nbytes>\n"
        "<md5_cksum>{}</md5_cksum>\n"
        "<offset>{}</offset>\n"
        "<data>\n",
        request_opening(), xml_escape(file.name), file.upload_certificate, file.max_size.count,
        file.size.count, file.md5, offset.count);
}

UploadReply read_upload_reply(std::string_view text) {
    const auto value = [&](std::string_view tag) { return between(text, tag, "</").value_or(""); };
    UploadReply reply{.message = plain_name(trim(value("<message>")))};
    const std::optional<int> status = parse_integer(value("<status>"));
    if (status == 0) reply.status = UploadStatus::done;
    if (status == -1) reply.status = UploadStatus::refused;
    reply.size_on_server.count = static_cast<std::int64_t>(
        std::clamp(parse_number(value("<file_size>")).value_or(0), 0.0, 1e18));
    return reply;
}

}  // namespace divvy
