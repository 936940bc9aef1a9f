// The messages of a project's upload handler, which reads them line by line.
#pragma once

#include <string>
#include <string_view>

#include "model/state/file.h"

namespace divvy {

// A file above this size is worth a query for how much of it the server has already.
inline constexpr Bytes upload_resume_threshold{8192};

std::string upload_size_query(const File& file);

// The file's bytes from `offset` follow this directly. No closing tags come after them.
std::string upload_header(const File& file, Bytes offset);

enum class UploadStatus { done, retry, refused };

struct UploadReply {
    UploadStatus status = UploadStatus::retry;
    std::string message;
    Bytes size_on_server;
};

UploadReply read_upload_reply(std::string_view text);

}  // namespace divvy
