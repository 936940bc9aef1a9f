// Takes in a reply as the client does, stores the state and reads it back. The property test and
// the fuzzer share this.
#pragma once

#include <string>
#include <vector>

#include "model/state/state.h"

namespace divvy {

// One with every element that the client reads, and that many tasks, which are named NAME0 and on.
std::string full_scheduler_reply(const std::string& name, int tasks);
std::string full_manager_reply();

// The projects "a", "b" and "c", each after a full reply with three tasks.
State state_of_three_projects();

// All that is stored of a project, field by field and without any escaping.
std::string stored_fields(const Project& project);

struct RoundTrip {
    bool is_taken = false;  // the reply was not refused as a whole
    std::size_t new_tasks = 0;
    std::vector<std::string> faults;
};

// The bytes are project b's reply. They also serve as its master page, as its upload handler's
// answer and as its app's stderr.
RoundTrip round_trip_of_reply(const std::string& bytes);
RoundTrip round_trip_of_manager_reply(const std::string& bytes);

}  // namespace divvy
