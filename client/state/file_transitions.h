// A file's state machine: its download or upload, and the backoffs after failures.
#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "model/config/config.h"
#include "model/state/state.h"
#include "state/effects.h"
#include "state/rules/blame.h"

namespace divvy {

namespace file_event {

// It has been downloaded, and has passed its checks.
struct Downloaded {};
// An app has finished writing it.
struct Made {
    Bytes size;
    std::string md5;
};
struct Sent {};

// A try has failed. `code` is for the report, should it be the last, and `chance` is as in
// backoff.h.
struct TryFailed {
    std::string cause;
    FailedTransfer facts;
    int code = 0;
    Seconds least_pause{};
    RetryTimes times;
    double chance = 0;
};
// Its download waits until that much of the disk is free, or with 0 no longer does.
struct RoomNeeded {
    Bytes free;
};
// By the server or the user, or as the file is not there to be sent.
struct Refused {
    TaskFailure failure;
};
// The user has ended its backoff.
struct Retried {};
// A try has ended that counts for nothing, as when a download must begin anew.
struct Abandoned {};

// It is not on the disk, or is not to be trusted, or a server offers it anew.
struct Missing {};
// Its app, which still runs, has no more use for it.
struct Released {};

}  // namespace file_event

using FileEvent =
    std::variant<file_event::Downloaded, file_event::Made, file_event::Sent, file_event::TryFailed,
                 file_event::RoomNeeded, file_event::Refused, file_event::Retried,
                 file_event::Abandoned, file_event::Missing, file_event::Released>;

// Does nothing if there is no such file, or its state has no use for the event.
Effects apply(State& state, const FileId& id, const FileEvent& event, Time now);

struct FileChange {
    Project& project;
    File& file;
    Time now;
    Effects& effects;

    FileState& from() const { return file.state; }
};

// The same for a file that is at hand, whose effects are added to others.
void apply(FileChange change, const FileEvent& event);

// For a change whose caller stores the state itself.
void mark_missing(Project& project, File& file);

// A program that was accepted on its MD5 alone is checked again.
void require_signature(Project& project, File& file);

// Each failure moves on to the next mirror.
const std::string& current_url(const File& file, Direction direction);

// "example.org:8080"
std::string server_of(std::string_view url);

// When the backoffs of the file and of its servers are over. An upload's first try waits for
// nothing, as one handler of a server may work while another does not.
Time transfer_due(const Project& project, const File& file, Direction direction);

}  // namespace divvy
