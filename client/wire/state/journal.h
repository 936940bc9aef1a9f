// The journal: changes to single tasks since client_state.xml was last written.
#pragma once

#include <string>
#include <string_view>

#include "model/base/result.h"
#include "model/state/state.h"

namespace divvy {

inline constexpr const char* journal_file = "divvy_journal.txt";

// The first line. It names the state file that the entries follow on from, so that they are ignored
// once any client has written another.
std::string journal_header(std::string_view state_md5);

// The task as it is now, with its output files.
std::string journal_entry(const Project& project, const Task& task);

// Applies each whole entry, and says how many there were. Fails on a later format.
Result<int> replay_journal(std::string_view journal, std::string_view state_md5, State& state);

// The same for a state that was salvaged, whose file's MD5 is no longer known. The journal may then
// be older than the state, so no entry takes a task back.
Result<int> replay_journal_after_salvage(std::string_view journal, State& state);

// Whether anything in it is damaged, other than a last entry that was never written whole.
bool is_damaged_journal(std::string_view journal);

}  // namespace divvy
