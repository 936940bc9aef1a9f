// A file in a project's folder, and a task's or app's reference to it.
#pragma once

#include <string>
#include <vector>

#include "model/base/units.h"

namespace divvy {

// A file's status is one of these, or the BOINC error code with which its transfer failed.
inline constexpr int file_absent = 0;
inline constexpr int file_present = 1;

enum class Direction { download, upload };

struct TransferRetry {
    int failures = 0;
    Time since;
    Time not_before;
};

// Here and in the other stored records, `unknown` holds the XML of the elements that Divvy has no
// use for, so that they survive a rewrite.
struct File {
    std::string name;
    Bytes size;
    Bytes max_size;
    std::string md5;
    int status = file_absent;
    bool executable = false;
    bool uploaded = false;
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
    std::string error;
    TransferRetry retry;
    std::string unknown;

    Seconds sticky_lifetime{};  // in a server's description; not stored

    bool is_present() const { return status == file_present; }
    bool has_failed() const { return status < 0; }
    bool awaits_upload() const { return is_present() && !uploaded && !upload_urls.empty(); }

    // A program that was accepted on its MD5 alone is checked again.
    void require_signature() {
        if (signature_required || is_user_file) return;
        signature_required = true;
        status = file_absent;
    }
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
