// How a client hands the frame page to a renderer on Windows.
#pragma once

#include <array>
#include <cstdio>

namespace divvy::gate {

// Pipes have one set of names for all sessions, and by default any user may read from one. The
// client writes an invitation, and the entry is the caller's until it hangs up.
inline std::array<char, 48> frame_pipe_name(int client_port) {
    std::array<char, 48> name{};
    std::snprintf(name.data(), name.size(), R"(\\.\pipe\divvy-frames-%d)", client_port);
    return name;
}

struct PipeInvitation {
    unsigned char index = 0;
    std::array<char, 63> page_path{};
};

// How the name of each of the client's sections begins, after its folder.
inline constexpr const char* section_prefix = "\\divvy-page-";

}  // namespace divvy::gate
