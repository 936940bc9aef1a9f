// A file in a project's folder, and a task's or app's reference to it.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "model/base/units.h"

namespace divvy {

enum class Direction { download, upload };

struct TransferRetry {
    int failures = 0;
    Time since;
    Time not_before;
};

// The states of a file. Only state/file_transitions.cpp leads from one to another.
namespace file_state {

// It is yet to be downloaded, or to be made by an app.
struct Absent {
    TransferRetry download;
    Bytes room_needed;  // on the disk, while its download waits for that; not stored
};
struct Present {
    TransferRetry upload;
};
struct Uploaded {
    bool is_kept = true;  // on the disk
};
struct Failed {
    int code = 0;
    std::string cause;
};

}  // namespace file_state

using FileState =
    std::variant<file_state::Absent, file_state::Present, file_state::Uploaded, file_state::Failed>;

// Here and in the other stored records, `unknown` holds the XML of the elements that Divvy has no
// use for, so that they survive a rewrite.
struct File {
    std::string name;
    Bytes size;
    Bytes max_size;
    std::string md5;
    FileState state;
    bool executable = false;
    bool sticky = false;
    Time sticky_until;  // the epoch for ever
    bool gzip_when_done = false;
    bool is_served_gzipped = false;  // size and MD5 are those of the unpacked file all the same
    bool signature_required = false;
    bool is_user_file = false;
    std::string signature;
    std::string upload_certificate;
    std::vector<std::string> download_urls;
    std::vector<std::string> upload_urls;
    std::string unknown;

    // These two are not stored.
    Seconds sticky_lifetime{};  // in a server's description
    bool is_made_anew = false;  // so whatever a server has of it is of no use

    template <class Case>
    bool is() const {
        return std::holds_alternative<Case>(state);
    }
    bool awaits_upload() const { return is<file_state::Present>() && !upload_urls.empty(); }

    // BOINC's number: 1 on the disk, 0 if not, or the code with which its transfer failed.
    int status() const {
        if (const auto* failed = std::get_if<file_state::Failed>(&state)) return failed->code;
        const auto* const uploaded = std::get_if<file_state::Uploaded>(&state);
        return is<file_state::Present>() || (uploaded != nullptr && uploaded->is_kept) ? 1 : 0;
    }
    bool is_present() const { return status() == 1; }

    // Of the transfer that it waits for. Null in the states that have none.
    TransferRetry* retry() {
        if (auto* absent = std::get_if<file_state::Absent>(&state)) return &absent->download;
        auto* const present = std::get_if<file_state::Present>(&state);
        return present == nullptr ? nullptr : &present->upload;
    }
    // The same, or a blank one.
    TransferRetry backoff() const {
        if (const auto* absent = std::get_if<file_state::Absent>(&state)) return absent->download;
        const auto* const present = std::get_if<file_state::Present>(&state);
        return present == nullptr ? TransferRetry{} : present->upload;
    }
};

struct FileId {
    std::string project_url;
    std::string name;

    friend auto operator<=>(const FileId&, const FileId&) = default;
};

struct FileRef {
    std::string file_name;
    std::string open_name;
    bool main_program = false;
    bool copy_file = false;
    bool optional = false;
    std::string unknown;

    // The name under which the app opens the file in its slot.
    const std::string& logical_name() const { return open_name.empty() ? file_name : open_name; }
};

}  // namespace divvy
