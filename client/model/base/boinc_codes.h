// The numbers by which BOINC's servers and tools know why a task, a file or a request failed, and
// why an activity is suspended.
#pragma once

namespace divvy::code {

inline constexpr int aborted_by_client = 194;
inline constexpr int disk_limit_exceeded = 196;
inline constexpr int time_limit_exceeded = 197;
inline constexpr int memory_limit_exceeded = 198;
inline constexpr int not_started_by_deadline = 200;
inline constexpr int client_exiting = 199;
inline constexpr int aborted_by_project = 202;
inline constexpr int aborted_by_user = 203;

inline constexpr int cannot_connect = -107;
inline constexpr int bad_xml = -112;
inline constexpr int md5_failed = -119;
inline constexpr int signature_failed = -120;
inline constexpr int no_signature = -123;
inline constexpr int upload_refused = -128;
inline constexpr int file_too_big = -131;
inline constexpr int not_found = -161;
inline constexpr int http_transient = -184;
inline constexpr int could_not_start = -185;
inline constexpr int download_failed = -186;
inline constexpr int upload_failed = -187;
inline constexpr int aborted_via_gui = -197;
inline constexpr int wrong_size = -200;
inline constexpr int in_progress = -204;
inline constexpr int bad_password = -206;
inline constexpr int http_permanent = -224;
inline constexpr int too_many_exits = -226;

}  // namespace divvy::code

namespace divvy::suspend_code {

inline constexpr int on_batteries = 1;
inline constexpr int in_use = 2;
inline constexpr int by_user = 4;
inline constexpr int time_of_day = 8;
inline constexpr int benchmarks = 16;
inline constexpr int disk_full = 32;
inline constexpr int throttled = 64;
inline constexpr int no_recent_input = 128;
inline constexpr int start_delay = 256;
inline constexpr int exclusive_program = 512;
inline constexpr int other_load = 1024;
inline constexpr int network_quota = 2048;

}  // namespace divvy::suspend_code
