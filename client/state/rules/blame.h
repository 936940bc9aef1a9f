// Whose fault a failure is. A task is failed only for what went wrong in it alone; after any other
// fault it waits, and is tried again.
#pragma once

#include <variant>

namespace divvy {

enum class Blame {
    task,      // it is reported as failed
    app,       // so is the task that has shown it, and the app's other tasks are held
    server,    // the transfer backs off, with all others that wait for that server
    network,   // the same, and what has arrived counts for nothing
    computer,  // the task is kept
};

// A task's app did not start, or ended badly.
struct FailedRun {
    bool lacks_resources = false;  // such as a process or a file descriptor, to start with
    bool has_met_bad_disk = false;
    bool is_interrupted = false;    // by a signal from outside, or an error in reading its outputs
    int earlier_interruptions = 0;  // since its last checkpoint
    bool has_unproved_files = false;
    int earlier_failures = 0;  // of its app version's tasks, in a row
};

// A try did not move the file, or what it brought is not the file.
struct FailedTransfer {
    bool has_met_bad_disk = false;
    bool is_bad_url = false;
    bool is_other_page = false;  // the answer was a web page, or came from a URL of another name
    bool is_denied = false;      // the file is absent, wrong or refused for good
    bool has_answer = false;
};

using Mishap = std::variant<FailedRun, FailedTransfer>;

Blame blame_for(const Mishap& mishap);

}  // namespace divvy
